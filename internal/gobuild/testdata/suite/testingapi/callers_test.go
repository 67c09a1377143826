package testingapi

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"testing"
)

func callerNames(skip, most int) string {
	var names []string
	stack := make([]uintptr, most)
	frames := runtime.CallersFrames(stack[:runtime.Callers(skip, stack)])
	for frame, _ := frames.Next(); frame.PC != 0; frame, _ = frames.Next() {
		names = append(names, strings.TrimPrefix(path.Base(frame.Function), "testingapi."))
	}
	return strings.Join(names, " ")
}

// want: verified
func TestCallers(t *testing.T) {
	other := make(chan string)
	go func() { other <- callerNames(2, 8) }()
	for _, pair := range [][2]string{
		{callerNames(0, 32), "runtime.Callers callerNames TestCallers testing.tRunner runtime.goexit"},
		{callerNames(2, 1), "TestCallers"},
		{callerNames(3, 1), "testing.tRunner"},
		{callerNames(5, 1), ""},
		{<-other, "TestCallers.func1 runtime.goexit"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

// want: verified
func Example_callers() {
	fmt.Println(callerNames(2, 32))
	// Output: Example_callers testing.runExample testing.runExamples testing.(*M).Run main.main runtime.main runtime.goexit
}
