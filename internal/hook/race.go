//go:build race && vscheck_race

package hook

import (
	"runtime"
	"unsafe"
)

// Racing tells whether Go's race detector is built in, to judge the model's threads.
// The checker's own packages are then compiled without instrumentation.
const Racing = true

// Acquire orders the caller after each earlier [Release] of an address, for the race detector.
func Acquire(address unsafe.Pointer) { runtime.RaceAcquire(address) }

// Release is the other half of [Acquire].
func Release(address unsafe.Pointer) { runtime.RaceReleaseMerge(address) }

// Replace is [Release], after which the address no longer stands for the earlier releases.
func Replace(address unsafe.Pointer) { runtime.RaceRelease(address) }

// Read tells the race detector of a read of an address.
func Read(address unsafe.Pointer) { runtime.RaceRead(address) }

// Write tells the race detector of a write to an address.
func Write(address unsafe.Pointer) { runtime.RaceWrite(address) }

// ReadBytes is [Read] for a buffer.
func ReadBytes(b []byte) {
	if len(b) > 0 {
		runtime.RaceReadRange(unsafe.Pointer(&b[0]), len(b))
	}
}

// WriteBytes is [Write] for a buffer.
func WriteBytes(b []byte) {
	if len(b) > 0 {
		runtime.RaceWriteRange(unsafe.Pointer(&b[0]), len(b))
	}
}

// Mute has the race detector overlook how the caller synchronises, until [Unmute].
func Mute() { runtime.RaceDisable() }

// Unmute undoes one [Mute].
func Unmute() { runtime.RaceEnable() }

// Races counts the race detector's reports so far.
func Races() int { return runtime.RaceErrors() }

// Privately calls f, which uses a map that is the checker's own. The runtime reports
// every use of a map to the race detector, so all of them are left to one goroutine.
// There f is no thread, and must not call the user's code.
func Privately(f func()) {
	if Delegate != nil && Alone() {
		Delegate(f)
	} else {
		f()
	}
}
