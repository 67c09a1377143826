package score_test

import (
	"path"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A trait makes something of a search that is verified and has one execution.
type trait func(*scheduler.Result)

func search(traits ...trait) *batch.Outcome {
	r := scheduler.Result{Verdict: scheduler.Verified, Depth: 50, Counts: scheduler.Counts{Executions: 1}, Endings: new(scheduler.Endings)}
	for _, t := range traits {
		t(&r)
	}
	switch {
	case len(r.Findings) > 0:
		r.Verdict = scheduler.Failed
	case r.Stopped != "":
		r.Verdict = scheduler.Incomplete
	case r.Endings != nil && r.Endings.Bounded:
		r.Verdict = scheduler.Bounded
	}
	return &batch.Outcome{Searches: []batch.Search{{Name: "only", Result: r}}}
}

func finds(kind scheduler.Kind, at, message string, by scheduler.Means) trait {
	return func(r *scheduler.Result) {
		f := scheduler.Finding{Kind: kind, At: path.Base(at), Source: "/src/" + at, Message: message}
		if n := len(r.Findings); n == 0 || !f.Repeats(r.Findings[n-1]) {
			r.Findings = append(r.Findings, f)
		}
		r.Endings.Failures = append(r.Endings.Failures, scheduler.Failure{Kind: kind, At: f.At, By: by})
	}
}

func spent(r *scheduler.Result)   { r.Stopped = "the time limit of 1s was reached" }
func bounded(r *scheduler.Result) { r.Endings.Bounded = true }

func check(t *testing.T, name string, got score.Judgement, standing score.Standing, reason string) {
	t.Helper()
	if got.Standing != standing || !strings.Contains(got.Reason, reason) {
		t.Errorf("%s: got %s (%s), want %s (%s)", name, got.Standing, got.Reason, standing, reason)
	}
}

func TestAJobIsHeldToItsExpectation(t *testing.T) {
	verdict := func(v scheduler.Verdict) batch.Job {
		return batch.Job{Expect: batch.Expectation{Verdicts: []scheduler.Verdict{v}}}
	}
	fault := func(f batch.Fault) batch.Job { return batch.Job{Expect: batch.Expectation{Fault: f}} }
	race, deadlock := finds(scheduler.Race, "lib/queue.c:12", "two writes", ""), finds(scheduler.Deadlock, "main.c:3", "stuck", "")
	thorough, sweep := fault(batch.Fault{Kind: scheduler.Deadlock}), verdict(scheduler.Failed)
	thorough.Spec.KeepGoing, sweep.Spec.Sweep = true, &batch.Sweep{}
	racySweep := sweep
	racySweep.Expect.Fault.Kind = scheduler.Race
	swept := &batch.Outcome{Sweep: &flip.Result{Counts: flip.Counts{Vulnerability: 1}, Dangerous: []flip.Danger{{Finding: scheduler.Finding{Kind: scheduler.Monitor}}}}}
	skips := func(r *scheduler.Result) { r.Notes = []string{job.Skipped + "needs root"} }
	oneOfTwo := &batch.Outcome{Searches: append(search(skips).Searches, search().Searches...)}
	partly := search(race)
	partly.Searches = append(partly.Searches, batch.Search{Name: "TestB", Error: "epoll is not modelled"})

	for name, c := range map[string]struct {
		job      batch.Job
		outcome  *batch.Outcome
		standing score.Standing
		reason   string
	}{
		"bounded by default":     {batch.Job{}, search(bounded), score.Met, "bounded"},
		"bounded for verified":   {verdict(scheduler.Verified), search(bounded), score.Unmet, "expected verified, got bounded"},
		"failed":                 {batch.Job{}, search(race, deadlock), score.Unmet, "got failed: race at queue.c:12: two writes (and 1 more)"},
		"not run":                {batch.Job{}, nil, score.Unfinished, "no result"},
		"unfit":                  {batch.Job{Unfit: "a.h is missing"}, nil, score.NoVerdict, "a.h is missing"},
		"a build error":          {verdict(scheduler.Failed), &batch.Outcome{Error: "a.c:1: error"}, score.NoVerdict, "a.c:1"},
		"out of budget":          {batch.Job{}, search(spent), score.Unfinished, "time limit"},
		"meant to be incomplete": {verdict(scheduler.Incomplete), search(spent), score.Met, "incomplete"},
		"lost":                   {verdict(scheduler.Incomplete), &batch.Outcome{Lost: "given up"}, score.Unfinished, "given up"},
		"the second finding":     {thorough, search(race, deadlock), score.Met, "deadlock at main.c:3"},
		"a file":                 {fault(batch.Fault{At: "queue.c"}), search(race), score.Met, "race"},
		"a folder and a line":    {fault(batch.Fault{At: "lib/queue.c:12"}), search(race), score.Met, "race"},
		"a part of a name":       {fault(batch.Fault{At: "eue.c"}), search(race), score.Unmet, "expected a finding at eue.c"},
		"a part of a line":       {fault(batch.Fault{At: "queue.c:1"}), search(race), score.Unmet, "expected"},
		"another weakness":       {fault(batch.Fault{CWE: 367}), search(race), score.Unmet, "CWE-367"},
		"another finding first":  {fault(batch.Fault{Kind: scheduler.Deadlock}), search(race, spent), score.Unmet, "keep_going"},
		"not found so far":       {thorough, search(race, spent), score.Unfinished, "incomplete"},
		"one test has an error":  {verdict(scheduler.Failed), partly, score.NoVerdict, "TestB: epoll"},
		"every test is skipped":  {batch.Job{}, search(skips), score.NoVerdict, "no test was explored: only is skipped: needs root"},
		"one of two is skipped":  {batch.Job{}, oneOfTwo, score.Met, "verified"},
		"a dangerous bit":        {sweep, swept, score.Met, "dangerous bits: 1"},
		"of another kind":        {racySweep, swept, score.Unmet, "expected race"},
		"a clean file fails":     {sweep, search(race), score.Unmet, "nothing was flipped"},
	} {
		check(t, name, score.Job(c.job, c.outcome), c.standing, c.reason)
	}
}
