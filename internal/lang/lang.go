// Package lang is what rewritten code calls in place of Go's own statements:
// go, select, the operations on channels, and a range over a map. On a goroutine
// that is no thread of the model, each does what the statement would have done.
//
// Rewritten io and context import it, so it must not import them.
package lang

import (
	"runtime"

	"github.com/vscheck/vscheck/internal/hook"
)

// Threads is the model's side of what is not about channels. Only a thread calls it.
var Threads interface {
	Go(name string, f func())
	Assume(assumption string)
}

// True and Nil are for rewritten code, in which the predeclared names may be hidden.
const True = true

var Nil any

// Go is a go statement.
func Go(name string, f func()) {
	if hook.Active() {
		Threads.Go(name, f)
		return
	}
	if hook.Alone() && initialising != nil {
		initialising.lively = true
	}
	go f()
}

// Forbid is [hook.Forbid].
func Forbid(reason string) { hook.Forbid(reason) }

// cgoCalls is how many there had been when a package that exports functions to C was initialised, or -1.
var cgoCalls int64 = -1

// Export is called as such a package is initialised.
func Export() bool {
	cgoCalls = runtime.NumCgoCall()
	return true
}

// MayBeCalledBack reports whether C has been run, and so may call Go from a thread of its own.
func MayBeCalledBack() bool { return cgoCalls >= 0 && runtime.NumCgoCall() > cgoCalls }
