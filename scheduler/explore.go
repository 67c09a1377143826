package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Explore searches the system's schedules. An error means that there is no
// verdict: the system refused something, or is not deterministic.
func Explore(system System, options Options) (Result, error) {
	if err := options.Validate(); err != nil {
		return Result{}, err
	}
	began := time.Now()
	if options.Lot != nil {
		options.Strategy = options.Lot.Strategy
	}
	s := newSearch(system, options)
	defer s.watchBudget()()
	defer s.schedulePause()()
	from := cmp.Or(options.From, &Trace{})
	if err := from.check(); err != nil {
		return Result{}, err
	}
	if options.Lot != nil {
		yield, err := s.work(planOf(from), options.Lot)
		return Result{Yield: yield}, err
	}
	if err := s.explore(planOf(from)); errors.Is(err, errPaused) {
		return Result{Ledger: s.openLedger()}, nil
	} else if err != nil && !errors.Is(err, errStopped) {
		return Result{}, err
	}
	result := s.result()
	result.Seconds = time.Since(began).Seconds()
	if s.journal != nil {
		s.journal.Concluded(result)
	}
	return result, s.present(&result)
}

// explore runs the kind of search that the options ask for.
func (s *search) explore(from plan) error {
	if s.from = from; s.options.Resume != nil {
		s.inherit(s.options.Resume)
		return nil
	}
	if s.options.strategy() == defaultStrategy {
		s.scout = newScout(s)
		defer s.scout.yield(s)
		if s.options.LongRuns > 0 {
			s.lookAheadAt = len(from.choices) + longExecution
		}
	}
	if s.options.FirstDepth > 0 {
		return s.deepen()
	}
	if err := s.begin(from); err != nil {
		return err
	}
	if d, ok := s.strategy.(driver); ok {
		return d.drive(s)
	}
	return s.run()
}

// amendStop adds to the reason why the search was stopped, if it was.
func (s *search) amendStop(more string) {
	if reason := s.stopped.Load(); reason != nil {
		s.stopped.Store(new(*reason + more))
	}
}

// watchBudget stops the search on an interrupt or at the time limit, until the result is called.
func (s *search) watchBudget() (cancel func()) {
	var deadline <-chan time.Time
	if s.options.TimeLimit > 0 {
		deadline = time.After(s.options.TimeLimit)
	} else if s.options.Interrupt == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		select {
		case <-deadline:
			s.awaitPause(done)
			s.stop(fmt.Sprintf("the time limit of %v was reached", s.options.TimeLimit))
		case <-s.options.Interrupt:
			s.awaitPause(done)
			s.stop("interrupted")
		case <-done:
		}
	}()
	return func() { close(done) }
}

func (s *search) result() Result {
	r := Result{Counts: s.counts, Depth: s.options.Depth, Findings: append([]Finding{}, s.findings.list...)}
	r.Estimate = 0 // it serves only while the search runs
	remarks := s.remarks()
	r.Assumptions, r.Notes = append([]string{}, remarks.Assumptions...), remarks.Notes
	for _, caveat := range slices.Sorted(maps.Keys(remarks.Caveats)) {
		if s.finished && !remarks.Caveats[caveat] {
			r.Notes = append(slices.Clip(r.Notes), caveat)
		}
	}
	if s.options.Outcomes {
		r.Outcomes = slices.AppendSeq([]string{}, maps.Keys(s.outcomes))
		slices.Sort(r.Outcomes)
	}
	if r.Endings = s.endings; r.Endings != nil {
		r.Endings.Bounded = remarks.Bounded
	}
	if reason := s.stopped.Load(); reason != nil && !s.finished {
		r.Stopped = *reason
	}
	switch unreached := remarks.Unreached; {
	case len(r.Findings) > 0:
		r.Verdict = Failed
	case r.Stopped != "":
		r.Verdict = Incomplete
	case remarks.Bounded:
		r.Verdict = Bounded
		for _, goal := range unreached {
			r.Assumptions = append(r.Assumptions, "left to a deeper search: "+goal.Message)
		}
	case len(unreached) > 0:
		r.Verdict = Failed
		for _, goal := range unreached {
			r.Findings = append(r.Findings, goal.placed())
		}
	default:
		r.Verdict = Verified
	}
	r.reportMonitors(remarks)
	return r
}
