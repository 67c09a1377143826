package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
)

// Output makes an outcome of every final state.
func (m *machine) Output() string { return strconv.FormatUint(m.state(), 36) }

// endingsSeen are the complete executions in which brute force has met no failure.
type endingsSeen struct {
	outcomes []string
	steps    []int
	exits    []scheduler.Exit
}

func (e *endingsSeen) note(m *machine, steps int) {
	exits := m.Exits()
	e.outcomes, e.steps = append(e.outcomes, scheduler.OutcomeOf(m.Output(), exits)), append(e.steps, steps)
	e.exits = append(e.exits, exits...)
}

// compare holds a search's endings against these. If it has hit a bound, it may have gone past it too.
func (e *endingsSeen) compare(r scheduler.Result, bound int) error {
	got := r.Endings
	for _, f := range r.Findings {
		if f.Kind != scheduler.Unreached && !slices.ContainsFunc(got.Failures, func(o scheduler.Failure) bool { return o.Kind == f.Kind && o.At == f.At }) {
			return fmt.Errorf("the finding %q is not among the failures %v", f.Message, got.Failures)
		}
	}
	// Brute force does not see a finding after which the thread goes on.
	exact := !slices.ContainsFunc(r.Findings, func(f scheduler.Finding) bool { return f.Kind == scheduler.Race || f.Class != "" })
	if missed := lacking(got.Outcomes, e.outcomes); exact && missed > 0 {
		return fmt.Errorf("%d outcomes were missed", missed)
	} else if missed := lacking(got.Exits, e.exits); exact && missed > 0 {
		return fmt.Errorf("the exits are %v, and lack some of %v", got.Exits, e.exits)
	} else if extra := lacking(e.outcomes, got.Outcomes); bound == 0 && extra > 0 {
		return fmt.Errorf("%d outcomes are not reachable", extra)
	}
	if exact && bound == 0 && len(e.steps) > 0 && (got.FewestSteps != slices.Min(e.steps) || got.MostSteps != slices.Max(e.steps)) {
		return fmt.Errorf("executions are said to take %d to %d steps, and take %v", got.FewestSteps, got.MostSteps, e.steps)
	}
	return nil
}

func lacking[T comparable](have, want []T) (n int) {
	for _, item := range want {
		if !slices.Contains(have, item) {
			n++
		}
	}
	return n
}

func TestEndingsTellHowAProgramStops(t *testing.T) {
	explore := inKernels(func() {
		var nothing *int
		ways := []func(){func() {}, func() { fmt.Fprint(vs.Stdout, "\xff") }, func() { vs.Toss(0); os.Exit(3) }, func() { vs.Assert(false, "no") }}
		n := vs.Toss(len(ways) + 1)
		if n < len(ways) {
			ways[n]()
		} else if n == len(ways) {
			panic("on purpose")
		} else {
			*nothing = 1
		}
	})
	options := scheduler.Options{KeepGoing: true, Endings: true}
	r, err := explore(options)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{`""`, `""; main exits with 3`, `"\xff"`}, r.Endings.Outcomes); diff != "" {
		t.Error(diff)
	}
	var means []scheduler.Means
	for _, f := range r.Endings.Failures {
		means = append(means, f.By)
	}
	if slices.Sort(means); !slices.Equal(means, []scheduler.Means{"", scheduler.ByAssertion, scheduler.ByPanic}) {
		t.Errorf("the failures are %+v", r.Endings.Failures)
	}
	if exits := r.Endings.Exits; len(exits) != 2 || exits[1].Status != 3 || !strings.HasPrefix(exits[1].At, "endings_test.go:") {
		t.Errorf("the exits are %+v", exits)
	}
	inLots, _, err := scatter(dice{rand.New(rand.NewPCG(1, 1))}, explore, options)
	if diff := cmp.Diff(r.Endings, inLots.Endings); err != nil || diff != "" {
		t.Errorf("%v (-alone +in lots):\n%s", err, diff)
	}
}

func TestEndingsKeepWithinTheirLimits(t *testing.T) {
	long, err := inKernels(func() { fmt.Fprint(vs.Stdout, strings.Repeat("x", 1<<20), vs.Toss(1)) })(scheduler.Options{Endings: true})
	if lines := long.Endings.Outcomes; err != nil || len(lines) != 2 || len(lines[0]) > 3000 {
		t.Errorf("two long outputs that differ at the end make %d outcomes: %v", len(lines), err)
	}
	many, err := inKernels(func() { fmt.Fprint(vs.Stdout, vs.Toss(100), vs.Toss(100)) })(scheduler.Options{Endings: true})
	if e := many.Endings; err != nil || !e.TooMany || len(e.Outcomes) > 0 {
		t.Errorf("too many is %v, with %d outcomes: %v", e.TooMany, len(e.Outcomes), err)
	}
}
