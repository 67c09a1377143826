package gohost

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

type once struct {
	*ipc.Mutex               // nil if it was done from the start
	passed     []*ipc.Thread // these know that it is done, and need no further step
}

var onces = newTwins[sync.Once, once]()

// The real Do cannot be stopped half-way, so a value is assigned these states.
var runningOnce, doneOnce = func() (running, done *sync.Once) {
	done = new(sync.Once)
	done.Do(func() { running = copyOf(done) })
	return running, done
}()

func assign[V any](to, from *V) { *to = *from }

func adoptOnce(k *ipc.Kernel, o *sync.Once) *once {
	if *o == *doneOnce {
		return new(once)
	}
	m := k.NewOnce(k.NameByReceiver())
	if !isZero(o) {
		m.Adopt(k)
	}
	return &once{Mutex: m}
}

func (syncs) Do(o *sync.Once, f func()) {
	t, w, m := bind(onces, o, adoptOnce)
	if m.Mutex == nil || slices.Contains(m.passed, t) {
		return
	}
	m.EnterOnce(t)
	t.Park()
	if first, _ := t.Result(); first == 0 {
		m.passed = append(m.passed, t)
		hook.Acquire(unsafe.Pointer(o))
		return
	}
	running := w.isStill(m)
	if running {
		assign(o, runningOnce)
		w.note()
	}
	defer func() {
		if ipc.Current(); running && isZero(o) {
			t.Fail(scheduler.Crash, "unlock of a sync.Once that was reset while its function ran")
			t.Park()
		}
		m.FinishOnce(t)
		w.follow(t, m, func(o *sync.Once) { assign(o, doneOnce) })
		m.passed = append(m.passed, t)
		hook.Release(unsafe.Pointer(o))
	}()
	f()
}
