package runner

import (
	"context"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/testplan"
	"github.com/vscheck/vscheck/internal/worker"
)

func planOf(spec batch.Spec, j job.Job) (*testplan.Plan, error) {
	return testplan.New(j, testplan.Given{
		Depth: spec.Target.Depth > 0, Strategy: spec.Strategy != "", Divergence: spec.Target.Divergence > 0,
		TimeLimit: spec.TimeLimit > 0 || spec.Untimed,
	})
}

// runTests explores the tests of a package, one after another.
func runTests(ctx context.Context, spec batch.Spec, p *gobuild.Package, j job.Job) (*batch.Outcome, error) {
	plan, err := planOf(spec, j)
	if err != nil {
		return nil, err
	}
	run := plan.Start(ctx, []*gobuild.Package{p})[0]
	select {
	case <-run.Built:
	case <-ctx.Done(): // the build is the depot's, and goes on until that is closed
		return nil, context.Cause(ctx)
	}
	outcome := new(batch.Outcome)
	for _, t := range run.Tests {
		<-t.Done
		for _, answer := range t.Answers {
			search := batch.Search{Name: answer.Target.Name, Target: answer.Target, Result: answer.Result}
			if answer.Err != nil {
				search.Error = answer.Err.Error()
			}
			outcome.Searches = append(outcome.Searches, search)
		}
	}
	if len(run.Tests) == 0 {
		outcome.Searches = []batch.Search{{Name: p.Path, Target: j.Target, Result: worker.Skipped("no tests to run")}}
	}
	return outcome, run.Err
}
