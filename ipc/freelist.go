package ipc

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// A FreeList is a stack of things to use again, as behind Go's sync.Pool.
type FreeList struct {
	object
	items  []any
	reused bool
}

// NewFreeList returns an empty list.
func (k *Kernel) NewFreeList(name Name) *FreeList {
	l := new(FreeList)
	k.register(&l.object, "pool", name)
	l.self = l
	return l
}

// Put posts the adding of an item.
func (l *FreeList) Put(t *Thread, item any) {
	t.post((*putItemOp)(l), "put", &l.object, 0)
	t.answer = item
}

// Get posts the removal of the newest item, which is the answer, or else nil is.
// The result is 1 the first time that this empties the list.
func (l *FreeList) Get(t *Thread) { t.post((*getItemOp)(l), "get", &l.object, 0) }

type (
	putItemOp FreeList
	getItemOp FreeList
)

func (l *FreeList) claim(o offer, writes bool) {
	o.add(0, true)
	o.Claim(l.resource(0, 0), writes)
	o.Holds(uint64(min(1, len(l.items))))
}

func (l *putItemOp) offer(_ *Thread, o offer) { (*FreeList)(l).claim(o, true) }

func (l *putItemOp) take(t *Thread, _ int) { l.items = append(l.items, t.answer) }

func (l *getItemOp) offer(_ *Thread, o offer) {
	(*FreeList)(l).claim(o, len(l.items) > 0)
	o.WritesIf(1)
}

func (l *getItemOp) take(t *Thread, _ int) {
	last := len(l.items) - 1
	if t.answer = nil; last < 0 {
		return
	}
	if t.answer, l.items = l.items[last], l.items[:last]; last == 0 && !l.reused {
		t.value, l.reused = 1, true
	}
}

func (l *getItemOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	if step.Value = "the last that was put"; len(l.items) == 0 {
		step.Value = "is empty"
	}
}

func (l *FreeList) inspect(*Kernel, int32) (name, text string) {
	return "", fmt.Sprint(len(l.items), " kept")
}
