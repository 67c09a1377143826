package testing

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A filter chooses subtests as the flags -run and -skip of go test do.
type filter struct{ run, skip pattern }

// A pattern is alternatives, each with an expression for each level of a test's name.
type pattern [][]*regexp.Regexp

func newFilter(run, skip string) (f filter, err error) {
	if f.run, err = parsePattern(run); err == nil {
		f.skip, err = parsePattern(skip)
	}
	return f, err
}

// parsePattern splits at each bar and slash that is outside brackets and parentheses.
func parsePattern(text string) (p pattern, err error) {
	if text == "" {
		return nil, nil
	}
	var levels []*regexp.Regexp
	start, brackets, parentheses := 0, 0, 0
	for i := 0; i <= len(text); i++ {
		switch last := i == len(text); {
		case last || (text[i] == '/' || text[i] == '|') && brackets == 0 && parentheses == 0:
			level, err := regexp.Compile(printable(text[start:i]))
			if err != nil {
				return nil, fmt.Errorf("the pattern %q: %w", text, err)
			}
			if levels, start = append(levels, level), i+1; last || text[i] == '|' {
				p, levels = append(p, levels), nil
			}
		case text[i] == '\\' && i+1 < len(text):
			i++
		case text[i] == '[':
			brackets++
		case text[i] == ']':
			brackets = max(0, brackets-1)
		case text[i] == '(' && brackets == 0:
			parentheses++
		case text[i] == ')' && brackets == 0:
			parentheses--
		}
	}
	return p, nil
}

// match reports whether an alternative agrees with the name as far as both go, and whether it then has no level left.
func (p pattern) match(name string) (agrees, wholly bool) {
	parts := strings.Split(name, "/")
next:
	for _, levels := range p {
		for i := range min(len(levels), len(parts)) {
			if !levels[i].MatchString(parts[i]) {
				continue next
			}
		}
		return true, len(levels) <= len(parts)
	}
	return false, false
}

func (f *filter) admits(name string) bool {
	if f.run != nil {
		if agrees, _ := f.run.match(name); !agrees {
			return false
		}
	}
	if f.skip != nil {
		_, wholly := f.skip.match(name)
		return !wholly
	}
	return true
}

// printable spells a subtest's name as go test does.
func printable(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			b.WriteByte('_')
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
