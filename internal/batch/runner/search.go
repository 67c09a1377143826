package runner

import (
	"cmp"
	"context"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
)

// search does the whole of one search, or the part of it that the task names.
func (r *Runner) search(ctx context.Context, task batch.Task, j job.Job) (batch.Reply, error) {
	options := &j.Options
	if err := options.Validate(); err != nil {
		return batch.Reply{}, err
	}
	switch {
	case task.Ledger != nil:
		options.Resume, options.Stopped, options.TimeLimit = task.Ledger, task.Stopped, 0
	case task.Lot != nil:
		options.Lot, options.PauseAfter = task.Lot, task.SplitAfter
		options.MaxExecutions, options.TimeLimit = task.MaxExecutions, task.TimeLimit
	case options.Solitary() == "" && !j.Target.ExploreRaces:
		options.PauseAfter = task.SplitAfter
	}
	result, err := worker.RunPooled(ctx, &r.pool, j)
	switch {
	case err != nil:
		return batch.Reply{}, err
	case task.Lot != nil:
		if task.TimeLimit > 0 { // a lot that was stuck at its limit ends the search, in the name of the job's
			result.Stopped = strings.Replace(result.Stopped, task.TimeLimit.String(), task.Spec.TimeLimit.String(), 1)
		}
		return batch.Reply{Settles: &result}, nil
	case result.Ledger != nil:
		return batch.Reply{Ledger: result.Ledger}, nil
	}
	target := j.Target
	target.Depth, target.RacingLines = cmp.Or(result.Depth, target.Depth), result.RacingLines // a deepening search may have ended sooner
	return batch.Reply{Outcome: &batch.Outcome{Searches: []batch.Search{{Name: target.Name, Target: target, Result: result}}}}, nil
}
