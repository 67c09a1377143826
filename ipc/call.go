package ipc

import (
	"fmt"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A systemCall is an operation written once, as one function that is run for
// each purpose: to gather its footprint, to describe it, and to perform it. So
// the footprint is what the code really looks at. The function must name each
// resource on which its result depends, and change nothing unless it commits.
type systemCall func(c *call) (int64, Errno)

// A call is one run of a systemCall.
type call struct {
	*Kernel
	thread  *Thread
	process *Process
	mode    callMode
	offer   offer           // while offering
	step    *scheduler.Step // while describing
	trail   *trail          // while a detector watches its paths

	waits    bool          // if it cannot go on; otherwise it times out
	deadline time.Duration // when it stops waiting
	wakes    time.Duration // when time alone may let it go on
	blocked  bool
	stalled  bool      // it could not go on, whether it waits or not
	resumes  bool      // it is the rest of a write
	awaited  []*Thread // those that it is blocked on, while describing

	// A call that sets hasSecond while offering is also run as a second alternative.
	hasSecond, isSecond bool

	onSignal interruption // set before blocking; with a deadline, restarts means fails

	fault fault  // that strikes in this run
	risks uint32 // a bit for each fault that the run has come to
}

// An interruption is what becomes of a blocked call when a signal's handler has run.
type interruption uint8

const (
	restarts      interruption = iota // under SA_RESTART, and otherwise gives EINTR, as read does
	fails                             // with EINTR, as select does
	continues                         // to wait, as a lock does
	restartsTimed                     // as restarts, though it has a deadline, as mq_timedsend does
)

type callMode uint8

const (
	probing callMode = iota // only the result is wanted
	offering
	describing
	committing
)

// syscall posts a system call. The argument is what a replay must repeat.
func (t *Thread) syscall(verb string, argument int, f systemCall) {
	if t.kernel.detectors&detectsToctou != 0 {
		f = t.watchPaths(verb, f)
	}
	t.post(f, verb, nil, int64(argument))
}

// syscallOn posts a system call on a path or other text.
func (t *Thread) syscallOn(verb, text string, f systemCall) {
	t.syscall(verb, 0, f)
	t.call.Digest = hashText(text)
}

func (t *Thread) begin(mode callMode) *call {
	c := &t.kernel.call
	*c = call{Kernel: t.kernel, thread: t, process: t.process, mode: mode, waits: true, deadline: Never, wakes: Never}
	return c
}

// beginOffer begins a run that adds to the footprint of the offer's last alternative.
func (t *Thread) beginOffer(o offer) *call {
	c := t.begin(offering)
	c.offer = o
	return c
}

func (f systemCall) offer(t *Thread, o offer) {
	if f.offerAs(0, t, o).hasSecond {
		f.offerAs(1, t, o)
	}
}

func (f systemCall) offerAs(alternative int, t *Thread, o offer) *call {
	c := t.beginOffer(o)
	c.isSecond = alternative == 1
	o.add(alternative, true)
	if f(c); c.blocked {
		o.Block()
	}
	return c
}

func (f systemCall) take(t *Thread, alternative int) {
	c := t.begin(committing)
	c.isSecond = alternative == 1
	t.value, t.errno = f(c)
	t.kernel.monitoring.convict(t)
}

func (f systemCall) describe(t *Thread, alternative int, step *scheduler.Step) {
	c := t.begin(describing)
	c.step, c.isSecond = step, alternative == 1
	if _, errno := f(c); errno != 0 && !c.blocked && !c.isSecond {
		step.Value = errno.String()
	}
}

func (f systemCall) blockedBy(t *Thread) []*Thread {
	f.describe(t, -1, new(scheduler.Step))
	return t.kernel.call.awaited
}

func (c *call) commits() bool { return c.mode == committing }

func (c *call) probe() probe { return probe{c.offer.Offer} }

func (c *call) read(r scheduler.Resource) {
	if c.mode == offering {
		c.offer.Read(r)
	}
}

func (c *call) write(r scheduler.Resource) {
	if c.mode == offering {
		c.offer.Write(r)
	}
}

// use writes r if the call changes it, and otherwise reads it.
func (c *call) use(r scheduler.Resource, changes bool) {
	if changes {
		c.write(r)
	} else {
		c.read(r)
	}
}

// need records a token without which the call cannot go on.
func (c *call) need(token scheduler.Resource) {
	if c.mode == offering {
		c.offer.need(token, c.waits)
	}
}

// block returns the error of a call that cannot go on now.
func (c *call) block() Errno {
	if c.blocked, c.stalled = c.waits, true; !c.blocked {
		c.timeOut()
	}
	return ETIMEDOUT
}

// about names the call's object in a trace.
func (c *call) about(object string) {
	if c.mode == describing {
		c.step.Object = object
	}
}

// show gives the call's value in a trace. Hot calls check the mode first.
func (c *call) show(format string, args ...any) {
	if c.mode == describing {
		c.step.Value = fmt.Sprintf(format, args...)
	}
}

func (c *call) showBytes(data []byte) {
	if c.mode == describing {
		c.step.Value = formatBytes(data[:min(len(data), 2*shown)])
	}
}

// reject refuses the call when it is taken, since the model lacks it.
func (c *call) reject(format string, args ...any) Errno {
	if c.commits() {
		c.thread.Refuse(fmt.Sprintf(format, args...))
	}
	return EINVAL
}

// hashText is FNV-1a of the length and the first bytes. Where it names a
// resource, a collision only makes two steps dependent.
func hashText[T string | []byte](text T) uint32 {
	hash := 2166136261 ^ uint32(len(text))
	for i := range min(len(text), 256) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	return hash
}
