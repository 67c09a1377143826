//go:build cgo && linux && amd64

package chost_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// loadCases loads a program whose argument names a case, and its lines.
func loadCases(t *testing.T, file string) (func(name string) ipc.Program, []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	program := loadProgram(t, file)
	return func(name string) ipc.Program { return program.Main([]string{"program", name}) }, strings.Split(string(text), "\n")
}

func TestStaleBytes(t *testing.T) {
	program, lines := loadCases(t, "testdata/stale.c")
	config := ipc.Config{Inspection: ipc.Inspection{Detect: []string{"residual"}}}
	markOf := func(role, name string) string {
		at := slices.IndexFunc(lines, regexp.MustCompile("// "+role+": "+name+"$").MatchString)
		if at < 0 {
			at = slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+role+": *") })
		}
		return fmt.Sprintf("%s stale.c:%d", role, at+1)
	}
	for _, name := range []string{"plain", "smaller", "larger", "realloc", "shrunk", "threads", "fork", "password", "stream", "byte loop",
		"struct", "string", "byte by byte", "msgsnd", "mq_send", "datagram", "file", "pipes of two children"} {
		t.Run(name, func(t *testing.T) {
			result, err := explore(program(name), config)
			if err != nil || len(result.Findings) != 1 {
				t.Fatalf("got %+v, %v; want one finding", result, err)
			}
			f, want, cwe := result.Findings[0], []string{markOf("receive", name), markOf("free", name), markOf("send", name)}, 226
			switch name {
			case "password":
				want = want[1:]
			case "realloc", "shrunk":
				cwe = 244
			}
			var got []string
			for _, mark := range f.Marks {
				got = append(got, mark.Role+" "+filepath.Base(mark.At))
			}
			if f.Kind != scheduler.Residual || f.CWE != cwe || !slices.Equal(got, want) || "send "+filepath.Base(f.At) != markOf("send", name) {
				t.Errorf("got %s, CWE-%d at %s, marks %q: %s\nwant CWE-%d, marks %q", f.Kind, f.CWE, f.At, got, f.Message, cwe, want)
			}
			verify(t, program(name))
		})
	}
	for _, name := range []string{"calloc", "memset", "cleared", "exact", "rewritten", "never freed", "same peer", "same datagram peer",
		"pipes of one child", "child first", "own file", "console"} {
		if result, err := explore(program(name), config); err != nil || result.Verdict != scheduler.Verified {
			t.Errorf("%s: got %+v, %v; want verified", name, result.Findings, err)
		}
	}
}
