package ipc

import (
	"slices"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A loop that sleeps in each round, under idle timers, goes by the clock and is not set aside. But if
// such loops are all that time can wake, and each has gone round in vain since
// anything was last done, nothing will be done again. They are then left blocked.

// polling is what a kernel knows of such loops. Only a tick changes more than seen.
type polling struct {
	seen       bool
	work       uint32 // of all threads, at the last tick
	quietSince int32  // the pass at which that was new
	stagnant   bool
}

// poll is the end of a round that has slept. It reports whether it has posted a step.
func (s *Spinner) poll(r round, began spin.Count) (posted bool) {
	t := s.thread
	if r.effects&^spin.Trusts != 0 || r.effects != 0 && r.locks {
		return false
	}
	for l := range s.since(began) {
		if c, ok := l.on.(*Channel); ok && (c.timer.exists || l.saw != 0 && l.how == receiving) {
			return false // the next round may take another case
		}
	}
	s.count.Idle, s.polledFrom = began.Idle+t.steps-began.Steps, began.Passes
	p := &t.kernel.spins.polling
	if p.seen = true; !p.stagnant {
		return false
	}
	s.script = slices.AppendSeq(s.script[:0], s.since(began))
	s.assume(r)
	s.wait = spinWait{Spinner: s, final: true, endless: true, pause: Never}
	t.post(&s.wait, "spin", nil, 0)
	return true
}

// watchPolling is part of each tick in which time may pass.
func (k *Kernel) watchPolling() {
	table := &k.spins
	p := &table.polling
	if !p.seen || p.stagnant {
		return
	}
	if work := k.workBesides(nil); work != p.work {
		p.work, p.quietSince = work, table.passes
	}
	p.stagnant = !slices.ContainsFunc(k.threads.inUse(), func(t *Thread) bool {
		s := table.of(t)
		return t.deadline() != Never && (s == nil || s.polledFrom < p.quietSince)
	})
}
