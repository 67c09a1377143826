// Package flip inverts each bit of a file in turn, explores a target under each
// damaged copy, and classes the bit by the worst that can come of it.
// docs/flip.md describes the classes and the result.
package flip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

// DefaultDivergence suits a sweep, in which thousands of flips may each have to wait it out.
const DefaultDivergence = 500 * time.Millisecond

// By default a flip may take so many times what the clean file took, and at least this much.
const (
	budgetFactor    = 100
	leastExecutions = 10_000
	leastTime       = 10 * time.Second
)

// A Sweep is what to flip, and within which limits. Only Target and Path must be set.
type Sweep struct {
	Target tracefile.Target
	Path   string // in the model

	Depth, Livelock int  // as in [scheduler.Options]
	Unshrunk        bool // leave each trace as it was found
	Workers         int

	// MaxExecutions and TimePerFlip bound the search of one flip. 0 asks for a default that suits the target.
	MaxExecutions int64
	TimePerFlip   time.Duration
	TimeLimit     time.Duration // for the whole sweep, if positive

	Out string // the folder for traces; without one there are none
	// MaxTraces is the most that are saved. 0 asks for as many as [traceSpace] has room for.
	MaxTraces int
	// Restore, if set, gives the user's paths to a trace before it is saved, where the target runs from a copy.
	Restore func(pointer any)

	Progress func(Progress) // may be nil
}

// Of returns the sweep with the target and the limits of a job.
func (s Sweep) Of(j worker.Job) Sweep {
	s.Target, s.Workers = j.Target, j.Workers
	s.Depth, s.Livelock, s.Unshrunk = j.Options.Depth, j.Options.Livelock, j.Options.Unshrunk
	s.MaxExecutions, s.TimeLimit = j.Options.MaxExecutions, j.Options.TimeLimit
	return s
}

// Progress tells how far a sweep has come.
type Progress struct {
	Clean          scheduler.Counts // of the clean file's search, while Counts is empty
	Counts         Counts
	Traced, Traces int // once the bits are classed
}

// A CleanError says that the file does not pass as it is, so that nothing was flipped.
type CleanError struct {
	Path   string
	Target tracefile.Target // with the file
	Result scheduler.Result
}

func (e *CleanError) Error() string {
	if e.Result.Verdict == scheduler.Incomplete {
		return fmt.Sprintf("nothing was flipped: the search with the clean %s is incomplete: %s", e.Path, e.Result.Stopped)
	}
	return fmt.Sprintf("nothing was flipped: %s fails as it is, and must pass before its bits can be judged", e.Path)
}

// A run is a sweep under way.
type run struct {
	Sweep
	crew    *crew.Crew
	name    string            // of the file, in the kernel's configuration
	options scheduler.Options // of each flip
	result  *Result
}

// Run checks that the clean file passes, and then flips its bits. When ctx ends,
// so does the sweep, with the result so far.
func Run(ctx context.Context, sweep Sweep) (*Result, error) {
	began, r := time.Now(), &run{Sweep: sweep}
	if r.Progress == nil {
		r.Progress = func(Progress) {}
	}
	if r.Target.ExploreRaces || r.Target.Race {
		return nil, errors.New("bits cannot be flipped while races are explored, or under Go's race detector")
	}
	r.Target.Depth = cmp.Or(r.Depth, scheduler.DefaultDepth)
	var err error
	if r.crew, err = worker.Crew(ctx, r.Target, r.Workers); err != nil {
		return nil, err
	}
	if err := r.findFile(ctx); err != nil {
		return nil, err
	}
	limited := ctx
	if r.TimeLimit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, r.TimeLimit, fmt.Errorf("the time limit of %v was reached", r.TimeLimit))
		defer cancel()
	}
	if err := r.checkClean(limited); err != nil {
		return nil, err
	}
	if err := r.flipAll(limited); err != nil {
		return nil, err
	}
	r.saveTraces(limited)
	r.result.Seconds = time.Since(began).Seconds()
	return r.result, nil
}

// checkClean explores the target with the file as it is, and derives each flip's budget from that.
func (r *run) checkClean(ctx context.Context) error {
	r.options = scheduler.Options{Depth: r.Target.Depth, Livelock: r.Livelock, Unshrunk: r.Unshrunk, MaxExecutions: r.MaxExecutions}
	clean, err := r.searchClean(ctx)
	if err != nil {
		return err
	}
	if clean.Verdict != scheduler.Verified && clean.Verdict != scheduler.Bounded {
		if r.Out != "" {
			if err := tracefile.SaveAll(r.Out, r.Target, clean.Findings); err != nil {
				clean.Notes = append(clean.Notes, err.Error())
			}
		}
		if cause := context.Cause(ctx); cause != nil && clean.Verdict == scheduler.Incomplete {
			clean.Stopped = cause.Error()
		}
		return &CleanError{r.result.Path, r.Target, clean}
	}
	r.result.Clean, r.result.Assumptions, r.result.Notes = clean.Verdict, append([]string{}, clean.Assumptions...), clean.Notes

	// A search that is stopped before it reads the file would show nothing.
	var intact *job.Outcome
	r.options.MaxExecutions = 0
	if err := r.flip(ctx, []int32{-1}, false, func(f job.Flipped) { intact = &f.Outcomes[0] }); err != nil {
		return err
	}
	switch {
	case intact == nil: // the sweep is over before it has begun
	case intact.Refused:
		return errors.New(intact.Stopped)
	case intact.Class != "":
		return fmt.Errorf("%s is not deterministic: with the clean %s it passes once, and then fails (%s)", r.Target.Name, r.result.Path, intact.Kind)
	case !intact.Read:
		return fmt.Errorf("%s never reads %s, or replaces it first: no flip could have an effect", r.Target.Name, r.result.Path)
	}
	took := time.Duration(clean.Seconds * float64(time.Second))
	r.options.MaxExecutions = cmp.Or(r.MaxExecutions, max(leastExecutions, budgetFactor*(clean.Executions+clean.Cut)))
	r.options.TimeLimit = cmp.Or(r.TimePerFlip, max(leastTime, (budgetFactor*took).Round(leastTime)))
	return nil
}

func (r *run) searchClean(ctx context.Context) (scheduler.Result, error) {
	j := worker.Job{Target: r.Target, Options: r.options, Workers: r.Workers}
	progress := func(counts scheduler.Counts) { r.Progress(Progress{Clean: counts}) }
	if r.Target.Kind != tracefile.GoRewritten {
		return worker.Run(ctx, j, progress)
	}
	answer := worker.RunTest(ctx, j, nil, progress)
	r.Target.Patience = answer.Target.Patience
	return answer.Result, answer.Err
}

func (r *run) flip(ctx context.Context, bits []int32, traced bool, settle func(job.Flipped)) error {
	return r.crew.Flip(ctx, job.Job{Target: r.Target, Options: r.options, Flips: &job.Flips{Name: r.name, Bits: bits, Traced: traced}}, settle)
}

func (r *run) flipAll(ctx context.Context) error {
	result := r.result
	bits := make([]int32, 8*len(result.Content))
	for i := range bits {
		bits[i] = int32(i)
	}
	t := newTally(result)
	err := r.flip(ctx, bits, false, func(f job.Flipped) {
		for _, o := range f.Outcomes {
			t.add(o)
		}
		result.Assumptions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(result.Assumptions, f.Assumptions))))
		r.Progress(Progress{Counts: result.Counts})
	})
	if t.finish(); err == nil && result.Counts.Unrun > 0 {
		result.Stopped = context.Cause(ctx).Error()
	}
	return err
}
