package ipc

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A goTest is what the kernel knows of the Go test that its first thread runs.
type goTest struct {
	running    bool
	allowLeaks bool
	collector  collector
	settles    bool          // some thread has waited in a [settleOp]
	waitsSince time.Duration // when the first thread took its last step
	bubbles    []bubble

	capturing bool
	captured  []byte

	over   bool          // the first thread has ended, where go test would exit
	end    time.Duration // when
	ticks  int32         // how often idle time has passed since
	lapsed bool          // a failure has been excused, so what is left means nothing
}

// Test returns a Go program as a test of this name. Once its first thread has
// ended, what is left blocked is a leak, and time passes only a few more times.
func Test(name string, allowLeaks bool, program Program) Program {
	return func(main *Thread) Body {
		main.name, main.kernel.test = name, goTest{running: true, allowLeaks: allowLeaks}
		return program(main)
	}
}

// EndTest is [Thread.End] for the first thread of a [Test], even inside a nested call.
func (t *Thread) EndTest() { t.post(endTestOp{}, "end", nil, 0) }

type endTestOp struct{ endOp }

func (op endTestOp) offer(t *Thread, o offer) {
	if op.endOp.offer(t, o); t.kernel.config.AnyTimers {
		o.Write(testOver)
	}
}

func (op endTestOp) take(t *Thread, _ int) {
	k := t.kernel
	k.test.over, k.test.end = true, k.clock.now
	k.clock.used = k.clock.used || k.config.AnyTimers
	op.endOp.take(t, 0)
}

// FailAt is [Thread.Fail] at a given "path:line".
func (t *Thread) FailAt(kind scheduler.Kind, message, site string) { t.failAt(kind, message, site) }

// UserSite returns the innermost of the user's lines in a stack from [runtime.Callers] that is neither in
// a helper nor in a module that has been downloaded. Failing that, it makes do with the latter, and then the outermost helper.
func UserSite(stack []uintptr, isHelper func(function string) bool) string {
	var downloaded, helper string
	frames := runtime.CallersFrames(stack)
	for more := len(stack) > 0; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !isUsers(frame.Function, frame.File) {
			continue
		}
		switch site := fmt.Sprintf("%s:%d", frame.File, frame.Line); {
		case isHelper(frame.Function):
			helper = site
		case strings.Contains(site, "@v") && !strings.HasSuffix(frame.File, "_test.go"):
			downloaded = cmp.Or(downloaded, site)
		default:
			return site
		}
	}
	return cmp.Or(downloaded, helper)
}

// Panicking reports whether its caller is a deferred function that a panic has called, and not a return or Goexit.
func Panicking() bool {
	var caller [1]uintptr
	frame, _ := runtime.CallersFrames(caller[:runtime.Callers(3, caller[:])]).Next()
	return frame.Function == "runtime.gopanic"
}

// FunctionSite returns the line at which a function begins, if it is the user's.
func FunctionSite(f func()) string { return functionSite(f) }
