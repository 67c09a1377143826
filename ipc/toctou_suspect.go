package ipc

import (
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A suspicion is a finding about a use of a path. That of an open without side effects
// waits with the descriptor, since the program may yet see what it has got, and close it.
// That of a chdir waits likewise, with the working directory.
type suspicion struct {
	cwe     int
	message string
	site    string
	marks   []scheduler.Mark

	opener     *Thread
	holder     string             // what waits with it, in words; empty if it was reported at once
	resource   scheduler.Resource // for what it has undergone
	excuses    scrutiny           // each of which lets the program use the descriptor
	undergone  scrutiny
	trespasses bool // it is on the adversary's decoy, which nothing excuses changing
}

// A scrutiny is a set of things that a program has done about a suspect descriptor. After any, it may close it.
type scrutiny uint8

const (
	examined    scrutiny = 1 << iota // with fstat
	locked                           // as a lock file is, whoever has made it
	lookedAgain                      // its name has been checked anew
)

const assumeExamined = "toctou: a program that calls fstat on a file which it has opened judges the file by that answer"

// descriptionScrutiny is the part of a suspect description that holds what it has undergone.
const descriptionScrutiny = 90

var folderScrutiny = newPart()

// suspect ties a finding to the descriptor that the call has opened.
func (u *pathCall) suspect(s *suspicion) {
	if u.commits() {
		d := u.process.table.find(FDOf(u.value)).description
		s.opener, s.holder, s.resource = u.thread, "the descriptor", d.resource(descriptionScrutiny, 0)
		u.ledger.suspects[d] = s
	}
}

// suspectFolder ties a finding to the working directory, under the write of alive that has changed it.
func (u *pathCall) suspectFolder(s *suspicion) {
	if u.commits() {
		s.opener, s.holder = u.thread, "the working directory"
		s.resource = scheduler.Resource{Part: folderScrutiny, Index: int64(u.thread.number)}
		u.ledger.entered[u.process] = s
	}
}

// judgeFolder deals with a call that has succeeded in a suspect working directory.
func (u *pathCall) judgeFolder() {
	s := u.ledger.entered[u.process]
	if s == nil || u.errno != 0 {
		return
	}
	i := slices.IndexFunc(u.trail.walks, func(w walk) bool { return w.path.From == WorkingFolder && !strings.HasPrefix(w.path.Name, "/") })
	switch {
	case u.verb == "chdir" && (i < 0 || len(u.trail.walks[i].hops) == 0), u.verb == "exit" && s.opener == u.thread:
		u.judgeParting(s)
	case u.verb == "getcwd", i >= 0 && u.trail.walks[i].path.Name == "." && u.role&(checksName|opensFile) != 0:
		u.learn(s, examined)
	case i >= 0, u.verb == "exec":
		u.judgeReliance(s)
	}
	if u.verb == "chdir" && u.commits() {
		delete(u.ledger.entered, u.process)
	}
}

func (u *pathCall) learn(s *suspicion, what scrutiny) {
	if s.holder == "" {
		return
	}
	if u.use(s.resource, s.undergone&what == 0); u.commits() {
		s.undergone |= what
	}
}

// heldSuspects lists the thread's own suspects that the call is about to let go of.
func (u *pathCall) heldSuspects() (held []*suspicion) {
	if u.role&closesFile == 0 || u.files == nil || u.process.table == nil {
		return nil
	}
	suspects, all := u.pathLedger().suspects, u.verb == "exit"
	for number, slot := range u.process.table.slots {
		if slot.reference == nil || !all && number != int(u.thread.call.Argument) {
			continue
		}
		if s := suspects[slot.description]; s != nil && s.opener == u.thread {
			if !all {
				u.read(u.process.resource(processTable)) // for the count of copies
			}
			if all || slot.descriptors == 1 {
				held = append(held, s)
			}
		}
	}
	return held
}

func (u *pathCall) judgeDescriptors(held []*suspicion) {
	if u.errno != 0 {
		return
	}
	for _, s := range held {
		u.judgeParting(s)
	}
	switch s := u.ledger.suspects[u.trail.description]; {
	case s == nil || u.role&closesFile != 0:
	case u.role&locksFile != 0:
		u.learn(s, locked)
	case u.role&checksName != 0 && len(u.trail.walks) == 0:
		u.learn(s, examined)
	default:
		u.judgeReliance(s)
	}
}

// judgeParting deals with a call that lets go of a suspect.
func (u *pathCall) judgeParting(s *suspicion) {
	if u.read(s.resource); s.undergone == 0 {
		u.report(s, "")
	}
}

// judgeReliance deals with a call that uses one.
func (u *pathCall) judgeReliance(s *suspicion) {
	u.read(s.resource)
	switch excused := s.undergone & s.excuses; {
	case excused == 0, s.trespasses && u.role&(altersFile|rebindsName|makesFile) != 0:
		u.report(s, "; "+u.verb+" then uses "+s.holder)
	case excused == examined && u.commits():
		u.Assume(assumeExamined)
	}
}

func (u *pathCall) report(s *suspicion, sequel string) {
	t := u.thread
	if !u.commits() || t.state == failed {
		return
	}
	if t.failAt(scheduler.Toctou, s.message+sequel, s.site); u.effect.Failure != nil && !u.hasClassedFinding() {
		u.effect.Failure.CWE, u.effect.Failure.Marks = s.cwe, s.marks
	}
}
