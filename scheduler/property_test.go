package scheduler_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

var (
	programs = flag.Int("programs", 10000, "random programs for each brute-force part of the property test")
	only     = flag.String("family", "", "draw every program from this family of operations, and perhaps others")
	seed     = flag.Uint64("seed", 1, "of the random programs")
)

// The tests keep little and allocate much, so by default a third of their time would go to collecting it.
func TestMain(m *testing.M) {
	debug.SetGCPercent(2000)
	m.Run()
}

// What a search has seen, each with the fewest steps in which it did.
type sightings struct {
	local map[uint64]int // states of one thread, failed ones included
	final map[uint64]int // states in which nothing is enabled and no thread has failed
}

func newSightings() sightings { return sightings{map[uint64]int{}, map[uint64]int{}} }

func note(seen map[uint64]int, state uint64, steps int) {
	if before, ok := seen[state]; !ok || steps < before {
		seen[state] = steps
	}
}

// watch has the machine note what a search comes to.
func (s sightings) watch(m *machine) {
	m.onStep = func(w *worker) { note(s.local, w.history, m.steps) }
	m.onEnd = func() { note(s.final, m.state(), m.steps) }
}

// missing counts the states that s has within so many steps and other lacks.
func (s sightings) missing(other sightings, steps int) (n int) {
	for _, pair := range [][2]map[uint64]int{{s.local, other.local}, {s.final, other.final}} {
		for state, at := range pair[0] {
			if _, ok := pair[1][state]; !ok && at <= steps {
				n++
			}
		}
	}
	return n
}

type truth struct {
	sightings
	classes  map[uint64]bool // of complete executions
	endings  endingsSeen
	deadlock bool
	failure  bool
	longer   bool // some execution goes on past the depth
}

// bruteForce runs every schedule of up to depth steps, or gives up after so
// many states. With merge it goes on from only one of equivalent schedules,
// which trusts the footprints and reaches larger programs; without, it checks them.
func bruteForce(p program, depth, budget int, merge bool) (*truth, error) {
	m, found := newMachine(p), &truth{sightings: newSightings(), classes: map[uint64]bool{}}
	found.watch(m)
	var err error
	states := map[uint64]uint64{}
	scheduler.Enumerate(m, func(n scheduler.Node) bool {
		state := m.state() + n.Enabled
		failed := m.anyFailed()
		var ending *scheduler.Finding
		before, seen := states[n.Class]
		// Equivalent schedules must also agree in how the monitors are judged.
		if n.AtRest && !failed && (!seen || p.ensemble != nil) {
			if ending = m.Finish(); ending != nil && ending.Kind == scheduler.Monitor && p.ensemble != nil {
				// The rest names processes, which are numbered in the order of their starts.
				judgement := ending.Message[:strings.LastIndex(ending.Message, ": ")]
				state += uint64(crc32.ChecksumIEEE([]byte(judgement)))
			}
		}
		if states[n.Class] = state; seen && before != state {
			err = fmt.Errorf("a footprint is wrong: equivalent schedules of %d steps lead to different states", n.Depth)
		}
		if found.failure = found.failure || failed; n.AtRest && !seen {
			found.classes[n.Class] = true
			found.deadlock = ending != nil || found.deadlock
			if ending == nil && !failed {
				found.endings.note(m, n.Depth)
			}
		}
		found.longer = found.longer || n.Enabled != 0 && n.Depth == depth
		budget--
		return budget > 0 && n.Depth < depth && !(merge && seen)
	})
	if budget <= 0 {
		return nil, err
	}
	return found, err
}

// compare holds a search against brute force. It reports false if the program is too large for that.
func compare(p program, strategy string, depth, budget int, merge bool) (bool, error) {
	return compareSearch(p, strategy, depth, budget, merge, scheduler.Search)
}

func compareSearch(p program, strategy string, depth, budget int, merge bool,
	search func(scheduler.System, scheduler.Options) (scheduler.Result, bool, error)) (bool, error) {
	want, err := bruteForce(p, depth, budget, merge)
	if want == nil || err != nil {
		return false, err
	}
	m, got := newMachine(p), newSightings()
	got.watch(m)
	result, bounded, err := search(m, scheduler.Options{Strategy: strategy, Depth: depth, KeepGoing: true, Endings: true})
	if err != nil {
		return true, err
	}
	kinds := map[scheduler.Kind]bool{}
	for _, f := range result.Findings {
		if f.Kind == scheduler.Unreached {
			continue // a monitor's host need not start
		}
		if _, err := scheduler.Replay(newMachine(p), f, scheduler.Options{}); err != nil {
			return true, fmt.Errorf("the finding %q does not replay: %w", f.Message, err)
		}
		if f.Kind == scheduler.Monitor && f.Thread == "" {
			f.Kind = scheduler.Deadlock // both are judged where nothing is enabled
		}
		if f.Kind == scheduler.Residual {
			f.Kind = residualKind(f)
		}
		if f.Kind == scheduler.Leak && len(f.Waits) > 0 {
			f.Kind = scheduler.Deadlock
		} else if f.Kind == scheduler.Leak {
			f.Kind = scheduler.Assertion // the end of a bubble
		}
		kinds[f.Kind] = true
		if f.Steps <= depth && (f.Kind == scheduler.Deadlock && !want.deadlock || f.Kind != scheduler.Deadlock && !want.failure) {
			return true, fmt.Errorf("the finding %q is not reachable", f.Message)
		}
	}
	switch {
	case want.missing(got, depth) > 0:
		return true, fmt.Errorf("%d states within the bound were missed", want.missing(got, depth))
	case got.missing(want.sightings, depth) > 0:
		return true, fmt.Errorf("%d states are not reachable", got.missing(want.sightings, depth))
	case want.deadlock && !kinds[scheduler.Deadlock], want.failure && !kinds[scheduler.Assertion] && !kinds[scheduler.Toctou] && !kinds[scheduler.Crash] && !kinds[scheduler.Monitor]:
		return true, fmt.Errorf("a finding was missed; got %v", kinds)
	case bounded && !want.longer:
		return true, fmt.Errorf("the bound was hit, but no execution is longer")
	case bounded != result.Endings.Bounded:
		return true, fmt.Errorf("the endings are wrong about the bound")
	case bounded:
		return true, want.endings.compare(result, depth)
	case strategy == "dfs":
		return true, want.endings.compare(result, 0)
	case want.longer:
		// The search claims to have covered everything, beyond the bound too.
		if want, err = bruteForce(p, 100, budget, merge); want == nil {
			return false, err
		}
	}
	if want.missing(got, 100) > 0 || int(result.Executions) != len(want.classes) {
		return true, fmt.Errorf("%d executions for %d classes, and %d states missed", result.Executions, len(want.classes), want.missing(got, 100))
	}
	return true, want.endings.compare(result, 0)
}

func TestSearchAgreesWithBruteForce(t *testing.T) {
	for i, part := range []struct {
		name           string
		strategy       string
		looping, merge bool
		size, share    int
	}{
		{"terminating", "dpor", false, false, 7, 1},
		{"looping", "dpor", true, false, 6, 1},
		{"larger terminating", "dpor", false, true, 11, 10},
		{"larger looping", "dpor", true, true, 9, 10},
		{"source sets", "source", false, true, 9, 10},
		{"claims", "dpor", false, true, 16, 10},
		{"plain enumeration", "dfs", true, false, 6, 20},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Parallel()
			wanted := *programs / part.share
			if testing.Short() {
				wanted /= 10
			}
			compared, tooLarge, covered := 0, 0, map[string]int{}
			for n := uint64(0); compared < wanted; n++ {
				d := dice{rand.New(rand.NewPCG(*seed, uint64(i)<<32+n))}
				p, drawn := drawProgram(d, part.size-d.IntN(3), part.looping)
				if part.name == "claims" {
					p = drawClaims(d, part.size-d.IntN(6))
				}
				depth := 3 + d.IntN(part.size)
				if !part.looping && d.IntN(3) > 0 || part.name == "claims" {
					depth = 100
				}
				ok, err := compare(p, part.strategy, depth, 4000, part.merge)
				if err != nil {
					t.Fatalf("program %d, depth %d: %v\n%v", n, depth, err, p)
				}
				if ok && part.name == "claims" {
					if !scheduler.StaysOptimal(newMachine(p)) {
						t.Fatalf("program %d needs source sets\n%v", n, p)
					}
				}
				if !ok {
					tooLarge++
					continue
				}
				compared++
				for _, name := range drawn {
					covered[name]++
				}
			}
			if len(covered) != len(families)+1 && *only == "" && wanted >= 1000 { // a small sample may miss one
				t.Errorf("not every family of operations was drawn: %v", covered)
			}
			t.Logf("%d programs compared; %d more were too large for brute force", compared, tooLarge)
		})
	}
}
