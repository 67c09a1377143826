package coordinator

import (
	"cmp"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/batch/store"
)

const watchEvery = 250 * time.Millisecond

// Status says how far a run has come.
type Status struct {
	store.Progress
	// Done counts the jobs that are over, in this run or an earlier one.
	Done int
	// Deserted says that there is work, and no worker.
	Deserted bool
}

// countSlots returns the workers that there are now, and suits the window to them.
func (c *coordinator) countSlots() (workers []store.Worker) {
	if c.queue == nil {
		return nil
	}
	slots := 0
	for _, m := range c.queue.Workers() {
		workers, slots = append(workers, store.Worker{Name: m.Name, Slots: m.Slots}), slots+m.Slots
	}
	c.slots = max(1, slots)
	return workers
}

// publish tells the watcher, and whoever reads the folder, how the run is going.
func (c *coordinator) publish() error {
	p := store.Progress{Started: c.began, Finished: c.finished, Workers: c.countSlots()}
	for id, e := range c.open {
		if e.parked {
			continue
		}
		r := store.Running{ID: id, Name: e.job.Name, Since: e.since}
		if d := e.division; d != nil {
			r.Parts, r.Executions = d.out, d.Ledger.Counts().Executions
		}
		p.Running = append(p.Running, r)
	}
	slices.SortFunc(p.Running, func(a, b store.Running) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name)) })
	// Workers take the oldest first, so whole jobs beyond their slots are only queued.
	free := c.slots * min(1, len(p.Workers))
	p.Running = slices.DeleteFunc(p.Running, func(r store.Running) bool {
		if c.open[r.ID].division != nil {
			return false
		}
		free--
		return free < 0
	})
	if c.Watch != nil {
		c.Watch(Status{p, c.done, c.queue != nil && len(p.Workers) == 0})
	}
	return c.store.SetProgress(p)
}
