package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// RWMutex stands in for [sync.RWMutex].
type RWMutex sync.RWMutex

func (rw *RWMutex) RLock() {
	if hook.Active() {
		model.Sync.ReadLock((*sync.RWMutex)(rw))
	} else {
		(*sync.RWMutex)(rw).RLock()
	}
}

func (rw *RWMutex) TryRLock() bool {
	if hook.Active() {
		return model.Sync.TryReadLock((*sync.RWMutex)(rw))
	}
	return (*sync.RWMutex)(rw).TryRLock()
}

func (rw *RWMutex) RUnlock() {
	if hook.Active() {
		model.Sync.ReadUnlock((*sync.RWMutex)(rw))
	} else {
		(*sync.RWMutex)(rw).RUnlock()
	}
}

func (rw *RWMutex) Lock() {
	if hook.Active() {
		model.Sync.WriteLock((*sync.RWMutex)(rw))
	} else {
		(*sync.RWMutex)(rw).Lock()
	}
}

func (rw *RWMutex) TryLock() bool {
	if hook.Active() {
		return model.Sync.TryWriteLock((*sync.RWMutex)(rw))
	}
	return (*sync.RWMutex)(rw).TryLock()
}

func (rw *RWMutex) Unlock() {
	if hook.Active() {
		model.Sync.WriteUnlock((*sync.RWMutex)(rw))
	} else {
		(*sync.RWMutex)(rw).Unlock()
	}
}

func (rw *RWMutex) RLocker() Locker { return (*rlocker)(rw) }

type rlocker RWMutex

func (r *rlocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *rlocker) Unlock() { (*RWMutex)(r).RUnlock() }
