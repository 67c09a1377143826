package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Pool stands in for [sync.Pool].
type Pool sync.Pool

func (p *Pool) Get() any {
	if hook.Active() {
		return model.Sync.Get((*sync.Pool)(p))
	}
	return (*sync.Pool)(p).Get()
}

func (p *Pool) Put(x any) {
	if hook.Active() {
		model.Sync.Put((*sync.Pool)(p), x)
	} else {
		(*sync.Pool)(p).Put(x)
	}
}
