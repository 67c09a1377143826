package runner

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/parcel"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/internal/worker/workertest"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
)

func TestMain(m *testing.M) { workertest.Main(m) }

// A bench is a runner with the blobs of its tasks.
type bench struct {
	testing.TB
	*Runner
	blobs sync.Map
}

func newBench(t testing.TB) *bench {
	b := &bench{TB: t}
	b.Runner = New(func(_ context.Context, hash string) ([]byte, error) {
		if data, ok := b.blobs.Load(hash); ok {
			return data.([]byte), nil
		}
		return nil, errors.New("no such blob")
	})
	t.Cleanup(b.Close)
	return b
}

func (b *bench) task(spec batch.Spec) batch.Task {
	b.Helper()
	hash, err := parcel.NewPacker(func(data []byte) (string, error) {
		b.blobs.Store(batch.Hash(data), slices.Clone(data))
		return batch.Hash(data), nil
	}).Pack(b.Context(), spec)
	if err != nil {
		b.Fatal(err)
	}
	return batch.Task{Job: "id", Name: spec.Target.Name, Spec: spec, Parcel: hash}
}

// answer sends the task and its reply through their encoding, as the queue does.
func (b *bench) answer(task batch.Task) batch.Reply {
	b.Helper()
	reply, err := b.Do(b.Context(), carried(b, task))
	if err != nil {
		b.Fatal(err)
	}
	return carried(b, reply)
}

func (b *bench) outcome(spec batch.Spec) *batch.Outcome {
	b.Helper()
	return b.answer(b.task(spec)).Outcome
}

func carried[T any](t testing.TB, value T) (received T) {
	var wire bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&wire).Encode(value), gob.NewDecoder(&wire).Decode(&received)); err != nil {
		t.Fatal(err)
	}
	return received
}

func scenario(name string, defines ...string) batch.Spec {
	s, _ := scenarios.Find(name)
	return batch.Spec{Target: job.Target{Kind: job.Scenario, Name: name, Defines: defines, Inspection: s.Inspection}}
}

func differences(want, got any) string {
	isTime := func(p cmp.Path) bool { return p.Last().String() == ".Seconds" }
	return cmp.Diff(want, got, cmp.FilterPath(isTime, cmp.Ignore()), cmpopts.EquateEmpty(), cmp.Exporter(func(reflect.Type) bool { return true }))
}

func TestNoJobLeavesAMarkOnTheNext(t *testing.T) {
	var specs []batch.Spec
	for i, s := range scenarios.All() {
		if !s.HasC() && (i%6 == 0 || os.Getenv("VSCHECK_ALL") != "") {
			spec := scenario(s.Name)
			spec.MaxExecutions, spec.Outcomes = 20, true
			specs = append(specs, spec)
		}
	}
	b := newBench(t)
	for _, spec := range specs {
		b.outcome(spec)
	}
	for _, spec := range slices.Backward(specs) {
		got := b.outcome(spec).Searches[0]
		want, err := worker.Run(t.Context(), job.Job{Target: got.Target, Options: spec.Options()}, nil) // in a process of its own
		if err != nil {
			t.Fatal(err)
		}
		if diff := differences(want, got.Result); diff != "" {
			t.Errorf("%s (-alone +after others):\n%s", got.Name, diff)
		}
	}
}

// divided does a job as a coordinator does, and counts its lots. Each task is done twice, and must have one reply.
func (b *bench) divided(spec batch.Spec, steps int64) (_ *batch.Outcome, lots int) {
	b.Helper()
	task := b.task(spec)
	task.SplitAfter = steps
	twice := func() batch.Reply {
		reply := b.answer(task)
		if diff := differences(reply, b.answer(task)); diff != "" {
			b.Fatalf("a task has two replies:\n%s", diff)
		}
		return reply
	}
	first := twice()
	ledger := first.Ledger
	if ledger == nil {
		return first.Outcome, 0
	}
	for ; !ledger.Done(); lots++ {
		task.Lot = ledger.Lend(4)
		reply := twice()
		if reply.Outcome != nil {
			return reply.Outcome, lots
		}
		ledger.Settle(task.Lot, *reply.Settles)
	}
	task.Lot, task.Ledger = nil, ledger
	return twice().Outcome, lots
}

func TestADividedSearchHasTheResultOfAWholeOne(t *testing.T) {
	b := newBench(t)
	for _, test := range []struct {
		name, strategy string
		spec           batch.Spec
		sampling       bool
		steps          int64
	}{
		{"optimal", "dpor", scenario("bench/counter", "N=3", "K=2"), false, 200},
		{"source sets", "source", scenario("bench/counter", "N=3", "K=2"), false, 200},
		{"sampled", "dpor", scenario("bench/counter", "N=2", "K=8"), true, 100_000},
		{"failing", "source", scenario("philosophers", "N=4"), false, 30},
	} {
		spec := test.spec
		spec.Strategy, spec.NoSampling, spec.KeepGoing = test.strategy, !test.sampling, true
		want := b.outcome(spec).Searches[0].Result
		outcome, lots := b.divided(spec, test.steps)
		got := outcome.Searches[0].Result
		if lots < 2 || got.Verdict != want.Verdict || got.Executions != want.Executions || len(got.Findings) != len(want.Findings) || test.sampling && got.Sampled == 0 {
			t.Errorf("%s: %d lots give %+v, want %+v", test.name, lots, got, want)
		}
		for i, f := range got.Findings {
			if !f.Repeats(want.Findings[i]) || f.Count != want.Findings[i].Count || f.Trace == nil {
				t.Errorf("%s: found %+v, want %+v", test.name, f, want.Findings[i])
			}
		}
	}
}

func TestWhatCannotBeDividedRunsWhole(t *testing.T) {
	b := newBench(t)
	for name, change := range map[string]func(*batch.Spec){
		"deepening":      func(s *batch.Spec) { s.FirstDepth, s.NoSampling = 5, true },
		"random":         func(s *batch.Spec) { s.Strategy, s.MaxExecutions = "random", 20 },
		"preempt":        func(s *batch.Spec) { s.Strategy, s.Preemptions = "preempt", 1 },
		"a spent budget": func(s *batch.Spec) { s.MaxExecutions, s.NoSampling = 1, true },
	} {
		spec := scenario("bench/counter", "N=2", "K=2")
		change(&spec)
		got, lots := b.divided(spec, 1)
		if diff := differences(b.outcome(spec), got); diff != "" || lots > 0 || got.Error != "" {
			t.Errorf("%s: %d lots, %s\n%s", name, lots, got.Error, diff)
		}
	}
}

func TestALotHandsBackWhatItsBudgetLeaves(t *testing.T) {
	b, spec := newBench(t), scenario("bench/counter", "N=4", "K=8")
	spec.NoSampling = true
	task := b.task(spec)
	task.SplitAfter = 1
	ledger := b.answer(task).Ledger
	task.SplitAfter = 0
	for _, task.TimeLimit = range []time.Duration{time.Millisecond, 0} {
		before := ledger.Counts().Executions
		task.Lot = ledger.Lend(1)
		ledger.Settle(task.Lot, *b.answer(task).Settles)
		if ran := ledger.Counts().Executions - before; ledger.Done() || ran == 0 || task.MaxExecutions > 0 && ran != task.MaxExecutions {
			t.Fatalf("%d executions; done: %v", ran, ledger.Done())
		}
		task.MaxExecutions = 7
	}
	task.Lot, task.Ledger, task.Stopped = nil, ledger, "enough"
	if r := b.answer(task).Outcome.Searches[0].Result; r.Verdict != scheduler.Incomplete || r.Stopped != "enough" {
		t.Errorf("got %+v", r)
	}
}

func TestACancelledTaskHasNoOutcome(t *testing.T) {
	b, cause := newBench(t), errors.New("enough")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, cause)
	defer cancel()
	if reply, err := b.Do(ctx, b.task(scenario("bench/counter", "N=4", "K=8"))); err != cause || reply.Outcome != nil {
		t.Errorf("got %+v, %v", reply, err)
	}
	if got := b.outcome(scenario("philosophers")).Verdict(); got != scheduler.Failed {
		t.Errorf("the next job is %q", got)
	}
}

func TestSlotsShareARunner(t *testing.T) {
	b := newBench(t)
	var slots sync.WaitGroup
	for n := 2; n <= 4; n++ {
		task := b.task(scenario("philosophers", fmt.Sprint("N=", n)))
		slots.Go(func() {
			for range 10 {
				if reply, err := b.Do(t.Context(), task); err != nil || len(reply.Outcome.Searches[0].Result.Findings[0].Waits) < n {
					t.Errorf("%d philosophers: %+v, %v", n, reply.Outcome, err)
				}
			}
		})
	}
	slots.Wait()
}

func TestASweepBringsItsFiles(t *testing.T) {
	spec := scenario("netacl/policy")
	spec.Sweep = &batch.Sweep{Path: "/etc/netperm-table", MaxTraces: 2}
	outcome := newBench(t).outcome(spec)
	if outcome.Verdict() != scheduler.Failed || len(outcome.Attachments) != 3 {
		t.Fatalf("got %q with %d files: %s", outcome.Verdict(), len(outcome.Attachments), outcome.Error)
	}
	if !bytes.Contains(outcome.Attachments[outcome.Sweep.Picture], []byte("<svg")) || outcome.Attachments[outcome.Sweep.Dangerous[0].Finding.TraceFile] == nil {
		t.Errorf("the picture %s or the first trace is not attached", outcome.Sweep.Picture)
	}
}

func TestTheMachinesTroublesAreToldFromTheJobs(t *testing.T) {
	for text, want := range map[string]bool{
		"cannot start a worker: fork/exec /bin/vscheck: resource temporarily unavailable": true,
		"cannot start a worker: fork/exec /bin/vscheck: argument list too long":           false,
		"the package's initialisation fails:\npanic: cannot start a worker: it needs cgo": false,
		"a.c:3: write /spool: no space left on device":                                    false,
		"a.c:3: too many open files":                                                      false,
	} {
		if got := machineFault(&batch.Outcome{Error: text}) != nil; got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
	t.Run("a disk that takes nothing", func(t *testing.T) {
		t.Setenv("VSCHECK_CACHE", filepath.Join(os.Args[0], "below-a-file"))
		if machineFault(&batch.Outcome{Error: "gcc failed\na.c:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device"}) == nil {
			t.Error("the job is blamed")
		}
	})
	b := newBench(t)
	task := b.task(scenario("philosophers"))
	task.Parcel = batch.Hash([]byte("absent"))
	if _, err := b.Do(t.Context(), task); !errors.Is(err, ErrMachine) || !strings.Contains(err.Error(), "no such blob") {
		t.Errorf("without its parcel: %v", err)
	}
}

// BenchmarkOverhead does jobs of one execution.
func BenchmarkOverhead(b *testing.B) {
	overhead(b, scenario("bench/counter", "N=1", "K=1"))
}

func overhead(b *testing.B, spec batch.Spec) {
	bench := newBench(b)
	task := bench.task(spec)
	bench.answer(task)
	for b.Loop() {
		if reply, err := bench.Do(b.Context(), task); err != nil || reply.Outcome.Verdict() != scheduler.Verified {
			b.Fatal(reply.Outcome, err)
		}
	}
}
