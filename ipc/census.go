package ipc

import (
	"fmt"
	"runtime"
	"strings"
)

// Census posts a count of the goroutines that a leak checker should see, which leaves out daemons
// and tests that wait for each other. Those that are about to end would pass for leaks, and every step
// would conflict with the count, so it waits until no other can run. [Thread.Answer] is a []string
// with an entry for each, this one first and then in thread order: its [Thread.Stack], if that is asked for.
func (t *Thread) Census(stacks bool) {
	t.kernel.Assume("goroutines are counted only when no other can run")
	t.settle("count goroutines", func(t *Thread) operation {
		var entries []string
		enter := func(other *Thread) {
			if entries = append(entries, ""); stacks {
				entries[len(entries)-1] = other.stack(other == t)
			}
		}
		enter(t)
		t.kernel.threads.all[0].inOrder(func(other *Thread) {
			switch other.pending.(type) {
			case passGateOp, *joinOp:
			default:
				if other != t && other.owesProgress() {
					enter(other)
				}
			}
		})
		t.answer = entries
		return local{}
	})
}

// Stack is the running Go thread's stack in the form of [runtime.Stack]. It shows nothing
// of the checker and no address, and the goroutine's number is the same in every schedule.
func (t *Thread) Stack() string { return t.stack(true) }

func (t *Thread) stack(running bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "goroutine %d [%s]:\n", t.goroutineNumber(), t.goroutineState(running))
	b := t.body.(*goBody)
	for _, frame := range b.frames() {
		if frame.Function == "runtime.gopanic" {
			frame.Function = "panic"
		}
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

func (t *Thread) goroutineState(running bool) string {
	switch {
	case running:
		return "running"
	case t.call.Op == "send" || t.call.Op == "receive":
		return "chan " + t.call.Op
	}
	return t.call.Op
}

// isCheckers reports whether a frame is neither the user's nor one of the standard library that Go would show.
func isCheckers(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "iter.") || strings.HasPrefix(frame.Function, "testing.") ||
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
