// Package model joins the stand-in for package sync to the model, so that the
// stand-in exports only what the real package does.
package model

import (
	"reflect"
	"sync"

	"github.com/vscheck/vscheck/internal/lang"
)

// Sync is the model's side of package sync. Only a thread calls it, and it panics where Go does.
var Sync interface {
	Lock(*sync.Mutex)
	TryLock(*sync.Mutex) bool
	Unlock(*sync.Mutex)

	ReadLock(*sync.RWMutex)
	TryReadLock(*sync.RWMutex) bool
	ReadUnlock(*sync.RWMutex)
	WriteLock(*sync.RWMutex)
	TryWriteLock(*sync.RWMutex) bool
	WriteUnlock(*sync.RWMutex)

	Add(wg *sync.WaitGroup, delta int)
	Go(wg *sync.WaitGroup, f func())
	WaitForGroup(*sync.WaitGroup)

	Do(once *sync.Once, f func())

	Wait(*sync.Cond)
	Signal(*sync.Cond)
	Broadcast(*sync.Cond)

	// Get returns nil if it finds nothing.
	Get(*Pool) any
	Put(pool *Pool, item any)
	// Made is told what New has returned after such a Get.
	Made(pool *Pool, item any)

	// Use calls the method with those of the arguments that it takes.
	Use(m *sync.Map, method Method, key, old, value any) (any, bool)
	Range(m *sync.Map, f func(key, value any) bool)
	Clear(*sync.Map)
}

// A Pool is the state of a pool. The collector changes the real one's, so that cannot tell whether it has been overwritten.
type Pool struct {
	Real sync.Pool
	Used bool // by a thread
}

// A Method is one of the methods of a map that take a key.
type Method uint8

const (
	Load Method = iota
	Store
	Swap
	LoadOrStore
	Delete
	LoadAndDelete
	CompareAndSwap
	CompareAndDelete
)

// Keys lists the keys that a map has got off the model, in the order of a range.
func Keys(m *sync.Map) (keys []any) {
	var values []reflect.Value
	for key := range m.Range {
		values = append(values, reflect.ValueOf(&key).Elem())
	}
	lang.SortKeys(reflect.ValueOf(map[any]bool(nil)), values)
	for _, value := range values {
		keys = append(keys, value.Interface())
	}
	return keys
}
