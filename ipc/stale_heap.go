package ipc

import "slices"

// A Heap is what the freed blocks of a C process could hand back on Linux. The model's own
// allocator reuses nothing so soon. A copy of the value is a copy of the heap, as fork makes.
//
// It only grows: since any later malloc might get a block, none uses it up.
type Heap struct{ bins []bin }

// A bin stands for all freed blocks of one size, laid over each other.
type bin struct {
	size   int
	stains layer
}

// A Freeing is a way in which a block goes back to the heap.
type Freeing int

// The last is for the buffer of a stream.
const (
	ByFree Freeing = iota
	ByRealloc
	ByFclose
)

// A FreedBlock is what free is given, or what another function leaves behind.
type FreedBlock struct {
	Size int
	Data []byte // its first bytes
	By   Freeing
}

var processHeap = newPart()

// glibc's smallest chunk, and how much of any it overwrites with its own pointers.
const smallestChunk, chunkPointers = 24, 16

// binSize is the size of the chunk that glibc uses for a block.
func binSize(size int) int { return max(smallestChunk, (size+7)&^15+8) }

// with returns the heap after a block is freed, and the stains that this made.
func (h Heap) with(t *Thread, block FreedBlock, freed moment) (next Heap, made []*stain, changed bool) {
	scraps := t.scraps(block.Data, freed)
	for _, r := range scraps {
		r.by = block.By
	}
	at, found := slices.BinarySearchFunc(h.bins, binSize(block.Size), func(b bin, size int) int { return b.size - size })
	if next.bins = slices.Clone(h.bins); !found {
		next.bins = slices.Insert(next.bins, at, bin{size: binSize(block.Size)})
	}
	next.bins[at].stains, made = next.bins[at].stains.with(scraps)
	return next, made, !found || len(made) > 0
}

// Free reports whether freeing the block is a step, and posts that. It is one among threads,
// and otherwise only if it leaves anything new behind. The data must not change afterwards.
func (h *Heap) Free(t *Thread, block FreedBlock, threaded bool) (posted bool) {
	if !threaded {
		if next, made, _ := h.with(t, block, t.now()); len(made) == 0 {
			*h = next
			return false
		}
	}
	verb := [...]string{ByFree: "free", ByRealloc: "realloc", ByFclose: "free"}[block.By]
	t.syscall(verb, block.Size, func(c *call) (int64, Errno) {
		next, made, changed := h.with(t, block, t.now())
		c.use(c.process.resource(processHeap), changed)
		if c.show("%d bytes", block.Size); len(made) > 0 {
			c.show("%d bytes, not cleared", block.Size)
		}
		if c.commits() {
			*h = next
			t.learnDyes(made)
		}
		return 0, 0
	})
	return true
}

func (t *Thread) learnDyes(stains []*stain) {
	for _, s := range stains {
		t.kernel.Assume(assumeDye)
		tableOf[staleTable](t.kernel).learn(s)
	}
}

// Reuse posts the step of an allocation among threads. [Thread.Data] then returns the block's [Heap.Leftovers].
func (h *Heap) Reuse(t *Thread, size int) {
	t.syscall("malloc", size, func(c *call) (int64, Errno) {
		c.read(c.process.resource(processHeap))
		if c.show("%d bytes", size); c.commits() {
			t.data = h.Leftovers(size)
		}
		return 0, 0
	})
}

// Leftovers returns what a new block begins with. The rest of it is zeros.
//
// A block of the same size comes back as it lay. One of another size can be split or merged, so
// its bytes are wrapped around. Once its own size has been freed, glibc prefers that, and of
// the other sizes only what the program received into them still counts.
func (h *Heap) Leftovers(size int) (data []byte) {
	own := slices.IndexFunc(h.bins, func(b bin) bool { return b.size == binSize(size) })
	put := func(at int, s *stain) {
		if s == nil || at >= size {
			return
		}
		if data = append(data, make([]byte, max(0, at+1-len(data)))...); data[at] == 0 {
			data[at] = s.dyeAt(at)
		}
	}
	if own >= 0 {
		for at, s := range h.bins[own].stains {
			put(at, s)
		}
	}
	for i, b := range slices.Backward(h.bins) {
		for at, s := range b.stains {
			if i != own && size > 0 && (b.size > smallestChunk || at >= chunkPointers) && (own < 0 || s.wasReceived()) {
				put(at%size, s)
			}
		}
	}
	return data
}

func (s *stain) wasReceived() bool {
	for s != nil && (s.source == nil || s.by == ByFclose) {
		s = s.earlier
	}
	return s != nil
}
