package ipc

import (
	"fmt"
	"runtime"
	"strings"
)

// Settle posts a wait until no other thread can run. It ends before time passes.
func (t *Thread) Settle() {
	k := t.kernel
	k.clock.used = true
	pauses := k.test.pauses
	t.syscall("settle", 0, func(c *call) (int64, Errno) {
		if c.test.pauses == pauses {
			c.wakes, c.blocked = c.clock.now, true
		}
		return 0, 0
	})
}

// Census lists the goroutines that a leak checker should see, this one first and
// then the others in thread order. It leaves out daemons, and tests that wait for each other.
func (t *Thread) Census() []*Thread {
	threads := []*Thread{t}
	t.kernel.threads.all[0].inOrder(func(other *Thread) {
		switch other.pending.(type) {
		case passGateOp, *joinOp:
		default:
			if other != t && other.owesProgress() {
				threads = append(threads, other)
			}
		}
	})
	return threads
}

// Stack is a Go thread's stack in the form of [runtime.Stack]. It shows nothing
// of the checker and no address, and the goroutine's number is the same in every schedule.
func (t *Thread) Stack() string {
	var text strings.Builder
	fmt.Fprintf(&text, "goroutine %d [%s]:\n", t.goroutineNumber(), t.goroutineState())
	b := t.body.(*goBody)
	for _, frame := range b.frames() {
		if !isCheckers(frame) {
			fmt.Fprintf(&text, "%s()\n\t%s:%d +0x0\n", frame.Function, frame.File, frame.Line)
		}
	}
	if t.parent != nil {
		function, file, line := entryOf(b.f)
		fmt.Fprintf(&text, "created by %s in goroutine %d\n\t%s:%d +0x0\n", function, t.parent.goroutineNumber(), file, line)
	}
	return text.String()
}

func (t *Thread) goroutineNumber() uint32 { return t.lineage>>1 + 1 }

func (t *Thread) goroutineState() string {
	switch {
	case t.pending == nil:
		return "running"
	case t.call.Op == "send" || t.call.Op == "receive":
		return "chan " + t.call.Op
	}
	return t.call.Op
}

// isCheckers reports whether a frame is neither the user's nor one of the standard library that Go would show.
func isCheckers(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "runtime.") && frame.Function != "runtime.gopanic" ||
		strings.HasPrefix(frame.Function, "iter.") ||
		strings.HasPrefix(frame.Function, module+"/") && !isUsers(frame.Function, frame.File)
}

func (b *goBody) frames() (all []runtime.Frame) {
	b.onStack(func() {
		var callers [128]uintptr
		frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			all = append(all, frame)
		}
	})
	return all
}
