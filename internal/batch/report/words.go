package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

// longestReason is the most bytes of one that a view keeps in memory. A compiler can have much to say.
const longestReason = 2000

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for end := most; most > end-utf8.UTFMax && !utf8.RuneStart(text[most]); {
		most--
	}
	return text[:most] + "..."
}

// printableLines is [viz.Printable] for a text whose lines stay lines.
func printableLines(text string) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\t", "    "), "\n"), "\n")
	for i, line := range lines {
		lines[i] = viz.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// headline is a finding on one line, not yet made printable.
func (f found) headline() string {
	return f.context() + batch.FaultOf(*f.Finding).String() + ": " + firstLine(f.Message)
}

// context says which test or which bit has the finding.
func (f found) context() string {
	if d := f.danger; d != nil {
		return fmt.Sprintf("line %d, byte %d, bit %d: ", d.Line, d.Byte, d.Bit)
	} else if f.test != "" {
		return f.test + ": "
	}
	return ""
}

func cellWords(cell []batch.Setting) string {
	var words []string
	for _, s := range cell {
		words = append(words, s.Axis+"="+s.Value)
	}
	return strings.Join(words, ",")
}

func tallyWords[K ~string](order []K, counts map[K]int) string {
	var words []string
	for _, key := range order {
		if counts[key] > 0 {
			words = append(words, prose.Number(counts[key])+" "+string(key))
		}
	}
	return strings.Join(words, ", ")
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.2f s", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}

// naturally compares names such that "depth=9" comes before "depth=10".
func naturally(a, b string) int {
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	for a != "" && b != "" {
		m, n := digits(a), digits(b)
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if order := cmp.Or(m-n, strings.Compare(a[:m], b[:n])); order != 0 {
			return order
		}
		a, b = a[m:], b[n:]
	}
	return len(a) - len(b)
}

func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}

// path is how the report names a file of the results' folder.
func (o Options) path(path string) string {
	if relative, err := filepath.Rel(o.Folder, path); err == nil && o.Folder != "" {
		return filepath.ToSlash(relative)
	}
	return path
}

// uri is a path as a reference, which is relative if the path is.
func uri(path string) string {
	if filepath.IsAbs(path) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	return (&url.URL{Path: filepath.ToSlash(path)}).String()
}
