package ipc

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A Body is the code that a thread runs. If it also has a method
// Name() string, that names a thread which was created without a name;
// IsHarness() says that the detectors are not to judge its calls;
// Callers() []string lists the user's functions on its stack, innermost first; and
// Values(message string) []scheduler.Value tells the variables of the assertion that it has just failed.
type Body interface {
	// Resume runs local code until it has posted one operation, or has called
	// [Thread.Fail] or [Thread.Refuse].
	Resume(t *Thread)
	// Site is the user's line at which the body has stopped, as "path:line".
	Site() string
	// Release is called once, when the execution is over.
	Release()
}

// A Thread is what gets scheduled. It is valid for one execution.
type Thread struct {
	kernel  *Kernel
	process *Process
	body    Body
	number  int32 // as the scheduler knows it
	name    string
	state   threadState
	daemon  bool

	heirsAreDaemons bool
	left            bool // it is a first thread that has ended, and lives on to make its process exit
	roused          bool // it has had its spurious wake-up
	spared          bool // see [Thread.Spare]
	paused          bool // until the adversary has struck

	parent   *Thread   // that created it, in whichever process
	ordinal  int32     // among the parent's children, from 1
	children []*Thread // in order of creation
	lineage  uint32    // a hash of the ordinals down to it
	created  int32     // how many identifiers it has drawn
	draws    uint32    // how often it has asked for random bytes

	operands
	ticks int32 // how often time had passed by its last step
	peeks int32 // at the clock, since then
	steps int32 // how many it has taken

	sightings []sighting // see [Thread.Visit]; it only grows, for the sake of snapshots
	movedOn   int32      // how many of them are out of date

	cancelled bool // it has been asked to end

	mask   SignalSet
	inbox  inbox
	owed   SignalSet // those that it could have taken as its last step ended
	frames []frame

	exposed bool // see [Thread.Exposed]

	output []byte
}

// operands are a pending operation, with its arguments and results: what a signal's handler must leave as it was.
type operands struct {
	pending     operation
	call        scheduler.Call
	maskChange  SignalSet // see WaitUnder
	cancellable bool      // see AllowCancel
	fallible    bool      // see MayFail

	value   int64
	errno   Errno
	message Message
	data    []byte
	answer  any
	child   *Thread
	birth   birth
	atomic  Atomic
	ranges  []Range
	cases   []Case
	text    string
}

type threadState uint8

const (
	live threadState = iota
	ended
	failed // stopped for good, without ending
)

func (k *Kernel) newThread(parent *Thread, name string) *Thread {
	t := k.threads.next()
	children, cases, output, sightings := t.children[:0], t.cases[:0], t.output[:0], t.sightings[:0]
	*t = Thread{}
	t.kernel, t.number, t.name, t.parent = k, int32(k.threads.used-1), name, parent
	t.children, t.cases, t.output, t.sightings = children, cases, output, sightings
	if parent != nil {
		parent.children = append(parent.children, t)
		t.ordinal, t.process = int32(len(parent.children)), parent.process
		t.ticks, t.mask, t.spared = k.clock.ticks, parent.mask, parent.spared
		t.daemon, t.heirsAreDaemons = parent.heirsAreDaemons, parent.heirsAreDaemons
		t.lineage = mix(parent.lineage, int64(t.ordinal))
	}
	if limit := k.threadLimit(); k.threads.used > limit {
		k.Refuse(fmt.Errorf("%s: an execution is past the limit of %d threads and processes", parent.body.Site(), limit))
	}
	t.post(local{}, "start", nil, 0)
	return t
}

func (k *Kernel) threadLimit() int {
	if k.test.running {
		return maxThreads
	}
	return maxHarnessThreads
}

// post makes op the thread's next step. The object and the argument, which may
// be nil and 0, are what a replay must repeat.
func (t *Thread) post(op operation, verb string, o *object, argument int64) {
	t.pending, t.call = op, scheduler.Call{Op: verb, Argument: argument}
	if o != nil {
		t.call.Object = o.number
	}
}

// stop leaves the thread with nothing more to do.
func (t *Thread) stop(state threadState, why string) {
	t.state, t.pending, t.call = state, nil, scheduler.Call{Op: why}
}

// Kernel returns the kernel that runs the thread.
func (t *Thread) Kernel() *Kernel { return t.kernel }

// Process returns the thread's process.
func (t *Thread) Process() *Process { return t.process }

// Body returns the code that the thread runs.
func (t *Thread) Body() Body { return t.body }

// Result returns what the last operation gave. The value means nothing if there is an error.
func (t *Thread) Result() (int64, Errno) { return t.value, t.errno }

// Message returns what the last receive gave.
func (t *Thread) Message() Message { return t.message }

// Data returns what the last read gave. It is valid until the thread's next operation.
func (t *Thread) Data() []byte { return t.data }

// Answer returns the part of the last call's result that is no number. Each call says what that is.
func (t *Thread) Answer() any { return t.answer }

// draw returns a number for something that the thread is about to create. It
// depends only on who draws it, not on the schedule.
func (t *Thread) draw() uint32 {
	t.created++
	return mix(t.lineage, -int64(t.created))
}

func (t *Thread) callers() []string {
	if body, ok := t.body.(interface{ Callers() []string }); ok {
		return body.Callers()
	}
	return nil
}

// Child returns the thread that the last Spawn, Fork or Launch created, or the
// first thread of the process that the last Wait reaped.
func (t *Thread) Child() *Thread { return t.child }

// Fail stops the thread for good, with a finding at its body's site.
func (t *Thread) Fail(kind scheduler.Kind, message string) { t.failAt(kind, message, t.body.Site()) }

func (t *Thread) failAt(kind scheduler.Kind, message, site string) {
	t.stop(failed, "a finding of kind "+string(kind))
	if t.kernel.excuses(kind, site) {
		return
	}
	if t.kernel.effect.Once = kind == scheduler.Divergence; t.kernel.hasClassedFinding() && !displaces(kind, t.kernel.effect.Failure) {
		return
	}
	t.kernel.effect.Failure = &scheduler.Finding{Kind: kind, Message: message, At: site, Thread: t.id()}
	if err := t.kernel.Doubt(t.kernel.effect.Failure); err != nil {
		t.kernel.Refuse(err)
	}
	if t.kernel.onFailure != nil {
		t.kernel.onFailure(t)
	}
}

// Refuse ends the search without a verdict, because the thread has reached
// something that the model lacks. The error is the site, then this reason.
func (t *Thread) Refuse(reason string) {
	if site := t.body.Site(); site != "" {
		reason = site + ": " + reason
	}
	t.kernel.Refuse(fmt.Errorf("%s", reason))
	t.stop(failed, "a refusal")
}

// Daemon marks the thread as one that may be left waiting for ever.
func (t *Thread) Daemon() { t.daemon = true }

// Progress tells the livelock check that the thread has done useful work.
func (t *Thread) Progress() {
	if !t.daemon {
		t.kernel.effect.Progress = true
	}
}

// Name is what traces call the thread.
func (t *Thread) Name() string {
	name := t.plainName()
	twins, position := 0, 0
	for _, other := range t.kernel.threads.inUse() {
		if other.plainName() == name {
			if twins++; other == t {
				position = twins
			}
		}
	}
	if position > 1 {
		return name + "#" + strconv.Itoa(position)
	}
	return name
}

func (t *Thread) plainName() string {
	if t.name == "" {
		t.name = "thread"
		if body, ok := t.body.(interface{ Name() string }); ok && body.Name() != "" {
			t.name = body.Name()
		}
	}
	return t.name
}

// ancestry lists the ordinals from the first thread down to this one. Unlike
// the order of creation, it is the same in every schedule.
func (t *Thread) ancestry() []int32 {
	var ordinals []int32
	for ; t != nil; t = t.parent {
		ordinals = append(ordinals, t.ordinal)
	}
	slices.Reverse(ordinals)
	return ordinals
}

func (t *Thread) id() string {
	var parts []string
	for _, ordinal := range t.ancestry() {
		parts = append(parts, strconv.Itoa(int(ordinal)))
	}
	return strings.Join(parts, ".")
}

// inOrder visits the thread and its descendants in thread order: by ancestry.
func (t *Thread) inOrder(visit func(*Thread)) {
	visit(t)
	for _, child := range t.children {
		child.inOrder(visit)
	}
}
