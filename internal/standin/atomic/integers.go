package atomic

import (
	"sync/atomic"
	"unsafe"

	"github.com/vscheck/vscheck/internal/standin/atomic/order"
)

// Int32 is [atomic.Int32].
type Int32 atomic.Int32

func asInt32(addr *int32) *Int32 { return (*Int32)(unsafe.Pointer(addr)) }

func (x *Int32) step(verb order.Verb, operand, expected int32) *atomic.Int32 {
	step(verb, order.Int32, unsafe.Pointer(x), uint64(uint32(operand)), uint64(uint32(expected)))
	return (*atomic.Int32)(x)
}

func (x *Int32) Load() int32                 { return x.step(order.Load, 0, 0).Load() }
func (x *Int32) Store(val int32)             { x.step(order.Store, val, 0).Store(val) }
func (x *Int32) Swap(new int32) (old int32)  { return x.step(order.Swap, new, 0).Swap(new) }
func (x *Int32) Add(delta int32) (new int32) { return x.step(order.Add, delta, 0).Add(delta) }
func (x *Int32) And(mask int32) (old int32)  { return x.step(order.And, mask, 0).And(mask) }
func (x *Int32) Or(mask int32) (old int32)   { return x.step(order.Or, mask, 0).Or(mask) }

func (x *Int32) CompareAndSwap(old, new int32) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

func LoadInt32(addr *int32) (val int32)             { return asInt32(addr).Load() }
func StoreInt32(addr *int32, val int32)             { asInt32(addr).Store(val) }
func SwapInt32(addr *int32, new int32) (old int32)  { return asInt32(addr).Swap(new) }
func AddInt32(addr *int32, delta int32) (new int32) { return asInt32(addr).Add(delta) }
func AndInt32(addr *int32, mask int32) (old int32)  { return asInt32(addr).And(mask) }
func OrInt32(addr *int32, mask int32) (old int32)   { return asInt32(addr).Or(mask) }

func CompareAndSwapInt32(addr *int32, old, new int32) (swapped bool) {
	return asInt32(addr).CompareAndSwap(old, new)
}

// Uint32 is [atomic.Uint32].
type Uint32 atomic.Uint32

func asUint32(addr *uint32) *Uint32 { return (*Uint32)(unsafe.Pointer(addr)) }

func (x *Uint32) step(verb order.Verb, operand, expected uint32) *atomic.Uint32 {
	step(verb, order.Uint32, unsafe.Pointer(x), uint64(operand), uint64(expected))
	return (*atomic.Uint32)(x)
}

func (x *Uint32) Load() uint32                  { return x.step(order.Load, 0, 0).Load() }
func (x *Uint32) Store(val uint32)              { x.step(order.Store, val, 0).Store(val) }
func (x *Uint32) Swap(new uint32) (old uint32)  { return x.step(order.Swap, new, 0).Swap(new) }
func (x *Uint32) Add(delta uint32) (new uint32) { return x.step(order.Add, delta, 0).Add(delta) }
func (x *Uint32) And(mask uint32) (old uint32)  { return x.step(order.And, mask, 0).And(mask) }
func (x *Uint32) Or(mask uint32) (old uint32)   { return x.step(order.Or, mask, 0).Or(mask) }

func (x *Uint32) CompareAndSwap(old, new uint32) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

func LoadUint32(addr *uint32) (val uint32)              { return asUint32(addr).Load() }
func StoreUint32(addr *uint32, val uint32)              { asUint32(addr).Store(val) }
func SwapUint32(addr *uint32, new uint32) (old uint32)  { return asUint32(addr).Swap(new) }
func AddUint32(addr *uint32, delta uint32) (new uint32) { return asUint32(addr).Add(delta) }
func AndUint32(addr *uint32, mask uint32) (old uint32)  { return asUint32(addr).And(mask) }
func OrUint32(addr *uint32, mask uint32) (old uint32)   { return asUint32(addr).Or(mask) }

func CompareAndSwapUint32(addr *uint32, old, new uint32) (swapped bool) {
	return asUint32(addr).CompareAndSwap(old, new)
}

// Int64 is [atomic.Int64].
type Int64 atomic.Int64

func asInt64(addr *int64) *Int64 { return (*Int64)(unsafe.Pointer(addr)) }

func (x *Int64) step(verb order.Verb, operand, expected int64) *atomic.Int64 {
	step(verb, order.Int64, unsafe.Pointer(x), uint64(operand), uint64(expected))
	return (*atomic.Int64)(x)
}

func (x *Int64) Load() int64                 { return x.step(order.Load, 0, 0).Load() }
func (x *Int64) Store(val int64)             { x.step(order.Store, val, 0).Store(val) }
func (x *Int64) Swap(new int64) (old int64)  { return x.step(order.Swap, new, 0).Swap(new) }
func (x *Int64) Add(delta int64) (new int64) { return x.step(order.Add, delta, 0).Add(delta) }
func (x *Int64) And(mask int64) (old int64)  { return x.step(order.And, mask, 0).And(mask) }
func (x *Int64) Or(mask int64) (old int64)   { return x.step(order.Or, mask, 0).Or(mask) }

func (x *Int64) CompareAndSwap(old, new int64) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

func LoadInt64(addr *int64) (val int64)             { return asInt64(addr).Load() }
func StoreInt64(addr *int64, val int64)             { asInt64(addr).Store(val) }
func SwapInt64(addr *int64, new int64) (old int64)  { return asInt64(addr).Swap(new) }
func AddInt64(addr *int64, delta int64) (new int64) { return asInt64(addr).Add(delta) }
func AndInt64(addr *int64, mask int64) (old int64)  { return asInt64(addr).And(mask) }
func OrInt64(addr *int64, mask int64) (old int64)   { return asInt64(addr).Or(mask) }

func CompareAndSwapInt64(addr *int64, old, new int64) (swapped bool) {
	return asInt64(addr).CompareAndSwap(old, new)
}

// Uint64 is [atomic.Uint64].
type Uint64 atomic.Uint64

func asUint64(addr *uint64) *Uint64 { return (*Uint64)(unsafe.Pointer(addr)) }

func (x *Uint64) step(verb order.Verb, operand, expected uint64) *atomic.Uint64 {
	step(verb, order.Uint64, unsafe.Pointer(x), operand, expected)
	return (*atomic.Uint64)(x)
}

func (x *Uint64) Load() uint64                  { return x.step(order.Load, 0, 0).Load() }
func (x *Uint64) Store(val uint64)              { x.step(order.Store, val, 0).Store(val) }
func (x *Uint64) Swap(new uint64) (old uint64)  { return x.step(order.Swap, new, 0).Swap(new) }
func (x *Uint64) Add(delta uint64) (new uint64) { return x.step(order.Add, delta, 0).Add(delta) }
func (x *Uint64) And(mask uint64) (old uint64)  { return x.step(order.And, mask, 0).And(mask) }
func (x *Uint64) Or(mask uint64) (old uint64)   { return x.step(order.Or, mask, 0).Or(mask) }

func (x *Uint64) CompareAndSwap(old, new uint64) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

func LoadUint64(addr *uint64) (val uint64)              { return asUint64(addr).Load() }
func StoreUint64(addr *uint64, val uint64)              { asUint64(addr).Store(val) }
func SwapUint64(addr *uint64, new uint64) (old uint64)  { return asUint64(addr).Swap(new) }
func AddUint64(addr *uint64, delta uint64) (new uint64) { return asUint64(addr).Add(delta) }
func AndUint64(addr *uint64, mask uint64) (old uint64)  { return asUint64(addr).And(mask) }
func OrUint64(addr *uint64, mask uint64) (old uint64)   { return asUint64(addr).Or(mask) }

func CompareAndSwapUint64(addr *uint64, old, new uint64) (swapped bool) {
	return asUint64(addr).CompareAndSwap(old, new)
}

// Uintptr is [atomic.Uintptr].
type Uintptr atomic.Uintptr

func asUintptr(addr *uintptr) *Uintptr { return (*Uintptr)(unsafe.Pointer(addr)) }

func (x *Uintptr) step(verb order.Verb, operand, expected uintptr) *atomic.Uintptr {
	step(verb, order.Uintptr, unsafe.Pointer(x), uint64(operand), uint64(expected))
	return (*atomic.Uintptr)(x)
}

func (x *Uintptr) Load() uintptr                   { return x.step(order.Load, 0, 0).Load() }
func (x *Uintptr) Store(val uintptr)               { x.step(order.Store, val, 0).Store(val) }
func (x *Uintptr) Swap(new uintptr) (old uintptr)  { return x.step(order.Swap, new, 0).Swap(new) }
func (x *Uintptr) Add(delta uintptr) (new uintptr) { return x.step(order.Add, delta, 0).Add(delta) }
func (x *Uintptr) And(mask uintptr) (old uintptr)  { return x.step(order.And, mask, 0).And(mask) }
func (x *Uintptr) Or(mask uintptr) (old uintptr)   { return x.step(order.Or, mask, 0).Or(mask) }

func (x *Uintptr) CompareAndSwap(old, new uintptr) (swapped bool) {
	return x.step(order.CompareAndSwap, new, old).CompareAndSwap(old, new)
}

func LoadUintptr(addr *uintptr) (val uintptr)               { return asUintptr(addr).Load() }
func StoreUintptr(addr *uintptr, val uintptr)               { asUintptr(addr).Store(val) }
func SwapUintptr(addr *uintptr, new uintptr) (old uintptr)  { return asUintptr(addr).Swap(new) }
func AddUintptr(addr *uintptr, delta uintptr) (new uintptr) { return asUintptr(addr).Add(delta) }
func AndUintptr(addr *uintptr, mask uintptr) (old uintptr)  { return asUintptr(addr).And(mask) }
func OrUintptr(addr *uintptr, mask uintptr) (old uintptr)   { return asUintptr(addr).Or(mask) }

func CompareAndSwapUintptr(addr *uintptr, old, new uintptr) (swapped bool) {
	return asUintptr(addr).CompareAndSwap(old, new)
}
