package gohost

import (
	"hash/maphash"
	"sync"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	syncmodel "github.com/vscheck/vscheck/internal/standin/sync/model"
	"github.com/vscheck/vscheck/ipc"
)

// A syncMap is the model of a sync.Map. The real one is kept up to date, but out of the race detector's
// sight: which of its keys share a node is left to chance. Each entry orders its own uses instead.
type syncMap struct {
	*ipc.SyncMap
	state   string          // the bytes of the value, which change as it is first used or overwritten
	copied  bool            // two values share its contents
	entries []*ipc.MapEntry // by hash, with open addressing; at most half are in use
	used    int
	spare   []*ipc.MapUse
}

var (
	syncMaps = newTable[*syncMap](nil)
	keySeed  = maphash.MakeSeed()
)

func stateOf(m *sync.Map) string {
	return unsafe.String((*byte)(unsafe.Pointer(m)), unsafe.Sizeof(*m))
}

func (s *syncMap) note(m *sync.Map) { s.state = string([]byte(stateOf(m))) }

func bindMap(m *sync.Map) (*ipc.Thread, *syncMap) {
	t, s := ipc.Current(), syncMaps.at(unsafe.Pointer(m))
	if *s == nil || (*s).state != stateOf(m) {
		*s = adoptMap(t.Kernel(), m)
	}
	return t, *s
}

func adoptMap(k *ipc.Kernel, m *sync.Map) *syncMap {
	state := string([]byte(stateOf(m)))
	fresh := state == stateOf(new(sync.Map))
	hook.Mute()
	defer hook.Unmute()
	if !fresh {
		for original := range syncMaps.all {
			if *original != nil && (*original).state == state {
				(*original).copied = true
				return *original
			}
		}
	}
	s := &syncMap{SyncMap: k.NewSyncMap(k.NameByReceiver()), entries: make([]*ipc.MapEntry, 8)}
	for _, key := range syncmodel.Keys(m) {
		e := s.entry(key)
		e.Value, e.Present = m.Load(key)
	}
	s.note(m)
	return s
}

// entry panics if the key cannot be hashed.
func (s *syncMap) entry(key any) *ipc.MapEntry {
	slot := s.slot(key)
	if *slot != nil {
		return *slot
	}
	e := s.NewEntry(key)
	if *slot, s.used = e, s.used+1; 2*s.used > len(s.entries) {
		old := s.entries
		s.entries = make([]*ipc.MapEntry, 2*len(old))
		for _, e := range old {
			if e != nil {
				*s.slot(e.Key) = e
			}
		}
	}
	return e
}

func (s *syncMap) slot(key any) **ipc.MapEntry {
	for at := maphash.Comparable(keySeed, key); ; at++ {
		if slot := &s.entries[at&uint64(len(s.entries)-1)]; *slot == nil || (*slot).Key == key {
			return slot
		}
	}
}

var mapUses = [...]ipc.MapUse{
	syncmodel.Load:             {Verb: "load"},
	syncmodel.Store:            {Verb: "store", When: ipc.ChangeAlways},
	syncmodel.Swap:             {Verb: "swap", When: ipc.ChangeAlways},
	syncmodel.LoadOrStore:      {Verb: "load-or-store", When: ipc.ChangeIfAbsent},
	syncmodel.Delete:           {Verb: "delete", When: ipc.ChangeIfPresent, Deletes: true},
	syncmodel.LoadAndDelete:    {Verb: "load-and-delete", When: ipc.ChangeIfPresent, Deletes: true},
	syncmodel.CompareAndSwap:   {Verb: "cas", When: ipc.ChangeIfEqual},
	syncmodel.CompareAndDelete: {Verb: "compare-and-delete", When: ipc.ChangeIfEqual, Deletes: true},
}

// use takes a step, and returns the operation with its results.
func (s *syncMap) use(t *ipc.Thread, use ipc.MapUse) ipc.MapUse {
	var posted *ipc.MapUse
	if last := len(s.spare) - 1; last >= 0 {
		posted, s.spare = s.spare[last], s.spare[:last]
	} else {
		posted = new(ipc.MapUse)
	}
	*posted = use
	posted.Post(t)
	t.Park()
	s.spare = append(s.spare, posted)
	if hook.Acquire(unsafe.Pointer(use.Entry)); posted.Changed {
		hook.Release(unsafe.Pointer(use.Entry))
	}
	hook.Acquire(unsafe.Pointer(s))
	return *posted
}

func (syncs) Use(m *sync.Map, method syncmodel.Method, key, old, value any) (any, bool) {
	t, s := bindMap(m)
	use := mapUses[method]
	use.Entry, use.Old, use.Value = s.entry(key), old, value
	if use = s.use(t, use); use.Changed && s.state == stateOf(m) {
		if hook.Mute(); use.Deletes {
			m.Delete(key)
		} else {
			m.Store(key, value)
		}
		hook.Unmute()
	}
	switch {
	case use.When == ipc.ChangeIfEqual:
		// This panics if they cannot be compared.
		return nil, use.Found && use.Previous == old
	case method == syncmodel.LoadOrStore && !use.Found:
		return value, false
	}
	return use.Previous, use.Found
}

// Range leaves out the keys that are added meanwhile, as Go allows.
func (syncs) Range(m *sync.Map, f func(key, value any) bool) {
	t, s := bindMap(m)
	s.List(t)
	t.Park()
	lang.Threads.Assume("one map order")
	for _, e := range s.entries {
		if hook.Racing && e != nil && !e.Present {
			hook.Acquire(unsafe.Pointer(e))
		}
	}
	hook.Acquire(unsafe.Pointer(s))
	for _, e := range t.Answer().([]*ipc.MapEntry) {
		use := mapUses[syncmodel.Load]
		use.Entry = e
		if use = s.use(t, use); use.Found && !f(e.Key, use.Previous) {
			return
		}
	}
}

func (syncs) Clear(m *sync.Map) {
	t, s := bindMap(m)
	if s.copied {
		refuse("Clear of a sync.Map that has been copied after its first use")
	}
	s.Clear(t)
	t.Park()
	if hook.Release(unsafe.Pointer(s)); s.state == stateOf(m) {
		hook.Mute()
		m.Clear()
		hook.Unmute()
		s.note(m)
	}
}
