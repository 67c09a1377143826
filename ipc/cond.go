package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A Cond is a condition variable.
type Cond struct {
	object
	waiters []*condWait // not yet woken
	waits   int         // how many there have been
}

const (
	condWaiters = iota
	condWake    // token n wakes the n-th wait
)

// NewCond returns a condition variable on which nobody waits.
func (k *Kernel) NewCond(name Name) *Cond {
	c := k.conds.next()
	*c = Cond{waiters: c.waiters[:0]}
	k.register(&c.object, "cond", name)
	c.self = c
	return c
}

// Wait posts three steps: unlock m and join the waiters, be woken, and lock m
// again. The error is that of the unlock, or else of the lock.
func (c *Cond) Wait(t *Thread, m *Mutex) { c.WaitUntil(t, m, Never) }

// WaitUntil is Wait with a deadline for being woken. It locks m again before it gives
// ETIMEDOUT, or ECANCELED.
func (c *Cond) WaitUntil(t *Thread, m *Mutex, deadline time.Duration) {
	if t.kernel.expect(deadline); t.kernel.config.SpuriousWakeups {
		t.kernel.Assume("at most one spurious wake-up in each thread")
	} else {
		t.kernel.Assume("no spurious wake-ups")
	}
	t.post(&condWait{cond: c, mutex: m, thread: t, deadline: deadline, cancellable: t.takeOverCancel()}, "wait", &c.object, 0)
	t.call.Digest = uint32(m.number)
}

// A condWait is the first step of a wait; under the type wakeOp, it is the second.
type condWait struct {
	cond        *Cond
	mutex       *Mutex
	thread      *Thread
	deadline    time.Duration
	ticket      int
	woken       bool
	alone       bool // it was woken by a signal, which no other waiter got
	cancellable bool
}

// spuriously is the alternative of a wait that no signal will end. It is chosen as the
// wait begins: a waiter that could leave at any time would never be seen to be stuck.
const spuriously = 1

func (w *condWait) token() scheduler.Resource { return w.cond.resource(condWake, w.ticket) }

func (w *condWait) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Write(w.cond.resource(condWaiters, 0))
	w.mutex.offerUnlock(t, o)
	if t.kernel.config.SpuriousWakeups && !t.roused && w.mutex.owner == t {
		o.add(spuriously, true)
		w.mutex.offerUnlock(t, o)
	}
}

func (w *condWait) take(t *Thread, alternative int) {
	c := w.cond
	if !w.mutex.release(t) {
		return
	}
	if alternative == spuriously {
		t.roused = true
		w.mutex.Lock(t)
		return
	}
	w.ticket, c.waits, c.waiters = c.waits, c.waits+1, append(c.waiters, w)
	if w.deadline == Never && !w.cancellable {
		t.post((*wakeOp)(w), "wake", &c.object, 0)
	} else {
		t.callOn(&c.object, "wake", w.wakeOrLeave)
	}
}

func (w *condWait) describe(t *Thread, alternative int, step *scheduler.Step) {
	if step.Value = "unlocks " + t.kernel.objectName(w.mutex.number); alternative == spuriously {
		step.Value += ", and wakes spuriously"
	}
}

// wakeOrLeave is the second step of a wait that can end without being woken.
func (w *condWait) wakeOrLeave(c *call) (_ int64, errno Errno) {
	if c.until(w.deadline); w.cancellable && c.isCancelled() {
		errno = ECANCELED
	}
	if c.need(w.token()); !w.woken {
		if errno == 0 {
			errno = c.blockOn()
		}
		if c.blocked {
			if c.mode == describing {
				c.step.Op = "wait"
			}
			return 0, errno
		}
		c.write(w.cond.resource(condWaiters, 0))
	}
	if !c.commits() {
		return 0, errno
	}
	if !w.woken {
		w.cond.waiters = slices.DeleteFunc(w.cond.waiters, func(other *condWait) bool { return other == w })
	}
	if errno == ECANCELED && w.alone {
		c.thread.post(passOnOp{(*signalOp)(w.cond), w.mutex}, "signal", &w.cond.object, 0)
	} else {
		w.mutex.relock(c.thread, errno)
	}
	return 0, errno
}

// relock posts the last step of a wait, after which the thread gets this error.
func (m *Mutex) relock(t *Thread, outcome Errno) {
	t.callOn(&m.object, "lock", func(c *call) (int64, Errno) {
		errno := m.lockUntil(c, Never)
		if errno == 0 && c.commits() {
			errno = outcome
		}
		return 0, errno
	})
}

// A passOnOp gives another waiter the signal that a cancelled one had got.
type passOnOp struct {
	*signalOp
	mutex *Mutex
}

func (op passOnOp) take(t *Thread, waiter int) {
	op.signalOp.take(t, waiter)
	op.mutex.relock(t, ECANCELED)
}

type wakeOp condWait

func (w *wakeOp) offer(_ *Thread, o offer) {
	o.add(0, w.woken)
	o.Await((*condWait)(w).token())
}

func (w *wakeOp) take(t *Thread, _ int) { w.mutex.Lock(t) }

func (w *wakeOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	if alternative < 0 {
		step.Op = "wait"
	}
}

// Signal posts the waking of one waiter. Each of them is tried.
func (c *Cond) Signal(t *Thread) { t.post((*signalOp)(c), "signal", &c.object, 0) }

// Broadcast posts the waking of all waiters.
func (c *Cond) Broadcast(t *Thread) { t.post((*broadcastOp)(c), "broadcast", &c.object, 0) }

type (
	signalOp    Cond
	broadcastOp Cond
)

func (c *signalOp) offer(_ *Thread, o offer) {
	if len(c.waiters) == 0 {
		(*Cond)(c).offerWake(o, 0, nil)
	}
	for i := range c.waiters {
		(*Cond)(c).offerWake(o, i, c.waiters[i:i+1])
	}
}

func (c *broadcastOp) offer(_ *Thread, o offer) { (*Cond)(c).offerWake(o, 0, c.waiters) }

func (c *Cond) offerWake(o offer, id int, waiters []*condWait) {
	if o.add(id, true); len(waiters) == 0 {
		o.Read(c.resource(condWaiters, 0))
		return
	}
	o.Write(c.resource(condWaiters, 0))
	for _, w := range waiters {
		o.Write(w.token())
	}
}

func (c *signalOp) take(_ *Thread, i int) {
	if len(c.waiters) > 0 {
		c.waiters[i].woken, c.waiters[i].alone = true, true
		c.waiters = slices.Delete(c.waiters, i, i+1)
	}
}

func (c *broadcastOp) take(*Thread, int) {
	for _, w := range c.waiters {
		w.woken = true
	}
	c.waiters = c.waiters[:0]
}

func (c *signalOp) describe(_ *Thread, i int, step *scheduler.Step) {
	step.Value = describeWake(c.waiters[i:min(i+1, len(c.waiters))])
}

func (c *broadcastOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = describeWake(c.waiters)
}

func describeWake(waiters []*condWait) string {
	var names []string
	for _, w := range waiters {
		names = append(names, w.thread.Name())
	}
	return describeWoken(names)
}

func describeWoken(names []string) string {
	if len(names) == 0 {
		return "nobody waits"
	}
	return "wakes " + joinSome(names, ", ")
}
