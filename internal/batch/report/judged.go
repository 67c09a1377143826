package report

import (
	"iter"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/scheduler"
)

// A judged job is what the views are made of.
type judged struct {
	batch.Job
	score.Judgement
	outcome *batch.Outcome // or nil
	row     *score.Row     // in a case
	group   *group
}

// pending reports whether the job has yet to be run. One that its case does not admit never will be.
func (j *judged) pending() bool { return j.outcome == nil && j.Standing == score.Unfinished }

// The words that stand in place of a verdict.
const (
	noVerdict = "error"
	notRun    = "not run"
)

var verdicts = []string{string(scheduler.Verified), string(scheduler.Bounded), string(scheduler.Failed), string(scheduler.Incomplete), noVerdict, notRun}

func (j *judged) verdict() string {
	if j.outcome == nil {
		return notRun
	} else if v := j.outcome.Verdict(); v != "" {
		return string(v)
	}
	return noVerdict
}

// label is the job's score, or else its verdict.
func (j *judged) label() string {
	if j.row != nil && j.row.Score != "" {
		return j.row.Label()
	}
	return j.verdict()
}

// known reports whether the job is met by something that is bad news all the same, and so should not look like a pass.
func (j *judged) known() bool {
	if j.Standing != score.Met {
		return false
	} else if j.row != nil && j.row.Score != "" {
		return slices.Contains([]batch.Score{batch.Altered, batch.OtherFault, batch.Exploitable}, j.row.Score)
	}
	return j.verdict() == string(scheduler.Failed) || j.verdict() == string(scheduler.Incomplete)
}

func (j *judged) seconds() float64 {
	if j.outcome == nil {
		return 0
	}
	return j.outcome.Seconds
}

func (j *judged) searches() []batch.Search {
	if j.outcome == nil {
		return nil
	}
	return j.outcome.Searches
}

func (j *judged) sweep() *flip.Result {
	if j.outcome == nil {
		return nil
	}
	return j.outcome.Sweep
}

func (j *judged) executions() (n int64) {
	for _, s := range j.searches() {
		n += s.Result.Executions
	}
	if s := j.sweep(); s != nil {
		n += s.Executions
	}
	return n
}

// A found is a finding of a job's.
type found struct {
	*scheduler.Finding
	test   string       // in a package
	danger *flip.Danger // in a sweep
}

func (j *judged) findings() iter.Seq[found] {
	return func(yield func(found) bool) {
		for _, s := range j.searches() {
			for i := range s.Result.Findings {
				f := found{Finding: &s.Result.Findings[i]}
				if j.Spec.Target.Kind == batch.GoPackage {
					f.test = s.Name
				}
				if !yield(f) {
					return
				}
			}
		}
		if s := j.sweep(); s != nil {
			for i := range s.Dangerous {
				if !yield(found{Finding: &s.Dangerous[i].Finding, danger: &s.Dangerous[i]}) {
					return
				}
			}
		}
	}
}

// trace returns the first of the job's trace files, or "".
func (j *judged) trace() string {
	for f := range j.findings() {
		if f.TraceFile != "" {
			return f.TraceFile
		}
	}
	return ""
}
