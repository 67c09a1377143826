package gohost

import (
	"sync"

	"github.com/vscheck/vscheck/ipc"
)

var (
	mutexes   = newTwins[sync.Mutex, ipc.Mutex]()
	rwMutexes = newTwins[sync.RWMutex, ipc.RWMutex]()
)

func adoptMutex(k *ipc.Kernel, m *sync.Mutex) *ipc.Mutex {
	model := k.NewMutex(k.NameByReceiver(), ipc.Unowned)
	if !isZero(m) {
		*m = sync.Mutex{} // without any real waiters
		m.Lock()
		model.Adopt(k)
	}
	return model
}

func (syncs) Lock(m *sync.Mutex) {
	t, w, model := bind(mutexes, m, adoptMutex)
	model.Lock(t)
	w.follow(t, model, (*sync.Mutex).Lock)
}

func (syncs) TryLock(m *sync.Mutex) bool {
	t, w, model := bind(mutexes, m, adoptMutex)
	model.TryLock(t)
	return w.follow(t, model, (*sync.Mutex).Lock)
}

func (syncs) Unlock(m *sync.Mutex) {
	t, w, model := bind(mutexes, m, adoptMutex)
	model.Unlock(t)
	w.follow(t, model, (*sync.Mutex).Unlock)
}

// adoptRWMutex takes a state that no number of readers leads to for that of a writer.
func adoptRWMutex(k *ipc.Kernel, rw *sync.RWMutex) *ipc.RWMutex {
	const mostReaders = 1 << 12
	if isZero(rw) {
		return k.NewRWMutex(k.NameByReceiver(), false, 0)
	}
	specimen := new(sync.RWMutex)
	for readers := 1; readers <= mostReaders; readers++ {
		if specimen.RLock(); *specimen == *rw {
			return k.NewRWMutex(k.NameByReceiver(), false, readers)
		}
	}
	*rw = sync.RWMutex{}
	rw.Lock()
	return k.NewRWMutex(k.NameByReceiver(), true, 0)
}

func useRWMutex(rw *sync.RWMutex, post func(*ipc.RWMutex, *ipc.Thread), operation func(*sync.RWMutex)) bool {
	t, w, model := bind(rwMutexes, rw, adoptRWMutex)
	post(model, t)
	return w.follow(t, model, operation)
}

func (syncs) ReadLock(rw *sync.RWMutex) {
	useRWMutex(rw, (*ipc.RWMutex).ReadLock, (*sync.RWMutex).RLock)
}

func (syncs) TryReadLock(rw *sync.RWMutex) bool {
	return useRWMutex(rw, (*ipc.RWMutex).TryReadLock, (*sync.RWMutex).RLock)
}

func (syncs) ReadUnlock(rw *sync.RWMutex) {
	useRWMutex(rw, (*ipc.RWMutex).ReadUnlock, (*sync.RWMutex).RUnlock)
}

func (syncs) WriteLock(rw *sync.RWMutex) {
	useRWMutex(rw, (*ipc.RWMutex).Lock, (*sync.RWMutex).Lock)
}

func (syncs) TryWriteLock(rw *sync.RWMutex) bool {
	return useRWMutex(rw, (*ipc.RWMutex).TryLock, (*sync.RWMutex).Lock)
}

func (syncs) WriteUnlock(rw *sync.RWMutex) {
	useRWMutex(rw, (*ipc.RWMutex).Unlock, (*sync.RWMutex).Unlock)
}
