package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

// A testPlan builds packages and explores their tests, in order and several at a time.
type testPlan struct {
	job       worker.Job
	request   job.Request // the same flags, for a harness
	run, skip testPattern
}

// A packageRun is the work on one package. Its other fields are set once built is closed.
type packageRun struct {
	*gobuild.Package
	built chan struct{}
	tests []*testRun
	err   error
}

// A testRun is the work on one top-level test.
type testRun struct {
	job     worker.Job
	harness bool

	progress     atomic.Pointer[scheduler.Counts]
	done         chan struct{}
	began, ended time.Time
	answers      []worker.Answer // none, if an interrupt came first
}

// start returns at once. When ctx ends, the rest of the work ends without answers.
func (plan *testPlan) start(ctx context.Context, packages []*gobuild.Package) (runs []*packageRun) {
	for _, p := range packages {
		runs = append(runs, &packageRun{Package: p, built: make(chan struct{})})
	}
	go func() {
		builds := make(chan struct{}, (plan.job.Workers+1)/2) // the go command takes several cores
		for _, p := range runs {
			builds <- struct{}{}
			go func() {
				p.tests, p.err = plan.choose(ctx, p.Package)
				close(p.built)
				<-builds
			}()
		}
	}()
	go func() {
		cores := make(crew.Cores, plan.job.Workers)
		for _, p := range runs {
			<-p.built
			for _, t := range p.tests {
				cores <- struct{}{}
				t.began = time.Now()
				go func() {
					t.answers = plan.explore(ctx, t, cores)
					t.ended = time.Now()
					close(t.done)
					<-cores
				}()
			}
		}
	}()
	return runs
}

// choose builds what a package needs, and returns its tests that the flags select.
func (plan *testPlan) choose(ctx context.Context, p *gobuild.Package) (tests []*testRun, err error) {
	if !p.HasTests() || ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	j := plan.job
	if err := worker.Aim(&j.Target, p); err != nil {
		return nil, err
	}
	harnesses, ordinary, err := p.Survey()
	if err != nil {
		return nil, err
	}
	chosen := func(name string) bool { return plan.run.touches(name) && !plan.skip.covers(name) }
	names, anyHarness := harnesses, slices.ContainsFunc(harnesses, chosen)
	if anyHarness {
		if _, err := p.Plain(); err != nil {
			return nil, err
		}
	}
	if !anyHarness || slices.ContainsFunc(ordinary, chosen) {
		if names, err = worker.ListTests(ctx, j.Target); err != nil {
			return nil, err
		}
	}
	for _, j.Target.Name = range names {
		if chosen(j.Target.Name) {
			tests = append(tests, &testRun{job: j, harness: slices.Contains(harnesses, j.Target.Name), done: make(chan struct{})})
		}
	}
	if j.Checkpoint != "" && (len(tests) > 1 || anyHarness) {
		return nil, errOneSearch
	}
	return tests, nil
}

// explore is called with one of the cores held. A long search borrows those that no other test waits for.
func (plan *testPlan) explore(ctx context.Context, t *testRun, cores crew.Cores) (answers []worker.Answer) {
	target, ordinary := t.job.Target, true
	if t.harness && ctx.Err() == nil {
		request := plan.request
		request.Target, request.Target.Divergence = target, plan.request.Target.Divergence
		answers, ordinary = worker.RunChecks(ctx, request, plan.run.narrow(target.Name))
	}
	if !ordinary || ctx.Err() != nil {
		return answers
	}
	answer := worker.RunTest(ctx, t.job, cores, func(counts scheduler.Counts) { t.progress.Store(&counts) })
	if answers != nil && answer.Result.Verdict != scheduler.Failed {
		return answers // it has failed in the plain binary, and the search has no better account of that
	}
	return []worker.Answer{answer}
}
