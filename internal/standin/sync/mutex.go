// Package sync is what rewritten code imports in place of the standard one. Each type but Pool has the
// real one's fields, so it prints, compares and is copied alike. On a goroutine
// that is no thread of the model, each method is the real one.
//
// Rewritten io and context import it, so it must not import them.
package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Locker is [sync.Locker].
type Locker = sync.Locker

// Mutex stands in for [sync.Mutex].
type Mutex sync.Mutex

func (m *Mutex) Lock() {
	if hook.Active() {
		model.Sync.Lock((*sync.Mutex)(m))
	} else {
		(*sync.Mutex)(m).Lock()
	}
}

func (m *Mutex) TryLock() bool {
	if hook.Active() {
		return model.Sync.TryLock((*sync.Mutex)(m))
	}
	return (*sync.Mutex)(m).TryLock()
}

func (m *Mutex) Unlock() {
	if hook.Active() {
		model.Sync.Unlock((*sync.Mutex)(m))
	} else {
		(*sync.Mutex)(m).Unlock()
	}
}
