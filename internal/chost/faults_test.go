//go:build cgo && linux && amd64

package chost_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

func TestInjectedFaults(t *testing.T) {
	const file = "testdata/faults.c"
	object, err := cbuild.Build(cbuild.Source{Files: []string{file}})
	if err != nil {
		t.Fatal(err)
	}
	program, err := chost.Load(object)
	if err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, want scheduler.Verdict, faults string, args ...string) scheduler.Result {
		t.Helper()
		var config ipc.Config
		if faults != "" {
			config.Inspection = ipc.Inspection{Faults: strings.Split(faults, ","), MaxFaults: 2}
		}
		result, err := explore(program.Main(append([]string{"faults"}, args...)), config)
		if err != nil || result.Verdict != want {
			t.Fatalf("%v with the faults %q: got %s, %+v, %v; want %s", args, faults, result.Verdict, result.Findings, err, want)
		}
		return result
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	marker := regexp.MustCompile(`// (\w+): ([\w-]+)$`)
	for i, line := range strings.Split(string(text), "\n") {
		if mark := marker.FindStringSubmatch(line); mark != nil {
			name, fault := mark[1], mark[2]
			t.Run(name, func(t *testing.T) {
				run(t, scheduler.Verified, "", name)
				run(t, scheduler.Verified, fault, name, "fixed")
				got := run(t, scheduler.Failed, fault, name).Findings[0]
				if at := fmt.Sprint("faults.c:", i+1); got.At != at || !slices.Equal(faultsIn(got), []string{fault}) {
					t.Errorf("got %q at %s with the faults %v; want one %s, and a finding at %s", got.Message, got.At, faultsIn(got), fault, at)
				}
			})
		}
	}
	t.Run("whole", func(t *testing.T) {
		result := run(t, scheduler.Verified, "short-read,short-write,eintr", "whole")
		if want := []string{"no call could suffer the fault eintr"}; !slices.Equal(result.Notes, want) || result.Executions == 1 {
			t.Errorf("got the notes %q after %d executions, want %q after several", result.Notes, result.Executions, want)
		}
	})
	t.Run("stuck", func(t *testing.T) {
		if got := run(t, scheduler.Failed, "all", "stuck").Findings[0]; got.Kind != scheduler.Deadlock || faultsIn(got) != nil {
			t.Errorf("got a %s with the faults %v, want a deadlock with none", got.Kind, faultsIn(got))
		}
	})
}

func faultsIn(f scheduler.Finding) (faults []string) {
	for _, step := range f.Trace.Steps {
		if step.Fault != "" {
			faults = append(faults, step.Fault)
		}
	}
	return faults
}
