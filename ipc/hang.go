package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A ticker keeps something enabled, and so would hide that a test is deadlocked. A test
// that has waited for so many ticks hangs, if go test would have timed out or some wait can never end.
const (
	hangTicks = 200
	// TestTimeout is how long go test lets a binary run.
	TestTimeout = 10 * time.Minute
)

// timeWait is part of each tick, before the clock moves.
func (k *Kernel) timeWait(until time.Duration) {
	switch {
	case len(k.test.bubbles) > 0:
		k.test.waitsSince = until // time in a bubble does not count
	case k.threads.all[0].ticks == k.clock.ticks:
		k.test.waitsSince = k.clock.now
	}
}

func (k *Kernel) hangs() bool {
	if !k.test.running || k.test.over || !k.threads.all[0].hasLongWaited() {
		return false
	}
	return k.clock.now-k.test.waitsSince > TestTimeout ||
		slices.ContainsFunc(k.threads.inUse(), func(t *Thread) bool { return t.hasLongWaited() && t.waitsInVain() })
}

func (t *Thread) hasLongWaited() bool {
	return t.kernel.clock.ticks-t.ticks >= hangTicks && t.owesProgress() && t.deadline() == Never
}

// waitsInVain reports whether the thread is in a knot of locks, or waits on no channel.
func (t *Thread) waitsInVain() bool {
	if s, ok := t.pending.(*selection); ok {
		return !slices.ContainsFunc(s.cases, func(c ChannelCase) bool { return c.Channel != nil })
	}
	return t.isKnotted(map[*Thread]bool{})
}

func (k *Kernel) hang() *scheduler.Finding {
	finding := k.blocked(scheduler.Deadlock, (*Thread).hasLongWaited)
	finding.Message += "; only timers drive the others"
	return finding
}
