package ipc

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// This file finds double fetches: a thread checks shared memory, another process
// changes it, and the thread reads it again for use. That depends only on the
// thread's own steps and on the writes to the bytes that it reads, which every
// equivalent schedule orders alike.

// A Fetch tells what a program does with what one read of shared memory gives.
// A [Body] reports that for its pending read by a method Fetch(bulk bool) *Fetch, where bulk is [Range.Bulk].
type Fetch struct {
	Checks, Uses bool
	Loops        bool     // it keeps a loop going, so it vouches for nothing outside Guards
	Waits        bool     // and that loop does nothing else
	Clamps       bool     // a value that fails the check is replaced
	Measures     bool     // it is of a string, for the sake of its length
	Within       []int    // the positions in the program of the read, and of the calls that it is inside
	Guards       [][2]int // the runs of positions that are reached only if the check allows

	Tests   []func(value int64) bool // the conditions that it decides, where they are known
	Selects bool                     // it is all of one condition, whose branch does something other than give up
}

func (f *Fetch) guards(later *Fetch) bool {
	return slices.ContainsFunc(f.Guards, func(run [2]int) bool {
		return slices.ContainsFunc(later.Within, func(at int) bool { return run[0] <= at && at < run[1] })
	})
}

// longestFetch is how many bytes of an access are compared.
const longestFetch = 64 << 10

// A sample is a step's range, with what that held as the step began.
type sample struct {
	Range
	moment
	data    []byte
	bounded bool // it is a copy, whose length does not depend on what it finds
}

func (t *Thread) sample(r Range) sample {
	s := sample{Range: r.now(), moment: t.now(), bounded: r.Bulk && (!r.Text || r.Size <= longestRange)}
	s.data = make([]byte, max(0, min(s.Size, longestFetch)))
	for i := range s.data {
		s.data[i] = byte(r.Space.memory.Peek(r.Address+uint64(i), 1))
	}
	return s
}

func (s *Space) is(other *Space) bool { return s == other || s.shared && other.shared }

func (r *Range) overlaps(other *Range) bool {
	return r.Space.is(other.Space) && (r.Size == Anywhere || other.Size == Anywhere ||
		r.Address < other.Address+uint64(other.Size) && other.Address < r.Address+uint64(r.Size))
}

func (r *Range) includes(other *Range) bool {
	return r.Space.is(other.Space) && r.Address <= other.Address && other.Address+uint64(other.Size) <= r.Address+uint64(r.Size)
}

// at returns the byte at an address, if the sample has it.
func (s *sample) at(address uint64) (byte, bool) {
	if i := address - s.Address; i < uint64(len(s.data)) {
		return s.data[i], true
	}
	return 0, false
}

// A valueCheck is a read on which its thread may still rely.
type valueCheck struct {
	sample
	*Fetch
	stores    int  // how many there had been
	locked    bool // the thread has taken a lock since
	rewritten bool // it has replaced the value since
	posted    semaphoreID
}

type fetchTable struct {
	stores []sample
	checks map[*Thread][]valueCheck
}

// takeWatched is [operation.take] under the detector.
func (t *Thread) takeWatched(op operation, alternative int) {
	call := t.call
	if op.take(t, alternative); t.state != live {
		return
	}
	if w, ok := op.(*busyWait); ok {
		op = w.operation
	}
	switch op := op.(type) {
	case accessOp:
		t.watchAccess()
	case sharedLoad:
		t.fetch(t.ranges[0], &Fetch{Checks: true, Uses: true, Within: []int{op.place}})
	case atomicOp:
		t.watchAtomic()
	default:
		if t.errno == 0 && len(t.valueChecks()) > 0 {
			t.watchSynchronisation(op, call)
		}
		if t.errno == 0 && (call.Op == "write" || call.Op == "pwrite") {
			t.watchFileWrite(call)
		}
	}
}

// valueChecks makes no table, since that would end snapshots.
func (t *Thread) valueChecks() []valueCheck {
	for _, table := range t.kernel.tables {
		if found, ok := table.(*fetchTable); ok {
			return found.checks[t]
		}
	}
	return nil
}

func (t *Thread) forgetChecks(which func(valueCheck) bool) {
	if checks := t.valueChecks(); len(checks) > 0 {
		tableOf[fetchTable](t.kernel).checks[t] = slices.DeleteFunc(checks, which)
	}
}

func everyCheck(valueCheck) bool { return true }

func (t *Thread) askBody(bulk bool) *Fetch {
	if body, ok := t.body.(interface{ Fetch(bulk bool) *Fetch }); ok {
		return body.Fetch(bulk)
	}
	return new(Fetch)
}

func (s *Space) isWatched() bool { return s.shared || s.sharedVariable }

func (t *Thread) watchAccess() {
	if r := t.ranges[len(t.ranges)-1]; r.Space.isWatched() && !r.Writes {
		t.fetch(r, t.askBody(r.Bulk))
	}
	for _, r := range t.ranges {
		if r.Space.isWatched() && r.Writes {
			t.noteStore(r)
		}
	}
}

func (t *Thread) watchAtomic() {
	a := &t.atomic
	switch r := a.bytes(); {
	case !a.Space.shared:
		if _, inC := t.body.(interface{ Fetch(bool) *Fetch }); !inC && a.Kind != Store {
			t.forgetChecks(everyCheck) // Go's processes can synchronise through any atomic variable
		}
	case a.Kind == Load:
		t.fetch(r, t.askBody(false))
	case a.Kind == Store:
		t.noteStore(r)
	default:
		if a.Kind == "add" || a.Kind == "subtract" {
			t.useFetched(t.sample(r), t.askBody(false), true)
		}
		if t.passLock(); a.writes(a.current()) {
			t.noteStore(r)
		}
	}
}

// channelOf returns what the descriptor of a call stands for, or nil.
func (t *Thread) channelOf(call scheduler.Call) channel {
	if s := t.process.descriptors().find(FD{Number: int32(call.Argument)}); s != nil && !s.isConsole() {
		return s.description.channel
	}
	return nil
}

// watchFileWrite takes a write to a mapped file for a store to all of it.
func (t *Thread) watchFileWrite(call scheduler.Call) {
	if f, ok := t.channelOf(call).(*openFile); ok && f.node.segment != nil {
		table, all := tableOf[fetchTable](t.kernel), Range{Space: &Space{shared: true}, Address: f.node.segment.address, Size: MaxSegment}
		table.stores = append(table.stores, sample{Range: all, moment: t.now()})
	}
}

func (t *Thread) noteStore(r Range) {
	table := tableOf[fetchTable](t.kernel)
	table.stores = append(table.stores, t.sample(r))
	checks := t.valueChecks()
	for i := range checks {
		if c := &checks[i]; c.Clamps && r.overlaps(&c.Range) {
			c.rewritten, c.stores = true, len(table.stores)
		}
	}
	// To end a string does not make it the thread's own.
	t.forgetChecks(func(c valueCheck) bool {
		return !c.Clamps && r.overlaps(&c.Range) && (r.Size != 1 || c.Size == 1)
	})
}

func (t *Thread) fetch(r Range, f *Fetch) {
	s := t.sample(r)
	if f.Uses || f.Selects {
		t.useFetched(s, f, false)
	}
	if f.Waits {
		t.forgetChecks(func(c valueCheck) bool { return !c.Loops || !c.guards(f) })
	}
	if !f.Checks {
		return
	}
	t.forgetChecks(func(c valueCheck) bool {
		return s.includes(&c.Range) || s.Text && s.overlaps(&c.Range) && s.Address == c.Address
	})
	table := tableOf[fetchTable](t.kernel)
	if table.checks == nil {
		table.checks = map[*Thread][]valueCheck{}
	}
	table.checks[t] = append(table.checks[t], valueCheck{sample: s, Fetch: f, stores: len(table.stores)})
}

// useFetched reports a read that gives something other than what was checked.
func (t *Thread) useFetched(s sample, f *Fetch, onlyIfGuarded bool) {
	checks := t.valueChecks()
	for i := range slices.Backward(checks) {
		c := &checks[i]
		if !s.overlaps(&c.Range) || slices.Equal(c.Within, f.Within) || (onlyIfGuarded || c.locked || c.Loops) && !c.guards(f) {
			continue
		}
		if c.Measures && s.bounded && !f.Measures {
			continue
		}
		if f.Selects && !f.Uses && !c.isContradicted(&s, f) {
			continue
		}
		if change := t.changeSince(c, &s); change != nil {
			t.expose(scheduler.Toctou, 367, fmt.Sprintf("double fetch of %s: checked as %s, changed by %s, and used as %s",
				c.name(t.kernel), c.shown(), change.thread.Name(), s.shownLike(&c.sample)), c.as("check"), change.as("change"), s.as("use"))
			return
		}
	}
}

// isContradicted reports whether a read leads into a branch that the checked value would not have
// taken, with a value that the check would have judged otherwise. After a lock, it is a second check.
func (c *valueCheck) isContradicted(s *sample, f *Fetch) bool {
	if c.locked || !c.guards(f) || c.Bulk || s.Bulk || !s.isVariable() || c.Address != s.Address || c.Size != s.Size {
		return false
	}
	unused := 64 - 8*s.Size
	before, now := int64(c.number()<<unused)>>unused, int64(s.number()<<unused)>>unused
	return slices.ContainsFunc(f.Tests, func(test func(int64) bool) bool { return test(now) && !test(before) }) &&
		slices.ContainsFunc(c.Tests, func(test func(int64) bool) bool { return test(now) != test(before) })
}

// changeSince returns another process's store that has made a byte differ from what was checked, or nil.
func (t *Thread) changeSince(c *valueCheck, now *sample) *sample {
	stores := tableOf[fetchTable](t.kernel).stores[c.stores:]
	for i, checked := range c.data {
		address := c.Address + uint64(i)
		value, ok := now.at(address)
		if !ok || value == checked && !c.rewritten {
			continue
		}
		for j := range slices.Backward(stores) {
			store := &stores[j]
			if before, known := store.at(address); known && before == value || !store.overlaps(&Range{Space: c.Space, Address: address, Size: 1}) {
				continue
			}
			if store.thread.process != t.process {
				return store
			}
			break
		}
	}
	return nil
}

func (s *sample) shown() string {
	if text := formatBytes(s.data[:min(len(s.data), 2*shown)]); !s.isVariable() || s.Bulk && text[0] == '"' {
		return text
	}
	return (&Atomic{Space: s.Space, Size: s.Size}).format(s.number())
}

func (s *sample) number() (value uint64) {
	for _, b := range slices.Backward(s.data) {
		value = value<<8 | uint64(b)
	}
	return value
}

// shownLike shows no more of a copy than the variable in it that was checked.
func (s *sample) shownLike(checked *sample) string {
	part := *checked
	if start := checked.Address - s.Address; checked.isVariable() && !s.Text && s.includes(&checked.Range) && int(start)+checked.Size <= len(s.data) {
		part.data = s.data[start:][:checked.Size]
		return part.shown()
	}
	return s.shown()
}

// Steps after which a thread expects shared memory to have changed, and those that only take a lock.
var (
	handshakeVerbs = []string{"wait", "wake", "join", "pass", "receive", "try-receive", "recv", "accept", "msgrcv", "mq_receive", "select", "poll", "epoll_wait", "pause", "sigwait", "return from handler", "exec"}
	lockVerbs      = []string{"lock", "try-lock", "read-lock", "try-read-lock", "write-lock", "try-write-lock", "flock"}
)

func (t *Thread) watchSynchronisation(op operation, call scheduler.Call) {
	switch verb := call.Op; {
	case verb == "release" || verb == "acquire" || verb == "try-acquire":
		if call.Object > 0 {
			if s, ok := t.kernel.objects[call.Object-1].self.(*Semaphore); ok {
				t.passSemaphore(semaphoreID{call.Object, 0}, verb == "release", s.lends)
			}
		}
	case verb == "semop":
		t.passSemop(op)
	case verb == "read":
		switch t.channelOf(call).(type) {
		case nil, *openFile:
		default:
			t.forgetChecks(everyCheck)
		}
	case slices.Contains(handshakeVerbs, verb), verb == "try-wait" && t.value != 0:
		t.forgetChecks(everyCheck)
	case slices.Contains(lockVerbs, verb):
		t.passLock()
	}
}

func (t *Thread) passLock() {
	checks := t.valueChecks()
	for i := range checks {
		checks[i].locked = true
	}
}

// A semaphoreID is an object's number, and an index if that is a set.
type semaphoreID struct {
	object int32
	index  uint16
}

// passSemaphore takes a semaphore for a lock if it began above zero, unless the thread has last posted another.
func (t *Thread) passSemaphore(id semaphoreID, posts, lends bool) {
	if posts {
		checks := t.valueChecks()
		for i := range checks {
			checks[i].posted = id
		}
		return
	}
	t.forgetChecks(func(c valueCheck) bool { return c.posted != id && (!lends || c.posted != semaphoreID{}) })
	t.passLock()
}

func (t *Thread) passSemop(op operation) {
	var call *semop
	switch op := op.(type) {
	case *sysvOp:
		call, _ = op.call.(*semop)
	case *timedSemop:
		call = op.waiting
	}
	if call == nil {
		return
	}
	for _, change := range call.changes {
		t.passSemaphore(semaphoreID{call.target.number, change.Number}, change.Delta > 0, change.Delta < 0 && call.target.semaphores[change.Number].lends)
	}
}

// InitSharedVariable prepares a space that is one variable of 8 bytes, at address 0, which Go's processes share.
func (k *Kernel) InitSharedVariable(s *Space, memory Memory) {
	k.InitSpace(s, memory, 8)
	s.sharedVariable = true
}

// A sharedLoad is a read by Go, whose place stands for its call stack.
type sharedLoad struct {
	accessOp
	place int
}

// AccessSharedVariable is [Thread.Access] for such a space. It must be called on the thread's own stack.
func (t *Thread) AccessSharedVariable(s *Space, writes bool) {
	if t.Access([]Range{{Space: s, Size: 8, Writes: writes}}); writes || t.kernel.detectors&detectsToctou == 0 {
		return
	}
	var callers [32]uintptr
	place := 0
	for _, pc := range callers[:runtime.Callers(2, callers[:])] {
		place = place*1000003 + int(pc)
	}
	t.pending = sharedLoad{place: place}
}
