package ipc

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A fault is a further alternative of a step, in which its call fails as Linux
// may have it. Such alternatives are [scheduler.Optional], so they only add
// executions, and are offered until the execution has had its share of them.
//
// A systemCall offers one by asking [call.suffers] at the point where it would
// strike. The function is then run once more, and gets the answer true.

const (
	harmlessFaults = faultShortRead | faultShortWrite | faultInterrupt // a program need only try again
	datagramFaults = faultLostDatagram | faultRepeatedDatagram
)

// injected are the faults of an execution so far.
type injected struct {
	count    int
	suffered faultSet
}

// A fault is one way in which a kind of fault can strike a call. The zero value is none.
type fault uint8

const waysOfFault = 2

func faultOf(kind faultSet, way int) fault {
	return fault(1 + bits.TrailingZeros16(uint16(kind))*waysOfFault + way)
}

func faultTakenBy(alternative int32) fault { return fault(alternative - scheduler.Optional) }

func (f fault) kind() faultSet   { return 1 << ((f - 1) / waysOfFault) }
func (f fault) name() string     { return faultNames[(f-1)/waysOfFault] }
func (f fault) alternative() int { return scheduler.Optional + int(f) }

// suffers offers a fault at this point of the call, and reports whether this is the run in which it strikes.
func (c *call) suffers(kind faultSet) bool { return c.suffersIn(kind, 0) }

// suffersIn is suffers for a fault that can strike in several ways.
func (c *call) suffersIn(kind faultSet, way int) bool {
	if c.faults&kind == 0 {
		return false
	}
	f := faultOf(kind, way)
	c.risks |= 1 << f
	return c.fault == f
}

// shorten returns how many of n bytes a transfer moves: all of them, or by a fault one, or all but one.
func (c *call) shorten(kind faultSet, n int) int {
	switch {
	case n > 1 && c.suffersIn(kind, 0):
		return 1
	case n > 2 && c.suffersIn(kind, 1):
		return n - 1
	}
	return n
}

// MayFail tells that the operation just posted is a system call whose errors the program sees. Only such
// a creation of a thread or a process can fail, and only such a call, or any of C's, can be interrupted.
func (t *Thread) MayFail() { t.fallible = true }

// Spare says whether the thread is scaffolding: its calls suffer no faults, other than those of its datagrams on
// their way, and its process is not killed. Its threads and children inherit that, until they run a new program.
// Spare returns what was said before.
func (t *Thread) Spare(spared bool) (was bool) {
	was, t.spared = t.spared, spared
	return was
}

// Spared reports what [Thread.Spare] has said.
func (t *Thread) Spared() bool { return t.spared }

// Harmed reports whether the execution has had a fault that a correct program may be unable to hide.
// That is no step, so it may serve only to excuse a failure. If the fault has not caused
// that, the search also comes to the failure without the fault.
func (k *Kernel) Harmed() bool { return k.injected.suffered&^harmlessFaults != 0 || k.attack != nil }

// Harmed is [Kernel.Harmed] for a handler. The search may skip the order in which a fault
// holds an alarm back, so a monitor that is judged for missed alarms cannot ask it of an event.
func (m *Monitor) Harmed() bool {
	if m.isJudged() && m.kernel.monitoring.thread != nil {
		panic("Harmed is not ordered with events: where there is a reference, ask it only at the end")
	}
	return m.kernel.Harmed()
}

// isExcused reports whether scaffolding waits for something that a fault may have taken away.
// The end of a connection is no such thing: a server that cannot serve still owes that.
func (t *Thread) isExcused() bool {
	if !t.spared || !t.kernel.Harmed() {
		return false
	}
	if t.call.Op != "read" && t.call.Op != "recv" {
		return true
	}
	s := t.process.descriptors().find(FD{Number: int32(t.call.Argument)})
	return s == nil || keepsBoundaries(s)
}

// offerFaults follows the thread's other alternatives. With calls, its pending operation is among those.
func (t *Thread) offerFaults(options *scheduler.Offer, calls bool) {
	k := t.kernel
	if k.injected.count == k.config.faultLimit() || t.pending == nil {
		return
	}
	o := offer{options, t.process.alive(), nil}
	if t.mindsSignals() {
		o.watcher = t
	}
	kinds, risks := k.faults, uint32(0)
	if t.spared {
		kinds &= datagramFaults
	}
	if calls && kinds&faultInterrupt != 0 {
		t.offerInterruption(o)
	}
	if calls && kinds&^(faultInterrupt|faultKill) != 0 {
		risks = t.risks()
	}
	if t.canBeKilled() {
		risks |= 1 << faultOf(faultKill, 0)
	}
	for ; risks != 0; risks &= risks - 1 {
		if f := fault(bits.TrailingZeros32(risks)); kinds&f.kind() != 0 {
			t.offerFault(o, f)
		}
	}
}

// risks has a bit for each fault that the pending operation comes to.
func (t *Thread) risks() uint32 {
	op := t.faultyCall()
	if op == nil {
		return 0
	}
	c := t.begin(probing)
	op(c)
	return c.risks
}

// faultyCall returns the pending operation as a call that asks about faults, or nil.
func (t *Thread) faultyCall() systemCall {
	switch op := t.attempted().(type) {
	case systemCall:
		return op
	case forkOp, spawnOp:
		if t.fallible {
			return failedBirth
		}
	}
	return nil
}

func failedBirth(c *call) (int64, Errno) {
	c.suffers(faultFork)
	return 0, EAGAIN
}

// killEveryone is kill with the pid -1, which the model lacks. After a failed fork, it is that fork's result taken for a child.
func (c *call) killEveryone(s Signal) Errno {
	if s == 0 || c.thread.kernel.injected.suffered&faultFork == 0 {
		return c.reject("kill with the pid -1 is not modelled")
	}
	c.about("every process")
	if c.show("%v", s); c.commits() {
		c.thread.Fail(scheduler.Crash, fmt.Sprintf("after a failed fork, kill(-1) sends %v to every process that the user may signal", s))
	}
	return 0
}

func (t *Thread) offerFault(o offer, f fault) {
	step := t.faultStep(f)
	o.add(f.alternative(), true)
	c := t.beginOffer(o)
	if step(c); c.blocked || c.risks&(1<<f) == 0 {
		o.Block()
	} else {
		t.kernel.threatened |= f.kind()
	}
}

// faultStep returns what the thread does in place of its pending operation.
func (t *Thread) faultStep(f fault) systemCall {
	op := killed
	switch f.kind() {
	case faultKill:
	case faultInterrupt:
		return t.interrupted()
	default:
		op = t.faultyCall()
	}
	return func(c *call) (int64, Errno) {
		c.fault = f
		return op(c)
	}
}

func (t *Thread) takeFault(f fault) {
	injected := &t.kernel.injected
	injected.count, injected.suffered = injected.count+1, injected.suffered|f.kind()
	t.MoveOn() // a retry is no idle round
	if t.pending = t.faultStep(f); t.mindsSignals() {
		t.takeWithSignals(0)
	} else {
		t.takePending(0)
	}
}

func (t *Thread) describeFault(f fault, step *scheduler.Step) {
	if op, ok := t.pending.(describer); ok && f.kind() == faultInterrupt {
		op.describe(t, -1, step) // for the object
	}
	t.faultStep(f).describe(t, 0, step)
	step.Fault = f.name()
}

// canBeKilled reports whether this is the one thread that offers the death of its process.
// The first process is the harness, or has nobody to see it die.
func (t *Thread) canBeKilled() bool {
	p := t.process
	return p.parent != nil && t == cmp.Or(p.execer, p.main) && t.doom() == 0
}

func killed(c *call) (int64, Errno) {
	if c.suffers(faultKill); c.mode == describing {
		c.step.Op, c.step.Object = "die of", SIGKILL.String()
	}
	c.terminate(128+int(SIGKILL), SIGKILL)
	return 0, 0
}

func (i Inspection) faultLimit() int { return cmp.Or(i.MaxFaults, 1) }

// assumeFaults names the faults, and the limits on them.
func (k *Kernel) assumeFaults() {
	var names []string
	for bit, name := range faultNames {
		if k.faults&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	limit := "1 fault"
	if n := k.config.faultLimit(); n > 1 {
		limit = fmt.Sprint(n, " faults")
	}
	k.Assume(fmt.Sprintf("at most %s in an execution: %s", limit, strings.Join(names, ", ")))
	if k.faults&(faultShortRead|faultShortWrite) != 0 {
		k.Assume("a short read or write moves one byte, or all but one")
	}
}

// Caveats tells of each fault that was asked for by name whether some call could have suffered it.
func (k *Kernel) Caveats() map[string]bool {
	caveats := map[string]bool{}
	for bit, name := range faultNames {
		if slices.Contains(k.config.faultList(), name) {
			caveats["no call could suffer the fault "+name] = k.threatened&(1<<bit) != 0
		}
	}
	k.addAdversaryCaveat(caveats)
	return caveats
}
