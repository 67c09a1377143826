package ipc

// The fault eintr stands for a signal that the harness does not show, and whose handler does nothing.

// ordinarySignals are those below the real-time ones that can have a handler.
var ordinarySignals = (1<<31 - 1) &^ uncatchable

// offerInterruption offers the end of a wait. It depends on all that the call does, so that
// the search also runs the call before whatever has let it go on. It must be the first fault on offer.
func (t *Thread) offerInterruption(o offer) {
	if _, handles := t.body.(Interruptible); !handles && !t.fallible || ordinarySignals&^t.waitMask() == 0 {
		return
	}
	alternative := faultOf(faultInterrupt, 0).alternative()
	switch op := t.pending.(type) {
	case interruptibleOp:
		if t.restartsAfterHandlers(op.onSignal()) {
			return
		}
		o.Otherwise(alternative)
	case systemCall:
		c := t.begin(probing)
		done, _ := op(c)
		// Under any timers a call does not wait for its deadline, but it stands for one that does.
		how, waits := c.onSignal, c.blocked || c.stalled && c.deadline != Never && c.deadline > c.clock.now
		if how == continues {
			return
		}
		if how == restarts && (c.deadline != Never || done > 0) {
			how = fails
		}
		if o.Otherwise(alternative); waits && !t.restartsAfterHandlers(how) {
			o.Unblock()
		} else {
			o.Block()
		}
	default:
		return
	}
	if o.Enabled() {
		t.kernel.threatened |= faultInterrupt
	}
}

// restartsAfterHandlers reports whether the process has taken care that no handler ends such a call.
func (t *Thread) restartsAfterHandlers(how interruption) bool {
	if _, handles := t.body.(Interruptible); !handles {
		return how != fails // Go's runtime gives every handler SA_RESTART
	}
	p := t.process
	for s := range p.handled.all() {
		if p.action(s).Flags&Restart == 0 {
			return false
		}
	}
	return p.handled != 0 && how != fails
}

// interrupted returns the step that ends the pending call. A write that has begun gives its count.
func (t *Thread) interrupted() systemCall {
	_, done := t.interruption()
	return func(c *call) (int64, Errno) {
		if done == 0 {
			return 0, EINTR
		}
		c.show("after %d bytes", done)
		return done, 0
	}
}
