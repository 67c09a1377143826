package testing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

type InternalExample struct {
	Name      string
	F         func()
	Output    string
	Unordered bool
}

// run is the example as a test. What it prints is compared, so the order of its writes is explored.
func (e InternalExample) run(t *T) {
	thread := ipc.Current()
	thread.Capture()
	e.F()
	t.alter("compare", ipc.Captured)
	got, want := strings.TrimSpace(thread.TakeCaptured()), strings.TrimSpace(e.Output)
	if got == want || e.Unordered && slices.Equal(sortedLines(got), sortedLines(want)) {
		return
	}
	message := fmt.Sprintf("got:\n%s\nwant:\n%s", got, want)
	if !t.judged {
		t.Fatal(message)
	}
	thread.FailAt(scheduler.Assertion, "the output differs\n"+message, ipc.FunctionSite(e.F))
	thread.Park()
}

func sortedLines(text string) []string { return slices.Sorted(strings.SplitSeq(text, "\n")) }

// RunExamples is [RunTests] for examples.
func RunExamples(match func(pattern, name string) (bool, error), examples []InternalExample) (ok bool) {
	var tests []InternalTest
	for _, example := range examples {
		tests = append(tests, InternalTest{example.Name, example.run})
	}
	return RunTests(match, tests)
}
