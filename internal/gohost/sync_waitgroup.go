package gohost

import (
	"sync"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

type waitGroup struct {
	*ipc.WaitGroup
	awaited bool // since the counter was last at zero; only the race detector is told
}

var waitGroups = newTwins[sync.WaitGroup, waitGroup]()

func adoptWaitGroup(k *ipc.Kernel, wg *sync.WaitGroup) *waitGroup {
	count := 0
	if !isZero(wg) {
		count = countDown(copyOf(wg))
		*wg = sync.WaitGroup{} // without any real waiters
		wg.Add(count)
	}
	return &waitGroup{WaitGroup: k.NewWaitGroup(k.NameByReceiver(), count)}
}

// countDown reads a group's counter, and spoils the group.
func countDown(wg *sync.WaitGroup) (count int) {
	defer func() { _ = recover() }()
	for ; ; count++ {
		wg.Done()
	}
}

// lastByte is a part of the group that is not its counter, which the real Add changes.
func lastByte(wg *sync.WaitGroup) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(wg), unsafe.Sizeof(*wg)-1)
}

func (syncs) Add(wg *sync.WaitGroup, delta int) {
	t, w, g := bind(waitGroups, wg, adoptWaitGroup)
	g.Add(t, delta)
	t.Park()
	switch {
	case delta < 0:
		hook.Release(unsafe.Pointer(wg))
		g.awaited = g.awaited && g.Count() > 0
	case delta > 0 && g.Count() == delta:
		// As in Go, the first Add races with the first Wait that blocks, unless they are ordered.
		hook.Read(lastByte(wg))
	}
	if w.isStill(g) {
		defer w.note()
		wg.Add(delta)
	}
	if negative, _ := t.Result(); negative != 0 {
		panic("sync: negative WaitGroup counter")
	}
}

func (s syncs) Go(wg *sync.WaitGroup, f func()) {
	s.Add(wg, 1)
	spawn("wg.Go", func() {
		defer func() {
			// A panic must not let the waiters go on, though a Goexit does.
			if value := recover(); value != nil {
				panic(value)
			}
			s.Add(wg, -1)
		}()
		f()
	})
}

func (syncs) WaitForGroup(wg *sync.WaitGroup) {
	t, _, g := bind(waitGroups, wg, adoptWaitGroup)
	g.Arrive(t)
	if t.Park(); g.Count() > 0 && !g.awaited {
		g.awaited = true
		hook.Write(lastByte(wg))
	}
	g.Leave(t)
	t.Park()
	hook.Acquire(unsafe.Pointer(wg))
	if reused, _ := t.Result(); reused != 0 {
		panic("sync: WaitGroup is reused before previous Wait has returned")
	}
}
