package crew

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// perform has a worker do a job, and answers for it if it dies. If the target is
// not to blame, another does the job again.
func (c *Crew) perform(ctx context.Context, j job.Job, hurry <-chan struct{}, progress func(scheduler.Counts)) (scheduler.Result, error) {
	began, tries := time.Now(), 2
	if j.Options.Lot != nil {
		tries = 8 // each costs little
	}
	for {
		o, err := c.attempt(ctx, j, hurry, progress)
		switch {
		case err != nil:
			return scheduler.Result{}, err
		case o.Error != "":
			return scheduler.Result{}, errors.New(o.Error)
		case o.Done:
			return o.Result, nil
		case o.verdict != nil:
			return *o.verdict, nil
		case o.absent && ctx.Err() == nil && c.Absent != nil:
			return scheduler.Result{}, c.Absent
		case strings.Contains(o.death, "coro: OS thread locking"):
			return scheduler.Result{}, fmt.Errorf("%s: a step is taken by a goroutine that is tied to its system thread, as in a callback from C: that is not modelled", o.site)
		}
		if wreck := c.explainWreck(ctx, j, o); wreck != nil || ctx.Err() != nil {
			result, err := salvage(ctx, j, o, wreck)
			result.Depth, result.Seconds = j.Options.Depth, time.Since(began).Seconds()
			return result, err
		}
		if tries--; tries == 0 {
			return scheduler.Result{}, fmt.Errorf("the worker died (%s), as did the one before it, and its last steps do not repeat that: "+
				"it was killed, ran out of memory, or had its memory overwritten by an earlier execution", o.death)
		}
	}
}

func (c *Crew) attempt(ctx context.Context, j job.Job, hurry <-chan struct{}, progress func(scheduler.Counts)) (*outcome, error) {
	p, err := c.hire()
	if err != nil {
		return nil, err
	}
	o := p.do(ctx, j, hurry, progress)
	// After anything but a clean hand-over, a thread may be left spinning there.
	if o.Done && (o.Result.Yield != nil || o.Result.Ledger != nil || o.Flipped != nil && !o.Flipped.Unfit || c.Pool != nil && o.unharmed(j.Target)) {
		c.rest(p)
	} else {
		p.close()
	}
	if !o.Done {
		c.bereaved.Store(true)
	}
	return o, nil
}

// salvage makes a result of what a worker has left, which was wrecked or else stopped by force.
func salvage(ctx context.Context, j job.Job, o *outcome, wreck *scheduler.Finding) (scheduler.Result, error) {
	result := scheduler.Result{Verdict: scheduler.Incomplete, Counts: o.counts, Findings: o.findings}
	switch {
	case wreck != nil:
		result.Executions++
		result.Findings, result.Stopped = append(result.Findings, *wreck), "the search ended there"
	case j.Options.Resume != nil:
		return j.Options.Resume.Result(context.Cause(ctx).Error()), nil
	default:
		result.Stopped = context.Cause(ctx).Error()
	}
	if len(result.Findings) > 0 {
		result.Verdict = scheduler.Failed
	}
	if j.Visit != nil {
		if len(result.Findings) == 0 {
			return scheduler.Result{}, context.Cause(ctx)
		}
		result.State = &scheduler.State{Trace: *result.Findings[0].Trace, Finding: &result.Findings[0]}
	}
	return result, nil
}

// explainWreck blames the target for a worker's death, if the same steps kill a second one.
func (c *Crew) explainWreck(ctx context.Context, j job.Job, first *outcome) *scheduler.Finding {
	if j.Wreck = first.choices; j.Wreck == nil || ctx.Err() != nil {
		return nil
	}
	second, err := c.attempt(ctx, j, nil, func(scheduler.Counts) {})
	if err != nil || ctx.Err() != nil || second.Done || len(second.findings) != 1 {
		return nil
	}
	finding := &second.findings[0]
	finding.Message = "the step brings down the whole process: " + first.death
	if first.site != "" {
		finding.At, finding.Source = filepath.Base(first.site), first.site
	}
	return finding
}
