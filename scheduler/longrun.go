package scheduler

import (
	"errors"
	"slices"
)

// An ordinary test may be far longer than any bound, and come to its checks only at
// the end. So under [Options.LongRuns], a search whose first execution proves long
// breaks off to run two plain schedules to their end, and its first samples.

const (
	longExecution = 1000    // steps
	longRunCells  = 1 << 26 // of vector clocks: 256 MiB
)

// seniority is the policy that runs the oldest thread for as long as it can.
type seniority struct{ pos }

func (p *seniority) renew(s *sampler, thread int32) {
	p.pos.renew(s, thread)
	p.ranks[thread] = -int64(thread)
}

// lookAhead is called in the midst of an execution, and comes back to where that was.
func (c *scout) lookAhead(s *search) error {
	s.lookAheadAt, c.Earned = none, c.Earned+firstBurst
	err := c.spend(s)
	for _, p := range []policy{new(seniority), new(lockstep)} {
		if err == nil && !c.Retired && s.stopped.Load() == nil {
			err = c.runLong(s, p)
		}
	}
	if err != nil {
		return err
	}
	return s.replayPrefix()
}

func (c *scout) runLong(s *search, p policy) error {
	sm := c.sampler
	sm.policy, sm.depth, sm.strict = p, s.options.LongRuns, true
	err := c.sample(c.strategy.backtrack())
	sm.strict, s.counts.Sampled = false, c.counts.Sampled
	c.Retired = slices.Contains(c.findings.once, true)
	switch {
	case errors.Is(err, errStopped):
		s.stop(*c.stopped.Load())
	case len(sm.steps) >= s.options.Depth:
		return nil // what the model lacks out there does not bear on the verdict
	}
	return err
}
