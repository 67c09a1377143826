package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A timedSemop is a semop that waits while it may, and is otherwise the same call with IPC_NOWAIT.
type timedSemop struct {
	waiting, trying *semop
	deadline        time.Duration
}

func newTimedSemop(waiting *semop, deadline time.Duration) *timedSemop {
	changes := slices.Clone(waiting.changes)
	for i := range changes {
		changes[i].Flags |= ipcNoWait
	}
	trying := newSemop(waiting.target, changes)
	trying.waits = true // it may be under way when its set is removed
	return &timedSemop{waiting, trying, deadline}
}

func (op *timedSemop) current(t *Thread) *sysvOp {
	c := t.begin(probing)
	if c.until(op.deadline); c.waits {
		return &op.waiting.sysvOp
	}
	return &op.trying.sysvOp
}

// useClock is the part of the call that is about time.
func (op *timedSemop) useClock(c *call) {
	if c.until(op.deadline); op.waiting.awaited(c.thread) != nil {
		c.block()
	}
}

func (op *timedSemop) offer(t *Thread, o offer) {
	op.current(t).offer(t, o)
	c := t.beginOffer(o)
	op.useClock(c)
}

func (op *timedSemop) take(t *Thread, alternative int) {
	current := op.current(t)
	op.useClock(t.begin(committing))
	current.take(t, alternative)
}

func (op *timedSemop) describe(t *Thread, alternative int, step *scheduler.Step) {
	op.current(t).describe(t, alternative, step)
}

func (op *timedSemop) due(*Thread) time.Duration { return op.deadline }

func (*timedSemop) onSignal() interruption { return fails }
