package sync

import (
	"sync"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/sync/model"
)

// Once stands in for [sync.Once].
type Once sync.Once

func (o *Once) Do(f func()) {
	if hook.Active() {
		model.Sync.Do((*sync.Once)(o), f)
	} else {
		(*sync.Once)(o).Do(f)
	}
}

// An outcome is how the one call of a function ended.
type outcome struct {
	once     Once
	returned bool
	panicked any
}

// await calls f unless that has been done, and panics unless that call returned.
func (o *outcome) await(f func()) {
	o.once.Do(func() {
		defer func() {
			if !o.returned {
				// Panicking from here keeps f's frames on the stack.
				o.panicked = recover()
				panic(o.panicked)
			}
		}()
		f()
		o.returned = true
	})
	if !o.returned {
		panic(o.panicked)
	}
}

// OnceFunc stands in for [sync.OnceFunc].
func OnceFunc(f func()) func() {
	o := new(outcome)
	return func() { o.await(f) }
}

// OnceValue stands in for [sync.OnceValue].
func OnceValue[T any](f func() T) func() T {
	var value T
	compute := OnceFunc(func() { value = f() })
	return func() T {
		compute()
		return value
	}
}

// OnceValues stands in for [sync.OnceValues].
func OnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var first T1
	var second T2
	compute := OnceFunc(func() { first, second = f() })
	return func() (T1, T2) {
		compute()
		return first, second
	}
}
