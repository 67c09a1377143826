package scheduler

import "math/rand/v2"

// A sampler is a strategy that draws each execution afresh, and never ends. Its
// policy chooses the threads, and the dice choose among a thread's alternatives.
//
// Most steps race with nothing: a spawn, an unlock, the use of a thread's own
// variable. Their order is of no account, so chance that is spent on it only
// thins out the orders that matter. The sampler therefore learns which
// resources are contested, and takes the steps that touch none at once.
type sampler struct {
	*path
	policy policy
	dice   *rand.Rand
	floor  int32 // the steps that are fixed
	depth  int   // at which an execution is cut, from the floor

	contested [1 << 14]bool // by the hash of a resource; a collision costs only luck

	// Of the current execution:
	strict    bool       // the policy alone chooses
	trusting  bool       // steps that are not contested go first
	patience  int        // the steps that may go unchallenged, so that a loop cannot starve the rest
	streak    int        // the steps in a row at which one was not contested
	odds      int        // against an optional step, at each node
	standings []standing // by thread
	changed   []int32    // scratch
}

type standing struct {
	contested bool // the thread's offer touches a contested resource
	// A contested offer may be left out of date until the thread has a chance of
	// being picked. Otherwise each use of a lock would ask all who wait for it.
	stale bool
}

// A policy chooses among the enabled threads of a sampler.
type policy interface {
	// begin is called before each execution.
	begin(*sampler)
	// pick returns an enabled thread. There is one.
	pick(*sampler) int32
	// renew is told of a thread that is new, has moved, or has raced with the last step.
	renew(s *sampler, thread int32)
}

func newSampler(p *path, depth int, policy policy) *sampler {
	return &sampler{path: p, policy: policy, floor: none, depth: depth}
}

func (s *sampler) seed(seed uint64) { s.dice = rand.New(rand.NewPCG(seed, scramble(seed))) }

func (s *sampler) fix() { s.floor = s.length() }

// bounded is true, since samples never show that nothing is left.
func (s *sampler) bounded() bool { return true }

// backtrack begins another execution.
func (s *sampler) backtrack() (move, ending) {
	s.rewind(s.floor)
	// Now and then all that was learnt is doubted, so that every schedule has a chance.
	s.trusting, s.patience, s.streak = s.dice.IntN(8) > 0 && !s.strict, 32<<s.dice.IntN(8), 0
	if s.odds = 0; s.optional {
		s.odds = 2 << s.dice.IntN(8)
	}
	s.policy.begin(s)
	s.standings = s.standings[:0]
	for t := range int32(len(s.threads)) {
		s.classify(t)
		s.policy.renew(s, t)
	}
	return s.choose()
}

func (s *sampler) choose() (move, ending) {
	if s.odds > 0 && !s.strict && int(s.length()-s.floor) < s.depth && s.dice.IntN(s.odds) == 0 {
		s.updateAll()
		if m, ok := s.anyOptional(s.dice); ok {
			return m, running
		}
	}
	quiet := s.firstQuiet()
	switch {
	case quiet == none && !s.anyCanMove():
		return move{}, complete
	case int(s.length()-s.floor) >= s.depth, s.strict && len(s.clocks) >= longRunCells:
		s.updateAll()
		return move{}, cut
	case quiet == none || !s.trusting:
		s.streak = 0
	default:
		// When patience is at an end, the policy has as many turns.
		if s.streak++; s.streak/s.patience%2 == 0 {
			return s.draw(quiet), running
		}
	}
	return s.draw(s.policy.pick(s)), running
}

// firstQuiet returns an enabled thread whose offer is not contested, or none.
func (s *sampler) firstQuiet() int32 {
	for t := range s.standings {
		if !s.standings[t].contested && s.threads[t].enabled {
			return int32(t)
		}
	}
	return none
}

// draw returns one of an enabled thread's moves. Among the values of a wide
// toss it favours those near the ends, which even chances would never hit.
func (s *sampler) draw(thread int32) move {
	const edge = 4
	first := s.threads[thread].first
	if a := &s.alternatives[first]; a.last && a.values == 1 {
		return s.firstMove(thread, first)
	}
	m := s.anyMove(thread, s.dice)
	if a := &s.alternatives[m.alternative]; a.values > 4*edge && s.dice.IntN(4) == 0 {
		m.Alternative = a.id + (s.dice.Int32N(2*edge)-edge+a.values)%a.values
	}
	return m
}

func (s *sampler) advance(m move, effect *Effect) {
	if s.floor == none {
		s.pushPlain(m, effect)
		return
	}
	s.learn(m)
	s.changed = s.pushListing(m, effect, s.changed, s.raced)
	for _, t := range s.changed {
		switch {
		case int(t) == len(s.standings) || t == m.Thread:
			s.update(t)
			s.policy.renew(s, t)
		case s.standings[t].contested:
			s.standings[t].stale = true
		default:
			s.update(t)
		}
	}
	if effect.Timed && !s.anyCanMove() {
		s.offerTick()
	}
}

// classify works out whether a thread's offer is contested. One with several
// alternatives is, since which of them are enabled depends on when it is taken.
func (s *sampler) classify(thread int32) {
	o := &s.offers[s.threads[thread].offer]
	contests := o.alternatives.to-o.alternatives.from > 1
	for _, a := range s.accessesIn(o.accesses) {
		contests = contests || a.mode != await && *s.contest(a.resource)
	}
	if int(thread) == len(s.standings) {
		extend(&s.standings)
	}
	s.standings[thread] = standing{contested: contests}
}

// update asks a thread for its offer.
func (s *sampler) update(thread int32) {
	s.refresh(thread)
	s.classify(thread)
}

// updateAll leaves no offer out of date.
func (s *sampler) updateAll() {
	for t := range int32(len(s.threads)) {
		if s.standings[t].stale {
			s.update(t)
		}
	}
}

// canMove reports whether a thread is enabled.
func (s *sampler) canMove(thread int32) bool {
	if s.standings[thread].stale {
		s.update(thread)
	}
	return s.threads[thread].enabled
}

// anyCanMove reports whether some thread is enabled. If none is, no offer is out of date.
func (s *sampler) anyCanMove() bool {
	for t := range s.threads {
		if s.threads[t].enabled && !s.standings[t].stale {
			return true
		}
	}
	for t := range int32(len(s.threads)) {
		if s.canMove(t) {
			return true
		}
	}
	return false
}

// priorities give each thread a rank.
type priorities []int64

// highest returns the enabled thread of the highest rank. There must be one.
func (ranks priorities) highest(s *sampler) int32 {
	for {
		best := int32(none)
		for t := range ranks {
			if (s.standings[t].stale || s.threads[t].enabled) && (best == none || ranks[t] > ranks[best]) {
				best = int32(t)
			}
		}
		if s.canMove(best) {
			return best
		}
	}
}
