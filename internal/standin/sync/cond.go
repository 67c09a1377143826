package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Cond stands in for [sync.Cond].
type Cond sync.Cond

// NewCond stands in for [sync.NewCond].
func NewCond(l Locker) *Cond { return (*Cond)(sync.NewCond(l)) }

func (c *Cond) Wait() {
	if hook.Active() {
		model.Sync.Wait((*sync.Cond)(c))
	} else {
		(*sync.Cond)(c).Wait()
	}
}

func (c *Cond) Signal() {
	if hook.Active() {
		model.Sync.Signal((*sync.Cond)(c))
	} else {
		(*sync.Cond)(c).Signal()
	}
}

func (c *Cond) Broadcast() {
	if hook.Active() {
		model.Sync.Broadcast((*sync.Cond)(c))
	} else {
		(*sync.Cond)(c).Broadcast()
	}
}
