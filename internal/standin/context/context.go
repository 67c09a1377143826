// Package context gives the model's contexts the names of the standard library's
// types, which tests that use mocks spell out.
package context

import "context"

// A Model is a context of the model's.
type Model interface {
	context.Context
	String() string
}

type (
	cancelCtx struct{ Model }
	timerCtx  struct{ Model }
)

// Named returns the context as WithCancel would, or WithDeadline if it is timed.
func Named(m Model, timed bool) context.Context {
	if timed {
		return &timerCtx{m}
	}
	return &cancelCtx{m}
}
