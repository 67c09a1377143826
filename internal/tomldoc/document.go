// Package tomldoc reads a TOML file strictly. It collects all that is wrong with
// the file, each with its line, so the accessors return zero values and no errors.
package tomldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vscheck/vscheck/viz"
)

// mostProblems is how many an error lists.
const mostProblems = 30

// mostKeys is the limit for one table. The time to decode one grows with the square of its keys.
const mostKeys = 10_000

type document struct {
	// Synonyms has words that people may try for keys, with the keys to suggest for them.
	Synonyms map[string]string

	path     string
	problems map[int][]string // by line
	count    int
}

// ReadFile reads a file of at most so many MiB. The error does not name it.
func ReadFile(path string, mebibytes int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(mebibytes)<<20+1))
	if len(data) > mebibytes<<20 {
		return nil, fmt.Errorf("it is past the limit of %d MiB", mebibytes)
	}
	return data, errors.Unwrap(err)
}

// ReadText is [ReadFile] for text, which it gives the same meaning wherever it was saved.
func ReadText(path string, mebibytes int) ([]byte, error) {
	data, err := ReadFile(path, mebibytes)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), nil
}

// Parse returns the root of a document, which messages call by name. Its key format must be from 1 to newest.
func Parse(path string, text []byte, name string, newest int) (Value, error) {
	places, crowded := locate(text)
	if crowded != nil {
		return Value{}, fmt.Errorf("%s:%d: this table is past the limit of %d keys", path, crowded.line, mostKeys)
	}
	var data map[string]any
	if err := toml.Unmarshal(text, &data); err != nil {
		message := viz.Printable(strings.TrimPrefix(err.Error(), "toml: "))
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := located.Position()
			// The parser takes the first byte of such a character for the whole.
			if c := runeAt(text, line, column); c >= utf8.RuneSelf && c != utf8.RuneError && strings.Contains(message, "U+00") {
				message = fmt.Sprintf("%#U is no plain space, quote or letter: it can only stand in a string or a comment", c)
			}
			return Value{}, fmt.Errorf("%s:%d: %s", path, line, message)
		}
		return Value{}, fmt.Errorf("%s: %s", path, message)
	}
	root := Value{Name: name, Data: data, document: &document{path: path, problems: map[int][]string{}}, place: places}
	if version := root.At("format"); !version.Given() {
		return Value{}, fmt.Errorf("%s:1: %s begins with the line format = %d", path, name, newest)
	} else if n := version.Number(1, 1<<30, newest); n > newest {
		return Value{}, fmt.Errorf("%s: it has format %d, and this vscheck reads up to %d: upgrade it", version.Site(), n, newest)
	}
	return root, nil
}

// runeAt counts lines, and the bytes of one, from 1.
func runeAt(text []byte, line, column int) rune {
	lines := bytes.SplitAfterN(text, []byte("\n"), line)
	rest := lines[len(lines)-1]
	c, _ := utf8.DecodeRune(rest[min(column-1, len(rest)):])
	return c
}

// Complaints counts those about the whole document so far.
func (d *document) Complaints() int { return d.count }

// Err lists the complaints about the document, in the order of their lines.
func (d *document) Err() error {
	var errs []error
	for _, line := range slices.Sorted(maps.Keys(d.problems)) {
		for _, text := range d.problems[line] {
			if len(errs) == mostProblems {
				return errors.Join(append(errs, fmt.Errorf("%s: there are more mistakes than these", d.path))...)
			}
			errs = append(errs, fmt.Errorf("%s:%d: %s", d.path, line, text))
		}
	}
	return errors.Join(errs...)
}

// Complain notes a mistake at the value's line, unless it is noted already.
func (v Value) Complain(format string, args ...any) {
	v.count++
	if known := v.problems[v.Line()]; len(known) <= mostProblems {
		if text := viz.Printable(fmt.Sprintf(format, args...)); !slices.Contains(known, text) {
			v.problems[v.Line()] = append(known, text)
		}
	}
}
