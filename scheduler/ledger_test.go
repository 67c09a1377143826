package scheduler_test

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

type explorer func(scheduler.Options) (scheduler.Result, error)

// scatter runs a search as a careless crew would: in tiny lots, which are settled
// in any order, lost, or forgotten in a restart from a checkpoint. The ledger is
// nil if the search was over before it could pause.
func scatter(d dice, explore explorer, options scheduler.Options) (scheduler.Result, *scheduler.Ledger, error) {
	slice := func(lot *scheduler.Lot) (scheduler.Result, error) {
		o := options
		o.Pause, o.MaxExecutions, o.Lot = time.Hour, pick[int64](d, 1, 1, 2, 3, 8), lot
		if o.NoSampling && d.IntN(2) == 0 { // by count of steps, as a campaign divides
			if o.Pause, o.PauseAfter = 0, pick[int64](d, 1, 5, 12, 40); lot == nil {
				o.MaxExecutions = 0 // which would end the search
			}
		}
		return explore(o)
	}
	first, err := slice(nil)
	l := first.Ledger
	if l == nil {
		return first, nil, err
	}
	var lent []*scheduler.Lot
	for !l.Done() {
		for range d.IntN(4) {
			if lot := l.Lend(1 + d.IntN(4)); lot != nil {
				lent = append(lent, lot)
			}
		}
		if len(lent) == 0 {
			continue
		}
		i := d.IntN(len(lent))
		lot := lent[i]
		switch lent = slices.Delete(lent, i, i+1); {
		case d.IntN(10) == 0:
			l.Recall(lot)
		case d.IntN(40) == 0:
			var saved bytes.Buffer
			if err := gob.NewEncoder(&saved).Encode(l); err != nil {
				return first, nil, err
			}
			l, lent = new(scheduler.Ledger), nil
			if err := gob.NewDecoder(&saved).Decode(l); err != nil {
				return first, nil, err
			}
		default:
			// A lot runs only when it is to be settled, so that a lost one cannot hide a miss.
			r, err := slice(lot)
			if err != nil {
				return first, nil, err
			}
			l.Settle(lot, r)
		}
	}
	options.Resume = l
	result, err := explore(options)
	return result, l, err
}

func TestLotsAgreeWithBruteForce(t *testing.T) {
	for i, part := range []struct {
		name, strategy string
		looping        bool
		size, share    int
	}{
		{"terminating", "dpor", false, 9, 30},
		{"looping", "dpor", true, 7, 30},
		{"source sets", "source", false, 9, 30},
		{"claims", "dpor", false, 14, 30},
		{"plain enumeration", "dfs", true, 5, 200},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Parallel()
			wanted := *programs / part.share
			if testing.Short() {
				wanted /= 10
			}
			for n, divided := uint64(0), 0; divided < wanted; n++ {
				d := dice{rand.New(rand.NewPCG(*seed, uint64(i)<<32+2<<40+n))}
				p, _ := drawProgram(d, part.size-d.IntN(3), part.looping)
				depth := 3 + d.IntN(part.size)
				if part.name == "claims" {
					p, depth = drawClaims(d, part.size-d.IntN(6)), 100
				} else if !part.looping && d.IntN(3) > 0 {
					depth = 100
				}
				const most = 300
				alone, bounded, err := scheduler.Search(newMachine(p), scheduler.Options{Strategy: part.strategy, Depth: depth, KeepGoing: true, MaxExecutions: most})
				if runs := alone.Executions + alone.Cut; runs == most || runs < 3 && err == nil {
					continue // too large for brute force, or too small to divide
				} else if err != nil {
					t.Fatal(err)
				}
				_, err = compareSearch(p, part.strategy, depth, 1000, true, func(m scheduler.System, o scheduler.Options) (scheduler.Result, bool, error) {
					o.NoSampling, o.Unshrunk = true, true
					result, l, err := scatter(d, func(o scheduler.Options) (scheduler.Result, error) { return scheduler.Explore(m, o) }, o)
					if l == nil {
						return result, bounded, err
					}
					divided++
					switch {
					case len(l.Crossings) > 0:
						err = fmt.Errorf("%d crossings are left over", len(l.Crossings))
					case o.Strategy == "dfs" && result.Counts != alone.Counts:
						err = fmt.Errorf("the counts are %+v, and %+v for one worker", result.Counts, alone.Counts)
					case !bounded && !l.Tally.Remarks.Bounded && result.Executions != alone.Executions:
						err = fmt.Errorf("there are %d executions, and %d for one worker", result.Executions, alone.Executions)
					case !bounded && !l.Tally.Remarks.Bounded && !cmp.Equal(failures(result), failures(alone)):
						err = fmt.Errorf("the failures are %v, and %v for one worker", failures(result), failures(alone))
					}
					return result, l.Tally.Remarks.Bounded, err
				})
				if err != nil {
					t.Fatalf("program %d, depth %d: %v\n%v", n, depth, err, p)
				}
			}
		})
	}
}

// failures counts the executions with each failed assertion.
func failures(r scheduler.Result) map[string]int64 {
	counts := map[string]int64{}
	for _, f := range r.Findings {
		if f.Kind == scheduler.Assertion {
			counts[f.At] = f.Count
		}
	}
	return counts
}

// inKernels gives each lot a kernel of its own, as a worker does.
func inKernels(harness func()) explorer {
	return func(o scheduler.Options) (scheduler.Result, error) {
		return ipc.Explore(ipc.Func(harness), ipc.Config{}, o)
	}
}

func TestLotsAddUpToOneResult(t *testing.T) {
	explore := inKernels(func() {
		n := vs.Toss(19)
		fmt.Fprint(vs.Stdout, n%7)
		switch n {
		case 10:
			vs.MustReach("met elsewhere")
		case 12:
			vs.MustReach("never met")
		case 14:
			vs.Note("fourteen")
		case 16:
			vs.Go("idler", func() {})
		case 19:
			vs.Reached("met elsewhere")
		}
	})
	for _, strategy := range []string{"dpor", "source", "dfs"} {
		options := scheduler.Options{Strategy: strategy, Outcomes: true, Review: true}
		want, err := explore(options)
		if err != nil || len(want.Findings) != 1 || len(want.Outcomes) != 7 || len(want.Notes) != 1 || len(want.Assumptions) == 0 {
			t.Fatalf("%s alone: %+v, %v", strategy, want, err)
		}
		got, _, err := scatter(dice{rand.New(rand.NewPCG(1, 1))}, explore, options)
		if err != nil || !got.Tree.Whole || len(got.Tree.Nodes) != len(want.Tree.Nodes) {
			t.Fatalf("%s: the tree is %+v, %v", strategy, got.Tree, err)
		}
		got.Seconds, got.Tree = want.Seconds, want.Tree
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-alone +in lots):\n%s", strategy, diff)
		}
	}
}

func TestALotOfAnotherProgramIsRefused(t *testing.T) {
	tosses := func(n int) explorer { return inKernels(func() { vs.Toss(n); vs.Toss(3) }) }
	for _, strategy := range []string{"dpor", "source", "dfs"} {
		options := scheduler.Options{Strategy: strategy, Pause: time.Hour, MaxExecutions: 1}
		first, err := tosses(2)(options)
		if err != nil {
			t.Fatal(err)
		}
		options.Lot = first.Ledger.Lend(1)
		if _, err := tosses(3)(options); err == nil || !strings.Contains(err.Error(), "not deterministic") {
			t.Errorf("%s: got %v", strategy, err)
		}
	}
}
