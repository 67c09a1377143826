package ipc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A finding that has a class stops no thread, so that a worse one can follow it in the same execution.

// classes are in order of gravity.
var classes = []scheduler.Class{scheduler.DenialOfService, scheduler.FailedLoad, scheduler.Vulnerability}

// Disappoint makes a finding of this class at the body's site. It posts a step, after which the thread goes on.
func (t *Thread) Disappoint(class scheduler.Class, message string) {
	if t.kernel.knowsClass(class) {
		t.blame(&scheduler.Finding{Kind: scheduler.Assertion, Class: class, Message: message, At: t.body.Site()})
	}
	t.text = message
	t.post(printOp{}, "go on after", nil, 0)
}

// Disappoint is [Monitor.Violate] for a finding of this class. The thread of the event in hand goes on.
func (m *Monitor) Disappoint(class scheduler.Class, message string) {
	if !m.kernel.knowsClass(class) || m.keepAlarm(class, message, userSite()) {
		return
	}
	f := &scheduler.Finding{Kind: scheduler.Monitor, Class: class, Message: m.name.Text + ": " + message, At: cmp.Or(m.Site, userSite())}
	if state := &m.kernel.monitoring; state.thread != nil {
		f.At = cmp.Or(state.thread.body.Site(), f.At)
		state.thread.blame(f)
	} else if isGraver(f, state.violation) {
		state.violation = f
	}
}

func (k *Kernel) knowsClass(class scheduler.Class) bool {
	known := slices.Contains(classes, class)
	if !known {
		k.Refuse(fmt.Errorf("%q is no class of failure: the classes are vulnerability, denial_of_service and failed_load", class))
	}
	return known
}

// blame makes the finding that of the step, which has room for one: the gravest.
func (t *Thread) blame(f *scheduler.Finding) {
	k := t.kernel
	if !isGraver(f, k.effect.Failure) {
		return
	}
	f.Thread, k.effect.Failure = t.id(), f
	if err := k.Doubt(f); err != nil {
		k.Refuse(err)
	}
	if k.onFailure != nil {
		k.onFailure(t)
	}
}

func isGraver(f, than *scheduler.Finding) bool {
	return than == nil || slices.Index(classes, f.Harm()) > slices.Index(classes, than.Harm())
}

// displaces reports whether a finding of this kind, which has no class, takes the place of the one in hand.
func displaces(kind scheduler.Kind, held *scheduler.Finding) bool {
	switch {
	case held == nil:
		return true
	case held.Class == "":
		return false
	case kind == scheduler.Divergence: // which explains the wait
		return held.Class != scheduler.Vulnerability
	}
	return isGraver(&scheduler.Finding{Kind: kind}, held)
}

// hasClassedFinding reports whether the step has made one already.
func (k *Kernel) hasClassedFinding() bool {
	return k.effect.Failure != nil && k.effect.Failure.Class != ""
}
