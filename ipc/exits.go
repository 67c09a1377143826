package ipc

import (
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// Exits tells what has become of each process but the adversary, in thread order.
func (k *Kernel) Exits() (exits []scheduler.Exit) {
	k.threads.all[0].inOrder(func(t *Thread) {
		p := t.process
		if t != p.main {
			return
		}
		exit := scheduler.Exit{Process: t.plainName(), Running: p.isRunning(), Status: p.status}
		if p.killedBy != 0 {
			exit.Signal = p.killedBy.String()
		} else if p.exited {
			if callers := p.ender.callers(); len(callers) > 0 {
				exit.In, exit.At = callers[0], p.ender.body.Site()
			}
		}
		exits = append(exits, exit)
	})
	return exits
}

// isRunning reports whether the thread that stands for the process has yet to end.
func (p *Process) isRunning() bool {
	return p.main.state == live || p.execer != nil && p.execer.state == live
}

// Means tells an assertion that stops its thread, an abort and a call of panic from other findings.
func (k *Kernel) Means(f *scheduler.Finding) scheduler.Means {
	panicked := func(t *Thread) bool {
		b, ok := t.body.(*goBody)
		return ok && t.state == failed && b.calledPanic && t.id() == f.Thread
	}
	switch {
	case f.Kind == scheduler.Assertion && f.Class == "":
		return scheduler.ByAssertion
	case f.Kind != scheduler.Crash:
	case f.Message == "abort was called", strings.HasPrefix(f.Message, "SIGABRT was raised"):
		return scheduler.ByAbort
	case slices.ContainsFunc(k.threads.inUse(), panicked):
		return scheduler.ByPanic
	}
	return ""
}
