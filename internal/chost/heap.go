//go:build cgo && linux && amd64

package chost

// #include "host.h"
import "C"

import (
	"slices"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The requests of a heap that is being inspected.
func init() {
	onStep("heap_ask", func(t *thread) { t.model.AskForMemory(text(), arg(0)) }, nil)
	onRequest("heap_free", (*thread).freeBlock, nil)
	onRequest("heap_reuse", (*thread).reuseBlock, onSuccess((*thread).replyRead))
}

// heapInspection tells a new process's library what is asked of its heap.
func (t *thread) heapInspection() (flags int) {
	if t.model.Kernel().Detects(scheduler.Residual) && (t.process.program.opensChannels || t.model.HasPeers()) {
		flags |= C.VS_HEAP_REMEMBERS
	}
	if t.model.Kernel().AllocationsFail() {
		flags |= C.VS_HEAP_FAILS
	}
	return flags
}

// opensChannels reports whether a program can get a peer by itself.
func (im *image) opensChannels() bool {
	return slices.ContainsFunc([]string{"socket", "pipe", "popen", "msg", "mq_", "open", "__open", "fopen", "freopen", "creat"}, im.importsPrefix)
}

func (t *thread) freeBlock() (stops bool) {
	block := ipc.FreedBlock{Size: arg(0), Data: slices.Clone(data[byte]()), By: ipc.Freeing(arg(1))}
	return t.process.heap.Free(t.model, block, arg(2) != 0) || reply(0, 0)
}

func (t *thread) reuseBlock() (stops bool) {
	if threaded := arg(1) != 0; threaded {
		t.process.heap.Reuse(t.model, arg(0))
		return true
	}
	replyBytes(t.process.heap.Leftovers(arg(0)))
	return reply(0, 0)
}
