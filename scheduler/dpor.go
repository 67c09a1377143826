package scheduler

import "math"

func init() {
	strategies["dpor"] = func(p *path, depth int) strategy {
		if p != nil {
			p.claimsOnly = true
		}
		return &optimal{path: p, depth: depth, floor: none}
	}
	strategies["source"] = newDPOR
}

func newDPOR(p *path, depth int) strategy { return &dpor{path: p, depth: depth, nodes: []node{{}}} }

// dpor is dynamic partial-order reduction with source sets and sleep sets,
// under a bound on causal pasts. docs/search.md gives the rules; races.go
// finds the branches, and this file runs them.
type dpor struct {
	*path
	depth int
	floor int32 // the steps that are fixed
	hit   bool
	loan  loan
	lent  []int // by turn of the loan, how many threads the ledger had scheduled

	nodes    []node // one more than the path has steps
	sleepers []move
	commits  []int32
	watches  watchList

	// cutOffers holds, by thread, an offer that was found to have nothing to
	// take, because of the bound. It stays so for the rest of the execution.
	cutOffers []int32

	union clock   // scratch
	stale []int32 // scratch
}

type node struct {
	asleep  span  // in sleepers: alternatives whose subtrees hold nothing new
	commit  span  // in commits: the causal pasts of the forced steps so far
	watches int32 // the extent of the watch list

	// A thread is scheduled with all its alternatives, since they conflict with
	// each other. The first thread taken is in the list only once it has company.
	scheduled []int32
	current   int32  // index in scheduled
	explored  []move // the alternatives whose subtrees are done
	forced    bool   // the step from here is not the first that was tried
}

func (d *dpor) bounded() bool { return d.hit }

func (d *dpor) fix() {
	d.floor, d.depth, d.hit = d.length(), d.depth+len(d.steps), false
	at := int32(len(d.commits))
	d.commits = append(d.commits, d.everything()...)
	d.here().commit = span{at, int32(len(d.commits))}
}

func (d *dpor) here() *node { return &d.nodes[len(d.steps)] }

func (d *dpor) commit(n *node) clock { return d.commits[n.commit.from:n.commit.to] }

// choose prefers the thread with the fewest steps, so that none is starved.
func (d *dpor) choose() (best move, end ending) {
	end = complete
	fewest := maxSteps + 1
	for i := range d.threads {
		t := &d.threads[i]
		if !t.enabled || len(t.steps) >= fewest {
			continue
		}
		m, state := move{}, cut
		if i >= len(d.cutOffers) || d.cutOffers[i] != t.offer {
			m, state = d.candidateBelow(Optional, int32(i), none)
		}
		switch state {
		case running:
			best, fewest = m, len(t.steps)
		case cut:
			for len(d.cutOffers) <= i {
				d.cutOffers = append(d.cutOffers, none)
			}
			d.cutOffers[i] = t.offer
		}
		if end == complete || state < end {
			end = state
		}
	}
	return best, end
}

// candidate returns the thread's first alternative, after the given one, that
// is enabled, awake and not cut. If there is none, it tells whether one was cut.
func (d *dpor) candidate(thread, after int32) (move, ending) {
	return d.candidateBelow(math.MaxInt32, thread, after)
}

// candidateBelow is candidate among the alternatives with lesser ids.
func (d *dpor) candidateBelow(id, thread, after int32) (move, ending) {
	end, offered := abandoned, d.offered(thread)
	for a := max(offered.from, after+1); a < offered.to && d.alternatives[a].id < id; a++ {
		if !d.alternatives[a].enabled || d.isAsleep(d.here(), thread, a) {
			continue
		}
		m := d.firstMove(thread, a)
		if m.isOptional() && !d.ration.allowsMore(d.choices) {
			continue
		}
		if !d.isCut(m) {
			return m, running
		}
		d.hit, end = true, cut
	}
	return move{}, end
}

func (d *dpor) isAsleep(n *node, thread, alternative int32) bool {
	c := Choice{thread, d.alternatives[alternative].id}
	for _, sleeper := range d.sleepers[n.asleep.from:n.asleep.to] {
		if sleeper.Choice == c {
			return true
		}
	}
	return false
}

// isCut reports whether the move, with all that this branch of the search is
// committed to, takes more steps than the bound allows. Other steps on the
// path do not count: they could be left out of a schedule that has the move.
func (d *dpor) isCut(m move) bool {
	if len(d.steps) < d.depth {
		return false
	}
	d.union, _ = d.pastOf(m, d.union)
	d.union = d.union.join(d.commit(d.here()))
	return d.union.size() > d.depth
}

func (d *dpor) advance(m move, effect *Effect) {
	i, threads := d.length(), int32(len(d.threads))
	d.push(m, effect)
	footprint := d.footprint(m.alternative)
	d.mark(footprint)
	d.addNode(i)
	d.fireWatches(i, footprint)
	d.findRaces(i, threads, summarise(footprint))
	d.unmark(footprint)

	for t := threads; int(t) < len(d.threads); t++ {
		d.stale = append(d.stale, t)
	}
	for _, t := range d.stale {
		d.refresh(t)
		d.lookBack(t)
	}
	if effect.Timed {
		d.offerTick()
	}
	d.here().watches = d.watches.extent()
}

// addNode appends the node after step i, whose footprint is marked.
func (d *dpor) addNode(i int32) {
	next := extend(&d.nodes)
	from, thread := &d.nodes[i], d.steps[i].Thread
	next.scheduled, next.explored, next.current, next.forced = next.scheduled[:0], next.explored[:0], 0, false

	next.asleep.from = int32(len(d.sleepers))
	for _, group := range [...][]move{d.sleepers[from.asleep.from:from.asleep.to], from.explored} {
		for _, sleeper := range group {
			if sleeper.Thread != thread && sleeper.Alternative != Tick && d.tick != i && d.relate(d.footprint(sleeper.alternative)) == independent {
				d.sleepers = append(d.sleepers, sleeper)
			}
		}
	}
	next.asleep.to = int32(len(d.sleepers))

	next.commit = from.commit
	if from.forced {
		d.union = append(d.union[:0], d.commit(from)...).join(d.past(i))
		next.commit = span{int32(len(d.commits)), int32(len(d.commits) + len(d.union))}
		d.commits = append(d.commits, d.union...)
	}
}

func (d *dpor) backtrack() (move, ending) {
	if d.cutOffers = d.cutOffers[:0]; d.optional {
		if m, ok := d.goFurther(); ok {
			return m, running
		}
	}
	for i := d.length() - 1; i >= d.floor; i-- {
		n, last := &d.nodes[i], d.steps[i].move
		if !d.loan.allows(i-d.floor, last) {
			break
		}
		if int(n.current)+1 >= len(n.scheduled) && !d.hasSiblings(i) {
			continue
		}
		d.rewind(i)
		d.nodes, d.sleepers, d.commits = d.nodes[:i+1], d.sleepers[:n.asleep.to], d.commits[:n.commit.to]
		d.watches.rewind(n.watches)
		n.forced = true

		if m, ok := d.nextValue(last); ok {
			return m, running
		}
		n.explored = append(n.explored, d.firstMove(last.Thread, last.alternative))
		m, state := d.candidate(last.Thread, last.alternative)
		for state != running && int(n.current)+1 < len(n.scheduled) {
			n.current++
			m, state = d.candidate(n.scheduled[n.current], none)
		}
		if state == running {
			return m, running
		}
	}
	return move{}, complete
}

// hasSiblings reports whether the offer from which step i was taken may hold later choices.
func (d *dpor) hasSiblings(i int32) bool {
	m := d.steps[i].move
	_, more := d.nextValue(m)
	return more || !d.alternatives[m.alternative].last
}
