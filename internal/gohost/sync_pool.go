package gohost

import (
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	syncmodel "github.com/vscheck/vscheck/internal/standin/sync/model"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

const assumePools = "a sync.Pool gives the item that was put last, and can lose one only the first time that it has no other"

type pool struct {
	bound bool
	list  *ipc.FreeList // nil for a pool of the standard library, which is trusted, keeps nothing and takes no steps

	asMade map[bufferName][]byte // only for the detector residual
}

// A pooled item has an address of its own, for the race detector.
type pooled struct {
	item      any
	leftovers ipc.Leftovers
}

var pools = newTable[pool](nil)

func bindPool(state *syncmodel.Pool) (*ipc.Thread, *ipc.FreeList) {
	t, used := ipc.Current(), state.Used
	p := pools.at(unsafe.Pointer(state))
	if !p.bound || !used {
		*p, state.Used = pool{bound: true}, true
		if k := t.Kernel(); !ipc.LibraryCallsSync() {
			p.list = k.NewFreeList(k.NameByReceiver())
			k.Assume(assumePools)
		}
	}
	return t, p.list
}

func (syncs) Put(state *syncmodel.Pool, item any) {
	if t, list := bindPool(state); list != nil && item != nil {
		p := &pooled{item: item}
		if t.Kernel().Detects(scheduler.Residual) {
			p.leftovers = pools.at(unsafe.Pointer(state)).leftoversOf(t, item)
		}
		hook.Release(unsafe.Pointer(p))
		list.Put(t, p)
		t.Park()
	}
}

func (syncs) Get(state *syncmodel.Pool) any {
	t, list := bindPool(state)
	if list == nil {
		return nil
	}
	list.Get(t)
	t.Park()
	p, found := t.Answer().(*pooled)
	if first, _ := t.Result(); !found || first != 0 && isLost(t) {
		return nil
	}
	hook.Acquire(unsafe.Pointer(p))
	p.leftovers.Inherit(t)
	return p.item
}

func isLost(t *ipc.Thread) bool {
	t.Toss(1)
	t.Park()
	lost, _ := t.Result()
	return lost != 0
}
