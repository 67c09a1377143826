//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"time"

	"github.com/vscheck/vscheck/ipc"
)

// A process is the C side of a process of the model.
type process struct {
	program    *Program
	name       string // under which it can exec itself, if it has no file
	memory     C.vs_memory
	space      ipc.Space
	divergence time.Duration
	touches    *C.struct_vs_touch // where its accesses are noted; nil if races are not checked
	sites      *C.uint8_t         // nil unless races are explored
	threads    []*thread          // the first is the main one
	slots      slotSet
	objects    []object // by the number in their handles
	heap       ipc.Heap
}

var spareProcesses freeList[process]

func newProcess(program *Program, kernel *ipc.Kernel, memory C.vs_memory) *process {
	p := spareProcesses.get()
	*p = process{
		program: program, memory: memory, divergence: kernel.Config().Divergence,
		threads: p.threads[:0], slots: p.slots[:0], objects: p.objects[:0],
	}
	if !kernel.Config().NoRaces {
		p.touches = touchBuffer
	}
	kernel.InitSpace(&p.space, p, program.grain)
	if kernel.Config().ExploreRaces {
		p.exploreRaces(kernel)
	}
	return p
}

func (p *process) release() {
	C.vs_memory_free(p.memory)
	p.threads = p.threads[:0]
	spareProcesses.put(p)
}

func init() {
	onStep("fork", (*thread).fork, onSuccess((*thread).finishFork))
	onStep("exit", func(t *thread) { t.model.Exit(arg(0)) }, nil)
	onCall("getpid", func(t *thread) int64 { return int64(t.model.Process().PID()) })
	onCall("gettid", func(t *thread) int64 { return int64(t.model.TID()) })
	onStep("getppid", func(t *thread) { t.model.ParentPID() }, nil)
	onStep("getpgid", func(t *thread) { t.model.ProcessGroup(arg(0), arg(1) != 0) }, nil)
	onStep("setpgid", func(t *thread) { t.model.SetProcessGroup(arg(0), arg(1)) }, nil)
	onStep("setsid", func(t *thread) { t.model.NewSession() }, nil)
	onStep("waitpid", func(t *thread) { t.model.Wait(arg(0), arg(1) != 0) }, (*thread).finishWait)
}

func (t *thread) fork() {
	child := spareThreads.get()
	// The child's first step has the result 0, which is what fork returns to it.
	*child = thread{state: t.state, process: t.process, slot: t.slot, children: t.children, detached: t.detached, cancellation: t.cancellation}
	t.model.Fork("child", child)
	t.model.MayFail()
}

func (t *thread) finishFork() {
	parent, model := t.process, t.model.Child()
	memory := C.vs_memory_fork(parent.memory)
	if memory == 0 {
		t.refuseMemory()
		return
	}
	p := newProcess(parent.program, model.Kernel(), memory)
	p.name, p.heap, p.slots = parent.name, parent.heap, append(p.slots, parent.slots...)
	for _, o := range parent.objects {
		p.objects = append(p.objects, o.clone(t.model, model))
	}
	model.Body().(*thread).enter(p, model)
}

func (t *thread) finishWait() {
	if pid, errno := t.model.Result(); pid > 0 && errno == 0 {
		child := t.model.Child().Process()
		replyArgs(child.WaitStatus(), child.Users().Real)
	}
}
