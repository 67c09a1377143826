package ipc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A SyncMap is Go's sync.Map. Steps on different keys do not depend on each other.
type SyncMap struct {
	object
	entries []*MapEntry
}

// A MapEntry is a key's place in a map, whether or not it has a value.
type MapEntry struct {
	Key, Value any
	Present    bool

	owner   *SyncMap
	index   int
	arrival uint64 // tells by which step of which thread it became present, and not when
}

const (
	syncMapEntry = iota
	syncMapKeys  // stripes, which a listing writes, and a change of the set of keys reads
)

// NewSyncMap returns an empty map.
func (k *Kernel) NewSyncMap(name Name) *SyncMap {
	m := new(SyncMap)
	k.register(&m.object, "map", name)
	m.self = m
	return m
}

// NewEntry returns the place of a key that has had none. Until the map's first step, the caller may fill it.
func (m *SyncMap) NewEntry(key any) *MapEntry {
	e := &MapEntry{Key: key, owner: m, index: len(m.entries), arrival: uint64(len(m.entries))}
	m.entries = append(m.entries, e)
	return e
}

func (m *SyncMap) keys() stripes                 { return stripes{&m.object, syncMapKeys} }
func (e *MapEntry) resource() scheduler.Resource { return e.owner.resource(syncMapEntry, e.index) }

// A MapCondition says when a use of an entry changes it.
type MapCondition uint8

const (
	ChangeNever MapCondition = iota
	ChangeAlways
	ChangeIfAbsent
	ChangeIfPresent
	ChangeIfEqual // to Old
)

// A MapUse is one operation on an entry. The change gives it Value, unless it deletes.
type MapUse struct {
	Verb       string
	Entry      *MapEntry
	When       MapCondition
	Deletes    bool
	Old, Value any

	// These are the results.
	Previous       any
	Found, Changed bool
}

// Post posts the operation.
func (u *MapUse) Post(t *Thread) { t.post(u, u.Verb, &u.Entry.owner.object, 0) }

func (u *MapUse) changes() bool {
	switch u.When {
	case ChangeIfAbsent:
		return !u.Entry.Present
	case ChangeIfPresent:
		return u.Entry.Present
	case ChangeIfEqual:
		return u.Entry.Present && areEqual(u.Entry.Value, u.Old)
	}
	return u.When == ChangeAlways
}

// areEqual is false for values that cannot be compared.
func areEqual(a, b any) bool {
	defer func() { _ = recover() }()
	return a == b
}

func (u *MapUse) offer(t *Thread, o offer) {
	e, changes := u.Entry, u.changes()
	o.add(0, true)
	c := t.beginOffer(o)
	if changes && u.Deletes == e.Present {
		e.owner.keys().useAll(c, false)
	}
	if u.When == ChangeIfEqual {
		c.use(e.resource(), changes)
		return
	}
	if o.Claim(e.resource(), changes); e.Present {
		o.Holds(1)
	}
	switch u.When {
	case ChangeIfAbsent:
		o.WritesIf(0)
	case ChangeIfPresent:
		o.WritesIf(1)
	}
}

func (u *MapUse) take(t *Thread, _ int) {
	e := u.Entry
	if u.Previous, u.Found, u.Changed = e.Value, e.Present, u.changes(); !u.Changed {
		return
	}
	if !e.Present {
		e.arrival = 1<<63 | uint64(t.lineage)<<31 | uint64(t.steps)
	}
	e.Value, e.Present = u.Value, !u.Deletes
}

func (u *MapUse) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Object += "[" + formatSent(u.Entry.Key) + "]"
	switch changes := u.changes(); {
	case changes && !u.Deletes:
		step.Value = formatSent(u.Value)
	case !u.Entry.Present:
		step.Value = "is absent"
	case changes:
		step.Value = "was " + formatSent(u.Entry.Value)
	default:
		step.Value = "is " + formatSent(u.Entry.Value)
	}
}

// present lists the entries that have values, in an order that equivalent schedules share.
func (m *SyncMap) present() []*MapEntry {
	entries := slices.DeleteFunc(slices.Clone(m.entries), func(e *MapEntry) bool { return !e.Present })
	slices.SortFunc(entries, func(a, b *MapEntry) int { return cmp.Compare(a.arrival, b.arrival) })
	return entries
}

// List posts a look at which keys are present. The answer is their entries, as a []*MapEntry.
func (m *SyncMap) List(t *Thread) {
	t.callOn(&m.object, "range", func(c *call) (int64, Errno) {
		if c.write(m.keys().of(t)); c.commits() {
			t.answer = m.present()
		}
		return 0, 0
	})
}

// Clear posts the deletion of all keys.
func (m *SyncMap) Clear(t *Thread) {
	t.callOn(&m.object, "clear", func(c *call) (int64, Errno) {
		m.keys().useAll(c, true)
		for _, e := range m.present() {
			if c.write(e.resource()); c.commits() {
				e.Value, e.Present = nil, false
			}
		}
		return 0, 0
	})
}

func (m *SyncMap) inspect(*Kernel, int32) (name, text string) {
	return "", listSome(m.present(), func(e *MapEntry) string {
		return fmt.Sprintf("%s: %s", formatSent(e.Key), formatSent(e.Value))
	})
}
