package ipc

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A goTest is what the kernel knows of the Go test that its first thread runs.
type goTest struct {
	running    bool
	allowLeaks bool
	collector  collector
	settles    bool // some thread has waited in a [settleOp]
	bubbles    []bubble

	capturing bool
	captured  []byte

	over   bool          // the first thread has ended, where go test would exit
	end    time.Duration // when
	ticks  int32         // how often time had passed by then
	lapsed bool          // a failure has been excused, so what is left means nothing
}

// Test returns a Go program as a test of this name. Once its first thread has
// ended, what is left blocked is a leak, and time passes only a few more times.
func Test(name string, allowLeaks bool, program Program) Program {
	return func(main *Thread) Body {
		main.name, main.kernel.test = name, goTest{running: true, allowLeaks: allowLeaks}
		return program(main)
	}
}

// EndTest is [Thread.End] for the first thread of a [Test], even inside a nested call.
func (t *Thread) EndTest() { t.post(endTestOp{}, "end", nil, 0) }

type endTestOp struct{ endOp }

func (op endTestOp) offer(t *Thread, o offer) {
	if op.endOp.offer(t, o); t.kernel.config.AnyTimers {
		o.Write(clockResource)
	}
}

func (op endTestOp) take(t *Thread, _ int) {
	k := t.kernel
	k.test.over, k.test.end, k.test.ticks = true, k.clock.now, k.clock.ticks
	k.clock.used = k.clock.used || k.config.AnyTimers
	op.endOp.take(t, 0)
}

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

// FailAt is [Thread.Fail] at a given "path:line".
func (t *Thread) FailAt(kind scheduler.Kind, message, site string) { t.failAt(kind, message, site) }

// UserSite returns the innermost of the user's lines in a stack from [runtime.Callers] that is neither in
// a helper nor in a module that has been downloaded. Failing that, it makes do with the latter, and then the outermost helper.
func UserSite(stack []uintptr, isHelper func(function string) bool) string {
	var downloaded, helper string
	frames := runtime.CallersFrames(stack)
	for more := len(stack) > 0; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !isUsers(frame.Function, frame.File) {
			continue
		}
		switch site := fmt.Sprintf("%s:%d", frame.File, frame.Line); {
		case isHelper(frame.Function):
			helper = site
		case strings.Contains(site, "@v") && !strings.HasSuffix(frame.File, "_test.go"):
			downloaded = cmp.Or(downloaded, site)
		default:
			return site
		}
	}
	return cmp.Or(downloaded, helper)
}

// FunctionSite returns the line at which a function begins, if it is the user's.
func FunctionSite(f func()) string { return functionSite(f) }

// Captured is what has been written to standard output since [Thread.Capture].
var Captured = Subject{Name: "standard output"}

// Capture makes a step of each later write to standard output, and keeps the bytes in their order.
func (t *Thread) Capture() { t.kernel.test.capturing = true }

// TakeCaptured returns the bytes that have been kept, and forgets them.
func (t *Thread) TakeCaptured() string {
	test := &t.kernel.test
	text := string(test.captured)
	test.captured = nil
	return text
}

// capture is the part of a write to standard output that is for [Thread.Capture].
func (c *call) capture(data []byte) {
	if c.test.capturing {
		if c.write(scheduler.Resource{Part: subjectState, Index: int64(Captured.ID)}); c.commits() {
			c.test.captured = append(c.test.captured, data...)
		}
	}
}
