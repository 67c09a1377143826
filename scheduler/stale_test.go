package scheduler_test

import (
	"slices"

	"github.com/vscheck/vscheck/ipc"
)

// The families of a heap that is inspected.

func init() {
	families = append(families,
		family{name: "stale bytes", draw: drawHeapCall, setUp: setUpHeap,
			inspect: func(dice) ipc.Inspection { return ipc.Inspection{Detect: []string{"residual"}} }},
		family{name: "failing allocations", draw: drawAllocation, inspect: suffering("malloc")},
	)
}

const secondReadEnd, secondWriteEnd = 41, 42

func setUpHeap(d dice) []instruction {
	code := append(setUpPipe(d), on(readEnd, "move", func(t *ipc.Thread, fd ipc.FD) { t.Dup2(fd, secondReadEnd) }),
		on(writeEnd, "move", func(t *ipc.Thread, fd ipc.FD) { t.Dup2(fd, secondWriteEnd) }))
	return append(code, setUpPipe(d)...)
}

func (w *worker) heap() *ipc.Heap {
	if w.heaps == nil {
		w.heaps = map[*ipc.Process]*ipc.Heap{}
	}
	if p := w.t.Process(); w.heaps[p] == nil {
		w.heaps[p] = new(ipc.Heap)
	}
	return w.heaps[w.t.Process()]
}

func drawHeapCall(d dice) []instruction {
	size, ends := pick(d, 32, 32, 64), pick(d, [2]int{readEnd, writeEnd}, [2]int{secondReadEnd, secondWriteEnd})
	text := []byte(pick(d, "", "a text of the program's own"))
	free := func(data func(w *worker) []byte, what string) instruction {
		return do(func(w *worker) { w.heap().Free(w.t, ipc.FreedBlock{Size: size, Data: data(w)}, true) }, "free %d bytes with %s", size, what)
	}
	keep := func(w *worker) { w.block = slices.Clone(w.t.Data()); w.observeAll(w.block) }
	malloc := do(func(w *worker) { w.heap().Reuse(w.t, size) }, "malloc %d", size).then(keep)
	sendBlock := do(func(w *worker) { w.t.Write(w.descriptor(secondWriteEnd), w.block) }, "send the block")
	freeBlock := free(func(w *worker) []byte { return w.block }, "the block")
	return pick(d,
		[]instruction{free(func(*worker) []byte { return text }, string(text))},
		[]instruction{reading(ends[0], 8).then(keep), freeBlock, malloc, sendBlock}[:1+d.IntN(4)],
		[]instruction{malloc, sendBlock}, []instruction{malloc, freeBlock},
		[]instruction{writing(d, ends[1], 8)}, []instruction{writing(d, writeEnd, 8), reading(secondReadEnd, 8)})
}

func drawAllocation(d dice) []instruction {
	ask := do(func(w *worker) { w.t.AskForMemory("malloc", 1) }, "malloc")
	return pick(d, []instruction{ask}, []instruction{ask, failIf(false)}, []instruction{ask, store(d.object(), 1)}, []instruction{load(d.object()), ask})
}
