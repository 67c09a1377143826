package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

// againstBruteForce checks so many programs that are small enough for brute force, one in two of them looping.
func againstBruteForce(t *testing.T, share int, check func(p program, depth int, seed uint64, want *truth) error) {
	t.Parallel()
	wanted := *programs / share
	if testing.Short() {
		wanted /= 10
	}
	for n, compared := uint64(0), 0; compared < wanted; n++ {
		d := dice{rand.New(rand.NewPCG(*seed, 1<<40+n))}
		p, _ := drawProgram(d, 6-d.IntN(3), n%2 == 1)
		depth := 3 + d.IntN(6)
		if n%4 == 0 {
			depth = 100
		}
		want, err := bruteForce(p, depth, 400, false)
		if want != nil && err == nil {
			compared++
			err = check(p, depth, n, want)
		}
		if err != nil {
			t.Fatalf("program %d, depth %d: %v\n%v", n, depth, err, p)
		}
	}
}

// observe explores a program, and checks that it comes only to reachable states, and that its findings replay.
func observe(p program, want *truth, options scheduler.Options) (scheduler.Result, sightings, error) {
	m, got := newMachine(p), newSightings()
	got.watch(m)
	options.KeepGoing, options.Unshrunk = true, true
	result, err := scheduler.Explore(m, options)
	if n := got.missing(want.sightings, options.Depth); n > 0 && err == nil {
		err = fmt.Errorf("%d states are not reachable", n)
	}
	for _, f := range result.Findings {
		if err == nil && f.Kind != scheduler.Unreached {
			_, err = scheduler.Replay(newMachine(p), f, scheduler.Options{})
		}
	}
	return result, got, err
}

func TestSamplesAgreeWithBruteForce(t *testing.T) {
	for _, strategy := range []string{"random", "pct"} {
		t.Run(strategy, func(t *testing.T) {
			const samples = 300
			states, missed := 0, 0
			againstBruteForce(t, 50, func(p program, depth int, seed uint64, want *truth) error {
				result, got, err := observe(p, want, scheduler.Options{Strategy: strategy, Depth: depth, Seed: seed, MaxExecutions: samples})
				states, missed = states+len(want.local)+len(want.final), missed+want.missing(got, depth)
				if err == nil && (result.Counts != scheduler.Counts{Sampled: samples} || result.Verdict != scheduler.Incomplete && result.Verdict != scheduler.Failed) {
					err = fmt.Errorf("%s, with %+v", result.Verdict, result.Counts)
				}
				return err
			})
			if t.Logf("%d of %d states were missed", missed, states); missed > states/20 {
				t.Error("that is more than one in twenty")
			}
		})
	}
}

func TestPreemptionBoundingAgreesWithBruteForce(t *testing.T) {
	againstBruteForce(t, 8, func(p program, depth int, seed uint64, want *truth) error {
		options := scheduler.Options{Strategy: "preempt", Depth: depth, Seed: seed}
		if seed%3 == 0 {
			options.Preemptions = 1
		}
		result, got, err := observe(p, want, options)
		switch whole := result.Stopped == ""; {
		case err != nil:
			return err
		case !whole && options.Preemptions == 0 && len(result.Findings) == 0:
			return fmt.Errorf("it did not come to an end: %s", result.Stopped)
		case !whole && result.Verdict != scheduler.Incomplete && result.Verdict != scheduler.Failed:
			return fmt.Errorf("%s, though %s", result.Verdict, result.Stopped)
		case whole && want.missing(got, depth) > 0:
			return fmt.Errorf("%s, but %d states were missed", result.Verdict, want.missing(got, depth))
		case result.Verdict == scheduler.Verified && want.longer, result.Verdict == scheduler.Bounded && !want.longer:
			return fmt.Errorf("%s is wrong", result.Verdict)
		}
		return nil
	})
}

func TestDeepeningAgreesWithBruteForce(t *testing.T) {
	againstBruteForce(t, 8, func(p program, depth int, seed uint64, want *truth) error {
		options := scheduler.Options{FirstDepth: 1 + int(seed%3), Depth: depth, MaxExecutions: int64(seed % 5 * 4)}
		result, got, err := observe(p, want, options)
		switch covered := result.CoveredDepth; {
		case err != nil:
			return err
		case want.missing(got, covered) > 0:
			return fmt.Errorf("%d states were missed within the covered depth %d", want.missing(got, covered), covered)
		case result.Verdict == scheduler.Bounded && covered != depth:
			return fmt.Errorf("bounded, but only to %d", covered)
		case result.Verdict == scheduler.Verified && want.missing(got, depth) > 0:
			return fmt.Errorf("verified, but %d states were missed", want.missing(got, depth))
		case result.Verdict != scheduler.Failed && result.Verdict != scheduler.Incomplete && (want.failure || want.deadlock):
			return fmt.Errorf("%s, but there is a finding", result.Verdict)
		case result.Verdict == scheduler.Incomplete && options.MaxExecutions == 0:
			return fmt.Errorf("incomplete without a budget: %s", result.Stopped)
		}
		return nil
	})
}
