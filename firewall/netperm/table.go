// Package netperm reads the netperm-table, the one file that configures every
// program of the firewall, and decides which of its rules applies to a host.
//
// A rule is one line:
//
//	app[, app...]: [permit-|deny-]attribute arguments
//
// The app * stands for every program. A # starts a comment in column one only.
// The first rule that matches wins, and no match means deny.
package netperm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vscheck/vscheck/wrappers/os"
)

// Path is where the programs look for the table.
const Path = "/etc/netperm-table"

// A Table is the part of the file that concerns one program.
type Table struct {
	Rules []Rule
	// Skipped has an error for each malformed line, whichever program it was
	// meant for. A program logs them and carries on.
	Skipped []error
}

// A Rule is one line of the table.
type Rule struct {
	Line      int
	Attribute string // without its permit- or deny-
	Deny      bool
	Args      []string
}

// Load reads the rules for app from a file.
func Load(path, app string) (Table, error) { return LoadSome(path, app, anyRule) }

// LoadSome is [Load], but leaves out the rules that keep is false of. It must not retain their Args.
func LoadSome(path, app string, keep func(Rule) bool) (Table, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Table{}, err
	}
	return parse(content, app, keep)
}

// Parse returns the rules for app. A malformed line is no error: see [Table.Skipped].
func Parse(content []byte, app string) (Table, error) { return parse(content, app, anyRule) }

func anyRule(Rule) bool { return true }

// Find returns the first rule with this attribute.
func (t Table) Find(attribute string) (Rule, bool) {
	for _, rule := range t.Rules {
		if rule.Attribute == attribute {
			return rule, true
		}
	}
	return Rule{}, false
}

// Value returns the first argument of the first rule with this attribute, or else "".
func (t Table) Value(attribute string) string {
	if rule, _ := t.Find(attribute); len(rule.Args) > 0 {
		return rule.Args[0]
	}
	return ""
}

// Seconds reads an attribute that is a number of seconds.
func (t Table) Seconds(attribute string, fallback time.Duration) (time.Duration, error) {
	rule, found := t.Find(attribute)
	if !found {
		return fallback, nil
	}
	seconds, err := strconv.ParseUint(t.Value(attribute), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("line %d: %s needs a whole number of seconds", rule.Line, attribute)
	}
	return time.Duration(seconds) * time.Second, nil
}

// Admit returns the first hosts rule that matches, and whether it is a permit.
// If none matches, the host is refused and the rule's Line is 0.
func (t Table) Admit(host Host) (rule Rule, permitted bool) {
	for _, rule := range t.Rules {
		if rule.Matches(host) {
			return rule, !rule.Deny
		}
	}
	return Rule{}, false
}

// Matches reports whether it is a hosts rule, and one of its patterns fits the host.
func (r Rule) Matches(host Host) bool {
	return r.Attribute == "hosts" && slices.ContainsFunc(r.Patterns(), host.Matches)
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// Patterns returns the arguments before the first option.
func (r Rule) Patterns() []string {
	if i := slices.IndexFunc(r.Args, isOption); i >= 0 {
		return r.Args[:i]
	}
	return r.Args
}

// Options returns the arguments from the first option on.
func (r Rule) Options() []string { return r.Args[len(r.Patterns()):] }
