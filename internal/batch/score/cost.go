package score

import "fmt"

// A Cost sets the changed program beside the original, on one input.
type Cost struct {
	Before Effort `json:"before"`
	After  Effort `json:"after"`
}

// An Effort is what a program does, and what it takes to search it.
type Effort struct {
	// FewestSteps and MostSteps are over the complete executions without a finding, and 0 if there is none.
	FewestSteps int `json:"fewest_steps"`
	MostSteps   int `json:"most_steps"`
	// Executions and Transitions measure the search.
	Executions  int64 `json:"executions"`
	Transitions int64 `json:"transitions"`
}

// Ratio is how many times the original's longest execution the changed program's is, or 0 if one has none.
func (c *Cost) Ratio() float64 {
	if c == nil || c.Before.MostSteps == 0 {
		return 0
	}
	return float64(c.After.MostSteps) / float64(c.Before.MostSteps)
}

// String is as "12 -> 16 steps (+33%)", or "" without a ratio.
func (c *Cost) String() string {
	if c.Ratio() == 0 {
		return ""
	}
	return fmt.Sprintf("%d -> %d steps (%+.0f%%)", c.Before.MostSteps, c.After.MostSteps, 100*(c.Ratio()-1))
}
