package vs

import (
	"fmt"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// Buffers is a pool of byte slices of one size, which clears none of them. The
// detector residual reports bytes that one user leaves in a buffer, and another sends.
type Buffers struct {
	binding
	name  string
	size  int
	model *ipc.FreeList
}

type freedBuffer struct {
	data      []byte
	leftovers ipc.Leftovers
}

// NewBuffers returns an empty pool of buffers of this size.
func NewBuffers(name string, size int) *Buffers { return &Buffers{name: name, size: size} }

func (b *Buffers) in(t *ipc.Thread) *ipc.FreeList {
	if b.expired(t) {
		if b.size < 1 {
			refuse(t, fmt.Sprintf("the buffers of %s have %d bytes: they need at least 1", b.name, b.size))
		}
		b.model = t.Kernel().NewFreeList(ipc.Name{Text: b.name})
	}
	return b.model
}

// Get returns the buffer that was put last, at its full length, or else a new one of zeros.
func (b *Buffers) Get() []byte {
	t := current()
	b.in(t).Get(t)
	t.Park()
	freed, found := t.Answer().(*freedBuffer)
	if !found {
		return make([]byte, b.size)
	}
	freed.leftovers.Inherit(t)
	return freed.data
}

// Put gives back a buffer, or a slice that begins where it does.
func (b *Buffers) Put(buffer []byte) {
	t := current()
	list := b.in(t)
	if cap(buffer) < b.size {
		refuse(t, fmt.Sprintf("%s is given a buffer of %d bytes: it needs %d", b.name, cap(buffer), b.size))
	}
	freed := &freedBuffer{data: buffer[:b.size]}
	if t.Kernel().Detects(scheduler.Residual) {
		freed.leftovers.Add(t, freed.data, nil)
	}
	list.Put(t, freed)
	t.Park()
}
