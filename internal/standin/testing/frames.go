package testing

import (
	"runtime"
	"slices"
	"strings"

	standin "github.com/vscheck/vscheck/internal/standin/runtime"
)

// Libraries that record stacks have tests that expect the frames of go test at the
// foot. A frame must be some function's, so those here exist only to lend their names.

// feet are the outermost frames of each sort of goroutine.
type feet struct{ example, test, goroutine []uintptr }

// lendFrames is given the stack of the main goroutine, from runExample down.
func lendFrames(example []uintptr) {
	goexit := example[len(example)-1:]
	standin.Frames = &feet{example, append(tRunner()[:1], goexit...), goexit}
}

//go:noinline
func tRunner() []uintptr { return callersStack() }

func runExamples() []uintptr { return runExample() }
func runExample() []uintptr  { return callersStack() }

func callersStack() []uintptr {
	stack := make([]uintptr, 16)
	return stack[:runtime.Callers(2, stack)]
}

func functionAt(pc uintptr) string { return runtime.FuncForPC(pc - 1).Name() }

func (*feet) MayBeFoot(pc uintptr) bool {
	function := functionAt(pc)
	return slices.ContainsFunc([]string{"vscheck/", "testing.", "iter.", "runtime."}, func(prefix string) bool {
		return strings.HasPrefix(function, prefix)
	})
}

func (f *feet) ReplaceFoot(stack []uintptr) []uintptr {
	foot := f.goroutine
	for ; len(stack) > 1 && f.MayBeFoot(stack[len(stack)-1]); stack = stack[:len(stack)-1] {
		switch functionAt(stack[len(stack)-1]) {
		case "testing.(*T).run":
			foot = f.test
		case "testing.InternalExample.run":
			foot = f.example
		}
	}
	return append(stack, foot...)
}
