package scheduler

// A Verdict says what a search has shown.
type Verdict string

const (
	// Verified: every behaviour was covered, and there is no finding.
	Verified Verdict = "verified"
	// Bounded: no finding is reachable within the depth bound; longer executions exist.
	Bounded Verdict = "bounded"
	// Failed: there is a finding.
	Failed Verdict = "failed"
	// Incomplete: the search was stopped, or only sampled, with no finding so far.
	Incomplete Verdict = "incomplete"
)

// A Kind is a class of findings.
type Kind string

const (
	Assertion  Kind = "assertion"  // an assertion is false
	Deadlock   Kind = "deadlock"   // nothing is enabled, and a thread that is not a daemon is blocked
	Leak       Kind = "leak"       // a goroutine is left blocked after its test has ended
	Livelock   Kind = "livelock"   // threads keep running, and none makes progress
	Divergence Kind = "divergence" // a thread computes without reaching a visible operation
	Crash      Kind = "crash"      // a fault, an abort or a panic
	Memory     Kind = "memory"     // misuse of the heap
	Race       Kind = "race"       // nothing orders two accesses to plain memory, of which one writes
	Monitor    Kind = "monitor"    // the events break a monitor's rule
	Unreached  Kind = "unreached"  // no execution meets a goal
	Toctou     Kind = "toctou"     // another process changes a thing between its check and its use
	Residual   Kind = "residual"   // rights or data outlive their purpose
)

// A Class is the harm that a finding does.
type Class string

const (
	Vulnerability   Class = "vulnerability"     // something is allowed that should not be
	DenialOfService Class = "denial_of_service" // something is refused that should not be
	FailedLoad      Class = "failed_load"       // the program has rejected its file
)

// A Result is the answer of a search or a replay.
type Result struct {
	Verdict     Verdict  `json:"verdict"`
	Assumptions []string `json:"assumptions"`
	Counts
	Seconds  float64   `json:"seconds"`
	Findings []Finding `json:"findings"`
	// Outcomes, if asked for, are the distinct outputs of the complete
	// executions without a finding, sorted.
	Outcomes []string `json:"outcomes,omitzero"`
	// Endings are there if they were asked for, and the search has concluded.
	Endings *Endings `json:"endings,omitzero"`
	// Notes are what the harness had to tell the user.
	Notes []string `json:"notes,omitzero"`
	// Monitors is the report on the monitors, if they are composed.
	Monitors *MonitorReport `json:"monitors,omitzero"`
	// RacingLines are those whose accesses were steps, if races were explored.
	RacingLines []string `json:"racing_lines,omitzero"`
	// Depth is the bound under which the search ran.
	Depth int `json:"depth,omitzero"`
	// Stopped says why the search ended before it had covered everything.
	Stopped string `json:"stopped,omitzero"`

	// With [Options.Review], a search has a Tree, and without a finding an Example.
	Tree    *Tree    `json:"-"`
	Example *Example `json:"-"`
	// State is the answer of [Visit].
	State *State `json:"-"`
	// With [Options.Pause] or [Options.Lot], one of these may stand in place of a verdict.
	Ledger *Ledger `json:"-"`
	Yield  *Yield  `json:"-"`
}

// Counts measure a search.
type Counts struct {
	Executions  int64 `json:"executions"` // complete ones, and one that ends the search with a finding
	Cut         int64 `json:"cut"`
	Abandoned   int64 `json:"abandoned"`
	Sampled     int64 `json:"sampled"`     // executions outside the systematic search
	States      int64 `json:"states"`      // nodes of the search tree
	Transitions int64 `json:"transitions"` // its edges

	// CoveredDepth is the deepest bound that a deepening search has finished without a finding.
	CoveredDepth int `json:"covered_depth,omitzero"`
	// Estimate, while a search runs, is the complete and cut executions that it is
	// expected to end with, or the samples if it runs only those. It is 0 if unknown.
	Estimate float64 `json:"-"`
}

// A Finding is a violation.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// At is the user's line, as "file:line". A [System] gives the file's whole
	// path; a [Result] has its base name here, and the whole in Source.
	At     string `json:"at"`
	Source string `json:"source,omitzero"`
	Thread string `json:"thread,omitzero"` // the ID of the thread that failed
	Waits  []Wait `json:"waits,omitzero"`  // the blocked threads of a deadlock
	// CWE is the number of the weakness in the Common Weakness Enumeration, if a detector made the finding.
	CWE int `json:"cwe,omitzero"`
	// Marks are the steps that have a part in it.
	Marks []Mark `json:"marks,omitzero"`
	// Class is the harm that the harness says it does, if it says.
	Class Class `json:"class,omitzero"`
	// Values are those of the variables in a failed assertion, where the system can tell them.
	Values []Value `json:"values,omitzero"`
	// Accesses are the two of a race, in the order of the trace.
	Accesses []Access `json:"accesses,omitzero"`
	// Suspects are the lines at which a thread that diverged may have been waiting for another.
	Suspects []string `json:"-"`

	Steps int `json:"steps"` // the length of the trace
	// Unshrunk is the length at which it was found, if shrinking has shortened it.
	Unshrunk int   `json:"unshrunk,omitzero"`
	Count    int64 `json:"count"` // the executions in which this kind was found at this place

	Trace     *Trace  `json:"-"`              // nil for a goal that was not reached
	Review    *Review `json:"-"`              // if it was asked for
	TraceFile string  `json:"trace,omitzero"` // where the trace was saved, if it was
}

// A Value is what a part of an assertion, such as "q->count", held when it failed.
type Value struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// An Access is one side of a race.
type Access struct {
	Thread string `json:"thread"` // an ID
	Step   int    `json:"step"`   // the index of the step that it belongs to
	Op     string `json:"op"`
	At     string `json:"at"` // "path:line"
	// OrEarlier marks an access that may belong to an earlier step of its thread.
	OrEarlier bool `json:"or_earlier,omitzero"`
}

// A Wait is one blocked thread's part in a deadlock.
type Wait struct {
	Thread string   `json:"thread"` // an ID
	Op     string   `json:"op"`
	Object string   `json:"object,omitzero"`
	At     string   `json:"at,omitzero"`
	For    []string `json:"for,omitzero"`   // the IDs of the threads that hold the object, or are awaited
	Holds  []string `json:"holds,omitzero"` // the objects that the blocked thread holds
}

// A Trace is the steps that lead to a finding.
type Trace struct {
	Threads []Thread `json:"threads"`
	Steps   []Step   `json:"steps"`
	// Stalled is the number of final steps in which a livelock makes no progress.
	Stalled int `json:"stalled,omitzero"`
}

// A Thread is a thread as a trace names it.
type Thread struct {
	// ID is the same in every schedule: "0.2" is the second thread that thread "0" created.
	ID   string `json:"id"`
	Name string `json:"name"`
}

// A Step is one visible operation of a trace.
type Step struct {
	Thread int    `json:"thread"` // index in Trace.Threads
	Choice int    `json:"choice,omitzero"`
	Op     string `json:"op"`
	Object string `json:"object,omitzero"`
	Value  string `json:"value,omitzero"`
	At     string `json:"at,omitzero"` // "path:line"
	// Callers are the user's functions on the thread's stack, innermost first, where they are known.
	Callers []string `json:"callers,omitzero"`
	// After lists the earlier steps, by index, that handed this one what it waited for.
	After []int `json:"after,omitzero"`
	// Mark is the role that the step has in the finding: see [Mark].
	Mark string `json:"mark,omitzero"`
	// Fault names the injected fault that the step suffers.
	Fault string `json:"fault,omitzero"`
	// Aside marks a step that the finding does not depend on. A deadlock's trace
	// has such steps, since it must lead to where nothing is enabled.
	Aside bool `json:"aside,omitzero"`
}
