package ipc

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// Goroutines run on after their test, to show which are left blocked. A ticker
// would drive them for ever, so time passes only lastTicks more times. Under go
// test the process is soon gone, so what fails more than grace after the end is no finding.
const (
	lastTicks = 8
	grace     = time.Second
)

var (
	assumeLastTicks = fmt.Sprintf("time passes only %d times after the test has ended", lastTicks)
	assumeExit      = fmt.Sprintf("the process exits within %v of the test's end", grace)
)

var testOver = scheduler.Resource{Part: newPart()}

// hurries reports whether a timer may fire while threads can run. The caller reads the clock's resource.
//
// A test in a bubble relies on it that none does, and after a test's end a ticker would never let
// the execution end. But if each tick asked about that, the end would be tried after every number of
// ticks up to the depth bound. So only those ask whose number is a power of two.
func (k *Kernel) hurries(p probe) bool {
	if !k.mayHurry() {
		return false
	}
	if n := k.clock.ticks; n < lastTicks || n&(n-1) != 0 {
		return true
	}
	p.read(testOver)
	return !k.test.over
}

func (k *Kernel) mayHurry() bool {
	return k.config.AnyTimers && len(k.test.bubbles) == 0 && k.test.ticks == 0
}

// spendTick counts a tick among the lastTicks, if the test is over.
func (k *Kernel) spendTick() {
	if k.test.over {
		k.test.ticks++
	}
}

// hasStopped reports whether time stands still before a deadline, because the test is over.
func (k *Kernel) hasStopped(deadline time.Duration) bool {
	switch {
	case !k.test.over || deadline == Never:
		return false
	case k.test.lapsed:
	case k.isLate(deadline) && (k.test.allowLeaks || !slices.ContainsFunc(k.threads.inUse(), (*Thread).owesProgress)):
		k.Assume(assumeExit) // nothing that happens from here on could be a finding
	case k.test.ticks < lastTicks:
		return false
	default:
		k.Assume(assumeLastTicks)
	}
	return true
}

// isLate reports whether go test would have exited by a time. Where any timer may fire before the end, none is late.
func (k *Kernel) isLate(when time.Duration) bool {
	return k.test.over && !k.config.AnyTimers && when-k.test.end > grace
}

// excuses reports whether a failure comes too long after the test's end to count.
func (k *Kernel) excuses(kind scheduler.Kind, site string) bool {
	if !k.isLate(k.clock.now) || kind != scheduler.Assertion && kind != scheduler.Crash {
		return false
	}
	k.test.lapsed = true
	k.Assume(fmt.Sprintf("%s, before %s would fail; no leak check", assumeExit, baseSite(site)))
	return true
}

// leaks judges the threads that are blocked after the test's end.
func (k *Kernel) leaks() *scheduler.Finding {
	if k.test.allowLeaks || k.test.lapsed {
		return nil
	}
	ticking := slices.ContainsFunc(k.threads.inUse(), func(t *Thread) bool { return t.deadline() != Never })
	return k.blocked(scheduler.Leak, func(t *Thread) bool {
		if !t.daemon && t.body.Site() == "" {
			k.Assume("no leak of the goroutines that the standard library keeps for itself")
			return false
		}
		if !t.daemon && t.sleepsForEver() {
			k.Assume(fmt.Sprintf("no leak of %s, which goes on sleeping in a loop at %s", t.plainName(), baseSite(t.body.Site())))
			return false
		}
		// Whatever a timer drives might yet wake any thread but one whose wait can never end.
		if !ticking || t.waitsInVain() {
			return true
		}
		if !t.daemon && t.deadline() >= atLeisure {
			k.Assume(fmt.Sprintf("no leak of %s, which still waits in %s at %s while a timer runs",
				t.plainName(), t.call.Op, baseSite(t.body.Site())))
		}
		return false
	})
}

// sleepsForEver reports whether the thread is in a busy wait that sleeps. Like one that a ticker drives, it is not blocked.
func (t *Thread) sleepsForEver() bool {
	w, ok := t.pending.(*spinWait)
	return ok && slices.ContainsFunc(w.script, func(l look) bool { return l.how == sleeping || l.how == dozing })
}

// origin is the user's line at which a Go thread was started, or at which its function begins.
func (t *Thread) origin() (site string) {
	b, ok := t.body.(*goBody)
	if !ok || b.f == nil {
		return ""
	}
	if site = functionSite(b.f); site == "" {
		b.onStack(func() {
			for frame := range userFrames {
				if function := runtime.FuncForPC(frame.Entry); function != nil {
					file, line := function.FileLine(frame.Entry)
					site = fmt.Sprintf("%s:%d", file, line)
				}
			}
		})
	}
	return site
}
