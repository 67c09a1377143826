package scheduler

import "slices"

// This file picks out the steps that matter to a finding, and puts them in a readable order.

func (p *path) everything() (c clock) {
	for t := range p.threads {
		c = append(c, int32(len(p.threads[t].steps)))
	}
	return c
}

// sources is the causal past of step i without the steps that only had to come
// first because they read what a later one overwrites.
func (p *path) sources(i int32) clock {
	c := make(clock, len(p.threads))
	add := func(i int32) {
		if i != none {
			c[p.steps[i].Thread] = max(c[p.steps[i].Thread], p.steps[i].ordinal)
		}
	}
	add(i)
	written := make([]int32, len(p.resources.entries)) // the last write before the step in hand
	for r := range written {
		written[r] = p.resources.entries[r].lastWrite
	}
	for ; i >= 0; i-- {
		s := &p.steps[i]
		if !p.contains(c, i) {
			continue
		}
		add(p.threads[s.Thread].creator)
		for _, a := range p.footprint(s.alternative) {
			u := &written[a.resource]
			for *u != none && p.uses[*u].step >= i {
				*u = p.uses[*u].previousWrite
			}
			if *u != none {
				add(p.uses[*u].step)
			}
		}
	}
	return c
}

// bearingOn returns the steps that brought a finding's threads to where they wait, or all if there are none.
// A leak also rests on how the first thread came to its end without them.
func (p *path) bearingOn(f *Finding) (c clock) {
	waits := f.Waits
	if len(waits) == 0 {
		return p.everything()
	}
	if f.Kind == Leak {
		c = c.join(p.own(0))
	}
	for t := range int32(len(p.threads)) {
		id := p.system.Identify(int(t)).ID
		if !slices.ContainsFunc(waits, func(w Wait) bool { return w.Thread == id }) {
			continue
		}
		c = c.join(p.past(p.threads[t].last)) // and not the time that has passed since
		for _, a := range p.accessesIn(p.offers[p.threads[t].offer].accesses) {
			if u := p.resources.entries[a.resource].lastWrite; u != none {
				c = c.join(p.past(p.uses[u].step))
			}
		}
	}
	return c
}

// arrange keeps so many first steps, and then orders those of each part in turn,
// keeping dependent ones as they are. A thread runs for as long as it can; the next is one that can finish, or
// else the one that can run longest.
func (p *path) arrange(kept int, parts ...clock) (choices []Choice) {
	done := make(clock, len(p.threads))
	for _, s := range p.steps[:kept] {
		done[s.Thread], choices = s.ordinal, append(choices, s.Choice)
	}
	for _, part := range parts {
		part = make(clock, len(done)).join(part)
		for {
			thread, length, finishes := none, int32(0), false
			for t := range part {
				n := p.runLength(t, done, part)
				if ends := done[t]+n == part[t]; n > 0 && (ends && !finishes || ends == finishes && n > length) {
					thread, length, finishes = t, n, ends
				}
			}
			if thread == none {
				break
			}
			for _, i := range p.threads[thread].steps[done[thread]:][:length] {
				choices = append(choices, p.steps[i].Choice)
			}
			done[thread] += length
		}
	}
	return choices
}

// runLength is how many steps of a part the thread can take, after those that are done.
func (p *path) runLength(thread int, done, part clock) (n int32) {
	for ; done[thread]+n < part[thread]; n++ {
		for other, needed := range p.past(p.threads[thread].steps[done[thread]+n]) {
			if other != thread && done[other] < min(needed, part[other]) {
				return n
			}
		}
	}
	return n
}

// follows lists steps whose causal pasts, with step i, make up its own.
func (p *path) follows(i int32) (causes []int) {
	var heads []int32
	for t, n := range p.past(i) {
		if int32(t) == p.steps[i].Thread {
			n--
		}
		if n > 0 {
			heads = append(heads, p.threads[t].steps[n-1])
		}
	}
	slices.Sort(heads)
	for _, head := range slices.Backward(heads) {
		if !slices.ContainsFunc(causes, func(cause int) bool { return p.contains(p.past(int32(cause)), head) }) {
			causes = append(causes, int(head))
		}
	}
	return causes
}
