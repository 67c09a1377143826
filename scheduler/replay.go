package scheduler

import (
	"errors"
	"fmt"
	"time"
)

// ErrStale is wrapped by the error for a trace that the system no longer follows.
var ErrStale = errors.New("the trace is stale")

// Replay runs a finding's trace again. The result has the finding as it occurs
// now, which is of the same kind. Of the options it heeds Review, Depth and Journal.
func Replay(system System, finding Finding, options Options) (Result, error) {
	began := time.Now()
	trace := finding.Trace
	if trace == nil {
		return Result{}, fmt.Errorf("a finding of kind %s has no trace to replay", finding.Kind)
	}
	r := &runner{system, options.Journal}
	rec := r.record()
	found, err := rec.followTrace(trace)
	if found != nil && found.Class != "" && found.place() != finding.place() && !rec.path.anyEnabled() {
		// The last step has a finding of its own, and the trace may be that of the state after it.
		if last := system.Finish(); last != nil && last.place() == finding.place() {
			found = last
		}
	}
	switch {
	case err != nil:
		return Result{}, err
	case found == nil:
		return Result{}, fmt.Errorf("%w: its steps no longer end in the %s", ErrStale, finding.Kind)
	case found.Kind != finding.Kind:
		return Result{}, fmt.Errorf("%w: its steps ended in a finding of kind %s, and now in %s: %s", ErrStale, finding.Kind, found.Kind, found.Message)
	}
	now, steps := rec.attach(*found), int64(len(trace.Steps))
	if now.Unshrunk = finding.Unshrunk; options.Review {
		err = r.reviewFinding(&now, options.Depth, rec.once)
	}
	return Result{
		Verdict:     Failed,
		Assumptions: append([]string{}, system.Assumptions()...),
		Notes:       system.Notes(),
		Counts:      Counts{Executions: 1, States: steps + 1, Transitions: steps},
		Findings:    []Finding{now},
		Seconds:     time.Since(began).Seconds(),
	}, err
}

// check reports a trace that cannot be anyone's.
func (trace *Trace) check() error {
	for i, step := range trace.Steps {
		if step.Thread < 0 || step.Thread >= len(trace.Threads) {
			return fmt.Errorf("step %d of the trace names no thread", i+1)
		}
	}
	return nil
}

func (r *recorder) followTrace(trace *Trace) (*Finding, error) {
	if err := trace.check(); err != nil {
		return nil, err
	}
	return r.follow(planOf(trace), trace)
}

// follow takes a plan's steps, and returns the finding at their end, if there
// is one. If the plan is from a trace, each operation must be what that says.
func (r *recorder) follow(pl plan, trace *Trace) (found *Finding, err error) {
	threads, quiet := newRoster(pl), 0 // steps since the last progress
	for i, c := range pl.choices {
		stale := func(why string) error {
			if trace == nil {
				return r.vanished(i, Choice{Thread: max(0, threads.number(r.path, c.Thread))})
			}
			return fmt.Errorf("%w: step %d is %s by thread %s, but %s", ErrStale, i+1, trace.Steps[i].Op, trace.Threads[c.Thread].Name, why)
		}
		if threads.number(r.path, c.Thread) == none {
			return nil, stale("there is no such thread")
		}
		m, enabled := threads.move(r.path, c)
		if !enabled {
			return nil, stale("it cannot take that step")
		}
		r.describe(m)
		if op := r.trace.Steps[i].Op; trace != nil && op != trace.Steps[i].Op {
			return nil, stale("its next step is " + op)
		}
		effect := r.take(m)
		if effect.Refusal != nil {
			return nil, effect.Refusal
		}
		if found, quiet, r.once = effect.Failure, quiet+1, effect.Once; effect.Progress {
			quiet = 0
		}
	}
	switch {
	case found != nil:
		return found, nil
	case !r.path.anyEnabled():
		return r.system.Finish(), nil
	case trace != nil && trace.Stalled > 0 && quiet >= trace.Stalled:
		r.trace.Stalled = trace.Stalled
		return r.system.Stall(), nil
	}
	return nil, nil
}
