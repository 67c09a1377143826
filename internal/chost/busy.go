//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"hash/maphash"
	"slices"
	"strings"
	"unsafe"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/libc"
)

// This file recognises busy waits: see [ipc.Thread.Revisit]. A thread's state is
// its registers and its stack. The library flags whatever else it may have changed.

// A loop is how a thread notices, at little cost, that it may be going round.
type loop struct {
	seen     uint64 // a bit for each place and address of a step, since the thread last changed something
	familiar bool   // whether that of the pending step was set
	polling  polling
}

// deeds are the running thread's flags.
func (t *thread) deeds() *uint8 {
	return (*uint8)(pointerTo(uintptr(t.state.self) + C.VS_DEEDS_OFFSET))
}

// watchLoop follows the posting of an access, an atomic operation or an attempt.
func (t *thread) watchLoop(address uint64) {
	bit := uint64(1) << ((uint64(t.state.site)<<20 + address) * 0x9e3779b97f4a7c15 >> 58)
	if deeds := t.deeds(); *deeds&C.VS_CHANGED != 0 {
		*deeds &^= C.VS_CHANGED
		t.moveOn()
	} else if t.loop.seen&bit != 0 && t.model.HasVisited() {
		t.model.Revisit(t.fingerprint())
	}
	t.loop = loop{seen: t.loop.seen | bit, familiar: t.loop.seen&bit != 0}
}

// finishAccess looks at the first round too, where that is cheap.
func (t *thread) finishAccess() {
	const smallStack = 2048
	if t.loop.familiar || t.model.HasVisited() || t.state.self-t.state.registers.sp < smallStack && !t.model.Ranges()[0].Writes {
		t.visit(false)
	}
}

func (t *thread) finishAtomic() {
	if t.loop.familiar || t.model.HasVisited() {
		t.visit(true)
	}
}

// finishSwap does not wait for a second round to look at one that has failed to take a lock.
func (t *thread) finishSwap() {
	if t.loop.familiar || t.model.HasVisited() || t.model.ChangesNothing() {
		t.visit(true)
	}
}

func (t *thread) visit(atomic bool) {
	if !t.model.Visit(t.fingerprint(), atomic) {
		t.moveOn()
	}
}

func (t *thread) moveOn() {
	t.loop.seen, t.loop.polling = 0, polling{}
	t.model.MoveOn()
}

// attempts are the requests that can fail, in place of waiting, and then change nothing.
var attempts = map[string]bool{
	"mutex_trylock": true, "sem_trywait": true, "rwlock_tryrdlock": true, "rwlock_trywrlock": true, "waitpid": true, "getppid": true,
	"select_descriptors": true, "poll": true, "epoll_wait": true, "msgrcv": true,
	"read": true, "recv": true, "accept": true, "flock": true, "lock_record": true,
	"open": true, "stat": true, "check_access": true, "mkdir": true, "link": true, "symlink": true,
}

func asAttempt(serve func(*thread) bool, finish func(*thread)) (func(*thread) bool, func(*thread)) {
	post := func(t *thread) (stops bool) {
		if stops = serve(t); stops && !t.failed {
			t.watchLoop(0)
		} else {
			t.moveOn()
		}
		return stops
	}
	return post, func(t *thread) {
		if !t.model.AttemptFailed() || !t.model.VisitInVain(t.fingerprint()) {
			t.moveOn()
		}
		if finish != nil {
			finish(t)
		}
	}
}

// The states in which the running step has been sampled, since it last changed something.
var samples struct {
	step   C.uint64_t
	states []uint64
}

func init() { onRequest("still_reading", (*thread).stillReading, nil) }

// stillReading blocks a thread that goes round without a step. Whoever writes what it reads then races with it.
func (t *thread) stillReading() (stops bool) {
	const most = 64
	deeds := t.deeds()
	changed := *deeds&C.VS_CHANGED != 0
	if changed || samples.step != steps || len(samples.states) == most {
		samples.step, samples.states = steps, samples.states[:0]
	}
	if changed {
		*deeds &^= C.VS_CHANGED
		t.moveOn()
		return false
	}
	state := t.fingerprint()
	if slices.Contains(samples.states, state) {
		t.model.Spin(ipc.Range{Space: t.process.spaceOf(uint64(arg(0))), Address: uint64(arg(0)), Size: arg(1)})
		return true
	}
	samples.states = append(samples.states, state)
	return false
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint hashes the registers, and the stack up to the errno in the thread's control block.
func (t *thread) fingerprint() uint64 {
	registers := &t.state.registers
	sum := maphash.Bytes(fingerprintSeed, unsafe.Slice((*byte)(unsafe.Pointer(registers)), unsafe.Sizeof(*registers)))
	for at, end := uintptr(registers.sp), uintptr(t.state.self)+C.VS_DEEDS_OFFSET; at < end; at = pageDown(at) + pageSize {
		part := bytesAt(t.process.locate(at), min(end, pageDown(at)+pageSize)-at)
		sum = sum*0x9e3779b97f4a7c15 + maphash.Bytes(fingerprintSeed, part)
	}
	return sum
}

// recordCall is the code by which a call of the library flags itself. It follows recordSite.
func recordCall(name string, announces bool) []byte {
	deeds := byte(C.VS_CALLED | C.VS_CHANGED)
	switch {
	case strings.HasPrefix(name, "__tsan_") && !strings.Contains(name, "compare_exchange"):
		return nil
	case strings.HasPrefix(name, "__tsan_"), idleCalls[name], libc.Pure(name) && (announces || libc.TakesNoPointer(name)):
		deeds = C.VS_CALLED
	}
	return []byte{
		0x4d, 0x8b, 0x52, byte(unsafe.Offsetof(channel.self)), // mov self(%r10), %r10
		0x41, 0x80, 0x4a, C.VS_DEEDS_OFFSET, deeds, // orb $deeds, offset(%r10)
	}
}

// idleCalls change nothing and always give the same result, or else make one of the attempts and nothing more.
// Locks and unlocks are watched as a [polling].
var idleCalls = map[string]bool{
	"pthread_mutex_lock": true, "pthread_mutex_unlock": true, "pthread_spin_lock": true, "pthread_spin_unlock": true, "mtx_lock": true, "mtx_unlock": true,
	"sched_yield": true, "pthread_yield": true, "thrd_yield": true,
	"pthread_self": true, "pthread_equal": true, "getpid": true, "__errno_location": true, "__tls_get_addr": true,
	"pthread_mutex_trylock": true, "pthread_spin_trylock": true, "mtx_trylock": true, "sem_trywait": true,
	"pthread_rwlock_tryrdlock": true, "pthread_rwlock_trywrlock": true, "waitpid": true, "getppid": true,
	"select": true, "poll": true, "epoll_wait": true, "msgrcv": true,
	"read": true, "recv": true, "recvfrom": true, "accept": true, "flock": true, "lockf": true, "lockf64": true, "fcntl": true, "fcntl64": true,
	"open": true, "open64": true, "stat": true, "stat64": true, "lstat": true, "lstat64": true,
	"access": true, "mkdir": true, "link": true, "symlink": true,
}
