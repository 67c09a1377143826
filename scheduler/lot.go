package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// A Lot is a part of a search, as plain data that any process with the same
// system can work on. A [Ledger] lends it, and [Options.Lot] has it done. Its
// fields are exported only so that it can be encoded.
type Lot struct {
	ID       int
	Strategy string
	Task     task
	Known    []landmark // the findings that need no trace
	TreeFull bool       // the review's tree takes only executions with new findings
	Notebook *notebook  // if the lot is to run samples too
}

// A task is executions that are yet to be run. An empty one is the whole search.
type task struct {
	// For optimal.
	Agenda agenda
	// For the others, the way to the next execution. The first Shared turns are the
	// ledger's: the task has only the values of the last of them, and what lies below.
	Turns  []turn
	Shared int32
	// Digest, unless it is 0, is that of the steps that the next execution replays.
	Digest uint64
}

// A Yield is what has come of a [Lot]. It counts either whole or not at all,
// so a lot whose worker dies can be lent again.
type Yield struct {
	Tally    tally
	Rest     *task // nil if the lot is done
	Requests []request
	Unfit    bool
	Notebook *notebook
}

// A divisible strategy can write down what it has left to do, and take that up again.
type divisible interface {
	// resume has take bring the path to where the task's first execution branches off, and returns the move from there.
	resume(t task, take func(move) error) (move, ending, error)
	// suspend returns what is left if the search was to go on with the move next,
	// or nil without one; and what it asks of the ledger. It ruins the path.
	suspend(next *move) (*task, []request)
}

// errPaused unwinds a search between two executions, to hand over the rest.
var errPaused = errors.New("paused")

var errAstray = fmt.Errorf("the harness is not deterministic: it does not repeat the steps that it took in another process. %s", determinismAdvice)

// mustPause reports whether to hand over now. The first samples come before
// that, unless a budget is spent.
func (s *search) mustPause(spent bool) bool {
	if after := s.options.PauseAfter; after > 0 && !spent {
		if s.replayed += int64(len(s.path.steps)); s.replayed+s.counts.Transitions >= after && !s.scout.owes() {
			return true
		}
	}
	return s.pausesToStop() && (spent || s.urged.Load() || s.due.Load() && !s.scout.owes())
}

// pausesToStop reports whether the search hands over what a budget or an interrupt leaves undone.
func (s *search) pausesToStop() bool { return s.options.Pause > 0 || s.options.Lot != nil }

// schedulePause keeps to [Options.Pause], until the result is called.
func (s *search) schedulePause() (cancel func() bool) {
	if s.options.Pause <= 0 {
		return func() bool { return false }
	}
	return time.AfterFunc(s.options.Pause, func() { s.due.Store(true) }).Stop
}

// awaitPause gives a search that must stop a moment to pause instead, which loses nothing.
func (s *search) awaitPause(done <-chan struct{}) {
	if !s.pausesToStop() {
		return
	}
	var patience <-chan time.Time
	if s.urged.Store(true); s.options.Lot == nil {
		patience = time.After(250 * time.Millisecond)
	}
	select {
	case <-done:
	case <-patience:
	}
}

// work runs a lot until it is done, or must pause.
func (s *search) work(from plan, lot *Lot) (*Yield, error) {
	if err := s.resumeScout(lot.Notebook, from); err != nil {
		return nil, err
	}
	if err := s.begin(from); err != nil {
		return nil, err
	}
	s.findings.expect(lot.Known)
	s.tree.partial = lot.TreeFull
	m, end, err := s.strategy.(divisible).resume(lot.Task, s.retrace)
	if err == nil && end != unfit && lot.Task.Digest != 0 && lot.Task.Digest != s.path.digest() {
		err = errAstray
	}
	if err == nil {
		err = s.pursue(m, end)
	}
	switch {
	case errors.Is(err, errUnfit):
		return &Yield{Unfit: true}, nil
	case err != nil && !errors.Is(err, errPaused) && !errors.Is(err, errStopped):
		return nil, err
	}
	s.scout.yield(s)
	return s.handOver(), nil
}

// retrace takes a step that the search has counted before.
func (s *search) retrace(m move) error {
	effect, err := s.step(m)
	if err != nil {
		return err
	}
	if s.strategy.advance(m, effect); effect.Failure != nil {
		s.note(effect.Failure, len(s.path.steps), effect.Once)
	}
	return nil
}

// handOver writes down a search that has paused or ended.
func (s *search) handOver() *Yield {
	y, digest := &Yield{Notebook: s.scout.notebook(s)}, s.path.digest()
	if s.next == nil && !s.finished {
		y.Tally = s.tally()
		y.Tally.Halted = *cmp.Or(s.stopped.Load(), new("stopped"))
		return y
	}
	if y.Rest, y.Requests = s.strategy.(divisible).suspend(s.next); y.Rest != nil {
		y.Rest.Digest = digest
	}
	y.Tally = s.tally() // only now, since suspend may come upon the bound
	return y
}

// digest sums up the path, leaving out arguments: they may be addresses, which processes do not share.
func (p *path) digest() (sum uint64) {
	for i := range p.steps {
		s := &p.steps[i]
		for _, c := range []byte(s.next.Op) {
			sum = sum*31 + uint64(c)
		}
		sum = scramble(sum + uint64(s.next.Object)<<32 + uint64(p.alternatives[s.alternative].values))
	}
	return sum
}
