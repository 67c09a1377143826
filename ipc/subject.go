package ipc

import (
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A Subject is something of a test's own that its goroutines share, such as the list of its cleanups.
type Subject struct {
	Name string // for a trace
	ID   uint32 // from [Thread.NewSubject]
}

// NewSubject returns a subject that is the same in every schedule.
func (t *Thread) NewSubject(name string) Subject { return Subject{name, t.draw()} }

var subjectState, subjectOpened = newPart(), newPart()

// Consult posts a step that only orders the thread with those that [Thread.Alter] the subject.
func (t *Thread) Consult(verb string, s Subject) { t.postOn(consultOp{}, verb, s) }

// Alter posts a step that only orders the thread with all others that use the subject.
func (t *Thread) Alter(verb string, s Subject) { t.postOn(alterOp{}, verb, s) }

// HasJustConsulted reports whether the thread's last step was this one.
func (t *Thread) HasJustConsulted(verb string, s Subject) bool {
	return t.call.Op == verb && t.call.Digest == s.ID
}

// IsAlone reports whether the execution has only ever had this thread.
func (t *Thread) IsAlone() bool { return t.parent == nil && len(t.children) == 0 }

func (t *Thread) postOn(op operation, verb string, s Subject) {
	t.post(op, verb, nil, 0)
	t.text, t.call.Digest = s.Name, s.ID
}

func (t *Thread) subject(part int32) scheduler.Resource {
	return scheduler.Resource{Part: part, Index: int64(t.call.Digest)}
}

type subjectOp struct{ local }

func (subjectOp) describe(t *Thread, _ int, step *scheduler.Step) { step.Object = t.text }

type consultOp struct{ subjectOp }

func (consultOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Claim(t.subject(subjectState), false)
}

type alterOp struct{ subjectOp }

func (alterOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Claim(t.subject(subjectState), true)
}

type openSubjects struct{ ids []uint32 }

// OpenGate posts the end of every wait in [Thread.PassGate]. A subject is opened only once.
func (t *Thread) OpenGate(verb string, s Subject) { t.postOn(openGateOp{}, verb, s) }

// PassGate posts a wait until the subject has been opened.
func (t *Thread) PassGate(verb string, s Subject) { t.postOn(passGateOp{}, verb, s) }

type openGateOp struct{ subjectOp }

func (openGateOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Write(t.subject(subjectOpened))
}

func (openGateOp) take(t *Thread, _ int) {
	open := tableOf[openSubjects](t.kernel)
	open.ids = append(open.ids, t.call.Digest)
}

type passGateOp struct{ subjectOp }

func (passGateOp) offer(t *Thread, o offer) {
	o.add(0, slices.Contains(tableOf[openSubjects](t.kernel).ids, t.call.Digest))
	o.Await(t.subject(subjectOpened))
}
