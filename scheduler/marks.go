package scheduler

import "slices"

// A Mark singles out a step that has a part in a finding.
type Mark struct {
	Role   string `json:"role"`   // such as "check", "change" or "use"
	Thread string `json:"thread"` // an ID
	// Turn is how a [System] names the step: it is what its method Turn(thread int) int gave just after it.
	Turn int `json:"-"`
	// A [Result] also has the step's index in the trace, and its "path:line".
	Step int    `json:"step"`
	At   string `json:"at,omitzero"`
}

// noteTurn keeps the turn of a step that is about to be taken.
func (r *recorder) noteTurn(m move) {
	if system, ok := r.system.(interface{ Turn(thread int) int }); ok {
		r.turns = append(r.turns, system.Turn(int(m.Thread))+1)
	}
}

// placeMarks finds the marked steps in the trace, and names their roles there.
func (r *recorder) placeMarks(marks []Mark) (placed []Mark) {
	for _, mark := range marks {
		for i, turn := range slices.Backward(r.turns) {
			if step := &r.trace.Steps[i]; turn == mark.Turn && r.trace.Threads[step.Thread].ID == mark.Thread {
				mark.Step, mark.At, step.Mark = i, step.At, mark.Role
				placed = append(placed, mark)
				break
			}
		}
	}
	return placed
}
