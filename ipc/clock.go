package ipc

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A time in the model is the duration since the execution began, at Epoch.
var Epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Never is the deadline of a wait that has none.
const Never time.Duration = math.MaxInt64

// The clock moves only to deadlines. By default it does so when nothing else is
// enabled, by a [scheduler.Tick], which is ordered with every step. Under
// [Config.AnyTimers] a call with a deadline never waits: it times out wherever
// it would, and takes the clock there, so every earlier deadline has passed too.
type clock struct {
	now   time.Duration
	ticks int32 // how often it has moved
	used  bool  // some call has had a deadline
}

var clockResource = scheduler.Resource{Part: clockTime}

const assumeIdleTimers = "idle timers: time passes only when nothing else can run"

func (c *clock) advance(to time.Duration) { c.now, c.ticks = to, c.ticks+1 }

// expect notes a deadline that a call is about to be given.
func (k *Kernel) expect(deadline time.Duration) {
	if deadline != Never && deadline > 0 && !k.config.AnyTimers && !k.clock.used {
		k.clock.used = true
		k.Assume(assumeIdleTimers)
	}
}

// until gives the call a deadline, and reports whether that has passed.
func (c *call) until(deadline time.Duration) (passed bool) {
	if deadline == Never {
		return false
	}
	if c.config.AnyTimers && deadline > 0 {
		c.read(clockResource)
	}
	passed = deadline <= c.clock.now
	c.deadline, c.waits = deadline, !passed && (!c.hurries(c.probe()) || c.outlastsAlarm(deadline))
	return passed
}

func (c *call) timeOut() {
	if c.deadline != Never && c.deadline > c.clock.now {
		if c.write(clockResource); c.commits() {
			c.clock.advance(c.deadline)
		}
	}
}

// A timed operation may be able to go on once the clock has come to a time, or Never.
type timed interface {
	due(t *Thread) time.Duration
}

// deadline is when the thread's pending call stops waiting, or its process's alarm rings.
func (t *Thread) deadline() time.Duration {
	deadline := Never
	switch op := t.attempted().(type) {
	case nil:
		return Never
	case timed:
		deadline = op.due(t)
	case systemCall:
		c := t.begin(probing)
		op(c)
		deadline = min(c.deadline, c.wakes)
	}
	return min(deadline, cmp.Or(t.process.alarm.due, Never))
}

// Idle returns the first, in thread order, of the threads with the earliest deadline.
func (k *Kernel) Idle() int {
	if t := k.urgentSpinner(); t != nil {
		return int(t.number)
	}
	first, earliest := -1, Never
	k.threads.all[0].inOrder(func(t *Thread) {
		if deadline := t.deadline(); deadline < earliest {
			first, earliest = int(t.number), deadline
		}
	})
	if k.pastHorizon(earliest) {
		return -1
	}
	return first
}

// Stranded names a thread whose deadlock a ticker may be hiding.
func (k *Kernel) Stranded(thread int) {
	t := k.threads.all[thread]
	if t.owesProgress() && k.clock.ticks-t.ticks >= 2 && t.deadline() == Never {
		k.Assume(fmt.Sprintf("no deadlock of %s, which still waits in %s at %s after timers alone have driven the others to the bound",
			t.Name(), t.call.Op, baseSite(t.body.Site())))
	}
}

// PeekClock returns the time, unless reading it must be a step: see [Thread.ReadClock].
func (t *Thread) PeekClock() (now time.Duration, ok bool) {
	// A loop that watches the clock has to take steps, or it would pass for a divergence.
	const mostPeeks = 1000
	if t.peeks++; t.kernel.config.AnyTimers || t.peeks > mostPeeks {
		return 0, false
	}
	t.kernel.Assume(assumeIdleTimers)
	return t.kernel.clock.now, true
}

// ReadClock posts a look at the time, which is the result.
func (t *Thread) ReadClock() {
	t.syscall("clock", 0, func(c *call) (int64, Errno) {
		c.read(clockResource)
		c.show("%v", c.clock.now)
		return int64(c.clock.now), 0
	})
}

// SleepUntil posts a wait for a time.
func (t *Thread) SleepUntil(deadline time.Duration) {
	t.kernel.expect(deadline)
	t.syscall("sleep", 0, func(c *call) (int64, Errno) {
		c.show("until %v", deadline)
		c.onSignal = fails
		c.until(deadline)
		c.block()
		return 0, 0
	})
}

// LastTime is the time at the step that has just been taken, which must have had a deadline.
func (k *Kernel) LastTime() time.Duration { return k.clock.now }
