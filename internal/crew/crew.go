// Package crew does a job in child processes, and supervises them. A long search
// is spread over several, a worker that dies is replaced, a target that wrecks
// its worker still yields a trace, and an interrupt still yields the counts.
package crew

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// solo is how long a search has one worker. A shorter one would not repay the start of others.
const solo = 100 * time.Millisecond

// MaxSize is more workers than a machine has cores. It keeps a slip from filling the process table.
const MaxSize = 1024

// Cores limits the workers of several crews. A send takes a core, and a receive gives it back.
type Cores chan struct{}

// A Crew runs one job. Only Command must be set.
type Crew struct {
	Size    int // the most workers; 0 is 1
	Command func() (*exec.Cmd, error)
	// Cores, if set, is where each worker after the first borrows a core, if one is free.
	Cores Cores
	// Pool, if set, has workers that earlier crews of the same Kin have left, and gets this one's.
	Pool *Pool
	Kin  string
	// Absent is the error for a command that ends without having served.
	Absent error
	// Lead, if set, does the beginning and the end of a search in this process.
	Lead func(scheduler.Options) (scheduler.Result, error)
	// Save, if set, is given the state of a search as it goes, and when it stops.
	Save     func(*scheduler.Ledger) error
	Progress func(scheduler.Counts)

	// Stats describe the spread part of the search, once it is over.
	Stats Stats

	lock sync.Mutex
	idle []*process
	// bereaved says that a worker has died. Only a new one can show whether the target is to blame.
	bereaved atomic.Bool
}

// Stats measure what spreading a search has cost.
type Stats struct {
	Lots       int           // each is two messages, or three if it is called back early
	Busy, Paid time.Duration // the workers' time with a lot, and in all
}

// Run does a job. When ctx ends, so does a search, with the result so far. If the
// job's options have a ledger to resume, the search goes on from that.
func (c *Crew) Run(ctx context.Context, j job.Job) (scheduler.Result, error) {
	defer c.dismiss()
	began, options := time.Now(), j.Options
	c.Size = max(c.Size, 1)
	if c.Progress == nil {
		c.Progress = func(scheduler.Counts) {}
	}
	d := &dispatcher{Crew: c, job: j, ledger: options.Resume}
	if d.ledger != nil {
		d.before = ended(d.ledger.Counts())
	} else {
		if (c.Size > 1 || c.Save != nil) && options.Solitary() == "" {
			j.Options.Pause = solo
		}
		result, err := c.leadWithin(ctx, j)
		if d.ledger = result.Ledger; err != nil || d.ledger == nil {
			return result, err
		}
	}

	limited, cancel := withLimit(ctx, began, options.TimeLimit)
	defer cancel()
	stopped, err := d.spread(limited)
	if err != nil {
		return scheduler.Result{}, err
	}
	seconds := time.Since(began).Seconds()
	j.Options.Pause, j.Options.TimeLimit, j.Options.Resume, j.Options.Stopped = 0, 0, d.ledger, stopped
	result, err := c.lead(ctx, j)
	if result.Seconds = seconds; d.unsaved != nil {
		result.Notes = append(result.Notes, d.unsaved.Error())
	}
	return result, err
}

// RunAlone has one worker do a job, and leaves to the caller any ledger or yield that it hands over.
func (c *Crew) RunAlone(ctx context.Context, j job.Job) (scheduler.Result, error) {
	defer c.dismiss()
	c.Progress = func(scheduler.Counts) {}
	return c.leadWithin(ctx, j)
}

// leadWithin enforces the time limit. The worker keeps to it itself, unless it is stuck in a step.
func (c *Crew) leadWithin(ctx context.Context, j job.Job) (scheduler.Result, error) {
	limited, cancel := withLimit(ctx, time.Now().Add(grace), j.Options.TimeLimit)
	defer cancel()
	return c.lead(limited, j)
}

func withLimit(ctx context.Context, from time.Time, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, from.Add(limit), fmt.Errorf("the time limit of %v was reached", limit))
}

func (c *Crew) lead(ctx context.Context, j job.Job) (scheduler.Result, error) {
	if c.Lead != nil {
		return c.Lead(j.Options)
	}
	if l := j.Options.Resume; l != nil {
		return c.perform(ctx, j, nil, func(scheduler.Counts) { c.Progress(l.Counts()) })
	}
	return c.perform(ctx, j, nil, c.Progress)
}

// hire returns a worker that has nothing to do.
func (c *Crew) hire() (*process, error) {
	if p := c.rehire(); p != nil {
		return p, nil
	}
	if c.Pool != nil && !c.bereaved.Load() {
		if p := c.Pool.take(c.Kin); p != nil {
			return p, nil
		}
	}
	cmd, err := c.Command()
	if err != nil {
		return nil, err
	}
	return start(cmd)
}

func (c *Crew) rehire() (p *process) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		p, c.idle = c.idle[last], c.idle[:last]
	}
	return p
}

func (c *Crew) rest(p *process) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.idle = append(c.idle, p)
}

func (c *Crew) dismiss() {
	var gone sync.WaitGroup
	for p := c.rehire(); p != nil; p = c.rehire() {
		if c.Pool != nil {
			c.Pool.put(c.Kin, p)
		} else {
			gone.Go(p.close)
		}
	}
	gone.Wait()
}
