package gohost

import (
	"unsafe"

	"github.com/vscheck/vscheck/ipc"
)

// channelBindings is a hash table from addresses to the model's channels. It keeps
// what is at them alive, so none is used again. Every operation looks here, and a map is too slow for that.
type channelBindings struct {
	slots []channelBinding // a power of two of them, at most half in use
	used  int
}

type channelBinding struct {
	address unsafe.Pointer
	model   *ipc.Channel
}

func (b *channelBindings) reset() {
	if b.slots == nil {
		b.slots = make([]channelBinding, 16)
	} else if b.used > 0 {
		clear(b.slots)
	}
	b.used = 0
}

func (b *channelBindings) slot(address unsafe.Pointer) *channelBinding {
	for i := uint64(uintptr(address)) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if s := &b.slots[i&uint64(len(b.slots)-1)]; s.address == address || s.address == nil {
			return s
		}
	}
}

func (b *channelBindings) find(address unsafe.Pointer) *ipc.Channel { return b.slot(address).model }

func (b *channelBindings) add(address unsafe.Pointer, model *ipc.Channel) {
	if b.used++; 2*b.used > len(b.slots) {
		old := b.slots
		b.slots = make([]channelBinding, 2*len(old))
		for _, s := range old {
			if s.address != nil {
				*b.slot(s.address) = s
			}
		}
	}
	*b.slot(address) = channelBinding{address, model}
}
