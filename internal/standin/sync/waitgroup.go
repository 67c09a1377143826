package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// WaitGroup stands in for [sync.WaitGroup].
type WaitGroup sync.WaitGroup

func (wg *WaitGroup) Add(delta int) {
	if hook.Active() {
		model.Sync.Add((*sync.WaitGroup)(wg), delta)
	} else {
		(*sync.WaitGroup)(wg).Add(delta)
	}
}

func (wg *WaitGroup) Done() { wg.Add(-1) }

func (wg *WaitGroup) Wait() {
	if hook.Active() {
		model.Sync.WaitForGroup((*sync.WaitGroup)(wg))
	} else {
		(*sync.WaitGroup)(wg).Wait()
	}
}

func (wg *WaitGroup) Go(f func()) {
	if hook.Active() {
		model.Sync.Go((*sync.WaitGroup)(wg), f)
		return
	}
	wg.Add(1)
	lang.Go("", func() {
		defer wg.Done()
		f()
	})
}
