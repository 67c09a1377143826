package scheduler

import "math/rand/v2"

// Optional is the least id of an alternative that never has to be taken, such as
// an injected fault. A thread lists those last. They do not make it count as
// enabled: time passes, and an execution is complete, in spite of them.
//
// Every thread is asked for its offer after such a step. So a system can stop
// offering them once some number have been taken, with no resource for the count,
// which would order them all. Nothing is lost by that, since at every node the
// search also goes on without them.
const Optional = 3 << 29

func (c Choice) isOptional() bool { return c.Alternative >= Optional }

// changesAll reports whether the step may change offers that are not dependent with it.
func (c Choice) changesAll() bool { return c.Alternative == Tick || c.isOptional() }

// isDue reports whether the alternative is enabled, and not optional.
func (a *alternative) isDue() bool { return a.enabled && a.id < Optional }

// anyOptional draws one of the optional moves that are enabled, if there is one.
func (p *path) anyOptional(dice *rand.Rand) (m move, ok bool) {
	seen := 0
	for t := range int32(len(p.threads)) {
		for a := p.offered(t).from; a < p.offered(t).to; a++ {
			if option := &p.alternatives[a]; option.enabled && option.id >= Optional {
				if seen++; dice.IntN(seen) == 0 {
					m = p.firstMove(t, a)
				}
			}
		}
	}
	return m, seen > 0
}

// scheduleOptional schedules the threads that could take an optional step in place of step i, a [Tick].
func (d *dpor) scheduleOptional(i, threads int32) {
	for t := range threads {
		for a := d.offered(t).from; a < d.offered(t).to; a++ {
			if option := &d.alternatives[a]; option.enabled && option.id >= Optional && !d.isAsleep(&d.nodes[i], t, a) {
				d.schedule(i, t)
			}
		}
	}
}

// goFurther returns an optional move from where an execution has ended, and schedules the others there.
func (d *dpor) goFurther() (first move, ok bool) {
	n := d.here()
	for t := range int32(len(d.threads)) {
		if m, state := d.candidate(t, none); state == running && m.isOptional() {
			if n.scheduled = append(n.scheduled, t); !ok {
				first, ok = m, true
			}
		}
	}
	return first, ok
}

// A ration limits the optional steps of an execution further than the system does.
type ration struct {
	applies bool
	most    int
}

func (r ration) allowsMore(taken []Choice) bool { return !r.applies || countOptional(taken) < r.most }

func countOptional(choices []Choice) (n int) {
	for _, c := range choices {
		if c.isOptional() {
			n++
		}
	}
	return n
}
