package scheduler_test

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// This file runs small programs on the real kernel. Their threads remember all
// that they observe, so that two searches can be compared state by state.

type instruction struct {
	text string
	post func(*worker) // posts one operation; nil for control flow
	done func(*worker) // may be nil

	touches []scheduler.Touch // made with it, and after it

	// Control flow, taken if the last result was zero, or was not.
	skip, fail bool
	onZero     bool
}

type script struct {
	setUp   []instruction // done in the machine's first step; none may wait
	code    []instruction
	loops   bool
	ends    bool // with a step; otherwise the thread just falls silent
	process bool // it runs in a process of its own
}

type program struct {
	threads       []script
	mutexKind     ipc.MutexKind
	initial       int // of the semaphores
	capacity      int // of the queues
	anyTimers     bool
	spurious      bool // wake-ups
	monitored     bool
	ensemble      *ensemble
	inspection    ipc.Inspection
	before, after []instruction // the threads are started
}

func (s script) String() string {
	return fmt.Sprintf("%v then %v loops=%v ends=%v process=%v", s.setUp, s.code, s.loops, s.ends, s.process)
}

func (in instruction) String() string { return in.text + ";" }

func (p program) String() string {
	text := fmt.Sprintf("mutex kind %d, semaphores at %d, queues of %d, any timers %v, spurious wake-ups %v, inspection %v, set-up %v and %v",
		p.mutexKind, p.initial, p.capacity, p.anyTimers, p.spurious, p.inspection, p.before, p.after)
	if p.ensemble != nil {
		text += fmt.Sprintf(", monitors %+v", *p.ensemble)
	}
	for _, s := range p.threads {
		text += "\n\t" + s.String()
	}
	return text
}

// A machine is a program as a scheduler.System. Its first step does all the
// setting up and starts every thread, so that brute force stays affordable.
type machine struct {
	*ipc.Kernel
	program program
	opening []instruction // its first step
	workers []*worker     // by thread number
	first   []*ipc.Thread // those that the first step starts
	spare   []*worker
	steps   int

	locks
	syncs
	channelSet
	mutexes    [2]*ipc.Mutex
	polled     *ipc.RWMutex
	cond       *ipc.Cond
	semaphores [2]*ipc.Semaphore
	queues     [2]*ipc.Queue
	space      ipc.Space
	variables  [3]uint64
	hidden     int64
	streamUses int64
	subjects   [2]int64
	queueID    int
	setID      int
	heaps      map[*ipc.Process]*ipc.Heap
	shared
	monitored uint64 // the state of the monitors
	composed  uint64 // and that of the ensemble

	onStep func(*worker)
	onEnd  func()
}

func newMachine(p program) *machine {
	m := &machine{program: p, opening: slices.Clone(p.before)}
	for _, s := range p.threads {
		m.opening = append(m.opening, do(func(w *worker) { w.start(s) }, "start").then(func(w *worker) { m.first = append(m.first, w.t.Child()) }))
	}
	m.opening = append(m.opening, p.after...)
	if p.ensemble != nil {
		m.opening = slices.Insert(m.opening, 0, do(p.ensemble.setUp, "compose"))
	}
	m.Kernel = ipc.New(m.boot, ipc.Config{AnyTimers: p.anyTimers, SpuriousWakeups: p.spurious, Inspection: p.inspection})
	return m
}

func (m *machine) Peek(address uint64, _ int) uint64 { return m.variables[min(address, 2)] }
func (m *machine) Name(address uint64) string        { return "v" + strconv.Itoa(int(address)) }

func (m *machine) boot(t *ipc.Thread) ipc.Body {
	m.spare, m.first = append(m.spare, m.workers...), m.first[:0]
	m.streamUses, m.subjects, m.heaps = 0, [2]int64{}, nil
	m.workers, m.steps, m.variables, m.hidden = m.workers[:0], 0, [3]uint64{}, 0
	for i := range 2 {
		m.mutexes[i] = m.NewMutex(ipc.Name{}, m.program.mutexKind)
		m.semaphores[i] = m.NewSemaphore(ipc.Name{}, m.program.initial)
		m.queues[i] = m.NewQueue(ipc.Name{}, m.program.capacity)
	}
	m.cond = m.NewCond(ipc.Name{})
	m.InitSpace(&m.space, m, 1)
	if m.monitored = 0; m.program.monitored {
		m.monitor(t)
	}
	m.composed = 0
	main := m.newWorker(nil, script{setUp: m.opening})
	m.workers = append(m.workers, main)
	return main
}

func (m *machine) Take(c scheduler.Choice) *scheduler.Effect {
	m.steps++
	w := m.workers[c.Thread]
	w.observe(int64(c.Alternative))
	w.touches = nil
	effect := m.Kernel.Take(c)
	if m.steps == 1 {
		for t := 0; t < len(m.workers); t++ {
			for m.workers[t].t == nil || m.workers[t].settingUp {
				effect = m.Kernel.Take(scheduler.Choice{Thread: int32(t)})
			}
		}
	}
	if m.program.inspection.Adversary != "" && effect.Threads > len(m.workers) {
		m.workers = append(m.workers, &worker{machine: m, id: "adversary"})
	}
	effect.Touches = w.touches
	if w.failed = effect.Failure != nil; w.failed {
		w.observe(-1 - int64(effect.Failure.CWE))
	}
	if m.onStep != nil {
		m.onStep(w)
	}
	return effect
}

func (m *machine) Identify(thread int) scheduler.Thread {
	return scheduler.Thread{ID: m.workers[thread].id, Name: m.workers[thread].id}
}

func (m *machine) Locate(int32, scheduler.Touch) (object, at string) { return "memory", "here" }

func (m *machine) Finish() *scheduler.Finding {
	if m.onEnd != nil {
		m.onEnd()
	}
	f := m.Kernel.Finish()
	if f != nil && f.Kind == scheduler.Residual {
		f.At += atRest
	}
	return f
}

// state sums up what every thread has observed, and what the variables hold.
func (m *machine) state() (sum uint64) {
	for _, w := range m.workers {
		sum += w.history
	}
	return sum + m.monitored + m.composed + m.variables[0]<<20 + m.variables[1] + m.variables[2]<<40
}

func (m *machine) anyFailed() bool {
	for _, w := range m.workers {
		if w.failed {
			return true
		}
	}
	return false
}

type worker struct {
	fetch ipc.Fetch

	*machine
	script
	spinning
	t         *ipc.Thread
	id        string
	touches   []scheduler.Touch // of its last step
	history   uint64
	last      int64
	pc        int
	current   *instruction
	settingUp bool
	failed    bool
	exiting   bool
	handlers  []handler // that it is inside

	block        []byte // that it has allocated
	holdsStream  bool
	ticket       int64
	mapUse       ipc.MapUse
	openedGate   bool
	hasBubble    bool
	unborn       *worker
	children     int
	spawned      *ipc.Thread
	forked       int
	fd, lockFile ipc.FD // see own
	ownQueue     int    // the identifier that it got for itself, if any
}

func (m *machine) newWorker(parent *worker, s script) *worker {
	w := new(worker)
	if last := len(m.spare) - 1; last >= 0 {
		w, m.spare = m.spare[last], m.spare[:last]
	}
	*w = worker{machine: m, script: s, id: "0", fd: ipc.FD{Number: -1}, lockFile: ipc.FD{Number: -1}}
	if parent != nil {
		parent.children++
		parent.unborn, w.id = w, parent.id+"."+strconv.Itoa(parent.children)
	}
	h := fnv.New64()
	h.Write([]byte(w.id))
	w.history = h.Sum64()
	return w
}

func (w *worker) observe(n int64) { w.history = scheduler.Scramble(w.history + uint64(n)) }

func (w *worker) start(s script) {
	if child := w.newWorker(w, s); s.process {
		w.t.Fork("child", child)
	} else {
		w.t.Spawn("child", child)
	}
}

func (w *worker) Site() string { return w.id + ":" + strconv.Itoa(w.pc) }
func (w *worker) Name() string { return w.id }
func (*worker) Release()       {}

func (w *worker) Resume(t *ipc.Thread) {
	t.AllowCancel(false)
	if w.t = t; w.runsHandler() {
		return
	}
	if w.spinner != nil {
		w.spinner.Taken()
	}
	defer func() {
		if w.spinner != nil {
			w.spinner.Posted()
		}
	}()
	if _, errno := t.Result(); w.unborn != nil && errno == ipc.EAGAIN {
		w.children, w.unborn = w.children-1, nil
	} else if w.unborn != nil {
		w.workers, w.unborn = append(w.workers, w.unborn), nil
	}
	switch {
	case w.exiting:
		t.Exit(0)
		return
	case w.current != nil:
		value, errno := t.Result()
		if w.last = value; errno != 0 {
			w.last = -int64(errno)
		} else if w.current.done != nil {
			w.current.done(w)
		}
		w.observe(w.last)
		w.touches = w.current.touches
	}
	if w.inLoop == nil || !w.inLoop() {
		w.inLoop = nil
		w.next()
	}
}

func (w *worker) fallSilent() {
	w.t.Daemon()
	w.t.Select(nil)
}

func (w *worker) next() {
	if w.settingUp = len(w.setUp) > 0; w.settingUp {
		w.current, w.setUp = &w.setUp[0], w.setUp[1:]
		w.current.post(w)
		return
	}
	for {
		if w.pc >= len(w.code) && w.loops {
			w.pc = 0
		}
		if w.pc >= len(w.code) {
			w.finish()
			return
		}
		w.current = &w.code[w.pc]
		w.pc++
		switch taken := w.current.onZero == (w.last == 0); {
		case w.current.post != nil:
			w.current.post(w)
			return
		case taken && w.current.skip:
			w.pc++
		case taken && w.current.fail:
			w.t.Fail(scheduler.Assertion, "false")
			return
		}
	}
}

func (w *worker) finish() {
	switch {
	case !w.ends:
		w.fallSilent()
	case w.process:
		w.exiting = true
		w.t.Outlive()
	default:
		w.t.End()
	}
}
