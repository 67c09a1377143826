package scheduler

import "time"

// An effort bounds the work that goes into presenting a finding. It is counted
// in steps, so that results repeat; the time is for systems whose steps are slow.
type effort struct {
	steps    int
	deadline time.Time
}

func newEffort(steps int, limit time.Duration) *effort { return &effort{steps, time.Now().Add(limit)} }

// spend reports whether there is enough left for so many steps.
func (e *effort) spend(steps int) bool {
	const between = 256 // looks at the clock
	if before := e.steps; before/between != (before-steps)/between && time.Now().After(e.deadline) {
		e.steps = 0
	}
	e.steps -= steps
	return e.steps >= 0
}

// A probe is a search for one execution, which reports nothing.
type probe struct {
	*effort
	// wanted judges an execution by what was seen in it. It returns how many of its steps are wanted, all or none.
	wanted func(end ending, seen []sighting) int
	found  *plan
	ration ration
}

// all is more steps than an execution has.
const all = maxSteps

// seek runs a probe of the executions that begin with a plan.
func (r *runner) seek(from plan, depth int, pr probe) *plan {
	s := newSearch(r.system, Options{Depth: depth, KeepGoing: true})
	s.journal, s.probe = r.journal, &pr
	if s.begin(from) == nil {
		_ = s.run() // whatever stops it, it has found nothing
	}
	return pr.found
}

// judge is what a probe does in place of publishing.
func (s *search) judge(end ending) error {
	seen := s.findings.fresh
	s.findings.fresh = seen[:0]
	if steps := s.probe.wanted(end, seen); steps != none {
		s.probe.found = new(s.path.plan(min(steps, len(s.path.steps))))
		return errStopped
	}
	if !s.probe.spend(len(s.path.steps)) {
		return errStopped
	}
	return nil
}
