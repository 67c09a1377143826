// Package order is how the stand-in for sync/atomic reaches the model. It is
// apart so that the stand-in exports the names of the original, and no others.
package order

import "unsafe"

// A Verb is an atomic operation.
type Verb uint8

const (
	Load Verb = iota
	Store
	Swap
	CompareAndSwap
	Add
	And
	Or
)

// A Type is that of an atomic variable.
type Type uint8

const (
	Bool Type = iota
	Int32
	Uint32
	Int64
	Uint64
	Uintptr
	Pointer
	Value
)

// Model takes the step of an operation, which the caller then performs. Only a thread calls it.
// Expected is the old value of a [CompareAndSwap].
var Model interface {
	Integer(verb Verb, kind Type, variable unsafe.Pointer, operand, expected uint64)
	Pointer(verb Verb, variable *unsafe.Pointer, operand, expected unsafe.Pointer)
	Value(verb Verb, variable *any, operand, expected any)
}
