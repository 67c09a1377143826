//go:build !amd64 && !arm64

// Package self tells goroutines apart.
package self

import "runtime"

// ID is a number that no other living goroutine has: the one in the heading of its stack.
func ID() (id uintptr) {
	var heading [32]byte
	for _, c := range heading[len("goroutine "):runtime.Stack(heading[:], false)] {
		if c < '0' || c > '9' {
			break
		}
		id = id*10 + uintptr(c-'0')
	}
	return id
}
