// Package iter stands in for the standard library's Pull and Pull2. Their
// sequence runs on a goroutine of its own, which counts as the thread that pulls.
package iter

import (
	"iter"

	"github.com/vscheck/vscheck/internal/hook"
)

// A baton passes the running thread's identity to whichever goroutine is switched to.
type baton struct{ held bool }

//go:norace
func (b *baton) give() { b.held = hook.IsThread() }

//go:norace
func (b *baton) take() {
	if b.held {
		hook.Enter()
	}
}

// Pull is [iter.Pull].
func Pull[V any](seq iter.Seq[V]) (func() (V, bool), func()) {
	next, stop := Pull2(func(yield func(V, struct{}) bool) {
		seq(func(v V) bool { return yield(v, struct{}{}) })
	})
	return func() (V, bool) {
		v, _, ok := next()
		return v, ok
	}, stop
}

// Pull2 is [iter.Pull2].
func Pull2[K, V any](seq iter.Seq2[K, V]) (func() (K, V, bool), func()) {
	b := new(baton)
	next, stop := iter.Pull2(func(yield func(K, V) bool) {
		b.take()
		defer b.give()
		seq(func(k K, v V) bool {
			b.give()
			defer b.take()
			return yield(k, v)
		})
	})
	return func() (K, V, bool) {
			b.give()
			defer b.take()
			return next()
		}, func() {
			b.give()
			defer b.take()
			stop()
		}
}
