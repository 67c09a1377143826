package atomic

import (
	"sync/atomic"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/atomic/order"
)

var loadPointer = atomic.LoadPointer

func pointerStep(verb order.Verb, addr *unsafe.Pointer, operand, expected unsafe.Pointer) *unsafe.Pointer {
	if hook.Active() {
		order.Model.Pointer(verb, addr, operand, expected)
	}
	return addr
}

func LoadPointer(addr *unsafe.Pointer) (val unsafe.Pointer) {
	return loadPointer(pointerStep(order.Load, addr, nil, nil))
}

func StorePointer(addr *unsafe.Pointer, val unsafe.Pointer) {
	atomic.StorePointer(pointerStep(order.Store, addr, val, nil), val)
}

func SwapPointer(addr *unsafe.Pointer, new unsafe.Pointer) (old unsafe.Pointer) {
	return atomic.SwapPointer(pointerStep(order.Swap, addr, new, nil), new)
}

func CompareAndSwapPointer(addr *unsafe.Pointer, old, new unsafe.Pointer) (swapped bool) {
	return atomic.CompareAndSwapPointer(pointerStep(order.CompareAndSwap, addr, new, old), old, new)
}

// Pointer is [atomic.Pointer].
type Pointer[T any] atomic.Pointer[T]

func (x *Pointer[T]) word() *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(x)) }

func (x *Pointer[T]) Load() *T             { return (*T)(LoadPointer(x.word())) }
func (x *Pointer[T]) Store(val *T)         { StorePointer(x.word(), unsafe.Pointer(val)) }
func (x *Pointer[T]) Swap(new *T) (old *T) { return (*T)(SwapPointer(x.word(), unsafe.Pointer(new))) }

func (x *Pointer[T]) CompareAndSwap(old, new *T) (swapped bool) {
	return CompareAndSwapPointer(x.word(), unsafe.Pointer(old), unsafe.Pointer(new))
}
