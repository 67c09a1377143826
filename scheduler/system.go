// Package scheduler searches the interleavings of a [System] by running it
// again and again from its initial state. It knows no kind of object: all it
// sees of a step is the resources that the step reads, writes and awaits.
//
// A step is one visible operation and its thread's local code up to the next.
// An execution is one run from the initial state. It is complete when nothing
// is enabled, cut when the depth bound stops it, and abandoned when it could
// only repeat another.
//
// Two promises hold for every search that runs to its end. Each failure and
// deadlock within the depth bound is reported. And where the bound is not hit,
// the default strategy runs one complete execution for each class of
// equivalent schedules.
package scheduler

import "fmt"

// A System is a deterministic concurrent program that moves one step at a
// time. Its threads are numbered from 0, in the order in which the current
// execution created them. If it has a method Values(Finding) []Value, that is
// asked about an assertion that the last step has failed, when it is described.
// If it has Consult(func() int), it is given a function that tells, during Take, the size of the step's causal past.
// If it has Caveats() map[string]bool, those are notes for a search that runs to its end, unless some part of it says true.
// If it has Doubt(*Finding) error, that may refuse the search in place of what Finish has found.
type System interface {
	// Reset begins a new execution, in which only thread 0 exists.
	Reset()
	// Offer lists the thread's alternatives, blocked ones too. A thread that is
	// over lists none. The list may depend only on the thread's own state and
	// on the resources that it names: it is asked for again only after the
	// thread's own steps, and steps that are dependent with it.
	Offer(thread int, offer *Offer)
	// Take performs an enabled alternative. The effect is valid until the next call.
	Take(Choice) *Effect
	// Idle is asked when nothing is enabled and [Effect.Timed] is set. It returns
	// a thread whose next step is to let time pass, as the alternative [Tick];
	// or -1 if none is waiting for a time.
	Idle() int

	// Finish judges a state in which nothing is enabled; nil means all is well.
	Finish() *Finding
	// Stall describes the current state as a livelock, or is nil if no thread owes progress.
	Stall() *Finding
	// Stranded is told of each thread that is not enabled where an execution is cut.
	Stranded(thread int)
	// Output is what the current execution has printed.
	Output() string
	// Unreached lists the goals that were declared and that no execution has met.
	Unreached() []Finding
	// Reached lists the goals that some execution has met, with the messages that Unreached would give them.
	Reached() []Finding
	// Assumptions lists what the executions so far have leaned on.
	Assumptions() []string
	// Notes lists what the executions so far have had to tell the user.
	Notes() []string

	// Identify names a thread of the current execution.
	Identify(thread int) Thread
	// Describe tells what Take would do. It need not fill in Thread and Choice.
	Describe(Choice) Step
	// Inspect tells what the object of a resource now holds. It has no name if there is nothing to show.
	Inspect(Resource) Content
	// Locate names the memory of a touch of the current execution, and the line that made it.
	Locate(space int32, touch Touch) (object, at string)
	// Explain puts a call of the current execution into words.
	Explain(Call) string
}

// A Saver is a [System] that can sometimes go back to a state without running up to it again.
type Saver interface {
	// Save returns a snapshot of the current state, or nil.
	Save() Snapshot
	// Restore goes back to one, after which the later ones are gone. It reports whether it could.
	Restore(Snapshot) bool
}

// A Snapshot means nothing to the scheduler.
type Snapshot any

// A Choice is one alternative of one thread.
type Choice struct {
	Thread, Alternative int32
}

// Tick is the alternative of the step that lets time pass while nothing else is
// enabled. It follows every earlier step, and every later step follows it.
const Tick = -2

// An Effect is what a step led to.
type Effect struct {
	Next     Call     // where the thread stopped
	Threads  int      // how many threads now exist, ended ones included
	Progress bool     // the step counts against a livelock
	Timed    bool     // some thread may be waiting for a time
	Failure  *Finding // the thread failed, and is over; or, set by the scheduler, it raced and goes on
	// Once marks a failure that would not show again, or is too dear to repeat.
	// Its trace is described without running the failing step.
	Once bool
	// Halt marks a failure after which the search cannot go on.
	Halt bool
	// Touches are the step's accesses to plain memory, all in one address space.
	Touches []Touch
	Space   int32
	// Value, if not nil, shows what the step has written, which could not be told before it was taken.
	Value   fmt.Stringer
	Refusal error // the system cannot go on: the search ends with this error
}

// A Call is the fingerprint of a pending operation. The same steps must lead
// to the same calls, or the system is not deterministic.
type Call struct {
	Op       string
	Argument int64
	Object   int32
	Digest   uint32 // anything else that must repeat
}

// A Resource is a piece of state on which steps can depend. The fields mean
// nothing to the scheduler; the same steps must lead to the same resources.
type Resource struct {
	Object, Part int32
	Index        int64
}
