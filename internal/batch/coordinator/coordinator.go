// Package coordinator runs a campaign. It feeds the queue with the jobs that have no
// result, divides the large searches, and stores each outcome once.
//
// All that it knows is in the folder of results or can be worked out again, so it
// may be killed at any moment. One goroutine does everything.
package coordinator

import (
	"context"
	"time"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/queue"
	"github.com/vscheck/vscheck/internal/batch/store"
)

// DefaultSplitAfter is about half a second of a search, which repays a task's messages many times.
const DefaultSplitAfter = 1_000_000

// A Queue is what the coordinator needs of a [queue.Queue].
type Queue interface {
	Submit(context.Context, batch.Task) error
	Replies() <-chan batch.Reply
	Forget(ctx context.Context, job string) error
	Workers() []queue.Member
	Err() error
}

// Options direct a run.
type Options struct {
	// Connect is called once, and only if there is work.
	Connect func() (Queue, error)
	// SplitAfter is the steps of a task. With 0 no search is divided, unless it has been before.
	SplitAfter int64
	// Watch, if set, is called a few times a second.
	Watch func(Status)
}

type coordinator struct {
	Options
	store *store.Writer
	feed  *feed
	queue Queue // nil until there is work
	slots int   // of all workers, and at least 1

	open    map[string]*entry // by ID
	whole   int               // how many of them are in the queue undivided
	divided []*entry          // those whose lots are being sent, in turn
	parked  []*entry          // those that wait for a place among them, with their state on disk
	botched map[string]bool   // IDs that this run has given an outcome which the next will not accept

	began          time.Time
	done, finished int // jobs that are over, and those of them that this run has done
}

// An entry is an ID that is being worked on.
type entry struct {
	job      batch.Job // the first that has it
	sharers  int       // how many have
	trials   []batch.Job
	since    time.Time
	parked   bool
	division *division
}

// Run does what is unfinished in a folder that has been through [Plan]. When ctx
// ends, it saves the divided searches and returns the cause.
func Run(ctx context.Context, w *store.Writer, options Options) error {
	feed, err := newFeed(w.Reader)
	if err != nil {
		return err
	}
	defer feed.stop()
	c := &coordinator{Options: options, store: w, feed: feed, slots: 1, open: map[string]*entry{}, botched: map[string]bool{}, began: time.Now()}
	err = c.run(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	for _, e := range c.divided {
		if unsaved := c.save(e); unsaved != nil && ctx.Err() != nil {
			return unsaved
		}
	}
	return err
}

func (c *coordinator) run(ctx context.Context) error {
	tick := time.NewTimer(0)
	for {
		if err := c.sendLots(ctx); err != nil {
			return err
		}
		// Taking one job is an event like the others, so that passing over a million finished ones holds up nothing.
		var room <-chan struct{}
		if c.whole < c.window() && !c.feed.dry() {
			room = always
		} else if len(c.open) == 0 {
			return nil
		}
		var replies <-chan batch.Reply
		if c.queue != nil {
			replies = c.queue.Replies()
		}
		var err error
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-room:
			err = c.admit(ctx)
		case r, ok := <-replies:
			if !ok {
				return c.queue.Err()
			}
			err = c.receive(ctx, r)
		case <-tick.C:
			err = c.publish()
			tick.Reset(min(watchEvery, time.Since(c.began)/2)) // sooner at first, as the workers join
		}
		if err != nil {
			return err
		}
	}
}

var always = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// window is how many whole jobs may be in the queue: enough that no worker waits for
// the next. While large searches pile up, they get most of the workers instead.
func (c *coordinator) window() int {
	if len(c.parked) > 0 {
		return (c.slots + 1) / 2
	}
	return 4 * c.slots
}

// admit takes the feed's next job, and starts it unless it needs no work of its own.
func (c *coordinator) admit(ctx context.Context) error {
	job, ok, err := c.feed.next()
	if !ok || err != nil {
		return err
	}
	e := &entry{job: job, since: time.Now()}
	if job.Unfit != "" || c.feed.barred(job) || c.botched[job.ID] {
		return c.retire(e.share(job))
	}
	if first := c.open[job.ID]; first != nil {
		first.share(job)
		return nil
	}
	if has, err := c.store.Has(job.ID); err != nil {
		return err
	} else if has {
		return c.retire(e.share(job))
	}
	c.open[job.ID] = e.share(job)
	return c.start(ctx, e)
}

func (e *entry) share(job batch.Job) *entry {
	if e.sharers++; inStage(job, 1) {
		e.trials = append(e.trials, job)
	}
	return e
}

// start goes on from a job's checkpoint, or else submits it whole.
func (c *coordinator) start(ctx context.Context, e *entry) error {
	d := new(division)
	switch found, err := c.store.LoadSearch(e.job.ID, d); {
	case err != nil:
		return err
	case found:
		d.restore(e.job)
		return c.seat(e, d)
	}
	c.whole++
	return c.submit(ctx, taskOf(e.job, c.SplitAfter))
}

func (c *coordinator) submit(ctx context.Context, t batch.Task) (err error) {
	if c.queue == nil {
		if c.queue, err = c.Connect(); err != nil {
			return err
		}
		c.countSlots()
	}
	return c.queue.Submit(ctx, t)
}

// receive acts on a reply, unless it is not awaited.
func (c *coordinator) receive(ctx context.Context, r batch.Reply) error {
	e := c.open[r.Job]
	switch {
	case e == nil || e.parked:
	case e.division == nil && r.Part == wholePart:
		if c.whole--; r.Ledger != nil {
			return c.seat(e, newDivision(e.job, c.SplitAfter, r))
		}
		return c.finish(e, r.Outcome)
	case e.division == nil:
	case r.Part == e.division.closing:
		return c.finish(e, e.division.outcome(r))
	default:
		e.division.take(r)
	}
	return nil
}

// finish stores an outcome. If the next run will do the job again, it may go on from its checkpoint.
func (c *coordinator) finish(e *entry, o *batch.Outcome) error {
	id := e.job.ID
	if err := c.store.Put(id, o); err != nil {
		return err
	}
	if !o.Final() {
		c.botched[id] = true
	} else if e.division != nil {
		if err := c.store.DropSearch(id); err != nil {
			return err
		}
	}
	delete(c.open, id)
	c.finished += e.sharers
	return c.retire(e)
}

// retire counts the jobs of an entry as over.
func (c *coordinator) retire(e *entry) error {
	c.done += e.sharers
	for _, job := range e.trials {
		if err := c.feed.finish(job); err != nil {
			return err
		}
	}
	return nil
}
