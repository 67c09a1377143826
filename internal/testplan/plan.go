// Package testplan chooses the tests of Go packages, and explores each in the way that suits it.
package testplan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

// DefaultBudget is the time for each test, so that ./... ends.
const DefaultBudget = 10 * time.Second

// longRuns is how far two schedules of a long test are followed, unless a depth is given.
const longRuns = 300_000

// ErrOneSearch refuses a checkpoint for more than one ordinary test.
var ErrOneSearch = errors.New("--checkpoint saves one search: name one package, and with --run one test that does not call vs.Check")

// A Plan builds packages and explores their tests, in order and several at a time.
type Plan struct {
	job       worker.Job
	request   job.Request // the same settings, for a harness
	run, skip Pattern
}

// Given tells which of a job's settings are the user's. The others are defaults, which give way to a harness's own options.
type Given struct{ Depth, Strategy, Divergence, TimeLimit bool }

// New returns a plan in which each test gets a copy of the job.
func New(j worker.Job, given Given) (*Plan, error) {
	j.Target.Kind, j.Target.Seed, j.Options.KeepBudget = job.GoRewritten, j.Options.Seed, !given.TimeLimit
	r := job.Request{Target: j.Target, Options: j.Options, Workers: j.Workers}
	if !given.Depth {
		j.Options.LongRuns, r.Options.Depth = longRuns, 0
	}
	if !given.Strategy {
		r.Options.Strategy = ""
	}
	if !given.Divergence {
		r.Target.Divergence = 0
	}
	if !given.TimeLimit {
		j.Options.TimeLimit, r.Options.TimeLimit, r.Budget = DefaultBudget, 0, DefaultBudget
	}
	run, runErr := ParsePattern("--run", j.Target.Run)
	skip, skipErr := ParsePattern("--skip", j.Target.Skip)
	return &Plan{j, r, run, skip}, cmp.Or(runErr, skipErr)
}

// A PackageRun is the work on one package. Its other fields are set once Built is closed.
type PackageRun struct {
	*gobuild.Package
	Built chan struct{}
	Tests []*TestRun
	Err   error
}

// A TestRun is the work on one top-level test.
type TestRun struct {
	Job     worker.Job
	harness bool

	Progress     atomic.Pointer[scheduler.Counts]
	Done         chan struct{}
	Began, Ended time.Time
	Answers      []worker.Answer // none, if an interrupt came first
}

// Start returns at once. When ctx ends, the rest of the work ends without answers.
func (plan *Plan) Start(ctx context.Context, packages []*gobuild.Package) (runs []*PackageRun) {
	for _, p := range packages {
		runs = append(runs, &PackageRun{Package: p, Built: make(chan struct{})})
	}
	go func() {
		builds := make(chan struct{}, (plan.job.Workers+1)/2) // the go command takes several cores
		for _, p := range runs {
			builds <- struct{}{}
			go func() {
				p.Tests, p.Err = plan.choose(ctx, p.Package)
				close(p.Built)
				<-builds
			}()
		}
	}()
	go func() {
		cores := make(crew.Cores, plan.job.Workers)
		for _, p := range runs {
			<-p.Built
			for _, t := range p.Tests {
				cores <- struct{}{}
				t.Began = time.Now()
				go func() {
					t.Answers = plan.explore(ctx, t, cores)
					t.Ended = time.Now()
					close(t.Done)
					<-cores
				}()
			}
		}
	}()
	return runs
}

// choose builds what a package needs, and returns its tests that the flags select.
func (plan *Plan) choose(ctx context.Context, p *gobuild.Package) (tests []*TestRun, err error) {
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
	chosen := func(name string) bool { return Selects(plan.run, plan.skip, name) }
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
			tests = append(tests, &TestRun{Job: j, harness: slices.Contains(harnesses, j.Target.Name), Done: make(chan struct{})})
		}
	}
	if j.Checkpoint != "" && (len(tests) > 1 || anyHarness) {
		return nil, ErrOneSearch
	}
	return tests, nil
}

// explore is called with one of the cores held. A long search borrows those that no other test waits for.
func (plan *Plan) explore(ctx context.Context, t *TestRun, cores crew.Cores) (answers []worker.Answer) {
	ordinary := true
	if t.harness && ctx.Err() == nil {
		answers, ordinary = plan.runChecks(ctx, t.Job.Target)
	}
	if !ordinary || ctx.Err() != nil {
		return answers
	}
	answer := worker.RunTest(ctx, t.Job, cores, func(counts scheduler.Counts) { t.Progress.Store(&counts) })
	if answers != nil && answer.Result.Verdict != scheduler.Failed {
		return answers // it has failed in the plain binary, and the search has no better account of that
	}
	return []worker.Answer{answer}
}

func (plan *Plan) runChecks(ctx context.Context, target job.Target) (answers []worker.Answer, ordinary bool) {
	request := plan.request
	request.Target, request.Target.Divergence = target, plan.request.Target.Divergence
	return worker.RunChecks(ctx, request, plan.run.narrow(target.Name))
}
