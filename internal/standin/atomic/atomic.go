// Package atomic stands in for sync/atomic in rewritten code. A thread takes a
// step, which only orders the operation, and then performs the real one.
//
// That also tells the race detector, provided that the compiler does not put an
// instruction in its place. So the real functions are reached through their
// types' methods, or through a variable.
package atomic

import (
	"sync/atomic"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/atomic/order"
)

func step(verb order.Verb, kind order.Type, variable unsafe.Pointer, operand, expected uint64) {
	if hook.Active() {
		order.Model.Integer(verb, kind, variable, operand, expected)
	}
}

// Bool is [atomic.Bool].
type Bool atomic.Bool

func (x *Bool) step(verb order.Verb, operand, expected bool) *atomic.Bool {
	step(verb, order.Bool, unsafe.Pointer(x), bit(operand), bit(expected))
	return (*atomic.Bool)(x)
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (x *Bool) Load() bool               { return x.step(order.Load, false, false).Load() }
func (x *Bool) Store(val bool)           { x.step(order.Store, val, false).Store(val) }
func (x *Bool) Swap(new bool) (old bool) { return x.step(order.Swap, new, false).Swap(new) }

func (x *Bool) CompareAndSwap(old, new bool) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

// Value is [atomic.Value].
type Value atomic.Value

func (v *Value) step(verb order.Verb, operand, expected any) *atomic.Value {
	if hook.Active() {
		order.Model.Value(verb, (*any)(unsafe.Pointer(v)), operand, expected)
	}
	return (*atomic.Value)(v)
}

func (v *Value) Load() (val any)        { return v.step(order.Load, nil, nil).Load() }
func (v *Value) Store(val any)          { v.step(order.Store, val, nil).Store(val) }
func (v *Value) Swap(new any) (old any) { return v.step(order.Swap, new, nil).Swap(new) }

func (v *Value) CompareAndSwap(old, new any) (swapped bool) {
	return v.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}
