//go:build cgo && linux && amd64

package chost_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A residueCase is what the comments of one function of residue.c expect.
type residueCase struct {
	name, at, text string
	cwe            int
	marks          []string
}

func readResidueCases(t *testing.T, file string) (cases []residueCase) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	header, comment := regexp.MustCompile(`^static void (\w+)\(void\)`), regexp.MustCompile(`; +// ([a-z]*) ?(?:(\d+): (.*))?$`)
	var c residueCase // a helper's marks belong to the case after it
	for i, line := range strings.Split(string(text), "\n") {
		at := fmt.Sprintf("residue.c:%d", i+1)
		if m := header.FindStringSubmatch(line); m != nil {
			c.name = m[1]
		} else if line == "}" && c.name != "" {
			cases, c = append(cases, c), residueCase{}
		} else if m := comment.FindStringSubmatch(line); m != nil {
			if m[1] != "" {
				c.marks = append(c.marks, m[1]+" "+at)
			}
			if m[2] != "" {
				c.cwe, _ = strconv.Atoi(m[2])
				c.at, c.text = at, m[3]
			}
		}
	}
	return cases
}

func TestResidues(t *testing.T) {
	const file = "testdata/residue.c"
	program := loadProgram(t, file)
	for _, c := range readResidueCases(t, file) {
		t.Run(c.name, func(t *testing.T) {
			run := func(variant string, wanted bool, detect ...string) []scheduler.Finding {
				t.Helper()
				result, err := explore(program.Main([]string{"program", c.name, variant}), ipc.Config{Inspection: ipc.Inspection{Detect: detect}})
				if err != nil || (result.Verdict == scheduler.Verified) == wanted {
					t.Fatalf("%s, detecting %v: %s, %v: %+v", variant, detect, result.Verdict, err, result.Findings)
				}
				return result.Findings
			}
			run("fixed", false, "all")
			run("faulty", false)
			for _, f := range run("faulty", c.cwe != 0, "residual") {
				var marks []string
				for _, m := range f.Marks {
					marks = append(marks, m.Role+" "+m.At[strings.LastIndexByte(m.At, '/')+1:])
				}
				t.Log(f.Message)
				if f.Kind != scheduler.Residual || f.CWE != c.cwe || f.At != c.at || !strings.Contains(f.Message, c.text) || !slices.Equal(marks, c.marks) {
					t.Errorf("got %s, CWE-%d, at %s, with %v\nwant %+v", f.Kind, f.CWE, f.At, marks, c)
				}
			}
		})
	}
}
