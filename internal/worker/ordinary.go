package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/scheduler"
)

// The patience of a test's second search, and of its last.
const leastPatience, mostPatience = 64, 2048

// RunTest is [Run] for an ordinary test, by a caller that holds one of the cores,
// which other searches use too. It searches again, with twice the patience, for as
// long as a loop that was at work has been taken for a busy wait.
func RunTest(ctx context.Context, job Job, cores crew.Cores, progress func(scheduler.Counts)) Answer {
	limit, spent := job.Options.TimeLimit, 0.0
	for {
		result, err := runOnce(ctx, job, cores, progress)
		spent += result.Seconds
		if err == nil && wasHasty(result) && job.Target.Patience < mostPatience && job.Checkpoint == "" && job.Options.From == nil {
			job.Target.Patience = max(leastPatience, 2*job.Target.Patience)
			if limit > 0 {
				job.Options.TimeLimit = max(limit-time.Duration(spent*float64(time.Second)), time.Millisecond)
			}
			continue
		}
		result.Stopped = strings.Replace(result.Stopped, job.Options.TimeLimit.String(), limit.String(), 1)
		result.Seconds = spent
		job.Target.Depth = cmp.Or(result.Depth, job.Target.Depth) // a deepening search may have ended sooner
		if err == nil {
			result.Findings, err = confirm(ctx, job, result.Findings)
		}
		if err != nil {
			result = scheduler.Result{}
		}
		return Answer{Target: job.Target, Result: result, Err: err}
	}
}

func wasHasty(r scheduler.Result) bool {
	return (r.Verdict == scheduler.Verified || r.Verdict == scheduler.Bounded) && slices.Contains(r.Assumptions, spin.EndsAlone)
}

// confirm leaves out the findings that a new process does not come to. Those are due
// to state that has outlived an execution. It is an error if there are no others.
func confirm(ctx context.Context, search Job, findings []scheduler.Finding) ([]scheduler.Finding, error) {
	var doubt error
	findings = slices.DeleteFunc(findings, func(f scheduler.Finding) bool {
		// A divergence is slow to repeat, and the race detector may see more in one run than in another.
		if f.Trace == nil || f.Kind == scheduler.Divergence || search.Target.Race || ctx.Err() != nil {
			return false
		}
		replay := Job{Target: search.Target, Replay: &f, Options: scheduler.Options{Depth: search.Target.Depth}}
		_, err := runOnce(ctx, replay, nil, nil)
		if err == nil || !strings.Contains(err.Error(), scheduler.ErrStale.Error()) {
			return false
		}
		summary, _, _ := strings.Cut(f.Message, "\n")
		doubt = cmp.Or(doubt, fmt.Errorf("%s: the test is not deterministic: it fails here (%s: %s), but not when a new process takes the same steps. "+
			"Look for state that outlives an execution, as in C, in the standard library, or behind a variable of type error", f.At, f.Kind, summary))
		return true
	})
	if len(findings) > 0 {
		return findings, nil
	}
	return findings, doubt
}
