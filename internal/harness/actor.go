package harness

import (
	"fmt"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A script is what a process of the harness does. It is made once, and serves every execution.
type script []instruction

type instruction struct {
	site string // in the harness file
	// run reports whether the actor stops, having posted a step or failed.
	run func(*actor) (stops bool)
}

// An actor is a thread that follows a script. It needs no stack, and
// its steps have the harness file's lines.
type actor struct {
	*ipc.Thread
	script     script
	last, next int // instructions
	failed     bool

	pids             map[*member][]int          // of the processes started so far; all actors share it
	counters         map[*rule]*ipc.Publication // of the actor that sets the rules up
	socket, listener ipc.FD
	unread           []byte // received, and not yet expected
	datagram         []byte // the last that was received
	ended            bool   // nothing more will be received
	reading          bool   // the last step was a read
}

// A body hides the thread's methods that its actor has, which the kernel would take for a body's optional ones.
type body struct{ actor actor }

func (b *body) Resume(t *ipc.Thread) {
	a := &b.actor
	for a.Thread = t; !a.failed; {
		if a.last, a.next = a.next, a.next+1; a.script[a.last].run(a) {
			return
		}
	}
}

func (b *body) Site() string { return b.actor.script[b.actor.last].site }

func (*body) Release() {}

// IsHarness tells the detectors that what the thread sets up is meant.
func (*body) IsHarness() {}

// launch posts the start of a child that follows a script.
func (a *actor) launch(name string, s script) {
	a.Fork(name, &body{actor{script: s, pids: a.pids, socket: a.socket}})
}

func (a *actor) fail(format string, args ...any) {
	a.failed = true
	a.Fail(scheduler.Assertion, fmt.Sprintf(format, args...))
}

// disappoint is fail for a failure that may have a class. If it has, the actor goes on after a step.
func (a *actor) disappoint(class scheduler.Class, format string, args ...any) {
	switch {
	case class == "":
		a.fail(format, args...)
	case class != scheduler.Vulnerability && a.Kernel().Harmed():
		a.Yield()
	default:
		a.Disappoint(class, fmt.Sprintf(format, args...))
	}
}

func (a *actor) errno() ipc.Errno {
	_, errno := a.Result()
	return errno
}

func (a *actor) descriptor() ipc.FD {
	result, _ := a.Result()
	return ipc.FDOf(result)
}

// local adds an instruction that is no step.
func (s *script) local(site string, run func(*actor)) {
	*s = append(*s, instruction{site, func(a *actor) bool { run(a); return false }})
}

// post adds a step.
func (s *script) post(site string, post func(*actor)) {
	*s = append(*s, instruction{site, func(a *actor) bool { post(a); return true }})
}

// must adds a step that can fail only by a mistake in the harness file, which then gets no verdict.
func (s *script) must(site, what string, post func(*actor)) {
	s.post(site, post)
	s.local(site, func(a *actor) {
		if a.errno() != 0 {
			a.failed = true
			a.Refuse(fmt.Sprintf("cannot %s: %v", what, a.errno()))
		}
	})
}
