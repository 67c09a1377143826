package testing

import (
	_ "unsafe" // for linkname

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	hook.Divert("testing/synctest.Test", inBubble)
	hook.Divert("testing/synctest.Wait", settle)
}

func settle() {
	t := ipc.Current()
	if _, inside := t.Bubble(); !inside {
		panic("goroutine is not in a bubble")
	}
	t.Settle()
	t.Park()
}

// inBubble is synctest.Test. The model's clock is already a bubble's.
func inBubble(t *T, f func(*T)) {
	if !runBubble(t, f) {
		t.FailNow()
	}
}

// runBubble has the name under which package testing/synctest expects it.
//
//go:linkname runBubble testing/synctest.testingSynctestTest
func runBubble(t *T, f func(*T)) (ok bool) {
	if t.cleaning {
		panic("testing: synctest.Run called during t.Cleanup")
	}
	thread := ipc.Current()
	if _, inside := thread.Bubble(); inside {
		panic("synctest.Run called from within a synctest bubble")
	}
	thread.EnterBubble()
	thread.Park()
	inner := newT(t, t.name, t.filter)
	inner.bubble = true
	inner.nest(f)
	thread.LeaveBubble()
	thread.Park()
	return !inner.failed
}
