package ipc

import "github.com/vscheck/vscheck/scheduler"

// A mutex can stand for a once: one thread at a time tries the work, and when
// that is done the others only look, so they do not depend on each other.

const onceKind = "once"

// NewOnce returns a mutex of kind Unowned that traces call a once.
func (k *Kernel) NewOnce(name Name) *Mutex {
	m := k.NewMutex(name, Unowned)
	m.object.kind = onceKind
	return m
}

// EnterOnce posts a lock, whose result is 1. After FinishOnce it takes no lock, and gives 0.
func (m *Mutex) EnterOnce(t *Thread) { t.post((*onceOp)(m), "once", &m.object, 0) }

// FinishOnce posts the last unlock, which the thread must hold. After a plain one, the next caller tries again.
func (m *Mutex) FinishOnce(t *Thread) { t.post((*finishOnceOp)(m), "finish", &m.object, 0) }

type (
	onceOp       Mutex
	finishOnceOp Mutex
)

func (op *onceOp) offer(_ *Thread, o offer) {
	m := (*Mutex)(op)
	o.add(0, m.owner == nil)
	o.Claim(m.head(), !m.spent)
	o.WritesIf(0)
	o.Await(m.free())
}

func (op *onceOp) take(t *Thread, _ int) {
	if !op.spent {
		t.value = 1
		(*Mutex)(op).acquire(t, 0)
	}
}

func (op *onceOp) describe(t *Thread, alternative int, step *scheduler.Step) {
	if op.object.kind == onceKind {
		step.Op = "do"
	}
	if (*lockOp)(op).describe(t, alternative, step); op.spent {
		step.Value = "was done"
	}
}

func (op *onceOp) blockedBy(t *Thread) []*Thread { return (*lockOp)(op).blockedBy(t) }

func (op *finishOnceOp) offer(t *Thread, o offer) { (*unlockOp)(op).offer(t, o) }

func (op *finishOnceOp) take(t *Thread, _ int) {
	if (*Mutex)(op).release(t) {
		op.spent = true
	}
}
