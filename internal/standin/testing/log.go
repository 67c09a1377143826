package testing

import (
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// shownEntries is how many of the last entries of the log a failure shows.
const shownEntries = 10

// An entry is a call of Log. Its line is worked out only if it is shown.
type entry struct {
	test  *common
	text  string
	stack [8]uintptr
	depth int
}

func (e *entry) String() string {
	text := strings.TrimSuffix(e.text, "\n")
	if site := ipc.UserSite(e.stack[:e.depth], isHelper); site != "" {
		return path.Base(site) + ": " + text
	}
	return text
}

func (c *common) log(text string) {
	if c.thread == nil {
		return
	}
	if c.isTooLate() {
		panic("Log in goroutine after " + c.name + " has completed: " + strings.TrimSuffix(text, "\n"))
	}
	e := entry{test: c, text: text}
	e.depth = runtime.Callers(3, e.stack[:])
	current.log = append(current.log, e)
}

// isTooLate reports whether the top-level test is done. Until then it takes what its
// subtests are too late to log, which is only a data race, as in Go.
func (c *common) isTooLate() bool {
	if hook.Racing && c.parent != nil {
		if c.consult("log to", c.life); c.done {
			hook.Read(unsafe.Pointer(&c.done))
		}
	}
	for c.parent != nil {
		c = &c.parent.common
	}
	c.consult("log to", c.life)
	return c.done
}

func (c *common) Output() io.Writer {
	if c.isTooLate() {
		panic("Output called after " + c.name + " has completed")
	}
	return output{c}
}

type output struct{ test *common }

func (o output) Write(p []byte) (int, error) {
	switch {
	case o.test.isTooLate():
		panic("Write called after " + o.test.name + " has completed")
	case o.test.thread != nil:
		current.log = append(current.log, entry{test: o.test, text: string(p)})
	}
	return len(p), nil
}

// lastWords is what the test has logged last, such as the reason to skip it.
func (c *common) lastWords() string {
	for _, e := range slices.Backward(current.log) {
		if e.test == c {
			return strings.TrimSpace(e.text)
		}
	}
	return ""
}

// report prints what go test would of a test that is not judged, and takes that out of the log.
func (c *common) report() {
	if c.judged || c.parent == nil {
		return
	}
	text := "--- FAIL: " + c.name + " (0.00s)\n"
	current.log = slices.DeleteFunc(current.log, func(e entry) bool {
		if e.test == c {
			text += "    " + e.String() + "\n"
		}
		return e.test == c
	})
	if c.failed {
		fmt.Fprint(os.Stdout, text)
	}
}

func (c *common) Helper() {
	var caller [1]uintptr
	if runtime.Callers(2, caller[:]); c.thread != nil && !slices.Contains(current.helpers, caller[0]) {
		current.helpers = append(current.helpers, caller[0])
	}
}

func isHelper(function string) bool {
	return slices.ContainsFunc(current.helpers, func(pc uintptr) bool {
		frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		return frame.Function == function
	})
}

func callers() []uintptr {
	stack := make([]uintptr, 64)
	return stack[:runtime.Callers(2, stack)]
}

// fail stops the thread with a finding, whose message ends with the log. It does not return.
func fail(kind scheduler.Kind, message string, stack []uintptr) {
	t := ipc.Current()
	hidden := max(0, len(current.log)-shownEntries)
	if hidden > 0 {
		message += fmt.Sprintf("\nlog: (%d earlier entries)", hidden)
	}
	for _, e := range current.log[hidden:] {
		message += "\nlog: " + e.String()
	}
	t.FailAt(kind, message, ipc.UserSite(stack, isHelper))
	t.Park()
}
