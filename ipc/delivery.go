package ipc

import (
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A thread with a signal to handle has a choice. It can run the handler before
// its pending operation, as if the signal had come first; or, if the operation
// is blocked, have it interrupted; or do the operation, as if the signal came
// during it. It then owes the signal, and its next step must be the handler.
// Every step reads whether each handled signal has arrived, so all other
// moments are tried by moving the sender. A sender cannot be moved before the
// step that has set it off, so such a step is followed by a signal point.

// The alternatives that signals add to any operation's own.
const (
	handleFirst = 1<<30 + iota
	interrupt
	ringAlarm
	actOnCancel
)

// A Delivery is a call of a signal's handler.
type Delivery struct {
	SignalInfo
	Action
	Frame int // for [Thread.ReturnFromHandler]
}

// An Interruptible is a body that can have handlers.
type Interruptible interface {
	// Interrupt sets aside what the body is waiting for. The next Resume enters the handler.
	Interrupt(Delivery)
}

// A frame is what a handler has interrupted. Frames are never changed or
// removed, since a handler need not return.
type frame struct {
	operands
	mask SignalSet
}

// An interruptibleOp is an operation, other than a systemCall, that a handler can end with EINTR.
type interruptibleOp interface{ onSignal() interruption }

// WaitUnder gives the operation just posted a mask of its own while it waits, as sigsuspend and pselect do.
func (t *Thread) WaitUnder(mask SignalSet) { t.maskChange = (mask &^ uncatchable) ^ t.mask }

func (t *Thread) waitMask() SignalSet { return t.mask ^ t.maskChange }

// deliverable are the signals whose handlers could now run, under a mask.
func (t *Thread) deliverable(mask SignalSet) SignalSet {
	return t.arrived() & t.process.handled &^ mask
}

// doom returns the signal of which the thread is about to make its process die, or 0.
func (t *Thread) doom() Signal {
	if arrived := t.arrived(); arrived != 0 {
		if set := arrived & t.process.fatal() &^ (t.mask & t.waitMask()); set != 0 {
			return t.next(set)
		}
	}
	return 0
}

// SignalDue reports whether the thread must post [Thread.SignalPoint] before it runs more of its program.
func (t *Thread) SignalDue() bool { return t.arrived() != 0 && (t.owes() || t.doom() != 0) }

// Exposed reports whether the thread must post [Thread.SignalPoint], or any other step, before its
// program does anything that a handler could tell: its last step may have provoked a signal.
func (t *Thread) Exposed() bool { return t.exposed }

// mayProvoke reports whether the pending operation can lead to a signal that could not have come before it.
func (t *Thread) mayProvoke() bool {
	switch t.attempted().(type) {
	case local, pointOp, returnOp:
		return false
	case accessOp:
		return slices.ContainsFunc(t.ranges, func(r Range) bool { return r.Space.shared })
	}
	return t.call.Op != "mask" && t.call.Op != "sleep"
}

// canBeSignalled reports whether a handler could be set off by something other than the thread itself.
func (t *Thread) canBeSignalled() bool {
	return t.process.handled&^t.mask != 0 && (t.parent != nil || len(t.children) > 0 || t.alarmCanRing())
}

func (t *Thread) owes() bool { return t.owed&t.deliverable(t.mask) != 0 }

// SignalPoint posts a step that does nothing but take the signal that is due, unless another thread has.
func (t *Thread) SignalPoint() { t.post(pointOp{}, "go on", nil, 0) }

type pointOp struct{ local }

func (pointOp) describe(_ *Thread, _ int, step *scheduler.Step) { step.Value = "no signal yet" }

func (t *Thread) mindsSignals() bool {
	p := t.process
	return p.handled|p.inbox.set|t.inbox.set != 0 || p.alarm.due != 0 || t.cancellable || t.exposed
}

// watch adds to an alternative the signals that would change what comes of it.
func (t *Thread) watch(o *scheduler.Offer) {
	for s := range (t.process.handled &^ (t.mask & t.waitMask())).all() {
		o.Read(t.process.arrival(s))
	}
	if t.alarmCanRing() {
		o.Read(clockResource)
	}
	if t.cancellable {
		o.Read(t.cancellation())
	}
}

// offerWithSignals reports whether the pending operation is among the alternatives.
func (t *Thread) offerWithSignals(o offer) bool {
	if t.doom() != 0 {
		systemCall(die).offer(t, o)
		return false
	}
	if t.alarmCanRing() && t.process.alarm.due <= t.kernel.clock.now {
		t.offerStep(o, ringAlarm)
		return false
	}
	// A thread that has not begun, or has ended, has no stack for a handler.
	able := t.pending != local{} && t.pending != outliveOp{}
	if able && (t.owes() || t.pending == pointOp{} && t.deliverable(t.mask) != 0) {
		t.offerStep(o, handleFirst)
		return false
	}
	if t.cancelIsDue() {
		t.offerStep(o, actOnCancel)
		return false
	}
	t.pending.offer(t, o)
	first := able && t.deliverable(t.mask) != 0
	if how, _ := t.interruption(); how != continues {
		// Once idle time has passed, the thread is known to be inside its call.
		first = first && (t.kernel.config.AnyTimers || t.ticks == t.kernel.clock.ticks)
		if t.deliverable(t.waitMask()) != 0 {
			o.Otherwise(interrupt)
			if t.gather(o, interrupt); first && !t.failsOnSignal() {
				o.Block() // to restart is to have handled it first
			}
		}
	}
	if first {
		t.offerStep(o, handleFirst)
	}
	if t.alarmCanRing() {
		t.offerStep(o, ringAlarm)
	}
	return true
}

func (t *Thread) offerStep(o offer, alternative int) {
	o.add(alternative, true)
	t.gather(o, alternative)
}

func (t *Thread) gather(o offer, alternative int) {
	step := t.signalStep(alternative)
	step(t.beginOffer(o))
}

// interruption says what a handler does to the pending operation if that is blocked, and how much it has done.
// Only an operation that is blocked knows for sure.
func (t *Thread) interruption() (how interruption, done int64) {
	if op, ok := t.pending.(interruptibleOp); ok {
		return op.onSignal(), 0
	}
	if op, ok := t.attempted().(systemCall); ok {
		c := t.begin(probing)
		if done, _ = op(c); !c.blocked {
			if _, spins := t.pending.(*busyWait); spins {
				return continues, 0
			}
			return restarts, 0
		}
		if c.onSignal == restarts && (c.deadline != Never || done > 0) {
			return fails, max(done, 0)
		}
		return c.onSignal, 0
	}
	return continues, 0
}

func (t *Thread) failsOnSignal() bool {
	how, _ := t.interruption()
	return how == fails || t.process.action(t.next(t.deliverable(t.waitMask()))).Flags&Restart == 0
}

// signalStep returns what an alternative does in place of the pending operation, or nil if it is that.
func (t *Thread) signalStep(alternative int) systemCall {
	switch {
	case t.doom() != 0:
		return die
	case alternative == ringAlarm:
		return ring
	case alternative == actOnCancel:
		return giveUp
	case alternative == handleFirst:
		saved := t.operands
		if saved.pending == (pointOp{}) {
			saved.pending = nil
		}
		return enterHandler(t.mask, saved)
	case alternative == interrupt:
		saved := t.operands
		if t.failsOnSignal() {
			if _, saved.value = t.interruption(); saved.value == 0 {
				saved.errno = EINTR
			} else {
				saved.errno = 0
			}
			saved.pending, saved.maskChange = nil, 0
		}
		return enterHandler(t.waitMask(), saved)
	}
	return nil
}

func enterHandler(mask SignalSet, saved operands) systemCall {
	return func(c *call) (int64, Errno) {
		t, p := c.thread, c.process
		s := t.next(t.deliverable(mask))
		action := p.action(s)
		if c.mode == describing {
			c.step.Op, c.step.Object, c.step.Value = "handle", s.String(), ""
			if saved.pending != nil {
				c.show("before %s", t.call.Op)
			} else if t.pending != (pointOp{}) {
				c.show("interrupts %s", t.call.Op)
			}
		}
		c.write(p.arrival(s))
		if action.Flags&ResetHandler != 0 {
			c.write(p.alive())
			c.write(p.disposition(s))
		}
		if mask |= action.Mask; action.Flags&NoDefer == 0 {
			mask |= s.Set()
		}
		before := t.mask
		if c.setMask(mask); !c.commits() {
			return 0, 0
		}
		if action.Flags&ResetHandler != 0 {
			p.setAction(s, Action{Flags: action.Flags, Mask: action.Mask})
		}
		t.frames, t.operands = append(t.frames, frame{saved, before}), operands{}
		t.body.(Interruptible).Interrupt(Delivery{t.dequeue(s), action, len(t.frames) - 1})
		return 0, 0
	}
}

// ReturnFromHandler posts sigreturn. The body must by now be as it was when it was
// interrupted. It is resumed once the interrupted operation has a result.
func (t *Thread) ReturnFromHandler(frame int) {
	t.post(returnOp{}, "return from handler", nil, int64(frame))
}

type returnOp struct{}

func (returnOp) offer(t *Thread, o offer) {
	o.add(0, true)
	t.beginOffer(o).setMask(t.frames[t.call.Argument].mask)
}

func (returnOp) take(t *Thread, _ int) {
	saved := &t.frames[t.call.Argument]
	t.begin(committing).setMask(saved.mask)
	t.operands = saved.operands
}

// takeWithSignals is the part of a step before the body is resumed.
func (t *Thread) takeWithSignals(alternative int) {
	provokes := false
	if step := t.signalStep(alternative); step == nil {
		provokes = t.mayProvoke()
		t.takePending(alternative)
	} else if step(t.begin(committing)); alternative == ringAlarm {
		return
	}
	t.kernel.monitoring.convict(t)
	t.ticks, t.owed = t.kernel.clock.ticks, t.deliverable(t.mask)
	t.exposed = provokes && t.canBeSignalled()
}

func die(c *call) (int64, Errno) {
	t := c.thread
	s := t.doom()
	if c.mode == describing {
		c.step.Op, c.step.Object = "die of", s.String()
	}
	if faults.has(s) && t.inbox.set.has(s) {
		if c.commits() {
			t.Fail(scheduler.Crash, fmt.Sprintf("%v was raised, and has no handler", s))
		}
		return 0, 0
	}
	if c.commits() && (s == SIGPIPE || s == SIGALRM) { // which nobody need have meant
		c.Note(fmt.Sprintf("a process can die of %v at %s", s, baseSite(t.body.Site())))
	}
	if c.commits() {
		t.steps++ // so that a mark can name this step
	}
	c.terminate(128+int(s), s)
	return 0, 0
}
