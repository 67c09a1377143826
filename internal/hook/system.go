package hook

import (
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook/self"
)

// A SystemCall is what a thread asks of the kernel. It may point into the
// thread's stack, which can move, so it must never be stored in the heap.
type SystemCall struct {
	Number    uintptr
	Arguments [6]uintptr
	Pointers  [6]unsafe.Pointer // those arguments that are addresses
}

// Addresses has, by the number of a system call, a bit for each argument that is an address.
var Addresses [512]uint8

// System is the model's side of packages syscall and internal/poll.
var System interface {
	Call(SystemCall) (result, errno uintptr)
	// Failure is what Go's poller would have made of the last call's error, or nil.
	Failure() error

	// Adopt makes a descriptor a file's or a connection's, whose calls fail with closed once it is.
	Adopt(fd int, pollable bool, closed error) error
	Close(fd int) error
	SetDeadline(fd int, time any, reads, writes bool) error
	Control(fd int, f func(uintptr)) error
	// Retry calls f, and waits until the descriptor is ready, until f reports true.
	Retry(fd int, writing bool, f func(uintptr) bool) error
}

// Traps is [IsThread] for code whose stack must not grow.
//
//go:nosplit
//go:norace
func Traps() bool { return self.ID() == running }

// Trap makes a thread's system call. The addresses become pointers before the stack can move.
//
//go:nosplit
//go:norace
func Trap(number, a1, a2, a3, a4, a5, a6 uintptr) (result, errno uintptr) {
	call := SystemCall{Number: number, Arguments: [6]uintptr{a1, a2, a3, a4, a5, a6}}
	for i := 0; i < len(call.Pointers) && number < uintptr(len(Addresses)); i++ {
		if Addresses[number]>>uint(i)&1 != 0 {
			*(*uintptr)(unsafe.Pointer(&call.Pointers[i])) = call.Arguments[i]
		}
	}
	return System.Call(call)
}

// Random returns the next number of the thread's own stream.
var Random func() uint64

var unsettled = Slot{Name: "a call whose result serves no execution"}

// Unsettle is [Active] for a function that counts as one diverted by [Divert].
//
//go:norace
func Unsettle() bool {
	if self.ID() == aside && (len(Trail) == 0 || Trail[len(Trail)-1] != &unsettled) {
		Trail = append(Trail, &unsettled)
	}
	return IsThread()
}

// Consult begins what the caller does on the real thing, as in [Aside], and
// returns what ends it. That leaves no trail, so the answer must serve every execution.
//
//go:norace
func Consult() (end func()) {
	if !Alone() {
		return func() {}
	}
	c := consultation{Trail, IsThread()}
	if c.byThread {
		aside = Leave()
	}
	return c.end
}

type consultation struct {
	trail    []*Slot
	byThread bool
}

//go:norace
func (c consultation) end() {
	if Trail = c.trail; c.byThread {
		comeBack()
	}
}

// Synchronise is what an atomic update of an address is to the race detector. It reports true.
func Synchronise[T any](address *T) bool {
	Acquire(unsafe.Pointer(address))
	Release(unsafe.Pointer(address))
	return true
}
