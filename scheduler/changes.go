package scheduler

// pushListing records a step, and lists the threads whose offers it may have
// changed, in order and in the storage of into. The caller refreshes them. It
// calls raced, unless that is nil, for each other thread whose offer conflicts with the step.
func (p *path) pushListing(m move, effect *Effect, into []int32, raced func(thread int32)) []int32 {
	threads := int32(len(p.threads))
	p.push(m, effect)
	footprint := p.footprint(m.alternative)
	step, changed := summarise(footprint), into[:0]
	p.mark(footprint)
	for t := range int32(len(p.threads)) {
		if th := &p.threads[t]; t < threads && t != m.Thread && !m.changesAll() {
			if !step.mayDepend(th.summary) {
				continue
			}
			relation := p.relate(p.accessesIn(p.offers[th.offer].accesses))
			if relation == independent {
				continue
			}
			if relation == conflicting && raced != nil {
				raced(t)
			}
		}
		changed = append(changed, t)
	}
	p.unmark(footprint)
	return changed
}
