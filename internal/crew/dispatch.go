package crew

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

const (
	// A worker reports after longestShift, which is all that its death can lose. While
	// another is idle, it is called back as soon as shortestShift has repaid the messages.
	longestShift  = 250 * time.Millisecond
	shortestShift = 2 * time.Millisecond

	saveEvery = 500 * time.Millisecond // or less often, if saving would take over a twentieth of the time
)

// A dispatcher lends a ledger's lots to a crew.
type dispatcher struct {
	*Crew
	job    job.Job
	ledger *scheduler.Ledger
	before int64 // the executions of earlier runs, which the budget leaves out
	shifts []*shift
	cores  int // that it may use

	nextSave time.Time
	unsaved  error // why the last save failed
}

// A shift is one worker's time with one lot.
type shift struct {
	lot     *scheduler.Lot
	quota   int64 // of the limit on executions
	began   time.Time
	hurry   chan struct{}
	hurried bool
	counts  atomic.Pointer[scheduler.Counts]

	result scheduler.Result
	err    error
}

func ended(c scheduler.Counts) int64 { return c.Executions + c.Cut }

// spread works until the ledger is done, or else says why it has stopped.
func (d *dispatcher) spread(outer context.Context) (stopped string, err error) {
	ctx, cancel := context.WithCancel(outer)
	defer cancel()
	began, over := time.Now(), make(chan *shift)
	ticks, patience := time.Tick(progressEvery), time.NewTimer(0)
	defer d.giveBack(1)
	for d.cores = 1; ; {
		if d.ledger.Done() || err != nil {
			cancel()
		}
		d.borrow()
		if ctx.Err() == nil && !d.lend(ctx, over) {
			patience.Reset(d.callBack())
		}
		if len(d.shifts) == 0 {
			break
		}
		if time.Now().After(d.nextSave) {
			d.save()
		}
		select {
		case s := <-over:
			d.shifts = slices.DeleteFunc(d.shifts, func(other *shift) bool { return other == s })
			d.giveBack(max(1, len(d.shifts)))
			d.Stats.Lots++
			d.Stats.Busy += time.Since(s.began)
			if s.err == nil && (s.result.Yield != nil || ctx.Err() == nil) {
				d.ledger.Settle(s.lot, s.result)
			} else if d.ledger.Recall(s.lot); ctx.Err() == nil {
				err = s.err
			}
		case <-ticks:
			d.Progress(d.counts())
		case <-patience.C:
		}
	}
	d.Stats.Paid = time.Since(began) * time.Duration(d.Size)
	if d.save(); outer.Err() != nil {
		return context.Cause(outer).Error(), err
	}
	return fmt.Sprintf("the limit of %d executions was reached", d.job.Options.MaxExecutions), err
}

// borrow takes the cores that are free, up to the crew's size.
func (d *dispatcher) borrow() {
	for ; d.cores < d.Size; d.cores++ {
		if d.Cores == nil {
			continue
		}
		select {
		case d.Cores <- struct{}{}:
		default:
			return
		}
	}
}

// giveBack lets whoever waits for a core have those that are not kept.
func (d *dispatcher) giveBack(keep int) {
	for ; d.Cores != nil && d.cores > keep; d.cores-- {
		<-d.Cores
	}
}

// lend gives a lot to each idle worker that the budget allows, and reports whether there were enough.
func (d *dispatcher) lend(ctx context.Context, over chan<- *shift) bool {
	for idle := d.cores - len(d.shifts); idle > 0; idle-- {
		quota, ok := d.quota(idle)
		if !ok {
			return true
		}
		lot := d.ledger.Lend(idle)
		if lot == nil {
			return false
		}
		s := &shift{lot: lot, quota: quota, began: time.Now(), hurry: make(chan struct{})}
		d.shifts = append(d.shifts, s)
		j := d.job
		j.Options.Lot, j.Options.Pause, j.Options.MaxExecutions = lot, longestShift, quota
		j.Options.Resume, j.Options.TimeLimit = nil, 0
		go func() {
			s.result, s.err = d.perform(ctx, j, s.hurry, func(c scheduler.Counts) { s.counts.Store(&c) })
			over <- s
		}()
	}
	return true
}

// quota returns an idle worker's share of the executions that are neither run nor promised. It is 0 for no limit.
func (d *dispatcher) quota(idle int) (quota int64, ok bool) {
	limit := d.job.Options.MaxExecutions
	if limit == 0 {
		return 0, true
	}
	left := limit - (ended(d.ledger.Counts()) - d.before)
	for _, s := range d.shifts {
		left -= s.quota
	}
	return max(1, left/int64(idle)), left > 0
}

// callBack asks for lots to divide: the oldest, one for each idle worker. It returns when to ask again.
func (d *dispatcher) callBack() time.Duration {
	for _, s := range d.shifts[:min(len(d.shifts), d.cores-len(d.shifts))] {
		if wait := shortestShift - time.Since(s.began); wait > 0 {
			return wait
		} else if !s.hurried {
			s.hurried = true
			close(s.hurry)
		}
	}
	return longestShift
}

func (d *dispatcher) counts() scheduler.Counts {
	sum := d.ledger.Counts()
	for _, s := range d.shifts {
		if c := s.counts.Load(); c != nil {
			sum = sum.Add(*c)
		}
	}
	return sum
}

// save does not end the search if it fails: the disk may have room again, and the verdict needs none.
func (d *dispatcher) save() {
	began := time.Now()
	if d.Save != nil {
		d.unsaved = d.Save(d.ledger)
	}
	d.nextSave = began.Add(max(saveEvery, 20*time.Since(began)))
}
