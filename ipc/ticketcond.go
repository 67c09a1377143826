package ipc

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// A TicketCond is Go's condition variable. Waiters are woken in the order in
// which they drew their tickets, and never without cause. The lock is the caller's business.
type TicketCond struct {
	object
	called  int       // the tickets below this have been woken
	waiters []*Thread // the holders of the others
}

// NewTicketCond returns a condition variable on which nobody waits.
func (k *Kernel) NewTicketCond(name Name) *TicketCond {
	c := new(TicketCond)
	k.register(&c.object, "cond", name)
	c.self = c
	return c
}

// Draw posts the joining of the waiters. The result is a ticket.
func (c *TicketCond) Draw(t *Thread) { t.post((*drawTicketOp)(c), "wait", &c.object, 0) }

// Await posts the wait for a ticket to be called.
func (c *TicketCond) Await(t *Thread, ticket int64) {
	t.post((*awaitTicketOp)(c), "wake", &c.object, 0)
	t.value = ticket
}

// Signal posts the waking of the first waiter.
func (c *TicketCond) Signal(t *Thread) { t.post((*callFirstOp)(c), "signal", &c.object, 0) }

// Broadcast posts the waking of all waiters.
func (c *TicketCond) Broadcast(t *Thread) { t.post((*callAllOp)(c), "broadcast", &c.object, 0) }

type (
	drawTicketOp  TicketCond
	awaitTicketOp TicketCond
	callFirstOp   TicketCond
	callAllOp     TicketCond
)

func (c *drawTicketOp) offer(_ *Thread, o offer) {
	o.add(0, true)
	o.Write(c.resource(condWaiters, 0))
}

func (c *drawTicketOp) take(t *Thread, _ int) {
	t.value, c.waiters = int64(c.called+len(c.waiters)), append(c.waiters, t)
}

func (c *awaitTicketOp) offer(t *Thread, o offer) {
	o.add(0, int(t.value) < c.called)
	o.Await(c.resource(condWake, int(t.value)))
}

func (*awaitTicketOp) take(*Thread, int) {}

func (*awaitTicketOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	if alternative < 0 {
		step.Op = "wait"
	}
}

func (c *TicketCond) offerCall(o offer, n int) {
	if o.add(0, true); n == 0 {
		o.Read(c.resource(condWaiters, 0))
		return
	}
	o.Write(c.resource(condWaiters, 0))
	for i := range n {
		o.Write(c.resource(condWake, c.called+i))
	}
}

func (c *TicketCond) call(n int) { c.called, c.waiters = c.called+n, c.waiters[n:] }

func (c *TicketCond) describeCall(n int) string {
	var names []string
	for _, t := range c.waiters[:n] {
		names = append(names, t.Name())
	}
	return describeWoken(names)
}

func (c *callFirstOp) woken() int               { return min(1, len(c.waiters)) }
func (c *callFirstOp) offer(_ *Thread, o offer) { (*TicketCond)(c).offerCall(o, c.woken()) }
func (c *callFirstOp) take(*Thread, int)        { (*TicketCond)(c).call(c.woken()) }

func (c *callFirstOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = (*TicketCond)(c).describeCall(c.woken())
}

func (c *callAllOp) offer(_ *Thread, o offer) { (*TicketCond)(c).offerCall(o, len(c.waiters)) }
func (c *callAllOp) take(*Thread, int)        { (*TicketCond)(c).call(len(c.waiters)) }

func (c *callAllOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = (*TicketCond)(c).describeCall(len(c.waiters))
}

func (c *TicketCond) inspect(*Kernel, int32) (name, text string) {
	return "", fmt.Sprint(len(c.waiters), " waiting")
}
