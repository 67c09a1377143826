// Package gohost runs rewritten Go code on the modelled kernel. It is the
// model's side of packages hook and lang, and of the stand-ins. Each file
// covers one part of the language or the library, and registers itself.
package gohost

import (
	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	lang.Threads = threads{}
	hook.Refuse = refuse
}

// Program returns the program whose first thread starts the packages afresh, and then calls main.
func Program(main func()) ipc.Program {
	hook.Initialised()
	ballast = make([]byte, 16<<20)
	hook.Outsider = meetOutsider
	return ipc.Func(func() {
		for _, f := range beginnings {
			f()
		}
		restarting = ipc.Current()
		lang.Restart()
		restarting = nil
		main()
	})
}

// ballast spaces out the collections of a heap that keeps little, and is never touched.
//
//lint:ignore U1000 it only has to be there
var ballast []byte

// beginnings are called by the first thread as an execution begins, before anything else.
var beginnings []func()

// restarting is the first thread, while it initialises packages or is in [SetUp].
var restarting *ipc.Thread

// refuse ends the search without a verdict. It does not return.
func refuse(reason string) {
	t := ipc.Current()
	t.Refuse(reason)
	t.Park()
}

type threads struct{}

func (threads) Go(name string, f func()) { spawn(name, f) }

func (threads) Assume(assumption string) { ipc.Current().Kernel().Assume(assumption) }

// spawn starts a goroutine. What a package starts for itself is no leak.
func spawn(name string, f func()) *ipc.Thread {
	t := ipc.Current()
	t.Go(name, f)
	t.Park()
	if t == restarting {
		t.Child().DaemonWithHeirs()
	}
	return t.Child()
}
