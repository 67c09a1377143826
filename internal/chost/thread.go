//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"syscall"
	"unsafe"

	"github.com/vscheck/vscheck/internal/chost/direct"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A thread is a C thread, as the body of a thread of the model.
type thread struct {
	state   C.struct_vs_thread
	model   *ipc.Thread
	process *process
	failed  bool

	slot     int // where its stack and heap are
	children int // how many threads it has created

	loop loop
	kept *keptChannel

	routine, argument uintptr
	result            int64
	detached, joined  bool

	cancellation
	waiting
	interruptions []interruption // only grows
}

// waiting is what a thread keeps about the step that it is waiting to take.
type waiting struct {
	finish    func(*thread)
	awaited   *thread      // by a join
	arrivedAt *ipc.Barrier // and has yet to pass
	request   string       // kept only if the program cancels threads

	hasWaitMask bool
	waitMask    ipc.SignalSet
}

var (
	spareThreads freeList[thread]
	steps        C.uint64_t // numbers them for the watchdog

	runThread = unsafe.Pointer(C.vs_run)
	hostStack = uintptr(unsafe.Pointer(&C.vs_host_stack)) + C.VS_HOST_STACK
)

func slotAddress(slot int) uintptr { return C.VS_SLOTS + uintptr(slot)*C.VS_SLOT_SIZE }

// newThread returns a thread that will begin at entry, with a stack of this size.
func newThread(entry, site, stackSize uintptr) *thread {
	t := spareThreads.get()
	*t = thread{}
	t.state.site = C.uintptr_t(site + 1) // a site is one past its instruction
	t.state.registers.pc = C.uintptr_t(entry)
	// As after a call. Until the thread settles in a slot, this is an offset.
	t.state.registers.sp = C.uintptr_t(C.VS_STACK_OFFSET + pageUp(stackSize) - 8)
	return t
}

// settle gives a new thread its place in a process.
func (t *thread) settle(p *process, model *ipc.Thread, slot int) {
	// Stacks that all began at the end of a page would evict each other from the cache.
	const stagger, staggers = 320, 9
	t.state.registers.sp += C.uintptr_t(slotAddress(slot)) - C.uintptr_t(slot%staggers*stagger)
	t.state.slot, t.slot = C.size_t(slot), slot
	t.enter(p, model)
}

func (t *thread) enter(p *process, model *ipc.Thread) {
	t.process, t.model, t.state.memory = p, model, p.memory
	p.threads = append(p.threads, t)
	p.slots.add(t.slot)
}

// Resume serves the thread's requests until one of them stops it.
func (t *thread) Resume(model *ipc.Thread) {
	result, errno := model.Result()
	if reply(result, int(errno)); errno == ipc.ECANCELED {
		t.unwind()
	}
	if t.finish != nil {
		if t.finish(t); t.failed {
			return
		}
	}
	if channel.signal_due = 0; model.SignalDue() {
		channel.signal_due = C.VS_SIGNAL_OWED
	} else if model.Exposed() {
		channel.signal_due = C.VS_SIGNAL_POSSIBLE
	}
	steps++
	C.vs_watch.step, C.vs_watch.limit = steps, C.int64_t(t.process.divergence)
	channel.touches.list, channel.touches.sites, channel.touches.count, channel.touches.reads = t.process.touches, t.process.sites, 0, 0
	for {
		if why := direct.Call(runThread, unsafe.Pointer(&t.state), hostStack); why != C.VS_REQUEST {
			t.stopped(C.enum_vs_stop(why))
			break
		}
		h := &handlers[channel.request]
		if t.process.program.cancels {
			t.mindCancellation(h.name)
		}
		if t.finish = h.finish; h.serve(t) {
			if t.hasWaitMask && maskedWaits[h.name] {
				model.WaitUnder(t.waitMask)
			}
			break
		}
	}
	if C.vs_watch.step = 0; channel.touches.count > 0 && !t.failed {
		t.reportTouches()
	}
}

func (t *thread) fail(kind scheduler.Kind, message string) {
	t.failed = true
	t.model.Fail(kind, message)
}

func (t *thread) refuse(reason string) {
	t.failed = true
	t.model.Refuse(reason)
}

// Site is the line of the thread's latest call, or of its fault.
func (t *thread) Site() string {
	return t.process.program.object.Line(uint64(t.state.site) - 1 - uint64(t.process.program.region))
}

// Name is that of the thread's routine.
func (t *thread) Name() string {
	return t.process.program.object.Function(uint64(t.routine - t.process.program.region))
}

// Release also ends the process, if this is its first thread: all are released together.
func (t *thread) Release() {
	if p := t.process; len(p.threads) > 0 && p.threads[0] == t {
		p.release()
	}
	spareThreads.put(t)
}

func init() {
	onStep("thread_create", (*thread).create, onSuccess((*thread).finishCreate))
	onRequest("thread_join", (*thread).join, (*thread).finishJoin)
	onRequest("thread_detach", (*thread).detach, nil)
	onStep("thread_end", (*thread).end, nil)
}

func (t *thread) create() {
	child := newThread(t.process.program.startThread, uintptr(arg(0)), uintptr(arg(2)))
	child.process, child.finish = t.process, (*thread).passRoutine
	child.routine, child.argument, child.detached = uintptr(arg(0)), uintptr(arg(1)), arg(3) != 0
	t.model.Spawn("", child)
	t.model.MayFail()
}

func (t *thread) passRoutine() { replyArgs(int(t.routine), int(t.argument)) }

func (t *thread) finishCreate() {
	t.children++
	model := t.model.Child()
	slot := t.process.slots.choose(t.slot, t.children)
	model.Body().(*thread).settle(t.process, model, slot)
	reply(int64(slot), 0)
}

// named returns the thread whose pthread_t is the request's argument. If there is none, the caller fails.
func (t *thread) named() *thread {
	for _, other := range t.process.threads {
		if slotAddress(other.slot) == uintptr(arg(0)) && !other.joined {
			return other
		}
	}
	t.failOnThreadID()
	return nil
}

func (t *thread) failOnThreadID() {
	t.fail(scheduler.Memory, "use of a pthread_t whose thread was already joined, or is not in this process")
}

func (t *thread) join() (stops bool) {
	switch t.awaited = t.named(); {
	case t.awaited == nil:
	case t.awaited.detached:
		return reply(0, int(syscall.EINVAL))
	case t.awaited == t:
		return reply(0, int(syscall.EDEADLK))
	default:
		t.model.Join(t.awaited.model)
	}
	return true
}

func (t *thread) finishJoin() {
	if t.awaited.joined {
		t.failOnThreadID()
	}
	t.awaited.joined = true
	reply(t.awaited.result, 0)
}

func (t *thread) detach() (stops bool) {
	other := t.named()
	switch {
	case other == nil:
		return true
	case other.detached:
		return reply(0, int(syscall.EINVAL))
	}
	other.detached = true
	return reply(0, 0)
}

func (t *thread) end() {
	if t.result = int64(arg(0)); t.process.threads[0] == t {
		t.model.Outlive()
	} else {
		t.model.End()
	}
}
