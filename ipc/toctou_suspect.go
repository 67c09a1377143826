package ipc

import (
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A suspicion is a finding about a use of a path. That of an open without side effects
// waits with the descriptor, since the program may yet see what it has got, and close it.
type suspicion struct {
	cwe     int
	message string
	site    string
	marks   []scheduler.Mark

	opener      *Thread
	description *description
	excuses     scrutiny // each of which lets the program use the descriptor
	undergone   scrutiny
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

func (s *suspicion) resource() scheduler.Resource {
	return s.description.resource(descriptionScrutiny, 0)
}

// suspect ties a finding to the descriptor that the call has opened.
func (u *pathCall) suspect(s *suspicion) {
	if u.commits() {
		s.opener, s.description = u.thread, u.process.table.find(FDOf(u.value)).description
		u.ledger.suspects[s.description] = s
	}
}

func (u *pathCall) learn(s *suspicion, what scrutiny) {
	if s.description == nil { // it was reported at once
		return
	}
	if u.use(s.resource(), s.undergone&what == 0); u.commits() {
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
		if u.read(s.resource()); s.undergone == 0 {
			u.report(s)
		}
	}
	switch s := u.ledger.suspects[u.trail.description]; {
	case s == nil || u.role&closesFile != 0:
	case u.role&locksFile != 0:
		u.learn(s, locked)
	case u.role&checksName != 0 && len(u.trail.walks) == 0:
		u.learn(s, examined)
	default:
		if u.read(s.resource()); s.undergone&s.excuses == 0 {
			u.report(s)
		} else if u.commits() && s.undergone&s.excuses == examined {
			u.Assume(assumeExamined)
		}
	}
}

func (u *pathCall) report(s *suspicion) {
	t := u.thread
	if !u.commits() || t.state == failed {
		return
	}
	message := s.message
	if s.description != nil && u.role&closesFile == 0 {
		message += "; " + strings.Replace(u.verb, "stat", "fstatat", 1) + " then uses the descriptor"
	}
	if t.failAt(scheduler.Toctou, message, s.site); u.effect.Failure != nil {
		u.effect.Failure.CWE, u.effect.Failure.Marks = s.cwe, s.marks
	}
}
