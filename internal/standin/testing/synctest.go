package testing

import (
	_ "unsafe" // for linkname

	"github.com/vscheck/vscheck/internal/gohost"
	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	hook.Divert("testing/synctest.Test", inBubble)
	hook.Divert("testing/synctest.Wait", settle)
}

func settle() {
	t := ipc.Current()
	t.Settle()
	t.Park()
}

// inBubble is synctest.Test.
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
	inner := newT(t, t.name, t.filter)
	inner.bubble = true
	gohost.WithBubbleClock(func() { inner.nest(f) })
	return !inner.failed
}
