//go:build cgo && linux && amd64

package chost_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

func TestAllocationsFail(t *testing.T) {
	program, lines := loadCases(t, "testdata/no_memory.c")
	config := ipc.Config{Inspection: ipc.Inspection{Faults: []string{"malloc"}}}
	for _, match := range regexp.MustCompile(`CASE\("(\w+)"`).FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		result, err := explore(program(match[1]), config)
		if want := []string{"Cannot allocate memory", "well"}; err != nil || result.Verdict != scheduler.Verified || !slices.Equal(result.Outcomes, want) {
			t.Errorf("%s: got %q, %+v, %v; want %q", match[1], result.Outcomes, result.Findings, err, want)
		}
	}

	result, err := explore(program("unchecked"), config)
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v; want one finding", result, err)
	}
	f := result.Findings[0]
	at := fmt.Sprint("no_memory.c:", 1+slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// unchecked") }))
	if last := f.Trace.Steps[len(f.Trace.Steps)-1]; f.Kind != scheduler.Crash || filepath.Base(f.At) != at || last.Op != "malloc" || last.Fault != "malloc" {
		t.Errorf("got %s at %s after %+v; want a crash at %s after a failed malloc", f.Kind, f.At, last, at)
	}
	if off := verify(t, program("unchecked")); off.Transitions != 2 {
		t.Errorf("without the fault there are %d steps, want the start and the exit", off.Transitions)
	}
}
