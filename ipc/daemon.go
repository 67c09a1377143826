package ipc

import (
	"fmt"
	"slices"
	"time"
)

// DaemonWithHeirs is [Thread.Daemon] for the thread, and for all threads and processes that descend from it.
// They are deadlocked all the same if they wait for a lock that can never be free.
func (t *Thread) DaemonWithHeirs() { t.daemon, t.heirsAreDaemons = true, true }

// exposeKnots ends the excuse of such daemons.
func (k *Kernel) exposeKnots() {
	for _, t := range k.threads.inUse() {
		if t.heirsAreDaemons && t.isKnotted(map[*Thread]bool{}) {
			t.daemon = false
		}
	}
}

// isKnotted follows waits for locks and joins. An idle daemon may hold a lock, as
// one does around accept; but none is idle in a cycle, or behind a thread that has ended.
// The map has the threads met so far, and is true for those on the way to this one.
func (t *Thread) isKnotted(onPath map[*Thread]bool) bool {
	if cycle, met := onPath[t]; met {
		return cycle
	}
	op, ok := t.pending.(blocker)
	if !ok || !slices.Contains(exclusiveWaits, t.call.Op) || t.deadline() != Never {
		return t.state == ended && len(onPath) > 0
	}
	onPath[t] = true
	knotted := slices.ContainsFunc(op.blockedBy(t), func(holder *Thread) bool { return holder.isKnotted(onPath) })
	onPath[t] = false
	return knotted
}

// exclusiveWaits are the verbs of the operations that cannot end before each thread which they wait for has moved.
var exclusiveWaits = []string{"lock", "read-lock", "write-lock", "flock", "once", "join"}

// pastHorizon reports whether time stands still before a deadline: see [Config.Horizon] and [Test].
func (k *Kernel) pastHorizon(deadline time.Duration) bool {
	if k.hasStopped(deadline) || k.hangs() {
		return true
	}
	if k.config.Horizon == 0 || deadline <= k.config.Horizon || deadline == Never ||
		slices.ContainsFunc(k.threads.inUse(), func(t *Thread) bool { return t.owesProgress() && t.deadline() != Never }) {
		return false
	}
	k.Assume(fmt.Sprintf("a horizon: no daemon's timer fires after %v", k.config.Horizon))
	return true
}
