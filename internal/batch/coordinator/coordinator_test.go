package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// pretend returns a job whose outcome is named by its target's first word.
func pretend(name, target string) batch.Job {
	return batch.Job{Name: name, Spec: batch.Spec{Target: job.Target{Kind: job.Scenario, Name: target}}}
}

func asNamed(task batch.Task) batch.Reply {
	word, _, _ := strings.Cut(task.Spec.Target.Name, " ")
	r := scheduler.Result{Verdict: scheduler.Verdict(word)}
	switch word {
	case "error":
		return batch.Reply{Outcome: &batch.Outcome{Error: "it does not build"}}
	case "lost":
		return batch.Reply{Outcome: &batch.Outcome{Lost: "its workers died"}}
	case "failed":
		r.Findings = []scheduler.Finding{{Kind: "crash"}}
	}
	return batch.Reply{Outcome: &batch.Outcome{Searches: []batch.Search{{Result: r}}}}
}

func TestWindow(t *testing.T) {
	var jobs []batch.Job
	var names []string
	for i := range 200 {
		jobs, names = append(jobs, pretend(fmt.Sprint(i), fmt.Sprint("verified ", i))), append(names, fmt.Sprint(i))
	}
	w := planned(t, jobs)
	first := &fakeQueue{slots: 3, answer: asNamed, stopAfter: 80}
	if err := first.run(t, w, 0); !errors.Is(err, errInterrupted) {
		t.Fatalf("the run ended with %v", err)
	}
	if got := first.names(); !slices.Equal(got, names[:len(got)]) || first.longest > 12 {
		t.Errorf("up to %d jobs were queued, in the order %v", first.longest, got)
	}
	second := &fakeQueue{slots: 3, answer: asNamed}
	must(t, second.run(t, w, 0))
	if n := len(second.submitted); n != 120 {
		t.Errorf("the second run did %d jobs, want the 120 that were left", n)
	}
	must(t, Run(t.Context(), w, Options{Connect: func() (Queue, error) { return nil, errors.New("there is no work for a queue") }}))
}

func TestEachIDOnce(t *testing.T) {
	var jobs []batch.Job
	for round := range 20 {
		for _, target := range []string{"verified", "failed", "incomplete", "error", "lost"} {
			jobs = append(jobs, pretend(fmt.Sprint(target, round), target))
		}
	}
	w := planned(t, append(jobs, batch.Job{Name: "unfit", Unfit: "a file is missing"}))
	for _, want := range []string{"verified0 failed0 incomplete0 error0 lost0", "error0 lost0"} {
		q := &fakeQueue{slots: 1, answer: asNamed}
		must(t, q.run(t, w, 0))
		if got := strings.Join(q.names(), " "); got != want {
			t.Errorf("the jobs done were %q, want %q", got, want)
		}
	}
}

func TestStages(t *testing.T) {
	var jobs []batch.Job
	trial := func(cell string, stage int, bad bool, verdict string) {
		name := fmt.Sprint(cell, stage, bad)
		j := pretend(name, verdict+" "+name)
		j.Group, j.Cell, j.Trial = "fix", []batch.Setting{{Axis: "kind", Value: cell}}, &batch.Trial{Stage: stage, Bad: bad}
		jobs = append(jobs, j)
	}
	for cell, verdict := range map[string]string{"valid": "failed", "invalid": "verified", "broken": "error", "undecided": "incomplete"} {
		trial(cell, 2, true, "verified")
		trial(cell, 1, false, "verified")
		trial(cell, 1, true, verdict)
		trial(cell, 2, false, "verified")
	}
	// Wherever the first run stops, the two together run stage 2 of the valid cell alone.
	for stopAfter := 1; stopAfter < 10; stopAfter += 2 {
		w := planned(t, jobs, batch.Case{Name: "fix"})
		first, second := &fakeQueue{slots: 4, answer: asNamed, stopAfter: stopAfter}, &fakeQueue{slots: 4, answer: asNamed}
		first.run(t, w, 0)
		must(t, second.run(t, w, 0))
		for _, j := range jobs {
			o, err := w.Get(j.ID)
			if want := j.Trial.Stage == 1 || j.Cell[0].Value == "valid"; err != nil || want != (o != nil) {
				t.Errorf("stopped after %d, %s has the outcome %v (%v)", stopAfter, j.Name, o, err)
			}
		}
	}
}
