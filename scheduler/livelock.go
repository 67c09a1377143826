package scheduler

import "math/rand/v2"

// seekLivelock runs a cut execution on, round-robin and with no reduction, until
// a step makes progress. A failure or deadlock on the way is as real as any.
func (s *search) seekLivelock() error {
	p := s.path
	thread := p.steps[len(p.steps)-1].Thread
	// Taking a thread's alternatives in turn could fall into step with its loop,
	// and starve one of them for ever. A fixed pseudo-random order cannot.
	dice := rand.New(rand.NewPCG(1, 1))
	for n := 0; n < s.options.Livelock && p.anyEnabled(); n++ {
		thread = p.enabledAfter(thread)
		m := p.anyMove(thread, dice)
		effect, err := s.step(m)
		if err != nil {
			return err
		}
		p.pushPlain(m, effect)
		if effect.Failure != nil {
			s.note(effect.Failure, len(p.steps), effect.Once)
		}
		if effect.Failure != nil || effect.Progress {
			return nil
		}
	}
	if !p.anyEnabled() {
		if finding := s.system.Finish(); finding != nil {
			s.note(finding, len(p.steps), false)
		}
	} else if finding := s.system.Stall(); finding != nil {
		s.findings.fresh = append(s.findings.fresh, sighting{Finding: *finding, steps: len(p.steps), stalled: s.options.Livelock})
	}
	return nil
}

// enabledAfter returns the next enabled thread in the round. There must be one.
func (p *path) enabledAfter(thread int32) int32 {
	for {
		if thread = (thread + 1) % int32(len(p.threads)); p.threads[thread].enabled {
			return thread
		}
	}
}

// anyMove draws one of an enabled thread's choices, other than the optional ones.
func (p *path) anyMove(thread int32, dice *rand.Rand) move {
	offered := p.offered(thread)
	for {
		a := offered.from + dice.Int32N(offered.to-offered.from)
		if p.alternatives[a].isDue() {
			m := p.firstMove(thread, a)
			m.Alternative += dice.Int32N(p.alternatives[a].values)
			return m
		}
	}
}
