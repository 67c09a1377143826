package batch

import (
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A Task is what a worker takes: a job from its start, a subtree of its search, or the end of one that was divided.
// Short of a time limit, the same task always has the same reply.
type Task struct {
	Job string // its ID
	// Part tells the job's tasks apart. It is derived from what the task holds, in letters and digits.
	Part string

	Name   string // the job's, for messages
	Spec   Spec
	Parcel string

	// SplitAfter, if positive, has a search hand over the rest after so many steps.
	SplitAfter int64
	// Lot, if set, is all that is searched. MaxExecutions and TimeLimit then stand for the spec's.
	Lot           *scheduler.Lot
	MaxExecutions int64
	TimeLimit     time.Duration
	// Ledger, if set, is a search that needs only its verdict and traces. Stopped says why, if it has lots left.
	Ledger  *scheduler.Ledger
	Stopped string
}

// A Reply answers a task. One of its last three fields is set.
type Reply struct {
	Job, Part string
	Worker    string
	Seconds   float64

	Outcome *Outcome          // the job is over, with an error too
	Ledger  *scheduler.Ledger // it has handed over
	Settles *scheduler.Result // the lot's, for [scheduler.Ledger.Settle]
}
