package ipc

import (
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// Func returns the program whose first thread runs f. When f returns, that
// thread ends and the others run on. Only one kernel at a time may run Go
// code: [Explore] and [Replay] see to that.
func Func(f func()) Program {
	return func(main *Thread) Body { return main.kernel.goroutines.body(f) }
}

// Main returns the program whose first thread runs f with the process's
// arguments. When f returns, the process exits with its result.
func Main(f func(args []string) int) Program {
	return func(main *Thread) Body {
		b := main.kernel.goroutines.body(nil)
		b.main = f
		return b
	}
}

// Go posts the creation of a thread that runs f, as [Thread.Spawn] does.
func (t *Thread) Go(name string, f func()) { t.Spawn(name, t.kernel.goroutines.body(f)) }

// running is the Go thread whose local code has the processor.
var running *goBody

// Current returns the thread that is running this Go code, or nil outside a check.
func Current() *Thread {
	b := running
	if b == nil {
		if observing {
			panic(callFromMonitor{userSite()})
		}
		return nil
	}
	if !hook.IsThread() {
		b.owner.reportForeigner()
	}
	if b.unwinding {
		runtime.Goexit() // deferred calls must not touch the model
	}
	return b.thread
}

// Park stops the Go code that has posted an operation, until the step has been
// taken. It never returns to a thread that has ended, failed or been refused.
func (t *Thread) Park() {
	if b := t.body.(*goBody); b.spinner != nil {
		b.spinner.park(b)
	} else {
		b.park()
	}
}

// goroutines holds a kernel's Go threads.
type goroutines struct {
	bodies pool[goBody]
	idle   []*coroutine
	races  raceCheck

	// turn is odd while local code runs. The watchdog sets it to lostTurn to give up on that code.
	turn      atomic.Uint64
	foreigner atomic.Pointer[string] // the site of a call from a goroutine that is no thread
}

const lostTurn = 0xffff_ffff_ffff_fffe

// A goBody runs a function on a coroutine, which it gets at its first step.
type goBody struct {
	owner     *goroutines
	f         func()
	main      func(args []string) int // in place of f
	thread    *Thread
	caller    *goBody  // that waits for it: see [Thread.Nest]
	spinner   *Spinner // once it has been in a loop
	coroutine *coroutine
	active    bool   // the coroutine is inside f
	unwinding bool   // the execution is over
	lost      bool   // the watchdog has given up on it
	errand    func() // to be run on its stack, while it is parked

	calledPanic bool // it has ended in a panic that is no runtime.Error
}

// A coroutine runs one body after another.
type coroutine struct {
	body  *goBody
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
	racer
}

func (g *goroutines) body(f func()) *goBody {
	b := g.bodies.next()
	*b = goBody{owner: g, f: f}
	if hook.Racing {
		b.orderAfterParent()
	}
	return b
}

func (g *goroutines) coroutine() *coroutine {
	if last := len(g.idle) - 1; last >= 0 {
		c := g.idle[last]
		g.idle = g.idle[:last]
		return c
	}
	c := new(coroutine)
	if hook.Racing {
		g.races.start(c)
	} else {
		c.next, c.stop = iter.Pull(c.serve)
	}
	return c
}

func (c *coroutine) serve(yield func(struct{}) bool) {
	c.yield = yield
	for ok := true; ok; ok = c.suspend() {
		if hook.Racing {
			c.body.orderStart()
		}
		hook.Enter()
		c.body.run()
		hook.Leave()
	}
}

// resume runs the coroutine until it suspends itself.
func (c *coroutine) resume() {
	if hook.Racing {
		c.resumeUnseen()
	} else {
		c.next()
	}
}

// suspend reports whether the coroutine has been resumed, and not stopped.
func (c *coroutine) suspend() bool {
	if hook.Racing {
		return c.suspendUnseen()
	}
	return c.yield(struct{}{})
}

func (b *goBody) run() {
	returned := false
	defer func() {
		switch value := recover(); {
		case b.unwinding:
			// A deferred call may have panicked; the Goexit under it goes on.
		case value != nil:
			_, fault := value.(runtime.Error)
			b.calledPanic = !fault
			b.thread.failAt(scheduler.Crash, fmt.Sprintf("panic: %v", value), userSite())
			b.active = false
		case returned:
			b.active = false
		case Panicking(): // with nil, which recover gives as it is before Go 1.21
			b.thread.failAt(scheduler.Crash, "panic: nil", userSite())
			b.active = false
		default:
			// A Goexit cannot be stopped, only put off until the execution is over.
			b.thread.End()
			b.park()
		}
	}()
	if t := b.thread; b.main != nil {
		t.Exit(b.main(slices.Clone(t.process.args)))
	} else {
		b.f()
		b.thread.End() // which Unnest may have changed
	}
	returned = true
}

func (b *goBody) Resume(t *Thread) {
	g := b.owner
	if b.coroutine == nil {
		b.thread, b.coroutine, b.active = t, g.coroutine(), true
		b.coroutine.body = b
	}
	running = b
	turn := g.turn.Add(1)
	b.coroutine.resume()
	if !g.turn.CompareAndSwap(turn, turn+1) {
		select {} // the watchdog has answered for this search
	}
	running = nil
	if hook.Racing {
		b.checkRaces() // and its coroutine serves no other thread of this execution
	} else if !b.active {
		g.idle = append(g.idle, b.coroutine)
	}
	if failed := t.kernel.config.Failed; failed != nil && displaces(scheduler.Assertion, t.kernel.effect.Failure) && failed() {
		t.failAt(scheduler.Assertion, "the test reported an error", "")
		// It will go on reporting true, while the trace is being written.
		t.kernel.effect.Once, t.kernel.effect.Halt, t.kernel.config.Failed = true, true, nil
	}
}

func (b *goBody) park() {
	for {
		hook.Leave()
		b.coroutine.suspend()
		hook.Enter()
		switch {
		case b.unwinding:
			runtime.Goexit()
		case b.errand != nil:
			b.errand()
			b.errand = nil
		default:
			return
		}
	}
}

// onStack runs f on the body's stack, if it has one.
func (b *goBody) onStack(f func()) {
	if running == b {
		f()
	} else if b.active {
		b.errand = f
		b.coroutine.resume()
	}
}

func (b *goBody) Site() (site string) {
	switch {
	case b.coroutine != nil:
		b.onStack(func() { site = userSite() })
		return site
	case b.main != nil:
		return functionSite(b.main)
	}
	return functionSite(b.f)
}

func (b *goBody) Callers() (names []string) {
	b.onStack(func() { names = userFunctions() })
	return names
}

// Release leaves the work to unwind, which does all the bodies at once.
func (*goBody) Release() {}

// unwind ends the coroutines that are still inside their functions. A panic
// could be recovered from, so they call Goexit. That passes through iter.Pull
// to whoever resumed them: a goroutine made for the purpose, whose deferred
// calls go on to the next.
func (g *goroutines) unwind() {
	bodies := g.bodies.inUse()
	g.bodies.reset()
	if hook.Racing {
		g.unwindInOrder(bodies)
		return
	}
	// Each Goexit walks the frames of those before it, so a goroutine takes only a few.
	const batch = 32
	for end := len(bodies); end > 0; end -= batch {
		abortAll(bodies[max(0, end-batch):end])
	}
}

func abortAll(bodies []*goBody) {
	if !slices.ContainsFunc(bodies, func(b *goBody) bool { return b.active }) {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, b := range bodies {
			if b.active {
				defer b.abort()
			}
		}
	}()
	<-done
	hook.Leave()
	running = nil
}

func (b *goBody) abort() {
	running, b.unwinding, b.active = b, true, false
	b.coroutine.next()
}

func (g *goroutines) close() {
	for _, c := range g.idle {
		c.stop()
	}
	g.idle = nil
}
