package scheduler

import (
	"slices"
	"time"
)

// What shrinking may spend on all of a search's findings, beyond a few runs of each trace.
const (
	shrinkSteps = 200_000
	shrinkTime  = time.Second
)

// A shrinker looks for the plainest schedule with a finding of one kind at one
// place. Every schedule that it keeps has been run, and has given that finding.
type shrinker struct {
	*runner
	*effort
	place place
	kept  int // the first steps, which the user has chosen
	best  plan
}

// shrink returns the finding with a trace that is no longer, and has no more switches than it needs.
func (r *runner) shrink(f Finding, kept int, e *effort) Finding {
	s := shrinker{runner: r, effort: e, place: f.place(), kept: min(kept, f.Steps), best: planOf(f.Trace)}
	if !s.adopt(s.best) {
		return f
	}
	s.dropOptional()
	s.dropTurns()
	s.deepen()

	rec := r.record()
	shrunk, err := rec.follow(s.best, nil)
	if err != nil || shrunk == nil {
		return f
	}
	result := rec.attach(*shrunk)
	if result.Count = f.Count; result.Steps < f.Steps {
		result.Unshrunk = f.Steps
	}
	return result
}

// try runs a plan as far as it can be followed, and returns the path if the
// finding comes of it. It passes over turns that a thread cannot take. Past the
// plan's end it goes on for as long as the best plan, since a deadlock needs all to stop.
func (s *shrinker) try(pl plan) (*path, *Finding) {
	p, threads := newPath(s.system), newRoster(pl)
	for next := 0; len(p.steps) < len(s.best.choices) && (next < len(pl.choices) || p.anyEnabled()); next++ {
		m, ok := move{}, false
		if next >= len(pl.choices) {
			m, ok = p.firstEnabled(p.enabledAfter(none))
		} else if m, ok = threads.move(p, pl.choices[next]); !ok {
			if t := threads.number(p, pl.choices[next].Thread); t != none {
				m, ok = p.firstEnabled(t)
			}
		}
		if !ok {
			continue
		}
		effect := s.take(p, m.Choice)
		if effect.Once {
			s.steps = 0 // too dear to risk again
		}
		if effect.Refusal != nil || effect.Once {
			return nil, nil
		}
		p.pushPlain(m, effect)
		if f := effect.Failure; f != nil {
			if f.place() == s.place {
				return p, f
			}
			if f.Class == "" {
				return nil, nil
			}
		}
	}
	if !p.anyEnabled() {
		if f := s.system.Finish(); f != nil && f.place() == s.place {
			return p, f
		}
	}
	return nil, nil
}

// adopt makes a plan the best, if it gives the finding: without the steps on
// which that does not depend, and reordered.
func (s *shrinker) adopt(pl plan) bool {
	p, f := s.try(pl)
	if p == nil {
		return false
	}
	s.best = p.plan(len(p.steps))
	candidates, kept := [][]Choice{}, min(s.kept, len(p.steps))
	if last := p.length() - 1; f.Thread == "" || len(f.Waits) > 0 {
		candidates = append(candidates, p.arrange(kept, p.bearingOn(f), p.everything()))
	} else if len(f.Accesses) > 0 {
		first := int32(f.Accesses[0].Step)
		candidates = append(candidates, p.arrange(kept, p.sources(first), p.sources(last)), p.arrange(kept, p.past(first), p.past(last)))
	} else {
		candidates = append(candidates, p.arrange(kept, p.sources(last)), p.arrange(kept, p.past(last)))
	}
	for _, choices := range candidates {
		if p, _ := s.try(plan{s.best.ids, choices}); p != nil {
			s.best = p.plan(len(p.steps))
			break
		}
	}
	return true
}

// dropTurns takes turns away from one thread at a time: all of them, half, a quarter.
func (s *shrinker) dropTurns() {
	for _, id := range slices.Backward(slices.Clone(s.best.ids)) {
		for drop := len(s.best.choices); drop > 0 && s.spend(len(s.best.choices)); {
			before, thread, left := s.best, int32(slices.Index(s.best.ids, id)), drop
			var choices []Choice
			for i, c := range slices.Backward(before.choices) {
				if c.Thread == thread && left > 0 && i >= s.kept {
					left--
				} else {
					choices = append(choices, c)
				}
			}
			slices.Reverse(choices)
			if drop -= left; drop == 0 || !s.adopt(plan{before.ids, choices}) || len(s.best.choices) == len(before.choices) {
				s.best, drop = before, drop/2
			}
		}
	}
}

// deepen searches for the finding under ever larger bounds, and then under ever
// smaller ones. If the effort lasts, no schedule with it is shorter than the best.
func (s *shrinker) deepen() {
	for ruledOut, depth := 0, 4; s.steps > 0; depth += depth / 2 {
		if depth = min(depth, len(s.best.choices)-s.kept-1); depth <= ruledOut {
			return
		}
		length := len(s.best.choices)
		if found := s.seek(plan{s.best.ids, s.best.choices[:s.kept]}, depth, probe{effort: s.effort, wanted: s.wanted, ration: ration{true, countOptional(s.best.choices)}}); found != nil {
			s.adoptLonger(*found)
		}
		if len(s.best.choices) == length {
			ruledOut = depth
		}
	}
}

// adoptLonger is adopt for a plan that may have more steps than the best until it is cut down.
func (s *shrinker) adoptLonger(pl plan) {
	before := s.best
	if s.best = pl; !s.adopt(pl) || len(s.best.choices) >= len(before.choices) {
		s.best = before
	}
}

// wanted is a probe's, for an execution with the finding.
func (s *shrinker) wanted(_ ending, seen []sighting) int {
	if len(seen) > 0 && seen[0].place() == s.place {
		return seen[0].steps
	}
	return none
}

// dropOptional does without as many optional steps as it can, even if the trace then grows.
// It leaves most of the effort to what follows.
func (s *shrinker) dropOptional() {
	for i := len(s.best.choices) - 1; i >= s.kept; i-- {
		if before := s.best; i < len(before.choices) && before.choices[i].isOptional() && s.spend(len(before.choices)) {
			choices := slices.Clone(before.choices)
			choices[i].Alternative = 0
			s.adopt(plan{before.ids, choices})
		}
	}
	share := newEffort(s.steps/4, time.Until(s.deadline)/4)
	for most := countOptional(s.best.choices[:s.kept]); most < countOptional(s.best.choices); most++ {
		before := s.best
		found := s.seek(plan{before.ids, before.choices[:s.kept]}, 2*len(before.choices), probe{effort: share, wanted: s.wanted, ration: ration{true, most}})
		if found == nil {
			continue
		}
		if s.best = *found; !s.adopt(*found) {
			s.best = before
		}
	}
}
