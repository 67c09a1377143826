package scheduler_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/time"
)

func explore(t *testing.T, options scheduler.Options, harness func()) scheduler.Result {
	t.Helper()
	result, err := ipc.Explore(ipc.Func(harness), ipc.Config{}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if _, err := ipc.Replay(ipc.Func(harness), ipc.Config{}, f, scheduler.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	return result
}

func switches(trace *scheduler.Trace) (n int) {
	for i := 1; i < len(trace.Steps); i++ {
		if trace.Steps[i].Thread != trace.Steps[i-1].Thread {
			n++
		}
	}
	return n
}

func TestShrinking(t *testing.T) {
	for name, c := range map[string]struct {
		harness         func()
		steps, switches int
	}{
		"unrelated work": {steps: 505, switches: 2, harness: func() {
			done := vs.NewSemaphore("done", 0)
			for range 3 {
				vs.Go("busy", func() {
					for range 500 {
						vs.Yield()
					}
					done.Release()
				})
			}
			done.Acquire()
			vs.Assert(false, "late")
		}},
		"work on the same object": {steps: 6, switches: 2, harness: func() {
			n := vs.NewAtomic("n", 0)
			vs.Go("counter", func() {
				for range 500 {
					n.Add(1)
				}
			})
			for range 500 {
				vs.Assert(n.Load() < 2, "it has counted")
			}
		}},
		"another toss": {steps: 2, harness: func() {
			for range 500 * (1 - vs.Toss(1)) {
				vs.Yield()
			}
			vs.Assert(false, "either way")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := explore(t, scheduler.Options{}, c.harness).Findings[0]
			if f.Steps > c.steps+2 || switches(f.Trace) > c.switches || f.Unshrunk <= f.Steps {
				t.Errorf("%d steps, from %d, with %d switches", f.Steps, f.Unshrunk, switches(f.Trace))
			}
		})
	}
}

func lockBoth(noise int) func() {
	return func() {
		a, b := vs.NewMutex("a"), vs.NewMutex("b")
		vs.Go("noise", func() {
			for range noise {
				vs.Yield()
			}
		})
		both := func(first, second *vs.Mutex) {
			first.Lock()
			defer first.Unlock()
			second.Lock()
			defer second.Unlock()
		}
		vs.Go("other", func() { both(b, a) })
		both(a, b)
	}
}

func TestADeadlockSetsUnrelatedStepsAside(t *testing.T) {
	steps := explore(t, scheduler.Options{}, lockBoth(100)).Findings[0].Trace.Steps
	if first := slices.IndexFunc(steps, func(s scheduler.Step) bool { return s.Aside }); first != 6 || len(steps) != 108 || !steps[107].Aside {
		t.Errorf("of %d steps, the first that is aside is %d", len(steps), first)
	}
}

func TestTimeThatPassesAfterADeadlockIsAside(t *testing.T) {
	steps := explore(t, scheduler.Options{}, func() {
		vs.Go("sleeper", func() { time.Sleep(time.Second) })
		vs.NewQueue[int]("never", 1).Recv()
	}).Findings[0].Trace.Steps
	if last := steps[len(steps)-2]; !last.Aside {
		t.Errorf("%+v is not aside", last)
	}
}

func TestReview(t *testing.T) {
	result := explore(t, scheduler.Options{Review: true, KeepGoing: true}, lockBoth(0))
	f := result.Findings[0]
	status, contents := map[string]scheduler.Status{}, map[string]string{}
	for _, change := range f.Review.Changes {
		for _, p := range change.Positions {
			status[f.Trace.Threads[p.Thread].Name] = p.Status
		}
		for _, c := range change.Contents {
			contents[c.Object] = c.Text
		}
	}
	if status["main"] != scheduler.Blocked || status["noise"] != scheduler.Ended || contents["b"] != "held by other" {
		t.Errorf("%v %v", status, contents)
	}
	// Once both first locks are taken, it is too late.
	passing := f.Review.Passing
	if step := f.Trace.Steps[passing.Step]; step.Op != "lock" || passing.Step != 5 || len(passing.Trace.Steps) != 16 {
		t.Errorf("%+v", passing)
	}

	steps, leaves, found := 0, 0, 0
	for _, node := range result.Tree.Nodes {
		if steps += len(node.Steps); node.End != "" {
			leaves++
		}
		if node.Finding == 0 {
			found++
		}
	}
	if !result.Tree.Whole || int64(steps) != result.Transitions || int64(leaves) != result.Executions+result.Abandoned || found != 1 {
		t.Errorf("%d steps, %d leaves and %d findings in the tree of %+v", steps, leaves, found, result.Counts)
	}
}

func TestATreeIsCappedButHasTheFinding(t *testing.T) {
	tree := explore(t, scheduler.Options{Review: true}, func() { vs.Assert(vs.Toss(5000) < 5000, "last") }).Tree
	if last := tree.Nodes[len(tree.Nodes)-1]; tree.Whole || len(tree.Nodes) > scheduler.MaxTreeNodes || last.Finding != 0 || last.Steps[0].Value != "5000" {
		t.Errorf("%d nodes, the last %+v", len(tree.Nodes), last)
	}
}

func TestVisitAndExploreFromThere(t *testing.T) {
	harness := func() { vs.Assert(vs.Toss(2)+vs.Toss(1) < 3, "three") }
	trace := &scheduler.Trace{}
	for _, choice := range []int{0, 1} {
		result, err := ipc.Visit(ipc.Func(harness), ipc.Config{}, trace, nil)
		if err != nil || len(result.State.Moves) != 1 || result.State.Moves[0].Values != 1+2*choice {
			t.Fatalf("%+v, %v", result.State, err)
		}
		trace = &result.State.Trace
		trace.Steps = append(trace.Steps, result.State.Moves[0].Step)
		trace.Steps[choice].Choice = choice
	}
	for _, strategy := range []string{"dpor", "dfs"} {
		if r := explore(t, scheduler.Options{From: trace, Depth: 2, Strategy: strategy}, harness); r.Verdict != scheduler.Verified || r.Executions != 2 {
			t.Errorf("%s: %+v", strategy, r)
		}
	}
}

func TestRandomProgramsShrinkAndReview(t *testing.T) {
	for n := range uint64(*programs / 20) {
		p, _ := drawProgram(dice{rand.New(rand.NewPCG(*seed, n))}, 9, n%2 == 0)
		options := scheduler.Options{Depth: 9, KeepGoing: true, Unshrunk: true, MaxExecutions: 200}
		plain, err := scheduler.Explore(newMachine(p), options)
		options.Unshrunk, options.Review = false, true
		result, reviewErr := scheduler.Explore(newMachine(p), options)
		if err != nil || reviewErr != nil || len(result.Findings) != len(plain.Findings) {
			t.Fatalf("%v, %v\n%v", err, reviewErr, p)
		}
		for i, f := range result.Findings {
			if f.Kind == scheduler.Unreached {
				continue // it has no trace
			}
			again, err := scheduler.Replay(newMachine(p), f, scheduler.Options{})
			if err != nil || again.Findings[0].At != plain.Findings[i].At || isWorse(f, plain.Findings[i]) || len(f.Review.Changes) != f.Steps+1 {
				t.Fatalf("%+v from %+v: %v\n%v", f, plain.Findings[i], err, p)
			}
		}
	}
}

// isWorse prefers a trace with fewer faults, and then a shorter one.
func isWorse(f, other scheduler.Finding) bool {
	faults := func(f scheduler.Finding) int {
		return len(slices.DeleteFunc(slices.Clone(f.Trace.Steps), func(s scheduler.Step) bool { return s.Fault == "" }))
	}
	return cmp.Or(faults(f)-faults(other), f.Steps-other.Steps) > 0
}
