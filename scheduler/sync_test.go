package scheduler_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The families of instructions on the objects of Go's package sync.

type syncs struct {
	group      *ipc.WaitGroup
	rwmutex    *ipc.RWMutex
	ticketCond *ipc.TicketCond
	freeList   *ipc.FreeList
	syncMap    *ipc.SyncMap
	entries    [2]*ipc.MapEntry
}

func init() {
	families = append(families,
		family{name: "wait groups", draw: drawGroupCall, setUp: setUpWaitGroup},
		family{name: "read-write mutexes", draw: drawRWMutexCall, setUp: setUpRWMutex},
		family{name: "ticket conditions", draw: drawTicketCall, setUp: setUpTicketCond},
		family{name: "free lists", draw: drawFreeListCall, setUp: setUpFreeList},
		family{name: "maps", draw: drawMapCall, setUp: setUpSyncMap})
}

// inseparable begins with an instruction that a skip may pass over, and that a child may be given alone.
func inseparable(code ...instruction) []instruction {
	return append([]instruction{{text: "nothing"}}, code...)
}

func setUpWaitGroup(d dice) []instruction {
	count := d.IntN(4)
	return making(func(w *worker) { w.group = w.NewWaitGroup(ipc.Name{}, count) }, "wait group at %d", count)
}

func addToGroup(delta int) instruction {
	return do(func(w *worker) { w.group.Add(w.t, delta) }, "add %d to group", delta)
}

func drawGroupCall(d dice) []instruction {
	add, done := addToGroup(1), addToGroup(-1)
	switch d.IntN(8) {
	case 0, 1:
		return inseparable(do(func(w *worker) { w.group.Arrive(w.t) }, "arrive at group"), do(func(w *worker) { w.group.Leave(w.t) }, "leave group"))
	case 2:
		code := pick(d, []instruction{done}, []instruction{done}, []instruction{add, done})
		return []instruction{add, drawChild(d, script{code: code})[0]}
	}
	return one(d, add, add, add, done, done, done, done, done, addToGroup(d.IntN(5)-2))
}

func setUpRWMutex(d dice) []instruction {
	written, readers := d.IntN(8) == 0, pick(d, 0, 0, 0, 0, 1, 2)
	return making(func(w *worker) { w.rwmutex = w.NewRWMutex(ipc.Name{}, written, readers) }, "rwmutex, written %v, %d readers", written, readers)
}

func onRWMutex(post func(*ipc.RWMutex, *ipc.Thread), verb string) instruction {
	return do(func(w *worker) { post(w.rwmutex, w.t) }, "%s rwmutex", verb)
}

var (
	readLock, readUnlock   = onRWMutex((*ipc.RWMutex).ReadLock, "read-lock"), onRWMutex((*ipc.RWMutex).ReadUnlock, "read-unlock")
	writeLock, writeUnlock = onRWMutex((*ipc.RWMutex).Lock, "lock"), onRWMutex((*ipc.RWMutex).Unlock, "unlock")
)

func drawRWMutexCall(d dice) []instruction {
	tryRead, tryWrite := onRWMutex((*ipc.RWMutex).TryReadLock, "try-read-lock"), onRWMutex((*ipc.RWMutex).TryLock, "try-lock")
	switch d.IntN(8) {
	case 0, 1:
		return []instruction{pick(d, readLock, readLock, tryRead), skipUnlessZero, readUnlock}
	case 2:
		return []instruction{pick(d, writeLock, writeLock, tryWrite), skipUnlessZero, writeUnlock}
	case 3:
		return []instruction{writeLock, do(func(w *worker) { w.t.SleepUntil(1) }, "sleep until 1"), writeUnlock}
	}
	return one(d, readLock, readLock, readUnlock, readUnlock, writeLock, writeUnlock, tryRead, tryWrite)
}

func setUpTicketCond(dice) []instruction {
	return making(func(w *worker) { w.ticketCond = w.NewTicketCond(ipc.Name{}) }, "ticket condition")
}

func drawTicketCall(d dice) []instruction {
	if d.IntN(2) == 0 {
		return inseparable(
			do(func(w *worker) { w.ticketCond.Draw(w.t) }, "draw ticket").then(func(w *worker) { w.ticket = w.last }),
			do(func(w *worker) { w.ticketCond.Await(w.t, w.ticket) }, "await ticket"))
	}
	return one(d, do(func(w *worker) { w.ticketCond.Signal(w.t) }, "call first"), do(func(w *worker) { w.ticketCond.Broadcast(w.t) }, "call all"))
}

func setUpFreeList(dice) []instruction {
	return making(func(w *worker) { w.freeList = w.NewFreeList(ipc.Name{}) }, "free list")
}

func (w *worker) observeInt(value any) {
	n, _ := value.(int)
	w.observe(int64(n))
}

func drawFreeListCall(d dice) []instruction {
	item := 1 + d.IntN(9)
	return one(d, do(func(w *worker) { w.freeList.Put(w.t, item) }, "put %d", item),
		do(func(w *worker) { w.freeList.Get(w.t) }, "get").then(func(w *worker) { w.observeInt(w.t.Answer()) }))
}

func setUpSyncMap(d dice) []instruction {
	filled := d.IntN(3)
	return making(func(w *worker) {
		w.syncMap = w.NewSyncMap(ipc.Name{})
		for key := range w.entries {
			if w.entries[key] = w.syncMap.NewEntry(key); key < filled {
				w.entries[key].Value, w.entries[key].Present = 1, true
			}
		}
	}, "map of %d", filled)
}

func drawMapUse(d dice, when ipc.MapCondition) instruction {
	key, deletes := d.object(), when == ipc.ChangeIfPresent || when == ipc.ChangeIfEqual && d.IntN(2) == 0
	use := ipc.MapUse{Verb: "use", When: when, Deletes: deletes, Old: 1 + d.IntN(2)}
	if !deletes {
		use.Value = 1 + d.IntN(2)
	}
	return do(func(w *worker) {
		w.mapUse = use
		w.mapUse.Entry = w.entries[key]
		w.mapUse.Post(w.t)
	}, "use key %d: %+v", key, use).then(func(w *worker) { w.observeInt(w.mapUse.Previous) })
}

func drawMapCall(d dice) []instruction {
	list := do(func(w *worker) { w.syncMap.List(w.t) }, "list").then(func(w *worker) {
		for _, e := range w.t.Answer().([]*ipc.MapEntry) {
			w.observeInt(e.Key)
		}
	})
	if d.IntN(4) == 0 {
		return one(d, list, list, do(func(w *worker) { w.syncMap.Clear(w.t) }, "clear"))
	}
	return []instruction{drawMapUse(d, ipc.MapCondition(d.IntN(5)))}
}

// The usual uses of package sync conflict only over claims, so the faster reduction serves them.
func TestSyncMakesClaims(t *testing.T) {
	for n := range uint64(max(*programs/40, 1)) {
		d := dice{rand.New(rand.NewPCG(*seed, n))}
		p := program{threads: make([]script, 2+d.IntN(3)), before: append(setUpFreeList(d), setUpSyncMap(d)...)}
		p.before = append(p.before, making(func(w *worker) { w.rwmutex = w.NewRWMutex(ipc.Name{}, false, 0) }, "rwmutex")...)
		for range 4 + d.IntN(4) {
			s, use := &p.threads[d.IntN(len(p.threads))], drawMapUse(d, ipc.MapCondition(d.IntN(int(ipc.ChangeIfEqual))))
			s.code = append(s.code, pick(d, []instruction{use}, []instruction{use}, drawFreeListCall(d),
				[]instruction{readLock, use, readUnlock}, []instruction{readLock, readLock, readUnlock, readUnlock}, []instruction{writeLock, writeUnlock})...)
		}
		if _, err := compare(p, "dpor", 100, 4000, true); err != nil {
			t.Fatalf("program %d: %v\n%v", n, err, p)
		}
		if !scheduler.StaysOptimal(newMachine(p)) {
			t.Fatalf("program %d needs source sets\n%v", n, p)
		}
	}
}
