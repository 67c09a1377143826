// Package ipc is the modelled kernel: the threads, processes and objects that
// Go and C programs share, with one file for each kind of object.
//
// A visible operation is posted: the method returns at once, and the thread's
// [Body] stops. When the scheduler takes the step, the body is resumed and reads
// the result from its [Thread]. Nothing here touches the host, and every
// execution starts from an empty kernel.
//
// Harnesses use package vs. This one is for those who write stand-ins for a
// library, or host another language.
package ipc

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// Limits on one execution. Past one, the search ends with an error that names it.
const (
	// A Go test comes to the default depth bound before it has started so many threads.
	maxThreads        = 1 << 14
	maxHarnessThreads = 4096
	maxObjects        = 1_000_000
	maxOutput         = 64 << 20
)

// DefaultDivergence is the default of [Config.Divergence].
const DefaultDivergence = 2 * time.Second

// Config is what a kernel needs to know beyond its program.
type Config struct {
	// Divergence is the CPU time for which a thread may compute between two steps.
	Divergence time.Duration
	// Params are the values that a Go harness can ask for by name.
	Params map[string]string
	// Files are in the model from the start, by path. They are never written.
	Files map[string][]byte
	// Intact has what a file of Files held before a bit of it was flipped, by path.
	Intact map[string][]byte
	// AnyTimers lets a wait time out at any point, and not only when nothing else can run.
	AnyTimers bool
	// Horizon, unless it is 0, is the time after which idle time no longer passes for daemons.
	Horizon time.Duration
	// NoRaces turns off the check for data races, which only C has.
	NoRaces bool
	// ExploreRaces makes steps of racing accesses, in place of reporting them.
	ExploreRaces bool
	// RacingLines are those whose accesses are then steps, as "path:line". See [LearnRaces].
	RacingLines []string
	// Patience, if it is more than the default, is how many rounds a loop of
	// rewritten Go may go before it is taken for a busy wait without proof.
	Patience int
	// SpuriousWakeups lets a wait on a condition variable end without a signal.
	SpuriousWakeups bool
	Inspection
	// Failed, if set, is asked after each step of a Go thread. When it reports
	// true, that step has failed an assertion and the search ends.
	Failed func() bool
}

// A Program makes the body of a new process's first thread.
type Program func(main *Thread) Body

// A Kernel runs a program for the scheduler. It is a [scheduler.System].
type Kernel struct {
	program   Program
	config    Config
	detectors detectorSet
	faults    faultSet
	adversary *adversary // nil unless one was asked for

	execution uint64
	effect    scheduler.Effect
	digest    uint32 // of what the execution has created
	output    int    // bytes printed

	injected injected
	attack   *attack // nil until the adversary makes it

	threads    pool[Thread]
	processes  pool[Process]
	mutexes    pool[Mutex]
	conds      pool[Cond]
	semaphores pool[Semaphore]
	queues     pool[Queue]
	channels   channelTable
	spins      spinTable
	objects    []*object
	pids       map[int]*Process
	sysv       sysvTable
	retired    []Body // by exec
	snapshots  []*Snapshot
	clock      clock
	files      *fileSystem // made on first use, as is the network
	network    *network
	host       *Host // unless the model stands alone
	monitoring monitoring
	test       goTest
	call       call
	tables     []any                         // see tableOf
	variables  map[scheduler.Resource]Atomic // an operation on each that has been described

	// These outlive an execution.
	assumptions []string
	notes       []string
	goals       goals
	threatened  faultSet     // those that some call could have suffered
	flipped     *watchedFile // see ExploreFlips
	goroutines  goroutines
	onFailure   func(*Thread) // set by Debug
}

// executions numbers the executions of all kernels.
var executions atomic.Uint64

// New returns a kernel that runs the program in every execution. Close it after use.
func New(program Program, config Config) *Kernel {
	config.Divergence = cmp.Or(config.Divergence, DefaultDivergence)
	k := &Kernel{program: program, config: config, pids: map[int]*Process{},
		detectors: config.detectors(), faults: bitsOf[faultSet](config.faultList(), faultNames)}
	if k.faults != 0 {
		k.assumeFaults()
	}
	if config.Adversary != "" {
		k.admitAdversary()
	}
	return k
}

// Config returns the kernel's configuration, with the defaults filled in.
func (k *Kernel) Config() Config { return k.config }

// Execution is a number that no other execution of any kernel has. Objects
// last for one execution, so whoever keeps one must keep this beside it.
func (k *Kernel) Execution() uint64 { return k.execution }

// Close ends the last execution, and frees what was kept for the next.
func (k *Kernel) Close() {
	k.release()
	k.goroutines.close()
}

func (k *Kernel) release() {
	k.releaseSnapshots(0)
	for _, t := range k.threads.inUse() {
		if t.body != nil {
			t.body.Release()
		}
	}
	for _, body := range k.retired {
		body.Release()
	}
	k.retired = k.retired[:0]
	k.goroutines.unwind()
	k.threads.reset()
}

// Reset begins a new execution.
func (k *Kernel) Reset() {
	k.release()
	k.processes.reset()
	k.mutexes.reset()
	k.conds.reset()
	k.semaphores.reset()
	k.queues.reset()
	k.channels.reset()
	k.spins.reset()
	k.sysv.reset()
	k.monitoring.reset()
	k.clock, k.files, k.network, k.host, k.variables = clock{}, nil, nil, nil, nil
	k.tables, k.test = k.tables[:0], goTest{}
	clear(k.pids)
	k.objects, k.digest, k.output = k.objects[:0], 0, 0
	k.execution, k.injected, k.attack = executions.Add(1), injected{}, nil

	main := k.newThread(nil, "main")
	k.newProcess(nil, main)
	main.body = k.program(main)
}

// Offer lists what the thread's pending operation can do.
func (k *Kernel) Offer(thread int, o *scheduler.Offer) {
	t, calls := k.threads.all[thread], true
	switch {
	case t.pending == nil:
	case t.paused:
		offer{o, t.process.alive(), nil}.add(0, false)
		return
	case t.mindsSignals():
		calls = t.offerWithSignals(offer{o, t.process.alive(), t})
	default:
		t.pending.offer(t, offer{o, t.process.alive(), nil})
	}
	if k.faults != 0 {
		t.offerFaults(o, calls)
	}
	if k.adversary != nil && calls {
		t.offerAttacks(o)
	}
}

// Take performs a pending operation, and runs its thread up to the next.
func (k *Kernel) Take(c scheduler.Choice) *scheduler.Effect {
	t := k.threads.all[c.Thread]
	k.effect = scheduler.Effect{}
	if hook.Racing {
		k.goroutines.races.take(c)
	}
	switch {
	case c.Alternative == scheduler.Tick:
		t.tick()
	case c.Alternative >= firstAttack:
		t.pause(c.Alternative)
	case c.Alternative >= scheduler.Optional:
		t.takeFault(faultTakenBy(c.Alternative))
	case t.mindsSignals():
		t.takeWithSignals(int(c.Alternative))
	default:
		t.takePending(int(c.Alternative))
	}
	if t.pending == nil && t.state == live && k.effect.Refusal == nil {
		t.body.Resume(t)
	}
	k.effect.Threads, k.effect.Timed = k.threads.used, k.clock.used
	k.effect.Next = t.call
	k.effect.Next.Digest ^= k.digest
	return &k.effect
}

func (t *Thread) takePending(alternative int) {
	t.steps++
	pending := t.pending
	t.fallible = false
	t.pending, t.maskChange, t.value, t.errno, t.ticks, t.peeks = nil, 0, 0, 0, t.kernel.clock.ticks, 0
	if t.kernel.detectors&detectsToctou != 0 {
		t.kernel.vetAdversary(t)
		t.takeWatched(pending, alternative)
	} else {
		pending.take(t, alternative)
	}
}

// Identify names a thread. Threads of one name are told apart by a number.
func (k *Kernel) Identify(thread int) scheduler.Thread {
	t := k.threads.all[thread]
	return scheduler.Thread{ID: t.id(), Name: t.Name()}
}

// Describe tells what a choice would do.
func (k *Kernel) Describe(c scheduler.Choice) scheduler.Step {
	t := k.threads.all[c.Thread]
	step := scheduler.Step{Op: t.call.Op, Object: k.objectName(t.call.Object), At: t.body.Site()}
	step.Callers = t.callers()
	if c.Alternative == scheduler.Tick {
		t.describeTick(&step)
	} else if c.Alternative >= firstAttack {
		t.describePause(c.Alternative, &step)
	} else if c.Alternative >= scheduler.Optional {
		t.describeFault(faultTakenBy(c.Alternative), &step)
	} else if instead := t.signalStep(int(c.Alternative)); instead != nil {
		instead.describe(t, 0, &step)
	} else if op, ok := t.pending.(describer); ok {
		op.describe(t, int(c.Alternative), &step)
	}
	return step
}

// Explain puts a call into words.
func (k *Kernel) Explain(call scheduler.Call) string {
	text := call.Op
	if name := k.objectName(call.Object); name != "" {
		text += " " + name
	}
	if call.Argument != 0 || call.Op == tossVerb {
		text += fmt.Sprintf("(%d)", call.Argument)
	}
	return fmt.Sprintf("%q", text)
}

// Assume records something that the verdict leans on.
func (k *Kernel) Assume(assumption string) {
	if !slices.Contains(k.assumptions, assumption) {
		k.assumptions = append(k.assumptions, assumption)
	}
}

// Assumptions lists what the executions so far have leaned on.
func (k *Kernel) Assumptions() []string { return slices.Sorted(slices.Values(k.assumptions)) }

// Note records something to tell the user, once however often it is said.
func (k *Kernel) Note(text string) {
	const most = 1000
	switch {
	case len(k.notes) > most || slices.Contains(k.notes, text):
	case len(k.notes) == most:
		k.notes = append(k.notes, "further notes are left out")
	default:
		k.notes = append(k.notes, text)
	}
}

// Notes lists the notes in the order in which they were first made.
func (k *Kernel) Notes() []string { return slices.Clone(k.notes) }

// Refuse ends the search after this step, with an error in place of a verdict. The first error stands.
func (k *Kernel) Refuse(err error) {
	if k.effect.Refusal == nil {
		k.effect.Refusal = err
	}
}

// absorb adds a number to what a replay must repeat.
func (k *Kernel) absorb(n int64) { k.digest = mix(k.digest, n) }

func mix(digest uint32, n int64) uint32 {
	return uint32((uint64(digest) + uint64(n)*0xff51afd7ed558ccd + 1) * 0x9e3779b97f4a7c15 >> 32)
}

// A pool keeps values, and the buffers in them, from one execution to the next.
type pool[T any] struct {
	all  []*T
	used int
}

// next returns a value that holds whatever its last user left in it.
func (p *pool[T]) next() *T {
	if p.used == len(p.all) {
		p.all = append(p.all, new(T))
	}
	p.used++
	return p.all[p.used-1]
}

func (p *pool[T]) inUse() []*T { return p.all[:p.used] }

func (p *pool[T]) reset() { p.used = 0 }
