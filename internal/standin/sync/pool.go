package sync

import (
	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Pool stands in for [sync.Pool].
type Pool struct {
	state model.Pool
	New   func() any
}

func (p *Pool) Get() (x any) {
	if hook.Active() {
		x = model.Sync.Get(&p.state)
	} else {
		x = p.state.Real.Get()
	}
	if x == nil && p.New != nil {
		if x = p.New(); hook.Active() {
			model.Sync.Made(&p.state, x)
		}
	}
	return x
}

func (p *Pool) Put(x any) {
	if hook.Active() {
		model.Sync.Put(&p.state, x)
	} else {
		p.state.Real.Put(x)
	}
}
