package ipc

import (
	"slices"
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// A thread settles by waiting for a tick that takes no time. That is ordered with
// every step, so in it the thread may look at all the others, with no footprint.

// A settleOp is such a wait. The function takes that look, and returns the rest of the operation.
type settleOp func(t *Thread) operation

// Settle posts a wait until no other thread can run. It ends before time passes.
func (t *Thread) Settle() {
	t.settle("settle", func(t *Thread) operation {
		t.followBubble()
		return local{}
	})
}

func (t *Thread) settle(verb string, look settleOp) {
	t.kernel.clock.used, t.kernel.test.settles = true, true
	t.post(look, verb, nil, 0)
}

func (settleOp) offer(_ *Thread, o offer)    { o.add(0, false) }
func (settleOp) take(*Thread, int)           {}
func (settleOp) due(t *Thread) time.Duration { return t.kernel.clock.now }

// endSettling is part of each tick.
func (k *Kernel) endSettling() {
	if !k.test.settles {
		return
	}
	k.threads.all[0].inOrder(func(t *Thread) {
		if look, ok := t.pending.(settleOp); ok {
			t.pending = look(t)
		}
	})
}

func (t *Thread) describeTick(step *scheduler.Step) {
	step.Op, step.Object, step.Value = "time passes", "", "until "+t.deadline().String()
	if _, settles := t.pending.(settleOp); settles {
		step.Op, step.Value = "all have settled", ""
	} else if w, ok := t.pending.(*spinWait); ok && !w.takesTime() {
		step.Op, step.Value = "all others wait", ""
	}
}

// A bubble is a call of synctest.Test: a thread while it is inside, and the threads that descend from it then.
type bubble struct {
	root   *Thread
	elders int32         // the children that the root had before
	start  time.Duration // when it began
}

// EnterBubble posts the beginning of a bubble.
func (t *Thread) EnterBubble() { t.post(enterOp{}, "enter bubble", nil, 0) }

type enterOp struct{}

func (enterOp) offer(t *Thread, o offer) {
	if o.add(0, true); t.kernel.config.AnyTimers {
		o.Write(clockResource)
	}
}

func (enterOp) take(t *Thread, _ int) {
	k := t.kernel
	if k.clock.used = true; k.config.AnyTimers {
		k.Assume("inside synctest.Test, time passes only when nothing else can run")
	}
	k.test.bubbles = append(k.test.bubbles, bubble{t, int32(len(t.children)), k.clock.now})
}

func (t *Thread) bubble() (index int) {
	return slices.IndexFunc(t.kernel.test.bubbles, func(b bubble) bool {
		member := t
		for member != nil && member.parent != b.root {
			member = member.parent
		}
		return t == b.root || member != nil && member.ordinal > b.elders
	})
}

// Bubble reports whether the thread is in a bubble, and when that began. The time there counts from then.
func (t *Thread) Bubble() (start time.Duration, ok bool) {
	if at := t.bubble(); at >= 0 {
		return t.kernel.test.bubbles[at].start, true
	}
	return 0, false
}

// followBubble orders the thread after all that its bubble has done, for the race detector.
func (t *Thread) followBubble() {
	if !hook.Racing {
		return
	}
	at := t.bubble()
	for _, other := range t.kernel.threads.inUse() {
		if b, ok := other.body.(*goBody); ok && b.coroutine != nil && other.bubble() == at {
			b.coroutine.do(func() { hook.Release(unsafe.Pointer(t)) })
		}
	}
	t.body.(*goBody).coroutine.do(func() { hook.Acquire(unsafe.Pointer(t)) })
}

// LeaveBubble posts the end of the thread's bubble, once nothing can run. What is then blocked
// in it is a leak, and its timers never fire.
func (t *Thread) LeaveBubble() { t.settle("leave bubble", burst) }

func burst(t *Thread) operation {
	k, at := t.kernel, t.bubble()
	isInside := func(other *Thread) bool { return other != t && other.bubble() == at }
	for _, other := range k.threads.inUse() {
		if !isInside(other) {
			continue
		}
		switch op := other.pending.(type) {
		case *fireOp:
			op.timer.deadline = Never
		case *timedClose:
			op.deadline = Never
		}
	}
	t.followBubble()
	leak := k.blocked(scheduler.Leak, isInside)
	k.test.bubbles = slices.Delete(k.test.bubbles, at, at+1)
	return burstOp{leak: leak}
}

type burstOp struct {
	local
	leak *scheduler.Finding
}

func (op burstOp) take(t *Thread, _ int) {
	if op.leak != nil {
		t.failAt(scheduler.Leak, "as synctest.Test ends, "+op.leak.Message, op.leak.At)
	}
}
