package scheduler

import "slices"

// A plan is a schedule that can be cut and reordered. Threads are numbered in
// the order of their creation, which that changes, so a plan knows them by ID.
type plan struct {
	ids     []string
	choices []Choice // whose threads are indexes in ids
}

func planOf(trace *Trace) plan {
	var pl plan
	for _, t := range trace.Threads {
		pl.ids = append(pl.ids, t.ID)
	}
	for _, s := range trace.Steps {
		pl.choices = append(pl.choices, Choice{int32(s.Thread), int32(s.Choice)})
	}
	return pl
}

// plan returns the path's first steps. The system must be at the path's end.
func (p *path) plan(steps int) plan {
	pl := plan{choices: make([]Choice, steps)}
	for t := range p.threads {
		pl.ids = append(pl.ids, p.system.Identify(t).ID)
	}
	for i := range pl.choices {
		pl.choices[i] = p.steps[i].Choice
	}
	return pl
}

// A roster finds a plan's threads on a path, as they come to exist.
type roster struct {
	ids     []string
	numbers []int32 // by index in ids
	known   int     // threads of the path
}

func newRoster(pl plan) *roster {
	return &roster{ids: pl.ids, numbers: slices.Repeat([]int32{none}, len(pl.ids))}
}

// number returns the path's number for a thread of the plan, or none.
func (r *roster) number(p *path, thread int32) int32 {
	for ; r.known < len(p.threads); r.known++ {
		if i := slices.Index(r.ids, p.system.Identify(r.known).ID); i >= 0 {
			r.numbers[i] = int32(r.known)
		}
	}
	return r.numbers[thread]
}

// move returns the move for a choice of the plan, if it is enabled.
func (r *roster) move(p *path, c Choice) (move, bool) {
	if c.Thread = r.number(p, c.Thread); c.Thread == none {
		return move{}, false
	}
	return p.find(c)
}

// firstEnabled returns the first of a thread's moves, if it has any that is not optional.
func (p *path) firstEnabled(thread int32) (move, bool) {
	for a := p.offered(thread).from; a < p.offered(thread).to; a++ {
		if p.alternatives[a].isDue() {
			return p.firstMove(thread, a), true
		}
	}
	return move{}, false
}
