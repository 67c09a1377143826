// Package viz shows results and traces: in the terminal, and through Graphviz.
// Each view is a pure function of data. Text that came from the program under
// inspection stays text in all of them.
package viz

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/scheduler"
)

// Printable makes text from the program under inspection safe to show in a terminal.
func Printable(text string) string { return printable(text) }

// printable spells out control codes and invalid UTF-8, as Go's escapes.
func printable(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// clip shortens text to at most n characters.
func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-3]) + "..."
	}
	return text
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:=+,@%-]+$`)

// Quote returns text as one word of a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// place shortens "path:line" to "file:line".
func place(site string) string {
	if site == "" {
		return ""
	}
	return printable(filepath.Base(site))
}

// count writes a number with separators, and its noun.
func count(n int64, noun string) string {
	if noun == "" {
		return prose.Number(n)
	}
	return prose.Count(n, noun)
}

// headline is the cause of a finding, in one sentence.
func headline(f scheduler.Finding) string {
	text := printable(string(f.Kind))
	if f.At != "" {
		text += " at " + place(f.At)
	}
	return fmt.Sprintf("%s: %s%s", text, printable(f.Message), labels(f))
}

// threadName returns the name of the trace's thread with this ID.
func threadName(trace *scheduler.Trace, id string) string {
	for _, t := range trace.Threads {
		if t.ID == id {
			return printable(t.Name)
		}
	}
	return printable(id)
}
