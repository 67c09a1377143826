package tomldoc

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/hostpath"
)

// A Value is a place in a document. It need not hold anything.
type Value struct {
	Name string // its key, or that of its list
	Data any
	*document
	place *place
}

// Line is that of the value, or of the nearest one around it.
func (v Value) Line() int { return v.place.line }

// Site is the file and the line.
func (v Value) Site() string { return fmt.Sprintf("%s:%d", v.path, v.Line()) }

func (v Value) Given() bool { return v.Data != nil }

func (v Value) At(key string) Value {
	table, _ := v.Data.(map[string]any)
	return Value{key, table[key], v.document, v.place.at(key)}
}

// Required is At, for a key that must be there.
func (v Value) Required(key string) Value {
	if _, isTable := v.Data.(map[string]any); isTable && !v.At(key).Given() {
		v.Complain("%s needs the key %s", v.Name, key)
	}
	return v.At(key)
}

// As returns the value if it has a type, which the message calls want.
func As[T any](v Value, want string) T {
	typed, ok := v.Data.(T)
	if !ok && v.Given() {
		v.Complain("%s is %s: it must be %s", v.Name, v.describe(), want)
	}
	return typed
}

func (v Value) describe() string {
	switch data := v.Data.(type) {
	case string:
		return fmt.Sprintf("the string %q", data)
	case int64, float64:
		return fmt.Sprint("the number ", data)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(v.Data)
}

func (v Value) Text() string { return As[string](v, "a string") }
func (v Value) Flag() bool   { return As[bool](v, "true or false") }

// Number returns a whole number within limits, or otherwise if there is none.
func (v Value) Number(least, most, otherwise int) int {
	n := As[int64](v, "a whole number")
	if _, ok := v.Data.(int64); !ok {
		return otherwise
	}
	if n < int64(least) || n > int64(most) {
		v.Complain("%s is %d: it must be from %d to %d", v.Name, n, least, most)
		return otherwise
	}
	return int(n)
}

// Word returns one of some words, or "".
func (v Value) Word(words ...string) string {
	text := v.Text()
	if _, ok := v.Data.(string); ok && !slices.Contains(words, text) {
		v.Complain("%s is %q: it must be one of %s", v.Name, text, strings.Join(words, ", "))
		return ""
	}
	return text
}

func (v Value) List(want string) (elements []Value) {
	for i, data := range As[[]any](v, want) {
		elements = append(elements, Value{v.Name, data, v.document, v.place.at(strconv.Itoa(i))})
	}
	return elements
}

// OneOrMore takes a single value for a list of one.
func (v Value) OneOrMore() []Value {
	switch list, isList := v.Data.([]any); {
	case !isList && v.Given():
		return []Value{v}
	case isList && len(list) == 0:
		v.Complain("%s is an empty list", v.Name)
	}
	return v.List("a list")
}

func (v Value) Texts() (texts []string) {
	for _, element := range v.List("a list of strings") {
		texts = append(texts, As[string](element, "a list of strings"))
	}
	return texts
}

func (v Value) Keys() []string { return slices.Sorted(maps.Keys(As[map[string]any](v, "a table"))) }

// Entries returns the values of a table, in the order in which they are written.
func (v Value) Entries() (entries []Value) {
	for _, key := range v.Keys() {
		entries = append(entries, v.At(key))
	}
	slices.SortStableFunc(entries, func(a, b Value) int { return a.place.offset - b.place.offset })
	return entries
}

// Allow checks that the value is a table with no other keys than these.
func (v Value) Allow(keys string) Value {
	known := strings.Fields(keys)
	for _, key := range v.Keys() {
		if !slices.Contains(known, key) {
			hint := cmp.Or(Hint(cmp.Or(v.Synonyms[key], key), known), ", which takes "+strings.Join(known, ", "))
			v.At(key).Complain("unknown key %q in %s%s", key, v.Name, hint)
		}
	}
	return v
}

// Tables returns the elements of an array of tables, each with no other keys than these.
func (v Value) Tables(keys string) []Value {
	tables := v.List("a list of tables, each headed [[" + v.Name + "]]")
	for _, table := range tables {
		table.Allow(keys)
	}
	return tables
}

// OneOf returns the value of the one key among these that a table has.
func (v Value) OneOf(keys string) Value {
	known := strings.Fields(keys)
	given := slices.DeleteFunc(slices.Clone(known), func(key string) bool { return !v.At(key).Given() })
	switch {
	case len(given) == 1:
		return v.At(given[0])
	case len(given) > 1:
		v.At(given[1]).Complain("%s and %s cannot go together", given[0], given[1])
	case len(v.problems[v.Line()]) == 0:
		v.Complain("%s needs one of the keys %s", v.Name, strings.Join(known, ", "))
	}
	return Value{document: v.document, place: v.place}
}

// Forbid complains of each of these keys that a table has.
func (v Value) Forbid(keys, reason string) {
	for key := range strings.FieldsSeq(keys) {
		if v.At(key).Given() {
			v.At(key).Complain("%s %s", key, reason)
		}
	}
}

func (v Value) Duration() time.Duration {
	text := As[string](v, `a duration such as "5s"`)
	d, err := time.ParseDuration(text)
	if _, ok := v.Data.(string); ok && (err != nil || d <= 0) {
		v.Complain(`%s is %q: it must be a positive duration such as "5s"`, v.Name, text)
	}
	return d
}

// HostPath returns a path on the host. The file's own are from its folder.
func (v Value) HostPath() string {
	text := v.Text()
	if filepath.IsAbs(text) {
		return text
	}
	return hostpath.Join(v.folder(), text)
}

// folder is the file's, as it was spelt: [filepath.Dir] would clean it.
func (v Value) folder() string {
	folder, _ := filepath.Split(v.path)
	return cmp.Or(folder, ".")
}

// Glob returns the one file that the value names, or else those that it matches as a pattern.
func (v Value) Glob() []string {
	pattern := v.Text()
	if _, err := os.Stat(v.HostPath()); err == nil {
		return []string{v.HostPath()}
	}
	if !filepath.IsAbs(pattern) {
		up, rest := hostpath.CutUp(pattern)
		pattern = filepath.Join(special.ReplaceAllString(hostpath.Join(v.folder(), up), `[$0]`), rest)
	}
	matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	if len(matches) == 0 {
		v.Complain("%s: there is no %s", v.Name, v.HostPath())
	}
	return matches
}

var special = regexp.MustCompile(`[*?[]`)
