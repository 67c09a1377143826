//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"encoding/binary"
	"regexp"
	"runtime/debug"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/scheduler"
)

// A call is one that a thread is inside, as the chain of frame pointers tells it.
type call struct {
	site  uintptr // the return address
	frame uintptr // the caller's frame pointer
	top   uintptr // the caller's stack pointer; what lies below is no longer the program's
}

// deepestCalls bounds the walk of a stack, in the library and the program together.
const deepestCalls = 64

// calls yields the program's calls on the thread's stack, innermost first. The program
// may have overwritten the chain, so it ends where it leaves the stack or fails to rise.
func (t *thread) calls(yield func(call) bool) {
	floor, ceiling := uintptr(t.state.registers.sp), slotAddress(t.slot)+C.VS_STACK_OFFSET+C.VS_STACK_LIMIT
	frame := uintptr(t.state.registers.rbp)
	for range deepestCalls {
		var link [16]byte
		if frame < floor || frame >= ceiling || !t.process.read(frame, link[:]) {
			return
		}
		c := call{uintptr(binary.LittleEndian.Uint64(link[8:])), uintptr(binary.LittleEndian.Uint64(link[:])), frame + uintptr(len(link))}
		offset := c.site - t.process.program.region
		if offset >= C.VS_THUNK_OFFSET || offset < C.VS_LIBRARY_OFFSET && !yield(c) {
			return
		}
		floor, frame = c.top, c.frame
	}
}

// Callers lists the program's functions on the thread's stack, innermost first.
func (t *thread) Callers() (names []string) {
	// The chain may lack the latest call: a leaf of the library makes no frame.
	sites := []uintptr{uintptr(t.state.site)}
	first := true
	for c := range t.calls {
		if !first || c.site != sites[0] {
			sites = append(sites, c.site)
		}
		first = false
	}
	for _, site := range sites {
		name := t.process.program.object.Function(uint64(site - 1 - t.process.program.region))
		if name == "" {
			break
		}
		names = append(names, name)
	}
	return names
}

// assertion matches what the library reports of one.
var assertion = regexp.MustCompile(`^(?:(?:VS_)?assert|VS_expect)\((.*)\) failed$`)

// Values tells the variables of the assertion that the thread has just failed.
func (t *thread) Values(message string) (values []scheduler.Value) {
	match := assertion.FindStringSubmatch(message)
	for c := range t.calls {
		if match != nil && c.site == uintptr(t.state.site) {
			for _, v := range t.process.program.object.Values(match[1], t.frameOf(c)) {
				values = append(values, scheduler.Value(v))
			}
		}
		break
	}
	return values
}

func (t *thread) frameOf(c call) cbuild.Frame {
	var threadLocals [8]byte
	t.process.read(uintptr(t.state.self)+C.VS_TLS_OFFSET, threadLocals[:])
	return cbuild.Frame{
		Image: uint64(t.process.program.region), PC: uint64(c.site - 1), Pointer: uint64(c.frame),
		ThreadLocals: binary.LittleEndian.Uint64(threadLocals[:]), Errno: uint64(t.state.self),
		Read: func(address uint64, buffer []byte) bool {
			// Reporting the failure has written over the frames of functions that have returned.
			dead := slotAddress(t.slot) <= uintptr(address) && uintptr(address) < c.top
			return !dead && t.process.read(uintptr(address), buffer)
		},
	}
}

// read copies from the process's memory, resident or not, and reports whether it has any at that address.
func (p *process) read(address uintptr, buffer []byte) (ok bool) {
	slot := (address - C.VS_SLOTS) / C.VS_SLOT_SIZE
	if !(slot < C.VS_SLOT_COUNT && p.slots.has(int(slot)) || address-p.program.region < C.VS_THUNK_OFFSET) {
		return false
	}
	// Those ranges have guards and gaps.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	for len(buffer) > 0 {
		at := uintptr(C.vs_memory_locate(p.memory, C.uintptr_t(address)))
		n := copy(buffer, bytesAt(at, pageSize-address%pageSize))
		address, buffer = address+uintptr(n), buffer[n:]
	}
	return true
}
