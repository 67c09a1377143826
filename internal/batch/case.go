package batch

// A Case asks what some changes do to a faulty program. Its jobs are those whose Group is its name and that have a
// [Trial]: each input under the original, and under each change. Every cell of its matrix is scored on its own.
type Case struct {
	Name    string   `json:"name"`
	Line    int      `json:"line"` // in the campaign file
	Changes []Change `json:"changes"`
}

// A Change is one fix or mitigation, and the rules by which it is scored. None of them decides what is run.
type Change struct {
	Name string `json:"name"`
	// Expect lists the scores that are as they should be. If it has none for good inputs, those must be
	// [Preserved]. If it has none for bad ones, those must be [Unexploitable] or a [ControlledExit].
	Expect []Score `json:"expect,omitzero"`
	// Stops are the findings by which the changed program ends itself on purpose, as its own abort or assertion.
	Stops []Fault `json:"stops,omitzero"`
	// MaxCost, if positive, is how many times the original's steps a good input may take.
	MaxCost float64 `json:"max_cost,omitzero"`
}

// A Score is what a change does to one input, over all schedules.
type Score string

// The scores of a good input.
const (
	Preserved Score = "preserved" // the same outcomes are possible as before
	Altered   Score = "altered"   // an outcome is lost or new, or there is a finding
)

// The scores of a bad input, from best to worst.
const (
	Unexploitable  Score = "unexploitable"   // no schedule has a finding, and the program goes on
	ControlledExit Score = "controlled-exit" // no schedule has a fault, and in some the program ends itself
	OtherFault     Score = "other-fault"     // some schedule has a fault that is not the named one
	Exploitable    Score = "exploitable"     // some schedule still has the named fault
)

// Scores lists them all.
var Scores = []Score{Preserved, Altered, Unexploitable, ControlledExit, OtherFault, Exploitable}
