package scheduler

import "slices"

// This file finds the branches that dpor must run. Step i races with thread t
// when t has, just before the step or later, an alternative that conflicts
// with it and does not causally follow it. The earliest such state counts:
// findRaces sees the races of a new step, and lookBack those of a new offer.

// findRaces compares step i, whose footprint is marked, with what the threads
// offered at its node. It lists in d.stale those whose offers it has changed.
func (d *dpor) findRaces(i, threads int32, step summary) {
	d.stale = d.stale[:0]
	taken := d.steps[i].move
	if taken.Alternative == Tick && d.optional {
		d.scheduleOptional(i, threads)
	}
	for t := range threads {
		th := &d.threads[t]
		if t == taken.Thread {
			d.stale = append(d.stale, t)
			if offered := d.offered(t); offered.to-offered.from > 1 {
				d.reverse(i, t, offered, max(th.lastBefore(len(th.steps)-1), d.tick))
			}
		} else if taken.Alternative == Tick {
			d.stale = append(d.stale, t)
		} else if step.mayDepend(th.summary) {
			o := &d.offers[th.offer]
			switch d.relate(d.accessesIn(o.accesses)) {
			case conflicting:
				d.reverse(i, t, o.alternatives, d.footing(t))
				fallthrough
			case dependent:
				d.stale = append(d.stale, t)
			}
		}
	}
	if taken.isOptional() {
		d.stale = d.stale[:0]
		for t := range threads {
			d.stale = append(d.stale, t)
		}
	}
}

// lookBack compares the thread's new offer with the steps before it.
func (d *dpor) lookBack(t int32) {
	o := &d.offers[d.threads[t].offer]
	// What the previous offer accessed has been compared with every step so far.
	var covered []access
	if o.previous != none {
		covered = d.accessesIn(d.offers[o.previous].accesses)
	}
	entries := d.resources.entries
	for _, a := range covered {
		entries[a.resource].covered = max(entries[a.resource].covered, a.mode)
	}
	for _, a := range d.accessesIn(o.accesses) {
		if r := &entries[a.resource]; a.mode > max(r.covered, await) && r.lastUse != none {
			d.lookBackAt(t, r, a.mode)
		}
	}
	for _, a := range covered {
		entries[a.resource].covered = 0
	}
}

func (d *dpor) lookBackAt(t int32, r *resourceEntry, m mode) {
	last := d.footing(t)
	own := d.past(last)
	u, lastWrite := r.lastUse, r.lastWrite
	for {
		if m == read {
			u = lastWrite
		}
		if u == none {
			return
		}
		use := &d.uses[u]
		switch i := use.step; {
		case d.contains(own, i):
			if u == lastWrite {
				return // so are all the earlier uses
			}
		case last > i:
			d.request(i, last, none)
		default:
			d.reverse(i, t, d.offeredAt(i, t), last)
		}
		u, lastWrite = use.previous, use.previousWrite
	}
}

func (d *dpor) offeredAt(node, thread int32) span {
	o := &d.offers[d.threads[thread].offer]
	for o.since > node {
		o = &d.offers[o.previous]
	}
	return o.alternatives
}

// reverse handles a race of step i with a thread that has not moved since that
// node, where it offered these alternatives and its last step was own. One that
// cannot be run there may be after another step, which a watch looks out for.
func (d *dpor) reverse(i, thread int32, offered span, own int32) {
	for a := offered.from; a < offered.to; a++ {
		if d.alternatives[a].enabled && !d.isAsleep(&d.nodes[i], thread, a) {
			d.schedule(i, thread)
		} else {
			d.watch(i, a, own)
		}
	}
}

// request makes sure that, from node i, some branch can run the causal past of
// step s before step i. The racing thread's last step is own, unless it is s.
func (d *dpor) request(i, s, own int32) {
	if i < d.floor {
		return
	}
	n, wanted := &d.nodes[i], d.past(s)
	first := int32(none)
	for thread, count := range wanted {
		steps := d.threads[thread].steps[:count]
		if count == 0 || steps[count-1] < i {
			continue
		}
		at, _ := slices.BinarySearch(steps, i)
		step := &d.steps[steps[at]]
		if step.latest >= i {
			continue // not minimal
		}
		if slices.Contains(n.scheduled, step.Thread) || d.isAsleep(n, step.Thread, step.alternative) {
			return
		}
		if first == none || step.Thread == d.steps[s].Thread {
			first = step.Thread
		}
	}
	if len(d.steps) > d.depth {
		d.union = append(d.union[:0], wanted...).join(d.commit(n)).join(d.past(own))
		if d.union.size() >= d.depth {
			d.hit = true
			return
		}
	}
	d.schedule(i, first)
}

func (d *dpor) schedule(i, thread int32) {
	n := &d.nodes[i]
	if len(n.scheduled) == 0 {
		n.scheduled = append(n.scheduled, d.steps[i].Thread)
	}
	if !slices.Contains(n.scheduled, thread) {
		n.scheduled = append(n.scheduled, thread)
	}
}
