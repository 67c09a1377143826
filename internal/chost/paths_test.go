//go:build cgo && linux && amd64

package chost_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

func TestCheckedPaths(t *testing.T) {
	text, err := os.ReadFile("testdata/paths.c")
	if err != nil {
		t.Fatal(err)
	}
	program := loadProgram(t, "testdata/paths.c")
	detector := ipc.Inspection{Detect: []string{"toctou"}}
	inspections := map[string]ipc.Inspection{"ATTACKED": {Adversary: "nobody"}, "ONCE": detector, "TWICE": detector}
	marks := map[string][]string{"367": {"check", "change", "use"}, "59": {"change", "use"}}
	for _, match := range regexp.MustCompile(`(ATTACKED|ONCE|TWICE)\((\w+), (\d+)\)`).FindAllStringSubmatch(string(text), -1) {
		name, cwe := match[2], match[3]
		t.Run(name, func(t *testing.T) {
			result, err := explore(program.Main([]string{"program", name}), ipc.Config{Inspection: inspections[match[1]]})
			switch {
			case err != nil:
				t.Fatal(err)
			case cwe == "0" && result.Verdict == scheduler.Verified:
				return
			case cwe == "0" || len(result.Findings) != 1:
				t.Fatalf("the verdict is %s: %+v", result.Verdict, result.Findings)
			}
			got, roles := result.Findings[0], []string{}
			for _, mark := range got.Marks {
				roles = append(roles, mark.Role)
			}
			if got.Kind != scheduler.Toctou || strconv.Itoa(got.CWE) != cwe || !slices.Equal(roles, marks[cwe]) || got.At != filepath.Base(got.Marks[len(roles)-1].At) {
				t.Errorf("got %s, CWE-%d, at %s, with %+v: %s; want CWE-%s at the use", got.Kind, got.CWE, got.At, got.Marks, got.Message, cwe)
			}
		})
	}
}
