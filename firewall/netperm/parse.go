package netperm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Each connection reads the whole table, so reading allocates only for the rules that are kept.

// parse returns those of the rules for app that keep is true of. The Args that it shows to keep last only for the call.
func parse(content []byte, app string, keep func(Rule) bool) (Table, error) {
	text, err := decode(content)
	if err != nil {
		return Table{}, err
	}
	var table Table
	p := parser{app: app}
	for line := range strings.Lines(text) {
		p.rule.Line++
		switch applies, err := p.read(line); {
		case err != nil:
			table.Skipped = append(table.Skipped, fmt.Errorf("line %d is malformed: %w", p.rule.Line, err))
		case applies && keep(p.rule):
			p.rule.Args = slices.Clone(p.rule.Args)
			table.Rules = append(table.Rules, p.rule)
		}
	}
	return table, nil
}

// decode undoes the ways of saving a text: a byte-order mark, UTF-16, and other ends of lines.
func decode(content []byte) (text string, err error) {
	if len(content) > 0 && content[0] >= utf8.RuneSelf {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if text = string(content); strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text, err
}

// A parser reads one line after another.
type parser struct {
	app   string
	rule  Rule
	words []string

	// Rules for the same programs tend to stand together.
	head    string // of the last rule, with its colon
	applies bool   // whether that names the app
}

// read reports whether the line is a rule for the app, and leaves it in p.rule.
func (p *parser) read(line string) (applies bool, err error) {
	if p.head == "" || !strings.HasPrefix(line, p.head) {
		if line[0] == '#' || strings.TrimSpace(line) == "" {
			return false, nil
		}
		if err := p.readHead(line); err != nil {
			return false, err
		}
	}
	if p.words = appendWords(p.words[:0], line[len(p.head):]); len(p.words) == 0 {
		return false, errors.New("nothing follows the colon")
	}
	rule := &p.rule
	if rule.Attribute, rule.Deny = strings.CutPrefix(p.words[0], "deny-"); !rule.Deny {
		rule.Attribute = strings.TrimPrefix(p.words[0], "permit-")
	}
	if rule.Args = p.words[1:]; rule.Attribute == "hosts" && (len(rule.Args) == 0 || isOption(rule.Args[0])) {
		return false, fmt.Errorf("%s names no host", p.words[0])
	}
	return p.applies, nil
}

func (p *parser) readHead(line string) error {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return errors.New("a comment must start in column one")
	}
	colon := strings.IndexByte(line, ':')
	if colon < 0 {
		return errors.New("no colon follows the program's name")
	}
	applies := false
	for app := range strings.SplitSeq(line[:colon], ",") {
		if p.words = appendWords(p.words[:0], app); len(p.words) != 1 {
			return errors.New("what precedes the colon is not a list of programs with commas between them")
		}
		applies = applies || p.words[0] == p.app || p.words[0] == "*"
	}
	p.head, p.applies = line[:colon+1], applies
	return nil
}

// appendWords appends what [strings.Fields] gives, and leaves to that whatever is not plain ASCII.
func appendWords(words []string, text string) []string {
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && '!' <= text[end] && text[end] <= '~' {
			end++
		}
		if end < len(text) && text[end] != ' ' && text[end] != '\n' && text[end] != '\t' {
			return append(words, strings.Fields(text[start:])...)
		}
		if end > start {
			words = append(words, text[start:end])
		}
		start = end + 1
	}
	return words
}
