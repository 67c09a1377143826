package coordinator

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

const (
	// A division begins with leastLent lots out, and lends one more for each task's worth
	// of steps, so that a search is cut finely only once it has proved large.
	leastLent, mostLent = 4, 256
	// leastQuota keeps the last executions of a budget from being dealt out one by one.
	leastQuota = 1024
)

// A division is a search that has been handed over. What it lends depends only on
// what it has settled, and it settles in the order in which it has lent. So the
// result is the same whenever the replies come, and however many workers give them.
// The exported fields are its checkpoint.
type division struct {
	SplitAfter int64
	Ledger     *scheduler.Ledger
	Loans      []*loan // the oldest first
	Seconds    float64 // of the workers' time

	job     batch.Job
	out     int            // loans that have been sent, and not answered
	turn    int            // replies since it was taken up
	failure *batch.Outcome // what came in place of the oldest loan's result
	closing string         // the part of the last task, once that is sent
	saveAt  time.Time
}

// A loan is a lot that is lent. Only some are in the queue at a time.
type loan struct {
	Lot    *scheduler.Lot
	Quota  int64             // of the limit on executions
	Result *scheduler.Result // once it is back

	part    string         // once it is sent
	failure *batch.Outcome // in place of the result
}

func (l *loan) answered() bool { return l.Result != nil || l.failure != nil }

func newDivision(job batch.Job, splitAfter int64, handover batch.Reply) *division {
	d := &division{job: job, SplitAfter: splitAfter, Ledger: handover.Ledger, Seconds: handover.Seconds}
	d.lend()
	return d
}

// restore makes a division of its checkpoint.
func (d *division) restore(job batch.Job) {
	d.job = job
	for _, l := range d.Loans {
		d.Ledger.Relend(l.Lot)
	}
}

func (d *division) lend() {
	width := int(min(mostLent, leastLent+d.Ledger.Counts().Transitions/d.SplitAfter))
	for len(d.Loans) < width {
		quota, ok := d.quota(width)
		if !ok {
			return
		}
		lot := d.Ledger.Lend(width - len(d.Loans))
		if lot == nil {
			return
		}
		d.Loans = append(d.Loans, &loan{Lot: lot, Quota: quota})
	}
}

// quota returns a lot's share of the executions that are neither run nor promised. It is 0 for no limit.
func (d *division) quota(width int) (quota int64, ok bool) {
	if d.job.Spec.MaxExecutions == 0 {
		return 0, true
	}
	counts := d.Ledger.Counts()
	left := d.job.Spec.MaxExecutions - counts.Executions - counts.Cut
	share := max(leastQuota, left/int64(width))
	for _, l := range d.Loans {
		left -= l.Quota
	}
	return min(share, left), left > 0
}

// timeLeft is 0 for no limit.
func (d *division) timeLeft() (left time.Duration, ok bool) {
	if d.job.Spec.TimeLimit == 0 {
		return 0, true
	}
	left = d.job.Spec.TimeLimit - time.Duration(d.Seconds*float64(time.Second))
	return left, left > 0
}

// next returns the task of the oldest loan that has not been sent, if there is one.
func (d *division) next() (batch.Task, bool) {
	i := slices.IndexFunc(d.Loans, func(l *loan) bool { return l.part == "" && !l.answered() })
	if _, over := d.over(); over || i < 0 {
		return batch.Task{}, false
	}
	l, t := d.Loans[i], taskOf(d.job, d.SplitAfter)
	l.part = partOf(l)
	t.Part, t.Lot, t.MaxExecutions = l.part, l.Lot, l.Quota
	t.TimeLimit, _ = d.timeLeft()
	d.out++
	return t, true
}

// take notes a lot's reply, unless it is not awaited, and settles the lots whose turn has come.
func (d *division) take(r batch.Reply) {
	i := slices.IndexFunc(d.Loans, func(l *loan) bool { return l.part == r.Part })
	if _, over := d.over(); over || i < 0 || d.Loans[i].answered() {
		return
	}
	d.Loans[i].Result, d.Loans[i].failure = r.Settles, r.Outcome
	d.out, d.turn, d.Seconds = d.out-1, d.turn+1, d.Seconds+r.Seconds
	for len(d.Loans) > 0 && d.Loans[0].answered() && !d.Ledger.Done() {
		oldest := d.Loans[0]
		if d.failure = oldest.failure; d.failure != nil {
			return
		}
		d.Ledger.Settle(oldest.Lot, *oldest.Result)
		d.Loans = slices.Delete(d.Loans, 0, 1)
		if y := oldest.Result.Yield; y != nil && y.Unfit {
			d.Loans, d.out = nil, 0 // the search has started afresh
		}
		d.lend()
	}
}

// over reports whether no more lots are to be run, and why if some are left.
func (d *division) over() (stopped string, over bool) {
	_, inTime := d.timeLeft()
	switch {
	case d.failure != nil:
		return cmp.Or(d.failure.Lost, d.failure.Error), true
	case d.Ledger.Done():
		return "", true
	case !inTime:
		return fmt.Sprintf("the time limit of %v was reached", d.job.Spec.TimeLimit), true
	case len(d.Loans) == 0:
		return fmt.Sprintf("the limit of %d executions was reached", d.job.Spec.MaxExecutions), true
	}
	return "", false
}

// close returns the task that gives the verdict and its traces. Lots that wait for an
// older one, which will not be settled now, count too: they may hold a finding.
func (d *division) close() batch.Task {
	t := taskOf(d.job, 0)
	t.Stopped, _ = d.over()
	for _, l := range d.Loans {
		if l.Result != nil {
			d.Ledger.Settle(l.Lot, *l.Result)
		}
	}
	t.Ledger, d.Loans, d.out = d.Ledger, nil, 0
	t.Part = partOf(t)
	d.closing = t.Part
	return t
}

// outcome completes what the last task has given.
func (d *division) outcome(last batch.Reply) *batch.Outcome {
	o := last.Outcome
	o.Seconds = d.Seconds + last.Seconds
	for i := range o.Searches {
		o.Searches[i].Result.Seconds = d.Seconds
	}
	if d.failure != nil {
		o.Lost = d.failure.Lost
	}
	return o
}

const wholePart = "whole"

// taskOf returns the task that does a job from its start.
func taskOf(j batch.Job, splitAfter int64) batch.Task {
	return batch.Task{Job: j.ID, Part: wholePart, Name: j.Name, Spec: j.Spec, Parcel: j.Parcel, SplitAfter: splitAfter}
}

// partOf names a task by its contents, so that a reply which is left from an earlier run is never taken for another's.
func partOf(contents any) string {
	var data bytes.Buffer
	gob.NewEncoder(&data).Encode(contents) // plain data
	return batch.Hash(data.Bytes())[:32]
}
