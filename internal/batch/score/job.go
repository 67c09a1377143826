// Package score judges stored outcomes: a job's against its expectation, and a case's in two stages.
// It runs nothing and reads no file. docs/scoring.md has the rules.
package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A Standing says whether an expectation is met.
type Standing string

const (
	Met        Standing = "met"
	Unmet      Standing = "unmet"
	NoVerdict  Standing = "no verdict" // an error, or outcomes that cannot be compared
	Unfinished Standing = "unfinished" // not run yet, lost, or stopped by its budget too soon to tell
)

// Gravity has the standings in the order in which they decide for many jobs.
var Gravity = []Standing{Unmet, NoVerdict, Unfinished, Met}

// Worse returns the standing of two jobs together.
func Worse(a, b Standing) Standing {
	return Gravity[min(slices.Index(Gravity, a), slices.Index(Gravity, b))]
}

// A Judgement is a standing and its reason, which may quote the user's program.
type Judgement struct {
	Standing Standing `json:"standing"`
	Reason   string   `json:"reason"`
}

func judge(s Standing, format string, args ...any) Judgement {
	return Judgement{s, fmt.Sprintf(format, args...)}
}

// Job judges an outcome, which is nil if none is stored. A job that names no verdict must be verified or bounded.
// A trial of stage 1 is judged as [Admits] does; one of stage 2 only by [Case], and here has no verdict.
func Job(job batch.Job, o *batch.Outcome) Judgement {
	if j, absent := absence(job, o); absent {
		return j
	}
	if t := job.Trial; t != nil && t.Stage == 2 {
		return judge(NoVerdict, "it is scored with the other jobs of its case")
	}
	want, got := expectation(job), o.Verdict()
	all := findings(o)
	named := slices.IndexFunc(all, func(f scheduler.Finding) bool { return fits(want.Fault, f) })
	expected := slices.Contains(want.Verdicts, got)
	switch {
	case got == "":
		return judge(NoVerdict, "%s", cmp.Or(firstError(o), describeSkips(o)))
	case got == scheduler.Incomplete && !expected:
		return judge(Unfinished, "incomplete: %s", stopped(o))
	case job.Spec.Sweep != nil && o.Sweep == nil && got != scheduler.Incomplete:
		return judge(Unmet, "nothing was flipped, since the clean file does not pass: %s", describeOutcome(o))
	case !expected:
		return judge(Unmet, "expected %s, got %s", describeExpectation(want), describeOutcome(o))
	case got == scheduler.Failed && want.Fault != batch.Fault{} && named < 0:
		return missed(job, o, want.Fault)
	case firstError(o) != "":
		return judge(NoVerdict, "%s", firstError(o))
	case got == scheduler.Failed && named >= 0 && o.Sweep == nil:
		return judge(Met, "failed: %s", describe(all[named]))
	}
	return judge(Met, "%s", describeOutcome(o))
}

// absence judges a job that has nothing to show.
func absence(job batch.Job, o *batch.Outcome) (j Judgement, absent bool) {
	switch {
	case o == nil && job.Unfit != "":
		return judge(NoVerdict, "%s", job.Unfit), true
	case o == nil:
		return judge(Unfinished, "no result is stored"), true
	case o.Lost != "":
		return judge(Unfinished, "incomplete: %s", o.Lost), true
	case o.Error != "":
		return judge(NoVerdict, "%s", o.Error), true
	}
	return j, false
}

func expectation(job batch.Job) batch.Expectation {
	want := job.Expect
	if job.Trial != nil {
		want = batch.Expectation{Fault: job.Trial.Fault}
	}
	switch {
	case len(want.Verdicts) > 0:
	case want.Fault != batch.Fault{} || job.Trial != nil && job.Trial.Bad:
		want.Verdicts = []scheduler.Verdict{scheduler.Failed}
	default:
		want.Verdicts = []scheduler.Verdict{scheduler.Verified, scheduler.Bounded}
	}
	return want
}

// missed judges a job that has failed, but not with the fault that it should.
func missed(job batch.Job, o *batch.Outcome, fault batch.Fault) Judgement {
	j := judge(Unmet, "expected %s, got %s", fault, describeOutcome(o))
	switch why := stopped(o); {
	case why == "" || o.Sweep != nil:
	case !job.Spec.KeepGoing:
		j.Reason += "; keep_going would look past it"
	default:
		j = judge(Unfinished, "%s; the search is incomplete: %s", j.Reason, why)
	}
	return j
}

func firstError(o *batch.Outcome) string {
	for _, s := range o.Searches {
		if s.Error != "" {
			return within(o, s) + s.Error
		}
	}
	return ""
}

// describeSkips tells of an outcome that has no verdict, and no error.
func describeSkips(o *batch.Outcome) string {
	if len(o.Searches) == 0 {
		return "nothing was searched"
	}
	first := o.Searches[0].Name + " is skipped"
	if why, _ := job.WhySkipped(o.Searches[0].Result); why != "" {
		first += ": " + why
	}
	return "no test was explored: " + andMore(first, len(o.Searches)-1)
}

// stopped says why something was left unsearched, if it was.
func stopped(o *batch.Outcome) string {
	for _, s := range o.Searches {
		if r := s.Result; r.Stopped != "" || r.Verdict == scheduler.Incomplete {
			return within(o, s) + cmp.Or(r.Stopped, "it was stopped")
		}
	}
	if s := o.Sweep; s != nil && s.Counts.Undecided+s.Counts.Unrun > 0 {
		return fmt.Sprintf("bits left undecided: %d", s.Counts.Undecided+s.Counts.Unrun)
	} else if s != nil && s.CutShort > 0 {
		return fmt.Sprintf("bits whose search was cut short: %d", s.CutShort)
	}
	return ""
}

// within is what goes before a remark on one of several searches.
func within(o *batch.Outcome, s batch.Search) string {
	if len(o.Searches) == 1 {
		return ""
	}
	return s.Name + ": "
}

func describeOutcome(o *batch.Outcome) string {
	verdict, all := o.Verdict(), findings(o)
	switch {
	case verdict == scheduler.Incomplete:
		return "incomplete: " + stopped(o)
	case verdict != scheduler.Failed:
		return string(verdict)
	case o.Sweep != nil:
		return fmt.Sprintf("failed: dangerous bits: %d", o.Sweep.Counts.Vulnerability)
	}
	return "failed: " + describeAll(all)
}

func describeExpectation(want batch.Expectation) string {
	if want.Fault == (batch.Fault{}) {
		return joinWords(want.Verdicts)
	}
	return strings.Replace(joinWords(want.Verdicts), string(scheduler.Failed), want.Fault.String(), 1)
}
