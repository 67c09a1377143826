package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/runner"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

func scenario(name string, defines ...string) batch.Job {
	return batch.Job{Name: name, Spec: batch.Spec{Target: job.Target{Kind: job.Scenario, Name: name, Defines: defines}, NoSampling: true}}
}

// searching does tasks in earnest.
func searching(t testing.TB) func(batch.Task) batch.Reply {
	r := runner.New(nil)
	t.Cleanup(r.Close)
	return func(task batch.Task) batch.Reply {
		reply, err := r.Do(t.Context(), task)
		if err != nil {
			t.Error(err)
			return batch.Reply{Outcome: &batch.Outcome{Error: err.Error()}}
		}
		return reply
	}
}

// resultOf runs one job to its end, in as many runs as the queue's interrupts make of that.
func resultOf(t *testing.T, j batch.Job, splitAfter int64, q *fakeQueue) scheduler.Result {
	t.Helper()
	jobs := []batch.Job{j}
	w := planned(t, jobs)
	err := q.run(t, w, splitAfter)
	for ; errors.Is(err, errInterrupted); err = q.run(t, w, splitAfter) {
		q.tasks = nil
	}
	must(t, err)
	o := stored(t, w, jobs[0])
	if found, err := w.LoadSearch(jobs[0].ID, new(division)); found || err != nil || len(o.Searches) != 1 {
		t.Fatalf("the outcome is %+v, and a checkpoint is left: %v (%v)", o, found, err)
	}
	return o.Searches[0].Result
}

func TestDivision(t *testing.T) {
	answer := searching(t)
	with := func(j batch.Job, change func(*batch.Spec)) batch.Job { change(&j.Spec); return j }
	counter := scenario("bench/counter", "N=3", "K=3")
	for name, c := range map[string]struct {
		job     batch.Job
		verdict scheduler.Verdict
		ended   int64 // executions and cut ones, where the search decides them
	}{
		"optimal":       {counter, scheduler.Verified, 1680},
		"source sets":   {with(counter, func(s *batch.Spec) { s.Strategy = "source" }), scheduler.Verified, 1680},
		"bounded":       {with(counter, func(s *batch.Spec) { s.Target.Depth = 20 }), scheduler.Bounded, 0},
		"budget":        {with(counter, func(s *batch.Spec) { s.MaxExecutions = 1500 }), scheduler.Incomplete, 1500},
		"samples":       {with(scenario("bench/readers", "N=12"), func(s *batch.Spec) { s.NoSampling = false }), scheduler.Verified, 4096},
		"first finding": {with(scenario("philosophers", "N=8"), func(s *batch.Spec) { s.Strategy = "source" }), scheduler.Failed, 0},
	} {
		t.Run(name, func(t *testing.T) {
			steps := int64(1000)
			if !c.job.Spec.NoSampling {
				steps = 10_000 // the first samples need a larger search
			}
			alone := &fakeQueue{slots: 1, answer: answer}
			want := resultOf(t, c.job, steps, alone)
			if want.Verdict != c.verdict || c.ended != 0 && want.Executions+want.Cut != c.ended || len(alone.submitted) < 3 {
				t.Errorf("%d tasks gave %s, with %+v", len(alone.submitted), want.Verdict, want.Counts)
			}
			got := resultOf(t, c.job, steps, &fakeQueue{slots: 16, answer: answer, stopAfter: 15})
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(scheduler.Result{}, "Seconds"), cmpopts.IgnoreFields(scheduler.Finding{}, "TraceFile")); diff != "" {
				t.Errorf("on many workers, and interrupted, the result differs:\n%s", diff)
			}
		})
	}
}

func TestTimeOfAllWorkers(t *testing.T) {
	answer, j := searching(t), scenario("bench/readers", "N=40")
	j.Spec.TimeLimit = 10 * time.Hour
	r := resultOf(t, j, 1000, &fakeQueue{slots: 4, answer: func(task batch.Task) batch.Reply {
		reply := answer(task)
		reply.Seconds = time.Hour.Seconds()
		return reply
	}})
	if r.Verdict != scheduler.Incomplete || r.Stopped != "the time limit of 10h0m0s was reached" || r.Seconds != j.Spec.TimeLimit.Seconds() {
		t.Errorf("the result is %+v", r)
	}
}

func TestLotWithoutResult(t *testing.T) {
	answer := searching(t)
	for verdict, instead := range map[scheduler.Verdict]batch.Outcome{scheduler.Incomplete: {Lost: "its workers died"}, "": {Error: "not deterministic"}} {
		jobs := []batch.Job{scenario("bench/readers", "N=9")}
		w, lots := planned(t, jobs), 0
		must(t, (&fakeQueue{slots: 4, answer: func(task batch.Task) batch.Reply {
			if lots++; lots == 8 {
				return batch.Reply{Outcome: &instead}
			}
			return answer(task)
		}}).run(t, w, 1000))
		if o := stored(t, w, jobs[0]); o.Verdict() != verdict || o.Lost != instead.Lost || o.Error != instead.Error {
			t.Errorf("the outcome is %+v, want %+v", o, instead)
		}
		again := &fakeQueue{slots: 4, answer: answer}
		must(t, again.run(t, w, 1000))
		if o := stored(t, w, jobs[0]); o.Verdict() != scheduler.Verified || o.Searches[0].Result.Executions != 512 || again.names() != nil {
			t.Errorf("the next run started %v afresh, and gave %+v", again.names(), o)
		}
	}
}

// Searches that never end fill every seat. The jobs behind them, large and small, still finish.
func TestNoJobStarves(t *testing.T) {
	var jobs []batch.Job
	for i := range 9 {
		jobs = append(jobs, scenario("bench/readers", fmt.Sprint("N=", 30+i)))
	}
	jobs = append(jobs, scenario("bench/readers", "N=7"), scenario("bench/readers", "N=2"))
	w := planned(t, jobs)
	if err := (&fakeQueue{slots: 1, answer: searching(t), stopAfter: 400}).run(t, w, 500); !errors.Is(err, errInterrupted) {
		t.Fatalf("the run ended with %v", err)
	}
	for _, j := range jobs[9:] {
		if o := stored(t, w, j); o.Verdict() != scheduler.Verified {
			t.Errorf("%s: %+v", strings.Join(j.Spec.Target.Defines, ""), o)
		}
	}
}

func TestOneSearchFeedsManyWorkers(t *testing.T) {
	q := &fakeQueue{slots: 40, answer: searching(t), stopAfter: 250}
	if err := q.run(t, planned(t, []batch.Job{scenario("bench/readers", "N=20")}), 500); !errors.Is(err, errInterrupted) || q.longest < q.slots {
		t.Errorf("at most %d lots were queued for %d slots (%v)", q.longest, q.slots, err)
	}
}

// BenchmarkBreadth reports how many workers one search can keep busy: its steps, over the steps that
// pass if each lot starts as soon as it is lent. The lots are small, so that the search is large beside them.
func BenchmarkBreadth(b *testing.B) {
	const splitAfter = 5000
	answer := searching(b)
	for _, j := range []batch.Job{scenario("bench/counter", "N=4", "K=3"), scenario("bench/readers", "N=17")} {
		for _, j.Spec.Strategy = range []string{"dpor", "source"} {
			b.Run(j.Name+"/"+j.Spec.Strategy, func(b *testing.B) {
				type arrival struct {
					at    int64
					reply batch.Reply
				}
				var due []arrival
				var now, work, lots int64
				d := newDivision(j, splitAfter, answer(taskOf(j, splitAfter)))
				for !d.Ledger.Done() {
					for task, ok := d.next(); ok; task, ok = d.next() {
						r := answer(task)
						steps := r.Settles.Yield.Tally.Counts.Transitions
						due, work, lots = append(due, arrival{now + steps, r}), work+steps, lots+1
					}
					slices.SortStableFunc(due, func(a, b arrival) int { return int(a.at - b.at) })
					d.take(due[0].reply)
					now, due = due[0].at, due[1:]
				}
				b.ReportMetric(float64(work)/float64(now), "workers")
				b.ReportMetric(float64(lots), "lots")
			})
		}
	}
}
