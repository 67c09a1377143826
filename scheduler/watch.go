package scheduler

// A watch stands for an alternative that raced with a step, but was blocked or
// asleep at that step's node. A later step that is dependent with it, and does
// not follow the racing step, might enable or wake it if it were run first.
type watch struct {
	node, own int32
	previous  int32 // the watch before it on the same resource, in the same mode
	// sealed tells that the node's own step fired the earlier watches of this
	// list, so a step that follows it has nothing to add to them.
	sealed bool
}

// A watchList holds the open watches of each resource.
type watchList struct {
	watches []watch
	heads   []watchHeads // by resource
	undo    []watchChange
}

// watchHeads holds the latest watch of each mode, as an index plus one.
type watchHeads struct{ reading, writing int32 }

type watchChange struct {
	resource, watches int32
	heads             watchHeads
}

func (l *watchList) extent() int32 { return int32(len(l.undo)) }

// change returns the resource's heads, for a change that rewind can undo.
func (l *watchList) change(resource int32) *watchHeads {
	for int(resource) >= len(l.heads) {
		l.heads = append(l.heads, watchHeads{})
	}
	l.undo = append(l.undo, watchChange{resource, int32(len(l.watches)), l.heads[resource]})
	return &l.heads[resource]
}

func (l *watchList) rewind(extent int32) {
	for i := l.extent() - 1; i >= extent; i-- {
		change := &l.undo[i]
		l.heads[change.resource], l.watches = change.heads, l.watches[:change.watches]
	}
	l.undo = l.undo[:extent]
}

// watch begins to watch an alternative that raced with step i.
func (d *dpor) watch(i, alternative, own int32) {
	footprint := d.footprint(alternative)
	if i < d.length()-1 {
		d.catchUp(i, footprint, own)
	}
	for _, a := range footprint {
		// Step i is marked if it is the step in hand.
		marked := d.resources.entries[a.resource].marked
		if marked == write || a.mode == await && d.alternatives[alternative].enabled {
			continue // every later use follows step i, or there is none
		}
		heads := d.watches.change(a.resource)
		head := &heads.reading
		if a.mode == write || a.mode == expect {
			head = &heads.writing
		}
		d.watches.watches = append(d.watches.watches, watch{i, own, *head, marked == read && a.mode == write})
		*head = int32(len(d.watches.watches))
	}
}

// catchUp does for the steps since i what a watch would have done.
func (d *dpor) catchUp(i int32, footprint []access, own int32) {
	d.mark(footprint)
	for s := i + 1; s < d.length(); s++ {
		if !d.contains(d.past(s), i) && d.relate(d.footprint(d.steps[s].alternative)) != independent {
			d.request(i, s, own)
		}
	}
	d.unmark(footprint)
}

// fireWatches makes the requests that step s owes to open watches. A write
// closes them: the causal past of any later use contains that of s.
func (d *dpor) fireWatches(s int32, footprint []access) {
	for _, a := range footprint {
		if int(a.resource) >= len(d.watches.heads) || a.mode == await {
			continue
		}
		heads := d.watches.heads[a.resource]
		d.fire(s, heads.writing)
		if a.mode == write && heads != (watchHeads{}) {
			d.fire(s, heads.reading)
			*d.watches.change(a.resource) = watchHeads{}
		}
	}
}

func (d *dpor) fire(s, head int32) {
	for head != 0 {
		w := &d.watches.watches[head-1]
		if !d.contains(d.past(s), w.node) {
			d.request(w.node, s, w.own)
		} else if w.sealed {
			return
		}
		head = w.previous
	}
}
