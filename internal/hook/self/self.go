//go:build amd64 || arm64

// Package self tells goroutines apart.
package self

// ID is a number that no other living goroutine has: the value of the
// register that Go's assembler calls g. Nothing is read through it.
func ID() uintptr
