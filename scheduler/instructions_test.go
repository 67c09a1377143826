package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/vscheck/vscheck/ipc"
)

// Every kind of operation has an instruction here, and a family that draws it.

func do(post func(*worker), format string, args ...any) instruction {
	return instruction{text: fmt.Sprintf(format, args...), post: post}
}

func (in instruction) then(done func(*worker)) instruction {
	in.done = done
	return in
}

func atomic(kind ipc.AtomicKind, v int, operand, expected uint64) instruction {
	return do(func(w *worker) {
		w.t.Atomic(ipc.Atomic{Kind: kind, Space: &w.space, Address: uint64(v), Size: 1, Operand: operand, Expected: expected})
	}, "%s v%d %d %d", kind, v, operand, expected).then(func(w *worker) {
		was := w.variables[v]
		if kind != ipc.Store {
			w.last = int64(was)
		}
		switch {
		case kind == "add":
			w.variables[v] += operand
		case kind == ipc.Store, kind == ipc.CompareAndSwap && was == expected:
			w.variables[v] = operand
		}
	})
}

// wide reads or clears the first two variables at once.
func wide(kind ipc.AtomicKind) instruction {
	return do(func(w *worker) { w.t.Atomic(ipc.Atomic{Kind: kind, Space: &w.space, Size: 2}) }, "wide %s", kind).then(func(w *worker) {
		if w.last = int64(w.variables[0]<<8 + w.variables[1]); kind == ipc.Store {
			w.variables[0], w.variables[1] = 0, 0
		}
	})
}

func load(v int) instruction            { return atomic(ipc.Load, v, 0, 0) }
func store(v int, n uint64) instruction { return atomic(ipc.Store, v, n, 0) }

func lock(i int) instruction { return do(func(w *worker) { w.mutexes[i].Lock(w.t) }, "lock m%d", i) }
func tryLock(i int) instruction {
	return do(func(w *worker) { w.mutexes[i].TryLock(w.t) }, "trylock m%d", i)
}
func unlock(i int) instruction {
	return do(func(w *worker) { w.mutexes[i].Unlock(w.t) }, "unlock m%d", i)
}
func post(i int) instruction {
	return do(func(w *worker) { w.semaphores[i].Release(w.t) }, "post s%d", i)
}
func toss(n int) instruction { return do(func(w *worker) { w.t.Toss(n) }, "toss %d", n) }
func exit(n int) instruction { return do(func(w *worker) { w.t.Exit(n) }, "exit %d", n) }

func failIf(zero bool) instruction {
	return instruction{text: fmt.Sprint("fail if zero is ", zero), fail: true, onZero: zero}
}

// An arm is a case on queue number queue; it sends value, or receives if that is 0.
type arm struct{ queue, value int }

func (a arm) in(w *worker) ipc.Case {
	return ipc.Case{Queue: w.queues[a.queue], Send: a.value != 0, Message: ipc.Message{Value: a.value}}
}

func noteReceived(arms ...arm) func(*worker) {
	return func(w *worker) {
		if arms[w.last].value == 0 {
			w.observe(int64(w.t.Message().Value.(int)))
		}
	}
}

func choose(arms ...arm) instruction {
	return do(func(w *worker) {
		cases := make([]ipc.Case, 0, 3)
		for _, a := range arms {
			cases = append(cases, a.in(w))
		}
		w.t.Select(cases)
	}, "select %v", arms).then(noteReceived(arms...))
}

func send(queue int) instruction    { return choose(arm{queue, 1}) }
func receive(queue int) instruction { return choose(arm{queue, 0}) }
func poll() instruction             { return do(func(w *worker) { w.t.Poll(w.queues[:]) }, "poll") }

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func one(d dice, choices ...instruction) []instruction { return []instruction{pick(d, choices...)} }

// object favours the first of two, so that threads meet.
func (d dice) object() int { return d.IntN(3) / 2 }

func (d dice) arm() arm { return arm{d.IntN(2), d.IntN(2) * (1 + d.IntN(9))} }

// A family draws a few instructions on one kind of object.
type family struct {
	name string
	draw func(d dice) []instruction
	// setUp makes its objects, and keep draws the closing of descriptors that a process begins with.
	setUp, keep func(d dice) []instruction
	compose     func(d dice) *ensemble
	inspect     func(d dice) ipc.Inspection
}

const (
	noWait, undo, cutShort, except = 0o4000, 0x1000, 0o10000, 0o20000
	create, exclusive              = 0o1000, 0o2000
)

var families = []family{
	{name: "atomics", draw: func(d dice) []instruction {
		v, n := d.object(), uint64(d.IntN(3))
		return one(d, load(v), load(v), store(v, n), atomic("add", v, 1, 0), atomic(ipc.CompareAndSwap, v, n, uint64(d.IntN(2))), wide(pick(d, ipc.Load, ipc.Load, ipc.Store)))
	}},
	{name: "hidden state", draw: func(d dice) []instruction {
		writes := d.IntN(2) == 0
		return one(d, do(func(w *worker) { w.t.Touch(&w.space, 0, writes) }, "touch %v", writes).then(func(w *worker) {
			if w.last = w.hidden; writes {
				w.hidden++
			}
		}))
	}},
	{name: "mutexes", draw: func(d dice) []instruction {
		m := d.object()
		if d.IntN(3) == 0 {
			return []instruction{lock(m), unlock(m)}
		}
		return one(d, lock(m), lock(m), tryLock(m), tryLock(m), unlock(m), unlock(m), do(func(w *worker) { w.mutexes[m].Destroy(w.t) }, "destroy m%d", m))
	}},
	{name: "conditions", draw: func(d dice) []instruction {
		if d.IntN(2) == 0 {
			return []instruction{lock(0), do(func(w *worker) { w.cond.Wait(w.t, w.mutexes[0]) }, "wait"), unlock(0)}[:2+d.IntN(2)]
		}
		return one(d, do(func(w *worker) { w.cond.Signal(w.t) }, "signal"), do(func(w *worker) { w.cond.Broadcast(w.t) }, "broadcast"),
			do(func(w *worker) { w.cond.Signal(w.t) }, "signal"), do(func(w *worker) { w.cond.Destroy(w.t) }, "destroy"))
	}},
	{name: "semaphores", draw: func(d dice) []instruction {
		s := d.object()
		acquire := do(func(w *worker) { w.semaphores[s].Acquire(w.t) }, "acquire s%d", s)
		return one(d, post(s), post(s), acquire, acquire,
			do(func(w *worker) { w.semaphores[s].TryAcquire(w.t) }, "try-acquire s%d", s),
			do(func(w *worker) { w.semaphores[s].Value(w.t) }, "value s%d", s))
	}},
	{name: "queues", draw: func(d dice) []instruction {
		a := d.arm()
		return one(d, choose(a), choose(a), choose(a), choose(a, d.arm()), choose(arm{0, 0}, arm{1, 0}), poll(),
			do(func(w *worker) { w.t.Try(a.in(w)) }, "try %v", a).then(noteReceived(a)),
			do(func(w *worker) { w.queues[a.queue].Len(w.t) }, "len q%d", a.queue))
	}},
	{name: "local", draw: func(d dice) []instruction {
		return one(d, toss(1), toss(1), toss(2), do(func(w *worker) { w.t.Yield() }, "yield"), do(func(w *worker) { w.t.Print("") }, "print"))
	}},
	{name: "exits", draw: func(d dice) []instruction { return one(d, exit(d.IntN(2)), load(0), store(0, 1)) }},
	{name: "message queues", draw: drawMessageCall, setUp: setUpMessageQueue},
	{name: "semaphore sets", draw: drawSemaphoreCall, setUp: setUpSemaphoreSet},
	{name: "pipes", draw: drawPipeCall, setUp: setUpPipe, keep: closeSome(readEnd, writeEnd)},
	{name: "full pipes", draw: drawFullPipeCall, setUp: setUpPipe, keep: closeSome(readEnd, writeEnd)},
	{name: "timers", draw: drawTimedCall, setUp: setUpPipe, keep: closeSome(writeEnd)},
	{name: "connections", draw: drawConnectionCall, setUp: setUpSockets, keep: closeSome(listener, client, server)},
	{name: "listeners", draw: drawListenerCall, setUp: setUpSockets, keep: closeSome(listener, server)},
	{name: "names", draw: drawNameCall},
	{name: "files", draw: drawFileCall, setUp: setUpFiles},
	{name: "directories", draw: drawDirectoryCall, setUp: setUpFiles, keep: becomeSomeone},
	{name: "file locks", draw: drawLockCall, setUp: setUpFiles, keep: closeSome(fileA, fileB)},
	{name: "credentials and exec", draw: drawProcessCall, setUp: setUpFiles, keep: becomeSomeone},
	{name: "monitors", draw: drawEvent},
}

func setUpMessageQueue(dice) []instruction {
	return []instruction{do(func(w *worker) { w.t.MsgGet(7, create|0o666) }, "msgget").then(func(w *worker) { w.queueID = int(w.last) })}
}

func setUpSemaphoreSet(dice) []instruction {
	const setAll = 17
	return []instruction{
		do(func(w *worker) { w.t.SemGet(7, 2, create|0o666) }, "semget").then(func(w *worker) { w.setID = int(w.last) }),
		do(func(w *worker) { w.t.SemControl(w.setID, 0, setAll, []int{w.program.initial, w.program.initial}) }, "SETALL"),
	}
}

var payload = make([]byte, ipc.MaxMessage)

func drawMessageCall(d dice) []instruction {
	id := func(w *worker) int {
		if w.ownQueue != 0 {
			return w.ownQueue
		}
		return w.queueID
	}
	flags := pick(d, 0, 0, noWait)
	switch n := d.IntN(20); {
	case n < 8:
		// Two of the largest fill a queue.
		kind, size := int64(1+d.IntN(2)), pick(d, 1, ipc.MaxMessage, ipc.MaxMessage, ipc.MaxMessage)
		in := do(func(w *worker) { w.t.MsgSend(id(w), kind, payload[:size], flags) }, "msgsnd type %d size %d %#o", kind, size, flags)
		return []instruction{in, in}[:1+d.IntN(2)]
	case n < 15:
		kind, size := pick[int64](d, 0, 0, 1, 1, 2, 2, -1, -2), pick(d, 1, ipc.MaxMessage, ipc.MaxMessage, ipc.MaxMessage)
		flags |= pick(d, 0, 0, 0, cutShort, except)
		return one(d, do(func(w *worker) { w.t.MsgReceive(id(w), size, kind, flags) }, "msgrcv type %d size %d %#o", kind, size, flags).
			then(func(w *worker) { w.observe(w.t.Message().Type) }))
	case n < 17:
		return one(d,
			do(func(w *worker) { w.t.Select([]ipc.Case{{Queue: w.MessageQueue(id(w))}, {Queue: w.queues[0]}}) }, "select on the message queue"),
			do(func(w *worker) { w.t.Poll([]*ipc.Queue{w.MessageQueue(id(w)), w.queues[0]}) }, "poll the message queue"),
			do(func(w *worker) { w.t.MsgControl(id(w), 2) }, "IPC_STAT").
				then(func(w *worker) { w.last = int64(w.t.Message().Value.(ipc.QueueStatus).Bytes) }))
	case n < 19:
		return one(d, do(func(w *worker) { w.t.MsgControl(id(w), 0) }, "IPC_RMID"))
	}
	key, flags := int32(7+d.IntN(2)), pick(d, 0, create, create|exclusive)
	return one(d, do(func(w *worker) { w.t.MsgGet(key, flags) }, "msgget %d %#o", key, flags).then(func(w *worker) { w.ownQueue = int(w.last) }))
}

func drawSemaphoreCall(d dice) []instruction {
	control := func(name string, command int, values ...int) instruction {
		number := d.object()
		return do(func(w *worker) { w.t.SemControl(w.setID, number, command, values) }, "%s %d %v", name, number, values)
	}
	if d.IntN(5) == 0 {
		all := control("GETALL", 13).then(func(w *worker) {
			for _, value := range w.t.Message().Value.([]int) {
				w.observe(int64(value))
			}
		})
		return one(d, control("GETVAL", 12), all, control("SETVAL", 16, pick(d, 0, 1, 32766)), control("SETALL", 17, 0, 1), control("IPC_RMID", 0))
	}
	changes, undoes := make([]ipc.SemChange, pick(d, 1, 1, 2)), false
	for i := range changes {
		changes[i] = ipc.SemChange{Number: uint16(d.object()), Delta: pick[int16](d, -2, -1, -1, -1, 0, 1, 1, 1, 2), Flags: pick[int16](d, 0, 0, 0, noWait, undo)}
		undoes = undoes || changes[i].Flags == undo
	}
	code := one(d, do(func(w *worker) { w.t.SemOp(w.setID, changes) }, "semop %v", changes))
	if undoes && d.IntN(2) == 0 {
		code = append(code, exit(0))
	}
	return code
}

// drawChild draws the creation of a thread or a process, and perhaps a wait for it.
func drawChild(d dice, child script) []instruction {
	start := do(func(w *worker) { w.start(child) }, "start %v", child).then(func(w *worker) {
		if child.process {
			w.forked = int(w.last)
		} else {
			w.spawned = w.t.Child()
		}
	})
	wait := do(func(w *worker) {
		if w.spawned == nil {
			w.t.Yield()
		} else {
			w.t.Join(w.spawned)
		}
	}, "join")
	if child.process {
		anyChild, nohang := d.IntN(2) == 0, d.IntN(3) == 0
		wait = do(func(w *worker) {
			if anyChild || w.forked == 0 {
				w.t.Wait(-1, nohang)
			} else {
				w.t.Wait(w.forked, nohang)
			}
		}, "wait any=%v nohang=%v", anyChild, nohang).then(func(w *worker) {
			if w.last != 0 {
				w.observe(int64(w.t.Child().Process().Status()))
			}
		})
	}
	return []instruction{start, wait}[:1+d.IntN(2)]
}

// drawProgram returns a program of about this many operations.
func drawProgram(d dice, size int, looping bool) (p program, drawn []string) {
	p = program{mutexKind: ipc.MutexKind(d.IntN(4)), initial: d.IntN(2), capacity: pick(d, 1, 1, 2), anyTimers: d.IntN(2) == 0}
	p.spurious = d.IntN(3) == 0
	var chosen []family
	for range pick(d, 1, 1, 2, 2, 3) {
		f := pick(d, families...)
		if i := slices.IndexFunc(families, func(f family) bool { return f.name == *only }); i >= 0 && len(chosen) == 0 {
			f = families[i]
		}
		if f.setUp != nil {
			p.before = append(p.before, f.setUp(d)...)
		}
		if f.compose != nil {
			p.ensemble = f.compose(d)
		}
		if f.inspect != nil {
			p.inspection = p.inspection.With(f.inspect(d))
		}
		chosen, drawn, p.monitored = append(chosen, f), append(drawn, f.name), p.monitored || f.name == "monitors"
	}
	keep := func() (code []instruction) {
		for _, f := range chosen {
			if f.keep != nil {
				code = append(code, f.keep(d)...)
			}
		}
		return code
	}
	draw := func() []instruction { return pick(d, chosen...).draw(d) }
	p.threads = make([]script, 2+d.IntN(min(size/2, 4)))
	dynamic := d.IntN(4) == 0
	for n := 0; n < size; {
		s, code := &p.threads[d.IntN(len(p.threads))], draw()
		if dynamic && d.IntN(3) == 0 {
			child := script{code: code[:d.IntN(2)], ends: true, process: d.IntN(2) == 0}
			if child.process {
				child.code = append(child.code, one(d, exit(1), exit(2), do(func(w *worker) { w.t.ParentPID() }, "getppid"))...)
			}
			code, drawn = drawChild(d, child), append(drawn, "children")
			n += 2
		}
		s.code, n = append(s.code, code...), n+len(code)
		switch d.IntN(12) {
		case 0:
			s.code = append(s.code, failIf(d.IntN(2) == 0))
		case 1, 2:
			s.code = append(s.code, instruction{text: "skip if zero", skip: true, onZero: true})
		}
	}
	for i := range p.threads {
		s := &p.threads[i]
		s.process, s.loops = d.IntN(3) == 0, looping && len(s.code) > 0 && (i == 0 || d.IntN(2) == 0)
		if s.ends = s.process && d.IntN(4) == 0; s.process {
			s.setUp = keep()
		}
	}
	p.after = keep()
	return p, drawn
}

// drawClaims returns a program whose threads conflict only over claims.
func drawClaims(d dice, size int) program {
	p := program{initial: d.IntN(2), capacity: pick(d, 1, 2), threads: make([]script, 2+d.IntN(5)), before: setUpOnce(d)}
	variable := func() []instruction {
		v, n := d.IntN(3), uint64(d.IntN(3))
		return one(d, load(v), load(v), store(v, n), atomic("add", v, 1, 0), atomic(ipc.CompareAndSwap, v, n, uint64(d.IntN(2))))
	}
	kinds := []func() []instruction{
		variable, variable,
		func() []instruction { return drawOnce(d) },
		func() []instruction { return one(d, toss(1), toss(2), load(0)) },
		func() []instruction {
			m := d.IntN(2)
			return slices.Concat([]instruction{lock(m)}, pick(d, nil, variable(), []instruction{lock(1 - m), unlock(1 - m)}), []instruction{unlock(m)}[:min(1, d.IntN(6))])
		},
		func() []instruction {
			s := d.object()
			return one(d, post(s), do(func(w *worker) { w.semaphores[s].Acquire(w.t) }, "acquire s%d", s))
		},
		func() []instruction { return one(d, choose(d.arm())) },
		func() []instruction { return families[1].draw(d) },
		func() []instruction { return drawChild(d, script{code: variable(), ends: true}) },
	}
	chosen := []func() []instruction{pick(d, kinds...), pick(d, kinds...), pick(d, kinds...)}
	for n := 0; n < size; {
		s, code := &p.threads[d.IntN(len(p.threads))], pick(d, chosen...)()
		if len(code) == 1 && d.IntN(3) == 0 {
			s.code = append(s.code, pick(d, instruction{text: "skip if zero", skip: true, onZero: true}, instruction{text: "skip unless zero", skip: true}))
		}
		if s.code, n = append(s.code, code...), n+len(code); d.IntN(20) == 0 {
			s.code = append(s.code, failIf(d.IntN(2) == 0))
		}
	}
	return p
}
