package scheduler

import "fmt"

// A runner takes steps, and keeps the journal.
type runner struct {
	system  System
	journal Journal
}

func (r *runner) take(p *path, c Choice) *Effect {
	if r.journal != nil {
		r.journal.Taking(len(p.steps), c)
	}
	p.inHand.index, p.inHand.choice = p.length(), c
	return r.system.Take(c)
}

const determinismAdvice = "A harness must do the same whenever it is given the same schedule: look for state " +
	"that outlives an execution, the real clock, random numbers or the order of a map"

// diverged is the error for a replayed step that led elsewhere than before.
func (r *runner) diverged(index int, c Choice, expected, came Call) error {
	before, now := r.system.Explain(expected), r.system.Explain(came)
	if before == now {
		now += ", with other arguments or objects"
	}
	return fmt.Errorf("the harness is not deterministic: after step %d, thread %s was expected to come to %s, but came to %s. %s",
		index+1, r.system.Identify(int(c.Thread)).Name, before, now, determinismAdvice)
}

// vanished is the error for a step that was enabled before and now is not.
func (r *runner) vanished(index int, c Choice) error {
	return fmt.Errorf("the harness is not deterministic: at step %d, thread %s was expected to be enabled, but is not. %s",
		index+1, r.system.Identify(int(c.Thread)).Name, determinismAdvice)
}
