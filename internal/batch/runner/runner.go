// Package runner does a campaign's tasks, with the results that vscheck run, test and flip
// give on one worker. Targets run in child processes, so none can harm the runner.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/parcel"
	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A Runner is safe for concurrent use. Each task takes one core.
type Runner struct {
	depot *parcel.Depot
	pool  crew.Pool
}

// New returns a runner that gets the parts of parcels from blob.
func New(blob func(ctx context.Context, hash string) ([]byte, error)) *Runner {
	return &Runner{depot: parcel.NewDepot("", blob)}
}

// Close ends the runner's processes. Every call of Do must have returned.
func (r *Runner) Close() {
	r.depot.Close()
	r.pool.Close()
}

// Do answers a task. Whatever is wrong with its target is in the reply's outcome. An error
// leaves the task undone: it is the cause of the context's end, or it wraps [ErrMachine].
func (r *Runner) Do(ctx context.Context, task batch.Task) (batch.Reply, error) {
	reply, err := r.do(ctx, task)
	switch {
	case ctx.Err() != nil:
		return batch.Reply{}, context.Cause(ctx)
	case err != nil:
		return batch.Reply{}, fmt.Errorf("%w %s: %w", ErrMachine, task.Name, err)
	}
	reply.Job, reply.Part = task.Job, task.Part
	return reply, nil
}

func (r *Runner) do(ctx context.Context, task batch.Task) (reply batch.Reply, err error) {
	opened, err := r.depot.Open(ctx, task.Spec, task.Parcel)
	if unfit, ok := errors.AsType[*parcel.UnfitError](err); ok {
		reply.Outcome = &batch.Outcome{Error: unfit.Error()}
		return reply, machineFault(reply.Outcome)
	} else if err != nil {
		return reply, err
	}
	defer opened.Close()
	began, j := time.Now(), jobOf(task.Spec, opened)
	switch {
	case opened.Sweep != nil:
		reply.Outcome, err = sweep(ctx, task.Spec, opened, j)
	case opened.Package != nil:
		reply.Outcome, err = runTests(ctx, task.Spec, opened.Package, j)
	default:
		// The other parts of a search may have been done on other machines.
		opened.Localize(&task.Lot)
		opened.Localize(&task.Ledger)
		reply, err = r.search(ctx, task, j)
	}
	if errors.As(err, new(machineError)) {
		return reply, err
	} else if err != nil {
		reply.Outcome = &batch.Outcome{Error: err.Error()}
	}
	if reply.Seconds = time.Since(began).Seconds(); reply.Outcome != nil {
		reply.Outcome.Seconds = reply.Seconds
		if err := machineFault(reply.Outcome); err != nil {
			return reply, err
		}
	}
	opened.Restore(&reply)
	return reply, nil
}

// jobOf fills in what a spec leaves open, as the commands' flags do.
func jobOf(spec batch.Spec, opened *parcel.Opened) job.Job {
	j := job.Job{Target: opened.Target, Options: spec.Options(), Workers: 1}
	j.Options.Depth = cmp.Or(j.Options.Depth, scheduler.DefaultDepth)
	j.Target.Depth = j.Options.Depth
	if opened.Sweep != nil {
		j.Target.Divergence = cmp.Or(j.Target.Divergence, flip.DefaultDivergence)
	}
	j.Target.Divergence = cmp.Or(j.Target.Divergence, ipc.DefaultDivergence)
	return j
}
