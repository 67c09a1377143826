package score_test

import (
	"slices"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

func prints(steps int, outcomes ...string) trait {
	return func(r *scheduler.Result) { r.Endings.Outcomes, r.Endings.MostSteps = outcomes, steps }
}

func exits(list ...scheduler.Exit) trait {
	return func(r *scheduler.Result) { r.Endings.Exits = list }
}

func endless(r *scheduler.Result) { r.Executions, r.Cut, r.Endings.Bounded = 0, 1, true }

func trial(t batch.Trial, stage int, o *batch.Outcome) score.Run {
	if t.Stage = stage; stage == 2 {
		t.Change = "fix"
	}
	return score.Run{Job: batch.Job{Trial: &t}, Outcome: o}
}

// lastRow scores one input under one change.
func lastRow(change batch.Change, t batch.Trial, before, after *batch.Outcome) score.Row {
	change.Name = "fix"
	return score.Case(batch.Case{Changes: []batch.Change{change}}, []score.Run{trial(t, 2, after), trial(t, 1, before)})[0].Rows[1]
}

var (
	good      = batch.Trial{Input: "good"}
	bad       = batch.Trial{Input: "bad", Bad: true, Fault: batch.Fault{Kind: scheduler.Assertion, At: "bank.c:20"}}
	overdraft = finds(scheduler.Assertion, "bank.c:20", "assert(balance >= 0) failed", scheduler.ByAssertion)
	race      = finds(scheduler.Race, "bank.c:5", "two writes", "")
)

func TestStageOneAdmitsOnlyAValidCase(t *testing.T) {
	for name, c := range map[string]struct {
		good, bad *batch.Outcome
		standing  score.Standing
		reason    string
	}{
		"valid":               {search(), search(overdraft), score.Met, ""},
		"behind a race":       {search(bounded), search(race, overdraft), score.Met, ""},
		"a good input fails":  {search(race), nil, score.Unmet, "invalid: the original on the input good"},
		"a bad input passes":  {search(), search(), score.Unmet, "expected assertion at bank.c:20, got verified"},
		"another fault":       {search(), search(race), score.Unmet, "got failed: race"},
		"out of budget":       {search(spent), search(overdraft), score.Unfinished, "time limit"},
		"it cannot be built":  {&batch.Outcome{Error: "a.c:1"}, nil, score.NoVerdict, "a.c:1"},
		"one has yet to come": {search(), nil, score.Unfinished, "no result"},
	} {
		runs := []score.Run{trial(good, 1, c.good), trial(bad, 1, c.bad), trial(bad, 2, search())}
		check(t, name, score.Admits(runs), c.standing, c.reason)
		row := score.Case(batch.Case{Changes: []batch.Change{{Name: "fix"}}}, runs)[0].Rows[2]
		if row.Standing != c.standing || (row.Score != "") != (c.standing == score.Met) {
			t.Errorf("%s: stage 2 is %+v", name, row)
		}
	}
}

func TestAGoodInputKeepsItsOutcomes(t *testing.T) {
	two, one, other := prints(10, "a", "b"), prints(10, "a"), prints(10, "a", "c")
	tooMany := func(r *scheduler.Result) { r.Endings.TooMany = true }
	for name, c := range map[string]struct {
		before, after *batch.Outcome
		label         string
		standing      score.Standing
		reason        string
	}{
		"the same":               {search(two), search(prints(15, "a", "b")), "preserved", score.Met, "the 2 outcomes"},
		"too dear":               {search(two), search(prints(16, "a", "b")), "preserved", score.Unmet, "10 -> 16 steps (+60%)"},
		"one is lost":            {search(two), search(one), "altered", score.Unmet, "[b] is no longer possible"},
		"one is replaced":        {search(two), search(other), "altered", score.Unmet, "[c] is now possible, and [b] no longer is"},
		"a finding":              {search(two), search(two, race), "altered", score.Unmet, "race"},
		"the same so far":        {search(two), search(two, spent), "", score.Unfinished, "incomplete"},
		"not seen so far":        {search(two), search(one, spent), "", score.Unfinished, "incomplete"},
		"new, though incomplete": {search(two), search(other, spent), "altered", score.Unmet, "[c] is now possible"},
		"the original bounded":   {search(two, bounded), search(two), "preserved (bounded)", score.Met, "as far as depth 50"},
		"the change bounded":     {search(two), search(two, bounded), "", score.NoVerdict, "may hang"},
		"perhaps deeper":         {search(two), search(one, bounded), "", score.NoVerdict, "raise the depth"},
		"perhaps deeper before":  {search(one, bounded), search(two), "", score.NoVerdict, "raise the depth"},
		"nothing ends":           {search(endless), search(endless), "", score.NoVerdict, "no outcome to compare"},
		"an exit in a cut one":   {search(two), search(two, bounded, exits(scheduler.Exit{Process: "child", Status: 1})), "altered", score.Unmet, "child exits with 1"},
		"too many":               {search(tooMany), search(tooMany), "", score.NoVerdict, "too many"},
		"too many for one":       {search(two), search(tooMany), "altered", score.Unmet, "only one of the two"},
		"nothing recorded":       {search(two), search(func(r *scheduler.Result) { r.Endings = nil }), "", score.NoVerdict, "not recorded"},
		"a build error":          {search(two), &batch.Outcome{Error: "a.c:1"}, "", score.NoVerdict, "a.c:1"},
	} {
		row := lastRow(batch.Change{MaxCost: 1.5}, good, c.before, c.after)
		if check(t, name, row.Judgement, c.standing, c.reason); row.Label() != c.label {
			t.Errorf("%s: the score is %q, want %q", name, row.Label(), c.label)
		}
	}
	if row := lastRow(batch.Change{}, good, search(two), search(other)); !slices.Equal(row.Lost, []string{"b"}) || !slices.Equal(row.Gained, []string{"c"}) {
		t.Errorf("lost %q and gained %q", row.Lost, row.Gained)
	}
}

func TestTheWorstScheduleScoresABadInput(t *testing.T) {
	var (
		returns = scheduler.Exit{Process: "main"}
		refuses = scheduler.Exit{Process: "main", Status: 1, In: "refuse", At: "bank.c:9"}
		moved   = scheduler.Exit{Process: "main", Status: 1, In: "refuse", At: "bank.c:11"}
		abort   = finds(scheduler.Crash, "guard.c:4", "abort was called", scheduler.ByAbort)
		guard   = finds(scheduler.Assertion, "bank.c:18", "assert(covered) failed", scheduler.ByAssertion)
		shifted = finds(scheduler.Assertion, "copy.c:23", "assert(balance >= 0) failed", scheduler.ByAssertion)
		watched = func(r *scheduler.Result) { r.Endings.Failures[0].Witnessed = true }
		crashes = batch.Fault{Kind: scheduler.Crash}
	)
	for name, c := range map[string]struct {
		after  *batch.Outcome
		stop   batch.Fault
		label  string
		reason string
	}{
		"no finding":                   {search(exits(returns, moved)), crashes, "unexploitable", ""},
		"within a bound":               {search(bounded), crashes, "", "may hang"},
		"none so far":                  {search(spent), crashes, "", "incomplete"},
		"it never ends":                {search(endless), crashes, "", "may hang"},
		"found before the budget":      {search(overdraft, spent), crashes, "exploitable", "bank.c:20"},
		"in another file":              {search(shifted), batch.Fault{At: "copy.c"}, "exploitable", "copy.c:23"},
		"behind other findings":        {search(race, abort, overdraft), crashes, "exploitable", "bank.c:20"},
		"another fault":                {search(race), batch.Fault{Kind: scheduler.Race}, "other-fault", "race"},
		"a new status":                 {search(exits(returns, scheduler.Exit{Process: "main", Status: 70})), crashes, "controlled-exit", "main exits with 70"},
		"status 0 at a new place":      {search(exits(scheduler.Exit{Process: "main", In: "guard", At: "guard.c:4"})), crashes, "controlled-exit", "guard.c:4"},
		"a declared exit":              {search(exits(moved)), batch.Fault{At: "bank.c:11"}, "controlled-exit", "bank.c:11"},
		"a new process ends":           {search(exits(returns, scheduler.Exit{Process: "child", In: "help"})), crashes, "unexploitable", ""},
		"an exit, and a fault":         {search(race, exits(scheduler.Exit{Process: "main", Status: 70})), crashes, "other-fault", "race"},
		"an exit so far":               {search(spent, exits(scheduler.Exit{Process: "main", Status: 70})), crashes, "", "incomplete"},
		"a stray signal":               {search(exits(scheduler.Exit{Process: "main", Status: 141, Signal: "SIGPIPE"})), crashes, "other-fault", "SIGPIPE"},
		"an abort":                     {search(abort), batch.Fault{At: "other.c"}, "other-fault", "under stops"},
		"a declared abort":             {search(abort), crashes, "controlled-exit", "guard.c:4"},
		"a wild pointer on its line":   {search(abort, finds(scheduler.Crash, "guard.c:4", "segmentation fault", "")), crashes, "other-fault", "guard.c:4"},
		"another process would see":    {search(abort, watched), crashes, "", "_exit"},
		"its own assertion":            {search(guard), batch.Fault{At: "bank.c:18"}, "controlled-exit", "covered"},
		"any assertion":                {search(guard), batch.Fault{Kind: scheduler.Assertion}, "other-fault", "covered"},
		"any in the file of the fault": {search(guard), batch.Fault{At: "bank.c"}, "other-fault", "covered"},
	} {
		row := lastRow(batch.Change{Stops: []batch.Fault{c.stop}}, bad, search(overdraft, exits(returns, refuses)), c.after)
		success := row.Score == batch.Unexploitable || row.Score == batch.ControlledExit
		if check(t, name, row.Judgement, row.Standing, c.reason); row.Label() != c.label || success != (row.Standing == score.Met) {
			t.Errorf("%s: got %q and %s, want %q", name, row.Label(), row.Standing, c.label)
		}
	}
}

func TestABoundedScoreIsNamed(t *testing.T) {
	refuses := exits(scheduler.Exit{Process: "main", Status: 1})
	check(t, "both", lastRow(batch.Change{}, bad, search(overdraft, bounded), search(refuses, bounded)).Judgement, score.Met, "controlled-exit (bounded)")
	fair := trial(bad, 2, search(bounded))
	fair.Job.Spec.Livelock = 100
	cards := score.Case(batch.Case{Changes: []batch.Change{{Name: "fix"}}}, []score.Run{trial(bad, 1, search(overdraft)), fair})
	check(t, "no livelock", cards[0].Rows[1].Judgement, score.Met, "unexploitable (bounded): no schedule has a finding, as far as depth 50")
}

func TestSkippingATestFixesNothing(t *testing.T) {
	skipped := func(r *scheduler.Result) { r.Notes = []string{job.Skipped + "flaky"} }
	runs := []score.Run{trial(bad, 1, search(overdraft)), trial(bad, 2, search(skipped))}
	for i := range runs {
		runs[i].Job.Spec.Target.Kind = batch.GoPackage
	}
	cards := score.Case(batch.Case{Changes: []batch.Change{{Name: "fix"}}}, runs)
	check(t, "skipped", cards[0].Rows[1].Judgement, score.NoVerdict, "skips or lacks only")
}

func TestAnAbortIsNotTheCrashThatItPrevents(t *testing.T) {
	input := batch.Trial{Bad: true, Fault: batch.Fault{Kind: scheduler.Crash}}
	wild, abort := finds(scheduler.Crash, "a.c:9", "segmentation fault", ""), finds(scheduler.Crash, "a.c:8", "abort was called", scheduler.ByAbort)
	change := batch.Change{Stops: []batch.Fault{{Kind: scheduler.Crash}}}
	for want, outcomes := range map[batch.Score][2]*batch.Outcome{
		batch.ControlledExit: {search(wild), search(abort)},
		batch.Exploitable:    {search(abort), search(finds(scheduler.Crash, "a.c:10", "abort was called", scheduler.ByAbort))},
	} {
		if row := lastRow(change, input, outcomes[0], outcomes[1]); row.Score != want {
			t.Errorf("got %+v, want %s", row, want)
		}
	}
}

func TestAChangeMayExpectABadScore(t *testing.T) {
	change := batch.Change{Expect: []batch.Score{batch.OtherFault}}
	check(t, "bad", lastRow(change, bad, search(overdraft), search(race)).Judgement, score.Met, "other-fault")
	check(t, "incomplete", lastRow(change, bad, search(overdraft), search(race, spent)).Judgement, score.Unfinished, "may be exploitable")
	check(t, "better", lastRow(change, bad, search(overdraft), search()).Judgement, score.Unmet, "expected other-fault, got unexploitable")
	check(t, "good", lastRow(change, good, search(prints(1, "a")), search(prints(1, "a"))).Judgement, score.Met, "preserved")
}

func TestEachCellIsScoredOnItsOwn(t *testing.T) {
	var runs []score.Run
	for i, o := range []*batch.Outcome{search(overdraft), search(), search(), search()} {
		run := trial(bad, 1+i/2, o)
		run.Job.Cell = []batch.Setting{{Axis: "N", Value: string(rune('0' + i%2))}}
		runs = append(runs, run)
	}
	cards := score.Case(batch.Case{Changes: []batch.Change{{Name: "fix"}}}, runs)
	if len(cards) != 2 || cards[0].Rows[1].Score != batch.Unexploitable || cards[1].Validity.Standing != score.Unmet {
		t.Errorf("got %+v", cards)
	}
}
