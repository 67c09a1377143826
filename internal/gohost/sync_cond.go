package gohost

import (
	"sync"
	"unsafe"

	"github.com/vscheck/vscheck/ipc"
)

var conds = newTable[*ipc.TicketCond](nil)

func bindCond(c *sync.Cond) (*ipc.Thread, *ipc.TicketCond) {
	t, state := ipc.Current(), copyOf(c)
	state.L = nil
	// With no real waiters, this only panics for a copy, and marks any other as used.
	c.Signal()
	model := conds.at(unsafe.Pointer(c))
	if *model == nil || *state == (sync.Cond{}) {
		*model = t.Kernel().NewTicketCond(t.Kernel().NameByReceiver())
	}
	return t, *model
}

func (syncs) Wait(c *sync.Cond) {
	t, model := bindCond(c)
	model.Draw(t)
	t.Park()
	ticket, _ := t.Result()
	c.L.Unlock()
	model.Await(t, ticket)
	t.Park()
	c.L.Lock()
}

func (syncs) Signal(c *sync.Cond) {
	t, model := bindCond(c)
	model.Signal(t)
	t.Park()
}

func (syncs) Broadcast(c *sync.Cond) {
	t, model := bindCond(c)
	model.Broadcast(t)
	t.Park()
}
