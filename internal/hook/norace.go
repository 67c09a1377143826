//go:build !race

package hook

import "unsafe"

// Racing tells whether Go's race detector is built in. Without it, the rest of this file does nothing.
const Racing = false

func Acquire(unsafe.Pointer) {}
func Release(unsafe.Pointer) {}
func Read(unsafe.Pointer)    {}
func Write(unsafe.Pointer)   {}
