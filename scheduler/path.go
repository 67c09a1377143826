package scheduler

import "slices"

// A path is the record of the current execution: its steps, their causal
// order, and what each thread offered on the way. Node i is the state before
// step i. Everything lives in flat slices that grow with the path and are cut
// back with it, so a replayed prefix is never analysed twice.
type path struct {
	system    System
	steps     []step
	choices   []Choice // of the steps, for the journal
	threads   []thread
	resources resourceTable
	summaries []summary // of the threads again, for a quick scan
	enabled   threadSet
	eager     threadSet // those that are enabled, and not at a junction
	tick      int32     // the latest step that was a Tick

	claimsOnly bool // the strategy gives up at the first [Offer.Notify], so nothing need expect one
	notifies   bool // there has been one
	optional   bool // an [Optional] alternative has been offered
	ration     ration

	offers       []offer
	alternatives []alternative
	accesses     []access
	uses         []use
	clocks       []int32

	saves   saves
	shadow  shadow
	builder Offer
	inHand  stepInHand
}

// A move is a choice, with the alternative on offer that it belongs to.
type move struct {
	Choice
	alternative int32 // index in path.alternatives
}

type step struct {
	move
	next     Call  // what the step led to
	ordinal  int32 // its position among its thread's steps, from 1
	latest   int32 // the latest other step in its causal past
	junction int32 // see optimal
	tick     int32 // the latest tick, up to and including this step
	past     span
	before   extent
}

// An extent is the lengths of the path's slices at a node.
type extent struct {
	threads, resources, offers, alternatives, accesses, uses int32
}

type thread struct {
	summary         // of its current offer
	enabled bool    // some alternative of that offer is, other than an optional one
	offer   int32   // its current offer
	first   int32   // that offer's first alternative
	name    uint64  // the same wherever the thread has the same causal past
	creator int32   // the step that created it
	last    int32   // its last step, or else creator
	steps   []int32 // all its steps
}

// lastBefore is what last was when the thread had taken n steps.
func (t *thread) lastBefore(n int) int32 {
	if n == 0 {
		return t.creator
	}
	return t.steps[n-1]
}

// A use is a read or write of a resource by a step of the path.
type use struct {
	step, resource          int32
	previous, previousWrite int32 // earlier uses of that resource
}

// newPath starts a path in the system's initial state.
func newPath(system System) *path {
	p := &path{system: system, tick: none}
	p.builder.path = p
	p.lead()
	system.Reset()
	p.addThread(none)
	p.refresh(0)
	return p
}

func (p *path) length() int32 { return int32(len(p.steps)) }

func (p *path) footprint(alternative int32) []access {
	return p.accessesIn(p.alternatives[alternative].accesses)
}

func (p *path) accessesIn(s span) []access { return p.accesses[s.from:s.to] }

// offered returns the alternatives that the thread offers now.
func (p *path) offered(thread int32) span { return p.offers[p.threads[thread].offer].alternatives }

// firstMove is the first of the choices that an alternative stands for.
func (p *path) firstMove(thread, alternative int32) move {
	return move{Choice{thread, p.alternatives[alternative].id}, alternative}
}

// nextValue returns the choice after m among those of its alternative.
func (p *path) nextValue(m move) (move, bool) {
	a := &p.alternatives[m.alternative]
	m.Alternative++
	return m, m.Alternative-a.id < a.values
}

// find returns the move for a choice, if that choice is enabled now.
func (p *path) find(c Choice) (move, bool) {
	offered := p.offered(c.Thread)
	for i := offered.from; i < offered.to; i++ {
		if a := &p.alternatives[i]; a.enabled && c.Alternative >= a.id && c.Alternative-a.id < a.values {
			return move{c, i}, true
		}
	}
	return move{}, false
}

func (p *path) anyEnabled() bool { return p.enabled.after(none) != none }

func (p *path) addThread(creator int32) {
	var name uint64
	if creator != none {
		s := &p.steps[creator]
		name = scramble(p.threads[s.Thread].name + uint64(s.ordinal)<<32 + uint64(len(p.threads)) - uint64(s.before.threads))
	}
	p.enabled.fit(len(p.threads))
	p.eager.fit(len(p.threads))
	*extend(&p.summaries) = summary{}
	t := extend(&p.threads)
	*t = thread{name: name, offer: none, creator: creator, last: creator, steps: t.steps[:0]}
}

// extend lengthens a slice by one element, which keeps the contents (and so
// the buffers) that it had before the slice was last cut back.
func extend[T any](s *[]T) *T {
	if len(*s) == cap(*s) {
		// Append's growth by a quarter would copy a long path five times over.
		*s = slices.Grow(*s, len(*s)+16)
	}
	*s = (*s)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}

// push records a step that the system has just taken. The caller refreshes
// the offers that the step has changed, those of new threads included.
func (p *path) push(m move, effect *Effect) {
	p.prepare(m)
	p.record(m, effect)
}

// prepare is the first half of push. It reports whether the step follows more than its thread's footing.
func (p *path) prepare(m move) (joins bool) {
	from := len(p.clocks)
	if cap(p.clocks)-from < len(p.threads) {
		p.clocks = slices.Grow(p.clocks, from+len(p.threads))
	}
	past, latest, joins := p.gather(m, p.clocks[from:])
	p.clocks = p.clocks[:from+len(past)]
	s := extend(&p.steps)
	s.move, s.latest, s.past = m, latest, span{int32(from), int32(len(p.clocks))}
	return joins
}

func (p *path) record(m move, effect *Effect) {
	i, t := p.length()-1, &p.threads[m.Thread]
	if m.Alternative == Tick {
		p.tick = i
	}
	*extend(&p.choices) = m.Choice
	s := &p.steps[i]
	s.next, s.tick = effect.Next, p.tick
	s.before = extent{
		int32(len(p.threads)), int32(len(p.resources.entries)), int32(len(p.offers)),
		int32(len(p.alternatives)), int32(len(p.accesses)), int32(len(p.uses)),
	}
	t.steps, t.last = append(t.steps, i), i
	s.ordinal = int32(len(t.steps))

	for _, a := range p.footprint(m.alternative) {
		if a.mode == await {
			continue // no later step writes the token
		}
		r := &p.resources.entries[a.resource]
		*extend(&p.uses) = use{i, a.resource, r.lastUse, r.lastWrite}
		r.lastUse = int32(len(p.uses) - 1)
		if a.mode == write {
			r.lastWrite = r.lastUse
		}
	}
	for len(p.threads) < effect.Threads {
		p.addThread(i)
	}
	if len(effect.Touches) > 0 {
		p.touch(effect)
	}
}

// refresh asks the system what the thread offers now.
func (p *path) refresh(thread int32) {
	alternatives, accesses := int32(len(p.alternatives)), int32(len(p.accesses))
	p.builder.thread, p.builder.first = thread, alternatives
	p.system.Offer(int(thread), &p.builder)
	p.seal(thread, alternatives, accesses)
}

// offerTick lets time pass, if a thread waits for that and nothing else is enabled.
func (p *path) offerTick() {
	if p.anyEnabled() {
		return
	}
	if thread := p.system.Idle(); thread >= 0 {
		alternatives, accesses := int32(len(p.alternatives)), int32(len(p.accesses))
		if p.builder.Add(Tick, true); p.optional {
			p.builder.thread, p.builder.first = int32(thread), alternatives+1
			p.system.Offer(thread, &p.builder)
		}
		p.seal(int32(thread), alternatives, accesses)
	}
}

// seal makes the thread's offer of the alternatives and accesses from these on.
func (p *path) seal(thread, alternatives, accesses int32) {
	if int(alternatives) < len(p.alternatives) {
		last := p.builder.last()
		if last.last = true; last.id >= Optional {
			p.optional = true
		}
	}
	o := extend(&p.offers)
	o.summary = summarise(p.accesses[accesses:])
	o.thread, o.since, o.previous = thread, p.length(), p.threads[thread].offer
	o.alternatives = span{alternatives, int32(len(p.alternatives))}
	o.accesses = span{accesses, int32(len(p.accesses))}
	p.adopt(thread, int32(len(p.offers)-1))
}

func (p *path) adopt(thread, offer int32) {
	t, o := &p.threads[thread], &p.offers[offer]
	t.offer, t.first, t.summary, t.enabled = offer, o.alternatives.from, o.summary, false
	for i := o.alternatives.from; i < o.alternatives.to && !t.enabled; i++ {
		t.enabled = p.alternatives[i].isDue()
	}
	p.summaries[thread] = o.summary
	p.enabled.set(thread, t.enabled)
	p.eager.set(thread, t.enabled && (!p.alternatives[t.first].isJunction() || !p.alternatives[t.first].last))
}

// pushPlain records a step and asks every thread for its offer, so that
// nothing depends on the footprints being right.
func (p *path) pushPlain(m move, effect *Effect) {
	p.push(m, effect)
	for t := range int32(len(p.threads)) {
		if p.threads[t].offer == none || p.offered(t).from < p.offered(t).to {
			p.refresh(t)
		}
	}
	if effect.Timed {
		p.offerTick()
	}
}

// rewind takes the path back to a node. The system must then replay its steps.
func (p *path) rewind(node int32) {
	if node == p.length() {
		return
	}
	at := p.steps[node].before
	for t := at.threads; int(t) < len(p.threads); t++ {
		p.enabled.set(t, false)
		p.eager.set(t, false)
	}
	p.threads, p.summaries = p.threads[:at.threads], p.summaries[:at.threads]
	for i := int32(len(p.offers)) - 1; i >= at.offers; i-- {
		if o := &p.offers[i]; o.thread < at.threads && o.previous < at.offers {
			p.adopt(o.thread, o.previous)
		}
	}
	for i := int32(len(p.uses)) - 1; i >= at.uses; i-- {
		u := &p.uses[i]
		r := &p.resources.entries[u.resource]
		r.lastUse, r.lastWrite = u.previous, u.previousWrite
	}
	for i := p.length() - 1; i >= node; i-- {
		if s := &p.steps[i]; s.Thread < at.threads {
			t := &p.threads[s.Thread]
			t.steps, t.last = t.steps[:s.ordinal-1], t.lastBefore(int(s.ordinal-1))
		}
	}
	p.resources.truncate(at.resources)
	p.offers, p.alternatives = p.offers[:at.offers], p.alternatives[:at.alternatives]
	p.accesses, p.uses = p.accesses[:at.accesses], p.uses[:at.uses]
	p.clocks, p.steps = p.clocks[:p.steps[node].past.from], p.steps[:node]
	p.choices = p.choices[:node]
	p.saves.rewind(node)
	p.shadow.rewind(node)
	if p.tick = none; node > 0 {
		p.tick = p.steps[node-1].tick
	}
}

// A relation is how a step bears on a footprint. A later one implies the earlier ones.
type relation uint8

const (
	independent relation = iota
	dependent
	conflicting
)

// mark notes a footprint in the resource table, for relate; unmark must follow.
func (p *path) mark(footprint []access) {
	for _, a := range footprint {
		r := &p.resources.entries[a.resource]
		r.marked = max(r.marked, a.mode)
	}
}

func (p *path) unmark(footprint []access) {
	for _, a := range footprint {
		p.resources.entries[a.resource].marked = 0
	}
}

// relate compares accesses with the marked footprint.
func (p *path) relate(accesses []access) relation {
	found := independent
	for _, a := range accesses {
		if marked := p.resources.entries[a.resource].marked; marked != 0 && (max(marked, a.mode) == write || min(marked, a.mode) == expect) {
			if min(marked, a.mode) > await {
				return conflicting
			}
			found = dependent
		}
	}
	return found
}
