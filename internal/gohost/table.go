package gohost

import "unsafe"

// A table has an entry for each address that this execution has used. It keeps
// what is there alive, so that no address comes to mean something else. It is
// no Go map, since the race detector watches those.
type table[T any] struct {
	slots   []*tableEntry[T] // open addressing; at most half are in use
	entries []*tableEntry[T] // in the order of first use, and then spare ones
	used    int
}

type tableEntry[T any] struct {
	address unsafe.Pointer
	slot    int
	value   T
}

// newTable returns a table that is emptied as each execution begins. Unless forget is nil, it is first given each entry.
func newTable[T any](forget func(*T)) *table[T] {
	t := &table[T]{slots: make([]*tableEntry[T], 64)}
	beginnings = append(beginnings, func() {
		for _, e := range t.entries[:t.used] {
			if forget != nil {
				forget(&e.value)
			}
			t.slots[e.slot], *e = nil, tableEntry[T]{}
		}
		t.used = 0
	})
	return t
}

// at returns the entry for an address, which is zero at first, and does not move during the execution.
func (t *table[T]) at(address unsafe.Pointer) *T {
	if e := t.slots[t.slotOf(address)]; e != nil {
		return &e.value
	}
	return t.add(address)
}

// find returns the entry for an address, or nil if there is none yet.
func (t *table[T]) find(address unsafe.Pointer) *T {
	if e := t.slots[t.slotOf(address)]; e != nil {
		return &e.value
	}
	return nil
}

func (t *table[T]) slotOf(address unsafe.Pointer) int {
	mask := len(t.slots) - 1
	slot := int(uint64(uintptr(address))*0x9e3779b97f4a7c15>>33) & mask
	for t.slots[slot] != nil && t.slots[slot].address != address {
		slot = (slot + 1) & mask
	}
	return slot
}

func (t *table[T]) add(address unsafe.Pointer) *T {
	if 2*t.used >= len(t.slots) {
		t.slots = make([]*tableEntry[T], 2*len(t.slots))
		for _, e := range t.entries[:t.used] {
			t.place(e)
		}
	}
	if t.used == len(t.entries) {
		t.entries = append(t.entries, new(tableEntry[T]))
	}
	e := t.entries[t.used]
	e.address, t.used = address, t.used+1
	t.place(e)
	return &e.value
}

func (t *table[T]) place(e *tableEntry[T]) {
	e.slot = t.slotOf(e.address)
	t.slots[e.slot] = e
}

// all yields the entries in the order of their first use.
func (t *table[T]) all(yield func(*T) bool) {
	for _, e := range t.entries[:t.used] {
		if !yield(&e.value) {
			return
		}
	}
}
