package ipc

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A fault is a further alternative of a step, in which its call fails as Linux
// may have it. Such alternatives are [scheduler.Optional], so they only add
// executions, and are offered until the execution has had its share of them.
//
// A systemCall offers one by asking [call.suffers] at the point where it would
// strike. The function is then run once more, and gets the answer true.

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

// Spare says whether the thread is the harness's scaffolding for now, whose calls suffer no faults.
// A process is not killed while its first thread is spared.
func (t *Thread) Spare(spared bool) { t.spared = spared }

// offerFaults follows the thread's other alternatives. With calls, its pending operation is among those.
func (t *Thread) offerFaults(options *scheduler.Offer, calls bool) {
	k := t.kernel
	if k.faultsLeft == 0 || t.spared || t.pending == nil {
		return
	}
	o := offer{options, t.process.alive(), nil}
	if t.mindsSignals() {
		o.watcher = t
	}
	if op, ok := t.attempted().(systemCall); ok && calls {
		c := t.begin(probing)
		op(c)
		for risks := c.risks; risks != 0; risks &= risks - 1 {
			t.offerFault(o, fault(bits.TrailingZeros32(risks)))
		}
	}
}

func (t *Thread) offerFault(o offer, f fault) {
	step := t.faultStep(f)
	o.add(f.alternative(), true)
	c := t.beginOffer(o)
	if step(c); c.blocked || c.risks&(1<<f) == 0 {
		o.Block()
	}
}

// faultStep returns what the thread does in place of its pending operation.
func (t *Thread) faultStep(f fault) systemCall {
	op := t.attempted().(systemCall)
	return func(c *call) (int64, Errno) {
		c.fault = f
		return op(c)
	}
}

func (t *Thread) takeFault(f fault) {
	t.kernel.faultsLeft--
	t.MoveOn() // a retry is no idle round
	if t.pending = t.faultStep(f); t.mindsSignals() {
		t.takeWithSignals(0)
	} else {
		t.takePending(0)
	}
}

func (t *Thread) describeFault(f fault, step *scheduler.Step) {
	t.faultStep(f).describe(t, 0, step)
	step.Fault = f.name()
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
