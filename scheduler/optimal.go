package scheduler

// optimal is parsimonious optimal partial-order reduction: it abandons no
// execution, and keeps nothing of those that are over. It serves while none
// reaches the bound, and steps conflict only over claims (see [Offer.Claim]).
// Otherwise it is unfit, and [dpor] starts afresh.
//
// A step with no claim and no choice of values conflicts with nothing, so it is
// taken as soon as it is enabled. The others are junctions. An execution follows
// a schedule, and goes on freely; reversal.go derives further schedules from it.
type optimal struct {
	*path
	depth int
	floor int32 // the steps that are fixed; none until fix
	unfit bool

	junctions []junction
	guide     []int32 // the links that the execution has yet to follow, the next one last
	backlog   backlog

	contested [1 << 12]bool // by the hash of a claim that has raced
	stale     []int32       // scratch
	needed    clock         // scratch
}

type junction struct {
	step     int32
	link     int32 // or none, until a schedule needs it
	lastHead int32 // the latest junction, up to and including this one, that is a head
	role     role
}

// Past so many threads, one that spawns without end must not starve the others up to the limit.
const crowd = 1024

func (o *optimal) bounded() bool { return false }

func (o *optimal) fix() { o.floor, o.depth = o.length(), o.depth+len(o.steps) }

func (o *optimal) choose() (move, ending) {
	m, ok := o.next()
	if !ok {
		o.retireAll()
	}
	switch {
	case o.unfit || o.notifies || o.optional || len(o.threads) >= crowd || ok && len(o.steps) >= o.depth:
		return m, unfit
	case !ok:
		return m, complete
	}
	return m, running
}

// next leaves the claims that have raced until last. That moves the branches
// towards the ends of executions, which then share more.
func (o *optimal) next() (best move, ok bool) {
	if t := o.eager.after(none); t != none {
		first := o.threads[t].first
		o.unfit = o.unfit || !o.alternatives[first].last
		return o.firstMove(t, first), true
	}
	if len(o.guide) > 0 {
		return o.follow(), true
	}
	for t := o.enabled.after(none); t != none; t = o.enabled.after(t) {
		first := o.threads[t].first
		a := &o.alternatives[first]
		contested := a.claim != none && o.contested[o.claimHash(a)]
		if ok && contested || a.claimMode == read && o.isAsleep(t, o.resources.entries[a.claim].lastUse) {
			continue
		}
		if best, ok = o.firstMove(t, first), true; !contested {
			break
		}
	}
	// A read sleeps only while a write is enabled.
	if o.unfit = o.unfit || !ok && o.anyEnabled(); ok {
		o.addJunction(free, none)
	}
	return best, ok
}

func (a *alternative) isJunction() bool { return a.claim != none || a.values > 1 }

func (o *optimal) claimHash(a *alternative) uint64 {
	return o.resources.entries[a.claim].key.hash() >> 52
}

// follow returns the guide's next move.
func (o *optimal) follow() move {
	last := len(o.guide) - 1
	at := o.guide[last]
	e := o.backlog.links[at].event
	o.guide = o.guide[:last]
	o.addJunction(e.Role, at)
	m, enabled := o.moveOf(e)
	o.unfit = o.unfit || !enabled // a claim was not all that it promised
	return m
}

// addJunction notes the step that is about to be taken.
func (o *optimal) addJunction(r role, link int32) {
	n, lastHead := int32(len(o.junctions)), int32(none)
	if r == head {
		lastHead = n
	} else if n > 0 {
		lastHead = o.junctions[n-1].lastHead
	}
	*extend(&o.junctions) = junction{o.length(), link, lastHead, r}
}

func (o *optimal) advance(m move, effect *Effect) {
	if o.floor == none {
		o.pushPlain(m, effect)
		return
	}
	// The steps before a schedule's head have had their schedules derived already.
	derives, threads := len(o.guide) == 0, int32(len(o.threads))
	if o.prepare(m) {
		o.checkFit(m)
	}
	o.record(m, effect)
	o.steps[len(o.steps)-1].junction = int32(len(o.junctions) - 1)
	if o.findStale(m, threads); o.unfit {
		return
	}
	if derives && o.alternatives[m.alternative].isJunction() {
		o.reverseStep(m, o.stale)
	}
	for _, t := range o.stale {
		o.refresh(t)
	}
	o.arrive(m.Thread, derives)
	for t := threads; int(t) < len(o.threads); t++ {
		o.arrive(t, derives)
	}
	if effect.Timed && !o.anyEnabled() {
		o.retireAll()
		o.offerTick()
	}
}

// arrive asks a thread that has come to a new operation for its offer.
func (o *optimal) arrive(thread int32, derives bool) {
	o.refresh(thread)
	if offered := o.offered(thread); derives && offered.from < offered.to && o.alternatives[offered.from].claim != none {
		o.reverseArrival(o.firstMove(thread, offered.from))
	}
}

// findStale lists the other threads whose offers the last step has changed.
func (o *optimal) findStale(m move, threads int32) {
	o.stale = o.stale[:0]
	footprint, claim := o.footprint(m.alternative), o.alternatives[m.alternative].claim
	step, marked := summarise(footprint), false
	if m.Alternative == Tick {
		step = summary{^uint64(0), ^uint64(0)}
	}
	for i, offered := range o.summaries[:threads] {
		if !step.mayDepend(offered) || int32(i) == m.Thread {
			continue
		}
		t, th := int32(i), &o.threads[i]
		if !marked {
			o.mark(footprint)
			marked = true
		}
		switch relation := o.relate(o.accessesIn(o.offers[th.offer].accesses)); {
		case relation == independent && m.Alternative != Tick:
			continue
		case relation == conflicting:
			o.unfit = o.unfit || claim == none || o.alternatives[th.first].claim != claim
		}
		o.retire(t, false)
		o.stale = append(o.stale, t)
	}
	if marked {
		o.unmark(footprint)
	}
}

// checkFit looks for an earlier step that a move conflicts with other than over a claim.
func (o *optimal) checkFit(m move) {
	claim, own := o.alternatives[m.alternative].claim, o.own(m.Thread)
	for _, a := range o.footprint(m.alternative) {
		r := &o.resources.entries[a.resource]
		u := r.lastWrite
		if a.mode == write {
			u = r.lastUse
		} else if a.mode == await {
			continue
		}
		for ; u != none; u = o.uses[u].previous {
			if i := o.uses[u].step; i >= o.floor && !o.contains(own, i) {
				o.unfit = o.unfit || claim == none || claim != o.alternatives[o.steps[i].alternative].claim
			}
			if u == r.lastWrite {
				break
			}
		}
	}
}

// retire checks an offer that will not be taken. One with a claim comes back in
// another form, unless that is the end of it.
func (o *optimal) retire(thread int32, final bool) {
	switch offered := o.offered(thread); {
	case offered.to-offered.from > 1:
		o.unfit = true
	case offered.from < offered.to && (final || o.alternatives[offered.from].claim == none):
		o.checkFit(o.firstMove(thread, offered.from))
	}
}

func (o *optimal) retireAll() {
	for t := range int32(len(o.threads)) {
		o.retire(t, true)
	}
}

func (o *optimal) backtrack() (move, ending) {
	at := o.backlog.pop()
	if at == none {
		return move{}, complete
	}
	links, shared := o.backlog.links, int32(0)
	for ; at != none; at = links[at].parent {
		if depth := links[at].depth; int(depth) < len(o.junctions) && o.junctions[depth].link == at {
			shared = depth + 1
			break
		}
		o.guide = append(o.guide, at)
	}
	o.rewind(o.junctions[shared].step)
	o.junctions = o.junctions[:shared]
	if m := o.follow(); !o.unfit {
		return m, running
	}
	return move{}, unfit
}
