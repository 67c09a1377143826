package scheduler

func init() {
	strategies["dfs"] = func(p *path, depth int) strategy { return &dfs{path: p, depth: depth} }
}

// dfs runs every schedule of up to depth steps. It trusts no footprint, which
// makes it the reference for the reduced search.
type dfs struct {
	*path
	depth int
	floor int // the steps that are fixed
	hit   bool
	loan  loan
}

func (d *dfs) choose() (move, ending) {
	m, ok := d.enabledFrom(0, none)
	switch {
	case !ok || !d.anyEnabled():
		return m, complete
	case len(d.steps) >= d.depth:
		d.hit = true
		return m, cut
	}
	return m, running
}

func (d *dfs) advance(m move, effect *Effect) { d.pushPlain(m, effect) }

func (d *dfs) backtrack() (move, ending) {
	if m, ok := d.enabledFrom(0, none); ok && !d.anyEnabled() { // an optional step goes on from a complete execution
		if len(d.steps) < d.depth {
			return m, running
		}
		d.hit = true
	}
	for len(d.steps) > d.floor {
		last := d.steps[len(d.steps)-1].move
		if !d.loan.allows(d.length()-1-int32(d.floor), last) {
			break
		}
		d.rewind(d.length() - 1)
		if m, ok := d.nextValue(last); ok {
			return m, running
		}
		if m, ok := d.enabledFrom(last.Thread, last.alternative); ok {
			return m, running
		}
	}
	return move{}, complete
}

func (d *dfs) fix() { d.floor, d.depth = len(d.steps), d.depth+len(d.steps) }

func (d *dfs) bounded() bool { return d.hit }

// enabledFrom returns the first enabled move of this thread after the given
// alternative, or else of a later thread.
func (d *dfs) enabledFrom(thread, after int32) (move, bool) {
	for ; int(thread) < len(d.threads); thread, after = thread+1, none {
		offered := d.offered(thread)
		for a := max(offered.from, after+1); a < offered.to; a++ {
			if d.alternatives[a].enabled {
				return d.firstMove(thread, a), true
			}
		}
	}
	return move{}, false
}
