package ipc

import (
	"slices"
	"time"
)

// Go programs count on a clock that moves: two readings differ, and a later one is
// greater. So a reading is ahead of the model's clock by a drift, which is worked out
// from the causal past. It is the same in equivalent schedules, and no deadline depends on it.

const (
	driftPerStep = time.Microsecond
	// A thread's readings in one step are a nanosecond apart, from one of so many offsets, so that threads seldom agree.
	driftOffsets = 500
	// After each so many readings in a row, with no other step, a thread pauses for so much longer than the last time.
	readingsPerPause = 400
	pauseIncrement   = 40 * time.Microsecond
)

// A clockWatch is what one thread has done with the clock.
type clockWatch struct {
	steps  int32         // how many it had taken at its last reading
	drift  time.Duration // of that
	streak int           // readings in a row
}

// Consult is how the scheduler tells where to ask for the size of the causal past of the step that is being taken.
func (k *Kernel) Consult(pastSize func() int) { k.channels.pastSize = pastSize }

func (t *Thread) clockWatch() *clockWatch {
	watches := &t.kernel.channels.watches
	for len(*watches) <= int(t.number) {
		*watches = append(*watches, clockWatch{})
	}
	return &(*watches)[t.number]
}

// Drift returns what the running thread is to add to the model's clock, for its next reading.
func (t *Thread) Drift() time.Duration {
	w := t.clockWatch()
	if w.steps != t.steps {
		w.steps, w.drift = t.steps, time.Duration(t.kernel.channels.pastSize())*driftPerStep+time.Duration(t.lineage%driftOffsets)
	}
	w.drift++
	return w.drift
}

// WatchClock is called before a reading. It returns for how long the thread
// must first sleep, so that time passes for a loop that does nothing else.
func (t *Thread) WatchClock() time.Duration {
	w := t.clockWatch()
	if w.steps != t.steps {
		w.streak = 0
	}
	if w.streak++; w.streak%readingsPerPause != 0 {
		return 0
	}
	t.kernel.Assume("a loop that only reads the clock sleeps now and then")
	return time.Duration(w.streak/readingsPerPause) * pauseIncrement
}

// Compare orders threads by ancestry, which is the same in every schedule.
func (t *Thread) Compare(other *Thread) int {
	if t == other {
		return 0
	}
	return slices.Compare(t.ancestry(), other.ancestry())
}
