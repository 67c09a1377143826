//go:build cgo && linux && amd64

package chost

import (
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The requests of vs.h, and those that report or print.
func init() {
	onStep("toss", func(t *thread) { t.model.Toss(arg(0)) }, nil)
	onStep("print", func(t *thread) { t.model.Print(text()) }, nil)
	onStep("announce", func(t *thread) { t.model.Announce(ipc.EventKind(text()[:arg(0)]), text()[arg(0):], nil) }, nil)
	onCall("daemon", func(t *thread) int64 { t.model.Daemon(); return 0 })
	onCall("progress", func(t *thread) int64 { t.model.Progress(); return 0 })
	onCall("must_reach", func(t *thread) int64 { t.model.MustReach(text()); return 0 })
	onCall("reached", func(t *thread) int64 { t.model.Reached(text()); return 0 })

	onStep("fail", func(t *thread) { t.fail(scheduler.Kind(text()[:arg(0)]), text()[arg(0):]) }, nil)
	onStep("disappoint", func(t *thread) {
		t.model.Disappoint(scheduler.Class(text()[:arg(0)]), "VS_expect("+text()[arg(0):]+") failed")
	}, nil)
	onStep("refuse", func(t *thread) { t.refuse(text()) }, nil)
	onCall("assume", func(t *thread) int64 { t.model.Kernel().Assume(text()); return 0 })
	onCall("output", (*thread).output)
}

func text() string { return string(data[byte]()) }

// output credits bytes to the thread that printed them, which may not be the one that flushes.
func (t *thread) output() int64 {
	for _, author := range t.process.threads {
		if author.slot == arg(0) {
			author.model.Output(data[byte]())
		}
	}
	return 0
}
