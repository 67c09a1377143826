// Package job is what a worker process does, and how it talks to its
// supervisor. A worker is the command itself, or the binary of a Go test.
// It is linked into rewritten tests, so it imports nothing from another module.
package job

import (
	"strings"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A Job is a search of a target, unless one of its last four fields is set.
type Job struct {
	Target  Target
	Options scheduler.Options // without Interrupt and Journal, which are the worker's

	// For the supervisor: the most workers that a search may have, and the file that it is saved in.
	Workers    int
	Checkpoint string

	Replay *scheduler.Finding // the finding to replay
	Visit  *scheduler.Trace   // the steps that lead to the result's State
	Wreck  []scheduler.Choice // the steps at whose end an earlier worker died
	Flips  *Flips             // the bits to search with, one at a time
}

// An Order is what a worker receives: a job, or the wish that its current one stop.
type Order struct {
	Job  *Job
	Stop bool
}

// A Report is what a worker sends: each finding as it comes, the verdict, and the end.
type Report struct {
	Finding *scheduler.Finding
	Verdict *scheduler.Result // whose traces are not yet shrunk
	Done    bool
	Result  scheduler.Result
	Flipped *Flipped
	Error   string
	Strayed bool // a thread of the target is still running
}

func (job Job) run(program ipc.Program, config ipc.Config) (scheduler.Result, error) {
	switch {
	case job.Wreck != nil:
		return scheduler.Result{}, job.retrace(ipc.New(program, config))
	case job.Replay != nil:
		return ipc.Replay(program, config, *job.Replay, job.Options)
	case job.Visit != nil:
		return ipc.Visit(program, config, job.Visit, job.Options.Journal)
	}
	return ipc.Explore(program, config, job.Options)
}

// retrace reports the trace of the steps that wrecked a worker, and then takes
// the last of them. If that really was the cause, it does not return.
func (job Job) retrace(k *ipc.Kernel) error {
	finding, err := scheduler.Recover(k, job.Wreck, scheduler.Finding{Kind: scheduler.Crash})
	if err != nil {
		return err
	}
	job.Options.Journal.Found(finding)
	k.Take(job.Wreck[len(job.Wreck)-1])
	return nil
}

// Skipped begins the note on the result of a test that has skipped itself. The reason follows, if it gave one.
const Skipped = "skipped: "

// WhySkipped reports whether a result is that of a test which has skipped itself, and so verified nothing.
func WhySkipped(r scheduler.Result) (why string, skipped bool) {
	for _, note := range r.Notes {
		if why, skipped = strings.CutPrefix(note, Skipped); skipped && r.Verdict == scheduler.Verified {
			return why, true
		}
	}
	return "", false
}
