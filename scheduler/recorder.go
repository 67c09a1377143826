package scheduler

import (
	"fmt"
	"slices"
)

// A recorder runs one execution and writes down its trace. Only here are
// steps put into words, so the search never pays for that.
type recorder struct {
	runner
	path     *path
	trace    Trace
	turns    []int     // of each step: see Mark.Turn
	once     bool      // of the last step: see Effect.Once
	reviewer *reviewer // may be nil
}

func (r *runner) record() *recorder {
	return &recorder{runner: *r, path: newPath(r.system), trace: Trace{Steps: []Step{}}}
}

// describe appends a move to the trace, before it is taken.
func (r *recorder) describe(m move) {
	r.trace.Steps = append(r.trace.Steps, r.step(m))
	r.noteTurn(m)
}

// step puts an enabled move into words.
func (r *recorder) step(m move) Step {
	p := r.path
	step := r.system.Describe(m.Choice)
	step.Thread, step.Choice = int(m.Thread), int(m.Alternative)
	if t := &p.threads[m.Thread]; len(t.steps) == 0 && t.creator != none {
		step.After = append(step.After, int(t.creator))
	}
	for _, a := range p.footprint(m.alternative) {
		if u := p.resources.entries[a.resource].lastWrite; a.mode == await && u != none {
			if i := p.uses[u].step; p.steps[i].Thread != m.Thread && !slices.Contains(step.After, int(i)) {
				step.After = append(step.After, int(i))
			}
		}
	}
	return step
}

func (r *recorder) take(m move) *Effect {
	effect := r.runner.take(r.path, m.Choice)
	if last := len(r.trace.Steps) - 1; effect.Value != nil && last == len(r.path.steps) {
		r.trace.Steps[last].Value = effect.Value.String()
	}
	if effect.Refusal == nil {
		if r.path.pushPlain(m, effect); r.reviewer != nil {
			r.reviewer.note(r.path, effect.Failure != nil && effect.Failure.Kind != Race)
		}
	}
	return effect
}

// finish returns the trace so far.
func (r *recorder) finish() *Trace {
	for thread := len(r.trace.Threads); thread < len(r.path.threads); thread++ {
		r.trace.Threads = append(r.trace.Threads, r.system.Identify(thread))
	}
	return &r.trace
}

// attach returns the finding as a result gives it, with the trace so far.
func (r *recorder) attach(f Finding) Finding {
	if r.finish(); len(f.Waits) > 0 {
		bearing := r.path.bearingOn(&f)
		for i := range r.path.length() {
			r.trace.Steps[i].Aside = !r.path.contains(bearing, i)
		}
	}
	if last := len(r.trace.Steps) - 1; f.At == "" && last >= 0 {
		f.At = r.trace.Steps[last].At
	}
	if system, ok := r.system.(interface{ Values(Finding) []Value }); ok && f.Kind == Assertion {
		f.Values = system.Values(f)
	}
	f.Marks = r.placeMarks(f.Marks)
	f.Trace, f.Steps, f.Count = &r.trace, len(r.trace.Steps), 1
	return f.placed()
}

// Recover builds the trace of a step that never returned, from the choices in
// a [Journal]. It runs all but that last step on a fresh system. A finding
// without a place gets that of the step.
func Recover(system System, choices []Choice, finding Finding) (Finding, error) {
	r := (&runner{system: system}).record()
	for i, c := range choices {
		if c.Thread < 0 || int(c.Thread) >= len(r.path.threads) {
			return Finding{}, fmt.Errorf("step %d of the journal names no thread", i+1)
		}
		m, enabled := r.path.find(c)
		if !enabled {
			return Finding{}, r.vanished(i, c)
		}
		r.describe(m)
		if i == len(choices)-1 {
			finding.Thread = system.Identify(int(c.Thread)).ID
		} else if err := r.take(m).Refusal; err != nil {
			return Finding{}, err
		}
	}
	return r.attach(finding), nil
}
