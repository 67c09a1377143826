package batch

import (
	"slices"

	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// An Outcome is what has come of a job. It holds facts and no judgement, so it can be scored again.
type Outcome struct {
	// Searches has one entry, or one for each test and check of a package. A sweep has one only if its clean file does not pass.
	Searches []Search     `json:"searches,omitzero"`
	Sweep    *flip.Result `json:"sweep,omitzero"`
	// Error says why there are neither, as for a program that does not build.
	Error string `json:"error,omitzero"`
	// Lost says that the job was given up, since no worker that took it has answered.
	Lost string `json:"lost,omitzero"`

	Seconds float64 `json:"seconds"` // of the workers' time

	// Attachments are a sweep's traces and picture, by the base names that it gives for them. The store writes them out.
	Attachments map[string][]byte `json:"-"`
}

// A Search is the result for one target, or else why there is none. Its paths are the coordinator's.
type Search struct {
	Name   string           `json:"name"`
	Target job.Target       `json:"-"` // for its trace files
	Result scheduler.Result `json:"result,omitzero"`
	Error  string           `json:"error,omitzero"`
}

// Final reports whether another run leaves the job alone. It does it again after an error, and if it was lost.
func (o *Outcome) Final() bool {
	return o.Error == "" && o.Lost == "" && !slices.ContainsFunc(o.Searches, func(s Search) bool { return s.Error != "" })
}

// Verdict is the worst of the outcome's: failed, none (""), incomplete, bounded and then verified.
// Tests that are skipped do not count, so a package that has no others has none.
// A sweep has failed if a bit is dangerous, and is incomplete if one is undecided, cut short or not run.
func (o *Outcome) Verdict() scheduler.Verdict {
	seen := map[scheduler.Verdict]bool{"": o.Error != "", scheduler.Incomplete: o.Lost != ""}
	for _, s := range o.Searches {
		if _, skipped := job.WhySkipped(s.Result); !skipped {
			seen[s.Result.Verdict] = true
		}
	}
	if s := o.Sweep; s != nil {
		seen[s.Clean] = true
		seen[scheduler.Bounded] = seen[scheduler.Bounded] || s.Bounded > 0
		seen[scheduler.Incomplete] = s.Counts.Undecided+s.Counts.Unrun+s.CutShort > 0
		seen[scheduler.Failed] = s.Counts.Vulnerability > 0
	}
	for _, v := range []scheduler.Verdict{scheduler.Failed, "", scheduler.Incomplete, scheduler.Bounded, scheduler.Verified} {
		if seen[v] {
			return v
		}
	}
	return ""
}
