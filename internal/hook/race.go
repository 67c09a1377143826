//go:build race

package hook

import (
	"runtime"
	"unsafe"
)

// Racing tells whether Go's race detector is built in.
const Racing = true

// Acquire orders the caller after each earlier [Release] of an address, for the race detector.
func Acquire(address unsafe.Pointer) { runtime.RaceAcquire(address) }

// Release is the other half of [Acquire].
func Release(address unsafe.Pointer) { runtime.RaceReleaseMerge(address) }

// Read tells the race detector of a read of an address.
func Read(address unsafe.Pointer) { runtime.RaceRead(address) }

// Write tells the race detector of a write to an address.
func Write(address unsafe.Pointer) { runtime.RaceWrite(address) }
