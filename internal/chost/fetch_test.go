//go:build cgo && linux && amd64

package chost_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

func TestDoubleFetch(t *testing.T) {
	const file = "testdata/double_fetch.c"
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	program := loadProgram(t, file)
	// lineOf finds some text, from the beginning of a function on.
	lineOf := func(function, pattern string) string {
		start := strings.Index(string(text), " "+function+"(void)")
		return fmt.Sprintf("double_fetch.c:%d", 1+strings.Count(string(text[:start+regexp.MustCompile(pattern).FindIndex(text[start:])[0]]), "\n"))
	}
	elsewhere := map[string][2]string{"bad_functions": {"fits", "copy"}, "bad_getter": {"length", "length"}}
	messages := map[string]string{
		"bad_direct": "double fetch of /dev/shm/area: checked as 4, changed by child, and used as 40",
		"bad_name":   `checked as "ok", changed by child, and used as "/etc/shadow"`,
	}
	for _, match := range regexp.MustCompile(`CASE\((\w+), (\w+)\),`).FindAllStringSubmatch(string(text), -1) {
		reader, writer := match[1], match[2]
		t.Run(reader, func(t *testing.T) {
			result, err := explore(program.Main([]string{"program", reader}), ipc.Config{Inspection: ipc.Inspection{Detect: []string{"toctou"}}})
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(reader, "bad") {
				if result.Verdict != scheduler.Verified {
					t.Fatalf("the verdict is %s: %s at %s", result.Verdict, result.Findings[0].Message, result.Findings[0].At)
				}
				return
			}
			if len(result.Findings) != 1 {
				t.Fatalf("the verdict is %s, with %d findings", result.Verdict, len(result.Findings))
			}
			check, use := lineOf(reader, `/\* check|\z`), lineOf(reader, `use \*/|\z`)
			if functions, ok := elsewhere[reader]; ok {
				check, use = lineOf(functions[0], ""), lineOf(functions[1], "")
			}
			got, marks := result.Findings[0], ""
			for _, mark := range got.Marks {
				marks += mark.Role + " " + mark.At[strings.LastIndexByte(mark.At, '/')+1:] + ";"
			}
			want := fmt.Sprintf("check %s;change %s;use %s;", check, lineOf(writer, ""), use)
			if got.Kind != scheduler.Toctou || got.CWE != 367 || got.At != use || marks != want || !strings.Contains(got.Message, messages[reader]) {
				t.Errorf("got %s, CWE-%d, at %s: %s\nwith %s\nwant %s %s", got.Kind, got.CWE, got.At, got.Message, marks, want, messages[reader])
			}
		})
	}
}
