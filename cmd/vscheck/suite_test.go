package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

// suite is a module of ordinary tests. The lines before each say what vscheck test must make of it:
//
//	// want: verified
//	// want: verified executions=2
//	// want: verified model-only      (it would not pass, or not soon, under go test)
//	// want: bounded                  (or incomplete, or skipped)
//	// want --timers any: deadlock    (the kind of every finding)
//	// want: refused TEXT
//
// If lines from there to the next test end in "// at", each finding must be at one of them.
const suite = "../../internal/gobuild/testdata/suite"

type expectation struct {
	test, flags, want string
	at                *[]string
}

var (
	wantLine = regexp.MustCompile(`^// want ?(.*?): (.+)$`)
	testLine = regexp.MustCompile(`^func ((?:Test|Example|Fuzz)\w*)\(`)
	atLine   = regexp.MustCompile(`// at$`)
	// unlikeGoTest matches the flags that change what a test itself does.
	unlikeGoTest = regexp.MustCompile(`--(file|define|short|tags|run|skip)\b|-D|-- `)
)

func TestSuite(t *testing.T) {
	folders, err := os.ReadDir(suite)
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		t.Run(folder.Name(), func(t *testing.T) {
			dir := filepath.Join(suite, folder.Name())
			all, byFlags := readExpectations(t, dir), map[string][]expectation{}
			for _, e := range all {
				byFlags[e.flags] = append(byFlags[e.flags], e)
			}
			for _, flags := range slices.Sorted(maps.Keys(byFlags)) {
				exploreSuite(t, dir, flags, byFlags[flags])
			}
			runNatively(t, dir, all)
		})
	}
}

func readExpectations(t *testing.T, dir string) (all []expectation) {
	files, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var pending []expectation
		at := new([]string)
		for i, line := range strings.Split(string(source), "\n") {
			if want := wantLine.FindStringSubmatch(line); want != nil {
				pending = append(pending, expectation{flags: want[1], want: want[2]})
			} else if test := testLine.FindStringSubmatch(line); test != nil && test[1] != "TestMain" {
				if at = new([]string); pending == nil {
					t.Errorf("%s:%d: %s has no want", file, i+1, test[1])
				}
				for _, e := range pending {
					all = append(all, expectation{test[1], e.flags, e.want, at})
				}
				pending = nil
			}
			if atLine.MatchString(line) {
				*at = append(*at, fmt.Sprint(filepath.Base(file), ":", i+1))
			}
		}
	}
	return all
}

func patternOf(expected []expectation) string {
	var names []string
	for _, e := range expected {
		names = append(names, e.test)
	}
	return "^(" + strings.Join(names, "|") + ")$"
}

func exploreSuite(t *testing.T, dir, flags string, expected []expectation) {
	// The limit is far off, so that a busy machine changes no verdict.
	args := []string{"test", "--json", "--out", t.TempDir(), "--time-limit", "1m", "--run", patternOf(expected)}
	cmd := exec.Command("vscheck", append(args, strings.Fields(flags)...)...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, _ := cmd.Output()
	if len(output) == 0 && !strings.Contains(complaints.String(), " has no verdict: ") {
		t.Fatalf("vscheck test %s:\n%s", flags, &complaints)
	}
	results := map[string]scheduler.Result{}
	for line := range bytes.Lines(output) {
		var r struct {
			Name string
			scheduler.Result
		}
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		results[r.Name] = r.Result
	}
	for _, e := range expected {
		_, refusal, _ := strings.Cut(complaints.String(), "vscheck: "+e.test+" in ")
		refusal, _, _ = strings.Cut(refusal, "\nvscheck: ")
		if result := results[e.test]; !e.isMet(result, refusal) {
			t.Errorf("%s %s: want %s, at %v; got %s", e.test, flags, e.want, *e.at, describe(result, refusal))
		}
	}
}

func (e expectation) isMet(r scheduler.Result, refusal string) bool {
	if text, ok := strings.CutPrefix(e.want, "refused"); ok {
		placed := len(*e.at) == 0 || slices.ContainsFunc(*e.at, func(at string) bool { return strings.Contains(refusal, at) })
		return refusal != "" && strings.Contains(refusal, strings.TrimSpace(text)) && placed
	}
	words := strings.Fields(e.want)
	for _, word := range words[1:] {
		if word != "model-only" && word != fmt.Sprint("executions=", r.Executions) {
			return false
		}
	}
	if r.Verdict != scheduler.Failed {
		return words[0] == string(r.Verdict) && !isSkipped(r) || words[0] == "skipped" && isSkipped(r)
	}
	return !slices.ContainsFunc(r.Findings, func(f scheduler.Finding) bool {
		return string(f.Kind) != words[0] || len(*e.at) > 0 && !slices.Contains(*e.at, f.At)
	})
}

func describe(r scheduler.Result, refusal string) string {
	if r.Verdict == "" {
		return "no result: " + refusal
	}
	text := fmt.Sprint(r.Verdict, " executions=", r.Executions, " ", r.Stopped, r.Notes)
	for _, f := range r.Findings {
		text += fmt.Sprintf("\n\t%s at %s: %s", f.Kind, f.At, f.Message)
	}
	return text
}

// runNatively has Go itself as the oracle: a test that is verified under all its flags must pass.
func runNatively(t *testing.T, dir string, all []expectation) {
	passing := slices.DeleteFunc(slices.Clone(all), func(e expectation) bool {
		return unlikeGoTest.MatchString(e.flags) || slices.ContainsFunc(all, func(other expectation) bool {
			return other.test == e.test && (!strings.HasPrefix(other.want, "verified") || strings.Contains(other.want, "model-only"))
		})
	})
	if len(passing) == 0 {
		return
	}
	cmd := exec.Command("go", "test", "-vet=off", "-timeout=1m", "-run", patternOf(passing))
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("go test: %v\n%s", err, output)
	}
}
