package ipc

import (
	"cmp"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A residue is what a process has done to confine itself, from which the
// detector residual tells what it has left behind. Confinement takes several
// calls, so it is judged only where the process relies on it: at an [occasion].
//
// A residue is inherited, and never changed: a step that writes alive replaces it.
type residue struct {
	jailed      deed       // the last chroot
	unjailed    failedDrop // a chroot that came too late
	lowered     deed       // the last change of the effective user or group
	wasRoot     bool       // at some such change
	user, group drop
	leftOver    failedDrop // of the supplementary groups
	spare       []int      // those of them that were to go
	elders      []*Process // the children that did not inherit this
}

// A deed is a step that a finding may come to mark. The zero deed was never done.
type deed struct {
	moment
	verb string
	site string // if it left something behind
}

func (d deed) done() bool { return d.thread != nil }

func (c *call) deed() deed { return deed{moment: c.thread.now(), verb: c.thread.call.Op} }

// sitedDeed is for a deed that may be all there is to point at, when the execution is over.
func (c *call) sitedDeed() deed {
	d := c.deed()
	d.site = c.thread.body.Site()
	return d
}

// tracksResidue reports whether the detector is on, and the call is the
// program's. What a harness file sets up is taken to be meant.
func (c *call) tracksResidue() bool {
	if c.detectors&detectsResidual == 0 {
		return false
	}
	_, isHarness := c.thread.body.(interface{ IsHarness() })
	return !isHarness
}

// amendResidue returns the process's residue for a committing call to change.
func (c *call) amendResidue() *residue {
	p, r := c.process, new(residue)
	if p.residue != nil {
		*r = *p.residue
	}
	p.residue, r.elders = r, slices.Clone(p.children)
	return r
}

// An occasion is a point at which a process must have finished confining itself.
type occasion struct {
	role   string // of the step, if there is one
	phrase string // what the process does
	execs  bool
	isLast bool // the process does no more
	// A process that has only lent its privilege away may go on with a peer that it has.
	excusesLoan bool
}

var (
	atExit    = occasion{role: "exit", phrase: "exits with status 0", isLast: true}
	atNewPeer = occasion{role: "input", phrase: "takes on a new peer"}
	atInput   = occasion{role: "input", phrase: "takes input from a peer", excusesLoan: true}
	atEnd     = occasion{phrase: "ends", isLast: true}
	atRest    = occasion{phrase: "is left waiting"}
)

// A remnant is something left behind. Its message follows the process's name and what it does.
type remnant struct {
	cwe     int
	message string
	marks   []scheduler.Mark
	site    string // of its cause
}

// remnant looks at the process's jail, and at the credentials with which it goes on.
func (c *call) remnant(with *credentials, at occasion) *remnant {
	r := c.process.residue
	if r == nil {
		return nil
	}
	if c.commits() {
		c.noteUndropped(with, at)
	}
	return cmp.Or(c.wayOut(at), r.regainable(with, at))
}

func (m *remnant) finding(p *Process, at occasion, site string) *scheduler.Finding {
	return &scheduler.Finding{Kind: scheduler.Residual, CWE: m.cwe, At: cmp.Or(site, m.site), Marks: m.marks,
		Message: p.main.Name() + " " + at.phrase + m.message}
}

// report has the thread stopped once its call is done, if there is a remnant.
func (c *call) report(m *remnant, at occasion) {
	if m != nil && c.commits() && c.monitoring.violation == nil {
		m.marks = append(m.marks, c.thread.now().as(at.role))
		site := c.thread.body.Site()
		if parent := c.thread.parent; site == "" && at.execs && parent != nil {
			site = parent.body.Site() // it waits in os.StartProcess
		}
		c.monitoring.violation = m.finding(c.process, at, site)
	}
}

// judgeInput is for a call that gives the process a connection, or bytes.
func (c *call) judgeInput(from channel) {
	s, ok := from.(*socket)
	if !ok {
		return
	}
	at := atInput
	if c.read(s.description.state()); !s.hasPeer() {
		at = atNewPeer
	}
	c.report(c.remnant(&c.process.credentials, at), at)
}

// judgeExec is for an exec that is about to give the process these credentials.
func (c *call) judgeExec(path string, next credentials) {
	at := occasion{role: "exec", phrase: "executes " + path, execs: true}
	c.report(cmp.Or(c.remnant(&next, at), c.inheritedDescriptor(&next)), at)
	if c.commits() && c.process.residue != nil {
		r := c.amendResidue()
		r.user.settle(next.users)
		r.group.settle(next.groups)
	}
}

// judgeExit is for an exit with status 0. A process that leaves a child
// behind, as one does to become a daemon, leaves it the rest of the work too.
func (c *call) judgeExit() {
	p := c.process
	if !slices.ContainsFunc(p.children, func(child *Process) bool { return !slices.Contains(p.residue.elders, child) }) {
		c.report(c.remnant(&p.credentials, atExit), atExit)
	}
}

// finishResidues judges the processes that have not exited when nothing is enabled.
func (k *Kernel) finishResidues() (finding *scheduler.Finding) {
	if k.detectors&detectsResidual == 0 {
		return nil
	}
	k.threads.all[0].inOrder(func(t *Thread) {
		p := t.process
		if finding != nil || t != p.main || p.exited || p.residue == nil {
			return
		}
		at, waiter := atEnd, t
		t.inOrder(func(other *Thread) {
			if at == atEnd && other.process == p && other.pending != nil && !other.hasEnded() {
				at, waiter = atRest, other
			}
		})
		c := t.begin(probing)
		c.noteUndropped(&p.credentials, at)
		if m := c.remnant(&p.credentials, at); m != nil {
			site := ""
			if at == atRest {
				site = waiter.body.Site()
			}
			finding = m.finding(p, at, site)
			finding.Thread = waiter.id()
		}
	})
	return finding
}
