package netperm

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

const sample = `# a comment
ftp-gw, authsrv: timeout 60
authsrv: deny-hosts 10.0.0.9 *.evil.example

*: permit-hosts 10.* -log { retr } # not a comment
ftp-gw: hosts *
`

func mustParse(t *testing.T, text, app string) Table {
	t.Helper()
	table, err := Parse([]byte(text), app)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestATableReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := Table{Rules: []Rule{
		{2, "timeout", false, []string{"60"}},
		{3, "hosts", true, []string{"10.0.0.9", "*.evil.example"}},
		{5, "hosts", false, strings.Fields("10.* -log { retr } # not a comment")},
	}}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean":            sample,
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"tabs":             strings.ReplaceAll(sample, " ", "\t"),
		"trailing blanks":  strings.ReplaceAll(sample, "\n", " \t\n"),
		"no final newline": strings.TrimSpace(sample),
		"byte-order mark":  "\ufeff" + sample,
		"UTF-16":           string(wide),
	} {
		if diff := cmp.Diff(want, mustParse(t, text, "authsrv")); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAMalformedLineIsSkippedAndNamed(t *testing.T) {
	for line, reason := range map[string]string{
		"app permit-hosts *":           "no colon",
		"app permit-hosts * -exec a:b": "not a list of programs",
		": permit-hosts *":             "not a list of programs",
		"app:":                         "nothing follows",
		"app: permit-hosts -exec x":    "permit-hosts names no host",
		" # app: permit-hosts *":       "column one",
	} {
		table := mustParse(t, "app: first\n"+line+"\napp: last", "app")
		got := fmt.Sprint(table.Skipped)
		if len(table.Rules) != 2 || !strings.Contains(got, "line 2 ") || !strings.Contains(got, reason) {
			t.Errorf("%q: rules %v, skipped %s; want line 2 and %q", line, table.Rules, got, reason)
		}
	}
}

func TestTheFirstMatchWins(t *testing.T) {
	table := mustParse(t, sample, "authsrv")
	for _, c := range []struct {
		host      Host
		line      int
		permitted bool
	}{
		{Host{"10.0.0.9", Unknown}, 3, false},
		{Host{"10.0.0.90", Unknown}, 5, true},
		{Host{"10.0.0.1", "www.evil.example"}, 3, false},
		{Host{"110.0.0.1", "10.example"}, 0, false},
	} {
		if rule, permitted := table.Admit(c.host); rule.Line != c.line || permitted != c.permitted {
			t.Errorf("%v: line %d, %t; want line %d, %t", c.host, rule.Line, permitted, c.line, c.permitted)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"*", "", true}, {"a*a", "a", false}, {"a*a", "aa", true}, {"*b*b", "abab", true}, {"*b*b", "ab", false},
		{"a?", "ab", false}, {"[a]", "[a]", true}, {"a**c", "abc", true}, {"b*", "ab", false}, {"*a", "ab", false},
	} {
		if got := Match(c.pattern, c.text); got != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.text, got)
		}
	}
}

func TestSeconds(t *testing.T) {
	table := mustParse(t, "app: good 60\napp: good 1\napp: bad -1", "app")
	for attribute, want := range map[string]time.Duration{"good": time.Minute, "absent": time.Hour} {
		if got, err := table.Seconds(attribute, time.Hour); got != want || err != nil {
			t.Errorf("%s: %v, %v; want %v", attribute, got, err, want)
		}
	}
	if _, err := table.Seconds("bad", 0); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("a negative number: %v; want an error that names line 3", err)
	}
}
