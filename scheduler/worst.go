package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Harm is the finding's class, or else the one that its kind suggests.
func (f *Finding) Harm() Class {
	if f.Class != "" {
		return f.Class
	}
	switch f.Kind {
	case Deadlock, Crash, Divergence, Livelock, Leak, Unreached:
		return DenialOfService
	}
	return Vulnerability
}

var classesByHarm = []Class{DenialOfService, FailedLoad, Vulnerability}

// A triage keeps the most harmful finding of a search.
type triage struct {
	traced bool
	worst  *Finding
	once   bool // see Effect.Once
}

// Many traces are asked for at a time, so each gets a small part of the usual effort.
const triageShrinkSteps = shrinkSteps / 100

// Worst is a systematic search for the finding that does the most harm, which is
// the only one in its result. It goes on past lesser findings, and ends at the first
// vulnerability; only that has a trace, and only if asked. Of the options it heeds
// Depth, Livelock, Unshrunk, MaxExecutions, TimeLimit and Journal. The verdict is
// Failed only if nothing worse can exist: a bounded or incomplete search may have a
// lesser finding. A result that comes with an error has what was found until then.
func Worst(system System, options Options, traced bool) (Result, error) {
	s := newSearch(system, Options{
		Depth: options.Depth, Livelock: options.Livelock, MaxExecutions: options.MaxExecutions, Journal: options.Journal, KeepGoing: true,
	})
	if limit := options.TimeLimit; limit > 0 {
		defer time.AfterFunc(limit, func() { s.stop(fmt.Sprintf("the time limit of %v was reached", limit)) }).Stop()
	}
	t := &triage{traced: traced}
	s.triage = t
	err := s.begin(plan{})
	if err == nil {
		err = s.run()
	}
	if errors.Is(err, errStopped) {
		err = nil
	} else if err != nil {
		s.stop(err.Error())
	}
	r := Result{Verdict: Verified, Counts: s.counts, Depth: s.options.Depth}
	switch {
	case !s.finished:
		r.Verdict, r.Stopped = Incomplete, *s.stopped.Load()
	case s.strategy.bounded():
		r.Verdict = Bounded
	case t.worst == nil:
		for _, goal := range system.Unreached() {
			t.consider(goal.placed())
		}
	}
	if t.worst == nil {
		return r, err
	}
	if t.worst.Trace != nil && !t.once && !options.Unshrunk {
		t.worst = new(s.shrink(*t.worst, 0, newEffort(triageShrinkSteps, shrinkTime)))
	}
	if r.Findings = []Finding{*t.worst}; t.endsAt(t.worst) || r.Verdict == Verified {
		r.Verdict = Failed
	}
	return r, err
}

func (t *triage) consider(f Finding) {
	if t.worst == nil || slices.Index(classesByHarm, f.Harm()) > slices.Index(classesByHarm, t.worst.Harm()) {
		t.worst = &f
	}
}

// endsAt reports whether there is a triage, and it can find nothing worse.
func (t *triage) endsAt(f *Finding) bool { return t != nil && f.Harm() == Vulnerability }

// weigh stands in for publish.
func (t *triage) weigh(s *search) (err error) {
	fresh := s.findings.fresh
	s.findings.fresh = fresh[:0]
	for _, seen := range fresh {
		finding := seen.placed()
		finding.Steps, finding.Count, finding.Marks = seen.steps, 1, nil
		if !t.endsAt(&finding) {
			t.consider(finding)
			continue
		}
		if t.once = seen.once; t.traced {
			if finding, err = s.confirm(seen); err != nil {
				return err
			}
		}
		t.consider(finding)
		s.stop("the search ended there")
		return errStopped
	}
	return nil
}
