package scheduler

import "fmt"

func init() {
	strategies[preemptName] = func(p *path, depth int) strategy { return &preempt{path: p, depth: depth} }
}

const preemptName = "preempt"

// preempt is iterative context bounding (Musuvathi and Qadeer, 2007). A
// preemption is a switch away from a thread that could go on. Round k runs every
// schedule with at most k of them. It uses no reduction, since the one schedule
// of a class that a reduction keeps may have more preemptions than the others.
//
// The seed decides only the order: where each node's round of the threads, and of a toss's values, begins.
type preempt struct {
	*path
	depth int
	floor int32 // the steps that are fixed
	seed  uint64
	bound int
	spent []int // by node from the floor: the preemptions so far

	hitBound, hitDepth bool
	stale              []int32 // scratch
}

func (p *preempt) fix() { p.floor, p.spent = p.length(), append(p.spent[:0], 0) }

func (p *preempt) bounded() bool { return p.hitDepth }

func (p *preempt) drive(s *search) error {
	p.seed = s.options.Seed
	for b := newBudget(s.options); ; p.bound++ {
		counts, err := p.round(s, &b)
		switch {
		case err != nil:
			if p.bound > 0 && (len(s.findings.list) == 0 || s.options.KeepGoing) {
				s.amendStop(" after " + schedulesWithin(p.bound-1, s.options.Depth, p.hitDepth))
			}
			return err
		case !p.hitBound:
			// The round has run every schedule, so it was a systematic search.
			counts.Sampled = s.counts.Sampled - counts.Executions - counts.Cut
			s.counts, s.finished = counts, true
			return nil
		case s.options.Preemptions == NoPreemptions, s.options.Preemptions > 0 && p.bound == s.options.Preemptions:
			s.stop("the search ended after " + schedulesWithin(p.bound, s.options.Depth, p.hitDepth))
			return errStopped
		}
	}
}

func schedulesWithin(preemptions, depth int, cut bool) string {
	text := fmt.Sprintf("every schedule with at most %d preemptions", preemptions)
	if preemptions == 1 {
		text = text[:len(text)-1]
	}
	if cut {
		text += fmt.Sprintf(" and %d steps", depth)
	}
	return text
}

// round runs every schedule within the bound, and counts them as a systematic search would.
func (p *preempt) round(s *search, b *budget) (Counts, error) {
	counts := Counts{States: 1}
	p.hitBound = false
	for m, end := p.choose(); ; {
		shared := p.length()
		if err := s.sample(m, end); err != nil {
			return counts, err
		}
		counts.Transitions += int64(p.length() - shared)
		if counts.States = counts.Transitions + 1; p.anyEnabled() {
			counts.Cut++
		} else {
			counts.Executions++
		}
		// A round that has come to its end stands, even if its last execution has used up the budget.
		err := b.charge(s)
		if m, end = p.backtrack(); end == complete {
			return counts, nil
		} else if err != nil {
			return counts, err
		}
	}
}

func (p *preempt) choose() (move, ending) {
	m, ok := p.threadAfter(none)
	switch {
	case !ok || !p.anyEnabled():
		return m, complete
	case int(p.length()-p.floor) >= p.depth:
		p.hitDepth = true
		return m, cut
	}
	return m, running
}

func (p *preempt) advance(m move, effect *Effect) {
	if p.spent != nil {
		spent := p.spent[len(p.spent)-1]
		if t := p.incumbent(); t != none && t != m.Thread {
			spent++
		}
		p.spent = append(p.spent, spent)
	}
	p.stale = p.pushListing(m, effect, p.stale, nil)
	for _, t := range p.stale {
		p.refresh(t)
	}
	if effect.Timed {
		p.offerTick()
	}
}

func (p *preempt) backtrack() (move, ending) {
	if p.optional && !p.anyEnabled() { // an optional step goes on from a complete execution
		m, ok := p.threadAfter(none)
		if ok && int(p.length()-p.floor) < p.depth {
			return m, running
		}
		p.hitDepth = p.hitDepth || ok
	}
	for p.length() > p.floor {
		last := p.steps[p.length()-1].move
		p.rewind(p.length() - 1)
		p.spent = p.spent[:len(p.spent)-1]
		a := &p.alternatives[last.alternative]
		if last.Alternative = a.id + (last.Alternative-a.id+1)%a.values; last.Alternative != a.id+p.start(a.values) {
			return last, running
		}
		if m, ok := p.alternativeFrom(last.Thread, last.alternative+1); ok {
			return m, running
		}
		if m, ok := p.threadAfter(last.Thread); ok {
			return m, running
		}
	}
	return move{}, complete
}

// incumbent is the thread that took the last step, if it can go on; or else none.
func (p *preempt) incumbent() int32 {
	if last := p.length() - 1; last >= p.floor && p.threads[p.steps[last].Thread].enabled {
		return p.steps[last].Thread
	}
	return none
}

// start is where this node's round of n things begins.
func (p *preempt) start(n int32) int32 {
	return int32(scramble(scramble(p.seed)+uint64(len(p.steps))) % uint64(n))
}

// threadAfter returns the first move of the next thread in this node's round, which begins with the incumbent.
func (p *preempt) threadAfter(thread int32) (move, bool) {
	threads, incumbent := int32(len(p.threads)), p.incumbent()
	first, turn := incumbent, int32(0)
	if first == none {
		first = p.start(threads)
	}
	if thread != none {
		turn = (thread-first+threads)%threads + 1
	}
	for ; turn < threads; turn++ {
		t := (first + turn) % threads
		if !p.threads[t].enabled && !p.optional {
			continue
		}
		m, ok := p.alternativeFrom(t, p.threads[t].first)
		if !ok {
			continue
		}
		if incumbent != none && t != incumbent && p.spent[len(p.spent)-1] == p.bound {
			p.hitBound = true
			break
		}
		return m, true
	}
	return move{}, false
}

// alternativeFrom returns the first move of the thread's first enabled alternative from this one on.
func (p *preempt) alternativeFrom(thread, a int32) (move, bool) {
	for ; a < p.offered(thread).to; a++ {
		if p.alternatives[a].enabled {
			m := p.firstMove(thread, a)
			m.Alternative += p.start(p.alternatives[a].values)
			return m, true
		}
	}
	return move{}, false
}
