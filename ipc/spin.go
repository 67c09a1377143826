package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A round of a Go loop is in vain if its steps have changed nothing, and the rewriter
// vouches for the rest. The thread is then set aside until nothing else can run, or time
// has passed. No behaviour is lost: an execution without such rounds leads to the same
// states, and there the thread is never set aside. So the wait needs no footprint.
//
// Where the rewriter cannot vouch, the same is done after several rounds that are alike,
// and the verdict says so. Such a loop may yet end by itself, so it is never called
// deadlocked, and it also gets bursts of rounds: see spin_burst.go.

// How many rounds a loop may go that is not known to be in vain.
const (
	shortPatience = 8  // if it yields, or only tallies
	longPatience  = 32 // if it may as well be at work
)

const (
	assumeSpins    = "a loop that goes round again and again, and sees nothing new, is a busy wait: not every number of its rounds is tried"
	assumeContexts = "a context's Done and Err change nothing"
	assumePlain    = "a loop that waits on plain variables looks again only when nothing else can run"
	assumeNaps     = "a loop that sleeps and changes nothing is a busy wait: not every time that it may take is tried"
)

// A Spinner follows the loops of one thread.
type Spinner struct {
	thread *Thread
	count  spin.Count
	looks  [mostLooks]look // the latest, as a ring
	posted operation

	// The round after which it has last waited or had a burst.
	run     int32
	script  []look
	matched int // how much of the script the round in hand has repeated, or -1

	others     uint32 // the other threads' work as the latest streak began
	polledFrom int32  // the pass at which its last vain round with a sleep began

	wait  spinWait
	burst spinBurst
}

// spinTable is a kernel's spinners.
type spinTable struct {
	pool[Spinner]
	byThread []*Spinner
	runs     int32 // of loops
	passes   int32 // the ticks that are no spinner's alone
	nudges   int32 // see [Thread.rouse]
	polling  polling
	waits    bool // some thread has been set aside
}

func (table *spinTable) reset() {
	table.pool.reset()
	*table = spinTable{pool: table.pool, byThread: table.byThread[:0]}
}

// of returns a thread's spinner, or nil.
func (table *spinTable) of(t *Thread) *Spinner {
	if int(t.number) < len(table.byThread) {
		return table.byThread[t.number]
	}
	return nil
}

// Spinner returns the thread's. From then on it must be told of each step, as [Thread.Park] does.
func (t *Thread) Spinner() *Spinner {
	table := &t.kernel.spins
	for len(table.byThread) <= int(t.number) {
		table.byThread = append(table.byThread, nil)
	}
	s := table.byThread[t.number]
	if s == nil {
		s = table.next()
		s.thread, s.count, s.posted, s.run, s.matched, s.others, s.polledFrom = t, spin.Count{}, nil, 0, -1, 0, -1
		s.wait, s.burst = spinWait{Spinner: s}, spinBurst{Spinner: s}
		table.byThread[t.number] = s
	}
	if b, ok := t.body.(*goBody); ok {
		b.spinner = s
	}
	return s
}

// park is [Thread.Park] for a body that has been in a loop.
func (s *Spinner) park(b *goBody) {
	s.Posted()
	posted := s.posted // a nested call posts its own meanwhile
	b.park()
	if b.thread == s.thread {
		s.posted = posted
		s.Taken()
	} else {
		b.spinner = nil // see [Thread.Unnest]
	}
}

// Round ends a round of a loop and begins the next. It reports whether it has posted a step.
func (s *Spinner) Round(loop *spin.Loop) (posted bool) {
	t, began, effects := s.thread, loop.Began, loop.Effects
	s.count.Steps, s.count.Passes = t.steps, t.kernel.spins.passes
	switch {
	case loop.Run == 0 || loop.Thread != t.number:
		t.kernel.spins.runs++
		*loop = spin.Loop{Run: t.kernel.spins.runs, Thread: t.number}
	case began.Steps == t.steps:
	case began.Changes != s.count.Changes || effects&spin.Advances != 0:
		loop.Streak = 0
	default:
		posted = s.judge(loop)
	}
	if loop.Run == s.run && loop.Streak == 0 {
		s.matched, s.burst.rounds = -1, 0
	}
	loop.Began, loop.Effects = s.count, 0
	return posted
}

// judge is the rest of Round, for a round whose steps have all been looks and yields.
func (s *Spinner) judge(loop *spin.Loop) (posted bool) {
	t, began := s.thread, loop.Began
	r, ok := s.survey(began)
	if r.effects |= loop.Effects; r.digest != loop.Digest {
		loop.Streak = 0
	}
	r.timed = r.effects&spin.Doubts != 0 && t.hasReadClockSince(began.Steps)
	if !ok || r.polls || r.timed && r.sleeps { // the last comes nearer to its deadline
		loop.Streak = 0
		return ok && r.polls && s.poll(r, began)
	}
	loop.Digest, loop.Streak = r.digest, loop.Streak+1
	overdue := loop.Streak - r.patience()
	mayWork := r.effects&spin.Doubts != 0 && !r.timed
	if mayWork {
		overdue = min(overdue, loop.Streak-int32(t.kernel.config.Patience))
		if loop.Streak == 2 {
			s.others = t.kernel.workBesides(t)
		}
	}
	if overdue < 0 {
		return false
	}
	s.count.Idle = began.Idle + t.steps - began.Steps
	if loop.Run != s.run || loop.Streak <= s.wait.streak {
		s.run, s.burst.rounds, s.wait = loop.Run, 0, spinWait{Spinner: s}
	}
	if s.wait.streak, s.matched = loop.Streak, 0; s.burst.rounds > 1 {
		s.burst.rounds--
		return false
	}
	s.script, s.burst.rounds = slices.AppendSeq(s.script[:0], s.since(began)), 0
	s.assume(r)
	switch {
	case r.timed && t.kernel.config.AnyTimers && overdue < mostDoublings:
		t.nap(pauseAfter(overdue))
	case overdue == 0 && !r.timed && r.effects&^spin.Trusts != 0:
		s.burst.post(r, mayWork)
	default:
		s.wait.post(r, overdue)
	}
	return true
}

func (s *Spinner) assume(r round) {
	switch k := s.thread.kernel; {
	case r.effects&^spin.Trusts != 0:
		k.Assume(assumeSpins)
	case r.effects != 0:
		k.Assume(assumeContexts)
	case r.sleeps:
		k.Assume(assumeNaps)
	}
	if len(s.script) == 0 {
		s.thread.kernel.Assume(assumePlain)
	}
}

// A round is what the steps of one have been.
type round struct {
	effects spin.Effects
	digest  uint32
	yields  bool
	locks   bool
	sleeps  bool // under [Config.AnyTimers]
	polls   bool // it sleeps, and has to wait for that
	timed   bool // it reads the clock
}

func (r round) patience() int32 {
	switch {
	case r.effects&^spin.Trusts == 0:
		return 1
	case r.yields || r.sleeps || r.effects&spin.Doubts == 0:
		return shortPatience
	}
	return longPatience
}

// mostDoublings takes the pause of a loop that watches the clock from a microsecond to over an hour.
const mostDoublings = 32

func pauseAfter(rounds int32) time.Duration { return time.Microsecond << min(rounds, mostDoublings) }

// nap posts such a pause under [Config.AnyTimers], where it need not wait.
func (t *Thread) nap(pause time.Duration) {
	t.syscall(napVerb, 0, func(c *call) (int64, Errno) {
		c.show("%v", pause)
		if c.write(clockResource); c.hurries(c.probe()) && c.commits() {
			c.clock.advance(Later(c.clock.now, pause))
		}
		return 0, 0
	})
}

const napVerb = "spin for"

func (t *Thread) hasReadClockSince(steps int32) bool {
	w := t.clockWatch()
	return w.streak > 0 && w.steps >= steps
}
