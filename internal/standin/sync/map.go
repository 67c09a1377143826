package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Map stands in for [sync.Map].
type Map sync.Map

func (m *Map) Load(key any) (any, bool) {
	if hook.Active() {
		return model.Sync.Use((*sync.Map)(m), model.Load, key, nil, nil)
	}
	return (*sync.Map)(m).Load(key)
}

func (m *Map) Store(key, value any) {
	if hook.Active() {
		model.Sync.Use((*sync.Map)(m), model.Store, key, nil, value)
	} else {
		(*sync.Map)(m).Store(lang.Key(nil, key), value)
	}
}

func (m *Map) Swap(key, value any) (any, bool) {
	if hook.Active() {
		return model.Sync.Use((*sync.Map)(m), model.Swap, key, nil, value)
	}
	return (*sync.Map)(m).Swap(lang.Key(nil, key), value)
}

func (m *Map) LoadOrStore(key, value any) (any, bool) {
	if hook.Active() {
		return model.Sync.Use((*sync.Map)(m), model.LoadOrStore, key, nil, value)
	}
	return (*sync.Map)(m).LoadOrStore(lang.Key(nil, key), value)
}

func (m *Map) Delete(key any) {
	if hook.Active() {
		model.Sync.Use((*sync.Map)(m), model.Delete, key, nil, nil)
	} else {
		(*sync.Map)(m).Delete(key)
	}
}

func (m *Map) LoadAndDelete(key any) (any, bool) {
	if hook.Active() {
		return model.Sync.Use((*sync.Map)(m), model.LoadAndDelete, key, nil, nil)
	}
	return (*sync.Map)(m).LoadAndDelete(key)
}

func (m *Map) CompareAndSwap(key, old, new any) bool {
	if hook.Active() {
		_, done := model.Sync.Use((*sync.Map)(m), model.CompareAndSwap, key, old, new)
		return done
	}
	return (*sync.Map)(m).CompareAndSwap(key, old, new)
}

func (m *Map) CompareAndDelete(key, old any) bool {
	if hook.Active() {
		_, done := model.Sync.Use((*sync.Map)(m), model.CompareAndDelete, key, old, nil)
		return done
	}
	return (*sync.Map)(m).CompareAndDelete(key, old)
}

func (m *Map) Clear() {
	if hook.Active() {
		model.Sync.Clear((*sync.Map)(m))
	} else {
		(*sync.Map)(m).Clear()
	}
}

// Range keeps to one order off the model too, since a package's initial state may depend on it.
func (m *Map) Range(f func(key, value any) bool) {
	if hook.Active() {
		model.Sync.Range((*sync.Map)(m), f)
		return
	}
	for _, key := range model.Keys((*sync.Map)(m)) {
		if value, ok := (*sync.Map)(m).Load(key); ok && !f(key, value) {
			return
		}
	}
}
