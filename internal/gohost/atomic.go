package gohost

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/vscheck/vscheck/internal/standin/atomic/order"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	order.Model = atomics{}
	beginnings = append(beginnings, func() { addresses = addresses[:0] })
}

type atomics struct{}

var atomicKinds = [...]ipc.AtomicKind{
	order.Load: ipc.Load, order.Store: ipc.Store, order.Swap: "swap", order.CompareAndSwap: ipc.CompareAndSwap,
	order.Add: "add", order.And: "and", order.Or: "or",
}

var atomicSizes = [...]int{
	order.Bool: 4, order.Int32: 4, order.Uint32: 4, order.Int64: 8, order.Uint64: 8,
	order.Uintptr: int(unsafe.Sizeof(uintptr(0))), order.Pointer: 8, order.Value: 8,
}

// step takes the step of an operation. A nil variable takes none, and is left to the real operation's panic.
func (atomics) step(kind ipc.AtomicKind, of order.Type, variable unsafe.Pointer, operand, expected uint64) {
	if variable == nil {
		return
	}
	t := ipc.Current()
	c := cellAt(t, variable, of)
	c.number()
	t.Atomic(ipc.Atomic{Kind: kind, Space: &c.space, Size: atomicSizes[of], Operand: operand, Expected: expected})
	t.Park()
}

func (a atomics) Integer(verb order.Verb, of order.Type, variable unsafe.Pointer, operand, expected uint64) {
	if of != order.Uintptr || variable == nil {
		a.step(atomicKinds[verb], of, variable, operand, expected)
		return
	}
	a.step(atomicKinds[verb], of, variable, numberAddress(operand), numberAddress(expected))
	// Another thread's offer may need the number of the result.
	switch value := uint64(*(*uintptr)(variable)); verb {
	case order.Add:
		numberAddress(value + operand)
	case order.And:
		numberAddress(value & operand)
	case order.Or:
		numberAddress(value | operand)
	}
}

func (a atomics) Pointer(verb order.Verb, variable *unsafe.Pointer, operand, expected unsafe.Pointer) {
	a.step(atomicKinds[verb], order.Pointer, unsafe.Pointer(variable), numberPointer(operand), numberPointer(expected))
}

func (a atomics) Value(verb order.Verb, variable *any, operand, _ any) {
	kind := atomicKinds[verb]
	if verb == order.CompareAndSwap {
		kind = "compare-and-swap" // which counts as a write, since to compare two values may panic
	}
	a.step(kind, order.Value, unsafe.Pointer(variable), numberValue(operand), 0)
}

// A cell is an atomic variable. It is a space of its own, since its address differs between executions.
type cell struct {
	space    ipc.Space
	variable unsafe.Pointer
	of       order.Type
}

var cells = newTable[cell](nil)

func cellAt(t *ipc.Thread, variable unsafe.Pointer, of order.Type) *cell {
	c := cells.at(variable)
	if c.of == of && c.variable != nil {
		return c
	}
	if c.variable == nil {
		c.variable, c.of = variable, of
		t.Kernel().InitVariable(&c.space, c, atomicSizes[of])
	}
	if c.overlaps() || atomicSizes[of] != atomicSizes[c.of] || of != c.of && max(of, c.of) >= order.Uintptr {
		refuse("atomic operations of different sizes or kinds on the same memory are not modelled")
	}
	return c
}

// overlaps reports whether a cell of four bytes is the second half of one of eight.
func (c *cell) overlaps() bool {
	switch size := atomicSizes[c.of]; {
	case size == 8 && c.of <= order.Uintptr:
		return cells.find(unsafe.Add(c.variable, 4)) != nil
	case size == 4 && uintptr(c.variable)%8 == 4:
		first := cells.find(unsafe.Add(c.variable, -4))
		return first != nil && atomicSizes[first.of] == 8 && first.of <= order.Uintptr
	}
	return false
}

// number gives a number to what a plain write has left in the variable.
func (c *cell) number() {
	switch c.of {
	case order.Uintptr:
		numberAddress(uint64(*(*uintptr)(c.variable)))
	case order.Pointer:
		numberPointer(*(*unsafe.Pointer)(c.variable))
	case order.Value:
		numberValue(*(*any)(c.variable))
	}
}

// Peek numbers nothing, since a replayed prefix makes no offers.
func (c *cell) Peek(_ uint64, size int) uint64 {
	switch {
	case c.of == order.Uintptr:
		return addressNumber(uint64(*(*uintptr)(c.variable)))
	case c.of == order.Pointer:
		return pointerNumber(*(*unsafe.Pointer)(c.variable))
	case c.of == order.Value:
		return valueNumber(*(*any)(c.variable))
	case size == 4:
		return uint64(*(*uint32)(c.variable))
	}
	return *(*uint64)(c.variable)
}

func (*cell) Name(uint64) string { return "" }

// Show puts one of the cell's values into words.
func (c *cell) Show(value uint64) string {
	switch {
	case c.of == order.Bool:
		return fmt.Sprint(value != 0)
	case c.of == order.Uint32 && int32(value) >= -smallDelta && int32(value) < 0, c.of == order.Int32:
		return fmt.Sprint(int32(value))
	case (c.of == order.Uint64 || c.of == order.Uintptr) && int64(value) >= -smallDelta && int64(value) < 0, c.of == order.Int64:
		return fmt.Sprint(int64(value))
	case c.of == order.Uintptr && int64(value) >= leastAddress:
		return fmt.Sprint("address#", value-leastAddress+1)
	case c.of <= order.Uintptr:
		return fmt.Sprint(value)
	case value == 0:
		return "nil"
	case value == unnumbered:
		return "?"
	case c.of == order.Pointer:
		return fmt.Sprint("pointer#", value)
	}
	return ipc.Plainly(boxes.entries[value-1].value.boxed)
}

// smallDelta bounds the unsigned numbers that are shown as negative, since that is how one subtracts.
const smallDelta = 1 << 10

// Addresses differ between executions, so the kernel is told numbers, in the order
// of first sight. Only a plain write that races can leave a variable with one that has none.
const unnumbered = ^uint64(0)

var pointers = newTable[uint64](nil)

func numberPointer(p unsafe.Pointer) uint64 {
	if p == nil {
		return 0
	}
	number := pointers.at(p)
	if *number == 0 {
		*number = uint64(pointers.used)
	}
	return *number
}

func pointerNumber(p unsafe.Pointer) uint64 {
	if p == nil {
		return 0
	}
	if number := pointers.find(p); number != nil {
		return *number
	}
	return unnumbered
}

// A box is what a Value has held. It is numbered by the word of the interface that points to its data.
type box struct {
	number uint64
	boxed  any
}

var boxes = newTable[box](nil)

func dataOf(value any) unsafe.Pointer {
	words := (*[2]unsafe.Pointer)(unsafe.Pointer(&value))
	if words[1] == nil {
		return words[0]
	}
	return words[1]
}

func numberValue(value any) uint64 {
	if value == nil {
		return 0
	}
	b := boxes.at(dataOf(value))
	if b.number == 0 {
		b.number = uint64(boxes.used)
	}
	b.boxed = value
	return b.number
}

func valueNumber(value any) uint64 {
	if value == nil {
		return 0
	}
	if b := boxes.find(dataOf(value)); b != nil {
		return b.number
	}
	return unnumbered
}

// A uintptr may be an address if it is this large, unless it is a small negative number.
const leastAddress = 1 << 32

// addresses has those that the execution has seen.
var addresses []uint64

func numberAddress(value uint64) uint64 {
	if addressNumber(value) == unnumbered && int64(value) >= leastAddress {
		addresses = append(addresses, value)
	}
	return addressNumber(value)
}

func addressNumber(value uint64) uint64 {
	if int64(value) < leastAddress {
		return value
	}
	if i := slices.Index(addresses, value); i >= 0 {
		return leastAddress + uint64(i)
	}
	return unnumbered
}
