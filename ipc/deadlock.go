package ipc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// named is how many threads a finding's message lists before it only counts them.
const named = 5

// Finish reports a deadlock if a thread that is not a daemon is left blocked,
// and otherwise what the monitors have to say at the end.
func (k *Kernel) Finish() *scheduler.Finding {
	if k.exposeKnots(); !slices.ContainsFunc(k.threads.inUse(), (*Thread).owesProgress) {
		return cmp.Or(k.finishMonitors(), k.finishResidues())
	}
	switch {
	case k.test.over:
		return k.leaks()
	case k.hangs():
		return k.hang()
	}
	return k.blocked(scheduler.Deadlock, func(*Thread) bool { return true })
}

// blocked tells what the chosen threads wait for. It returns nil if all that wait are daemons.
func (k *Kernel) blocked(kind scheduler.Kind, chosen func(*Thread) bool) *scheduler.Finding {
	finding := &scheduler.Finding{Kind: kind}
	var clauses []string
	k.threads.all[0].inOrder(func(t *Thread) {
		if t.pending == nil || t.hasEnded() || !chosen(t) || t.isExcused() {
			return
		}
		wait, clause := t.explainWait(kind)
		// An idle daemon is part of the story only if it holds something.
		if t.daemon && len(wait.Holds) == 0 {
			return
		}
		// A test that waits for its parallel subtests may do so at no line of the user's.
		if !t.daemon && (finding.Thread == "" || finding.At == "" && k.test.running) {
			finding.Thread, finding.At = wait.Thread, wait.At
		}
		finding.Waits, clauses = append(finding.Waits, wait), append(clauses, clause)
	})
	if finding.Thread == "" {
		return nil
	}
	finding.Message = joinSome(clauses, "; ")
	return finding
}

// Stall reports a livelock if some thread that is not a daemon has not ended.
func (k *Kernel) Stall() *scheduler.Finding {
	finding := &scheduler.Finding{Kind: scheduler.Livelock}
	var names []string
	k.threads.all[0].inOrder(func(t *Thread) {
		if !t.owesProgress() {
			return
		}
		if names = append(names, t.Name()); len(names) == 1 {
			finding.Thread, finding.At = t.id(), t.body.Site()
		}
	})
	if len(names) == 0 {
		return nil
	}
	finding.Message = "steps go on under a fair schedule, with no progress by " + joinSome(names, ", ")
	return finding
}

func (t *Thread) owesProgress() bool {
	return t.pending != nil && !t.daemon && !t.hasEnded() && !t.isExcused()
}

func (t *Thread) explainWait(kind scheduler.Kind) (wait scheduler.Wait, clause string) {
	step := t.kernel.Describe(scheduler.Choice{Thread: t.number, Alternative: -1})
	wait = scheduler.Wait{Thread: t.id(), Op: step.Op, Object: step.Object, At: step.At, Holds: t.holds()}
	if clause = t.Name(); kind == scheduler.Leak {
		if origin := t.origin(); origin != "" {
			clause += ", started at " + baseSite(origin) + ","
		}
	}
	if len(wait.Holds) > 0 {
		clause += " holds " + joinSome(wait.Holds, ", ") + " and"
	}
	clause += strings.TrimRight(fmt.Sprintf(" is blocked in %s %s", step.Op, step.Object), " ")
	if op, ok := t.pending.(blocker); ok {
		for _, other := range op.blockedBy(t) {
			if !slices.Contains(wait.For, other.id()) {
				wait.For = append(wait.For, other.id())
			}
			if other.state == ended {
				clause += ", held by " + other.Name() + ", which has ended"
			}
		}
	}
	return wait, clause
}

// holds names the mutexes, semaphores and file locks that the thread has taken and not given back.
func (t *Thread) holds() (names []string) {
	k := t.kernel
	for _, m := range k.mutexes.inUse() {
		if m.owner == t && !m.isAdopted() {
			names = append(names, k.objectName(m.number))
		}
	}
	for _, s := range k.semaphores.inUse() {
		if slices.Contains(s.holders, t) {
			names = append(names, k.objectName(s.number))
		}
	}
	names = append(names, t.heldRWLocks()...)
	return append(names, t.process.table.lockedFiles()...)
}

func joinSome(items []string, separator string) string {
	if len(items) > named+1 {
		items = append(items[:named:named], fmt.Sprintf("and %d more", len(items)-named))
	}
	return strings.Join(items, separator)
}
