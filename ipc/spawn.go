package ipc

import (
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A birth holds the arguments of an operation that creates a thread.
type birth struct {
	name    string
	body    Body
	program Program
}

// The assumptions of every program whose threads share memory.
const (
	assumeConsistency = "sequential consistency"
	assumeNoRaces     = "no race check: threads share plain memory only under synchronisation"
)

// Spawn posts the creation of a thread in the same process. [Thread.Child]
// returns it. The body is released only if the step is taken.
func (t *Thread) Spawn(name string, body Body) {
	t.birth = birth{name: name, body: body}
	t.post(spawnOp{}, "spawn", nil, 0)
}

type spawnOp struct{ local }

func (spawnOp) take(t *Thread, _ int) {
	t.child = t.kernel.newThread(t, t.birth.name)
	t.child.body = t.birth.body
	t.kernel.Assume(assumeConsistency)
	if body, ok := t.body.(interface{ ChecksRaces() bool }); !ok || !body.ChecksRaces() {
		t.kernel.Assume(assumeNoRaces)
	}
}

func (spawnOp) describe(t *Thread, _ int, step *scheduler.Step) { step.Object = t.unbornName() }

// unbornName is the name of the thread that t is about to create.
func (t *Thread) unbornName() string {
	threads := &t.kernel.threads
	unborn := threads.next()
	unborn.kernel, unborn.name, unborn.body = t.kernel, t.birth.name, t.birth.body
	name := unborn.Name()
	threads.used--
	return name
}

// done is the token that a thread writes as it ends. Object 0 is the kernel's own.
func (t *Thread) done() scheduler.Resource {
	return scheduler.Resource{Part: threadDone, Index: int64(t.number)}
}

// End posts the end of the thread. Its body is not resumed again.
// Inside a nested call, it ends only that.
func (t *Thread) End() {
	switch {
	case t.caller() != nil:
		t.post(nestEndOp{}, "return", nil, 0)
	case t.parent == nil && t.kernel.test.running:
		t.EndTest()
	default:
		t.post(endOp{}, "end", nil, 0)
	}
}

type endOp struct{}

func (endOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Write(t.done())
}

func (endOp) take(t *Thread, _ int) {
	t.Progress()
	t.stop(ended, "its end")
}

// Join posts a wait for the end of another thread of the same process.
func (t *Thread) Join(other *Thread) {
	if other.process != t.process {
		t.Refuse("a thread can join only threads of its own process")
		return
	}
	if t.cancellable {
		t.JoinUntil(other, Never)
		return
	}
	t.post((*joinOp)(other), "join", nil, 0)
	t.call.Digest = uint32(other.number)
}

// JoinUntil posts a wait for the end of another thread, which gives ETIMEDOUT at the deadline.
// As in glibc, it is cancelled only if it has to wait.
func (t *Thread) JoinUntil(other *Thread, deadline time.Duration) {
	t.kernel.expect(deadline)
	cancellable := t.takeOverCancel()
	t.syscall("join", 0, func(c *call) (int64, Errno) {
		if c.until(deadline); c.mode == describing {
			c.about(other.Name())
		}
		cancelled := cancellable && c.isCancelled()
		switch c.need(other.done()); {
		case other.hasEnded():
			return 0, 0
		case cancelled:
			return 0, ECANCELED
		}
		return 0, c.blockOn(other)
	})
	t.call.Digest = uint32(other.number)
}

type joinOp Thread

func (op *joinOp) offer(_ *Thread, o offer) {
	other := (*Thread)(op)
	o.add(0, other.hasEnded())
	o.Await(other.done())
}

func (*joinOp) take(*Thread, int) {}

func (op *joinOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Object = (*Thread)(op).Name()
}

func (op *joinOp) blockedBy(*Thread) []*Thread { return []*Thread{(*Thread)(op)} }

func (t *Thread) hasEnded() bool { return t.state == ended || t.pending == outliveOp{} }

// Outlive posts the end of a process's first thread, which leaves the process
// to its other threads. The body is resumed when they have all ended, so that
// it can make the process exit.
func (t *Thread) Outlive() { t.post(leaveOp{}, "end", nil, 0) }

type leaveOp struct{ endOp }

func (leaveOp) take(t *Thread, _ int) {
	t.Progress()
	t.left = true
	t.post(outliveOp{}, "outlive", nil, 0)
}

type outliveOp struct{}

func (outliveOp) offer(t *Thread, o offer) {
	all := true
	t.eachKnownThread(func(other *Thread) { all = all && other.state == ended })
	o.add(0, all)
	t.eachKnownThread(func(other *Thread) { o.Await(other.done()) })
}

func (outliveOp) take(*Thread, int) {}

// eachKnownThread visits the threads that an ended one spawned, and so on
// down. A live thread's children are left out: they may yet change.
func (t *Thread) eachKnownThread(visit func(*Thread)) {
	for _, child := range t.children {
		if child.process == t.process {
			if visit(child); child.state == ended {
				child.eachKnownThread(visit)
			}
		}
	}
}
