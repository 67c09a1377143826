package testplan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Pattern is a value of --run or --skip. Each alternative has an
// expression for the top-level test, and one for each level of subtests.
type Pattern [][]*regexp.Regexp

// ParsePattern divides a pattern at the bars and slashes that are outside any brackets.
func ParsePattern(flag, text string) (Pattern, error) {
	if text == "" {
		return nil, nil
	}
	pattern, from := Pattern{nil}, 0
	squares, rounds, escaped := 0, 0, false
	for i, c := range text + "|" {
		switch {
		case i == len(text) || !escaped && squares == 0 && rounds == 0 && (c == '|' || c == '/'):
			level, err := regexp.Compile(text[from:i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			pattern[len(pattern)-1], from = append(pattern[len(pattern)-1], level), i+1
			if c == '|' && i < len(text) {
				pattern = append(pattern, nil)
			}
		case escaped || c == '\\':
			escaped = !escaped
		case c == '[':
			squares++
		case c == ']':
			squares = max(0, squares-1)
		case c == '(' && squares == 0:
			rounds++
		case c == ')' && squares == 0:
			rounds--
		}
	}
	return pattern, nil
}

// touches reports whether the pattern matches a top-level test, or may match one of its subtests.
func (p Pattern) touches(test string) bool {
	return p == nil || slices.ContainsFunc(p, func(levels []*regexp.Regexp) bool { return levels[0].MatchString(test) })
}

// covers reports whether the pattern matches the whole of a top-level test.
func (p Pattern) covers(test string) bool {
	return slices.ContainsFunc(p, func(levels []*regexp.Regexp) bool { return len(levels) == 1 && levels[0].MatchString(test) })
}

// Selects reports whether a top-level test is run, in whole or in part, under two patterns.
func Selects(run, skip Pattern, test string) bool { return run.touches(test) && !skip.covers(test) }

// narrow returns a pattern that matches the same within one top-level test, and nothing else.
func (p Pattern) narrow(test string) string {
	only := "^" + regexp.QuoteMeta(test) + "$"
	if p == nil || p.covers(test) {
		return only
	}
	var alternatives []string
	for _, levels := range p {
		if levels[0].MatchString(test) {
			alternative := only
			for _, level := range levels[1:] {
				alternative += "/" + level.String()
			}
			alternatives = append(alternatives, alternative)
		}
	}
	return strings.Join(alternatives, "|")
}
