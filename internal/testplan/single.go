package testplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/viz"
)

// ToFlip returns the one search that the plan chooses in a package, with its own depth, for a sweep of bit flips.
func (plan *Plan) ToFlip(ctx context.Context, p *gobuild.Package) (target job.Target, depth int, err error) {
	if plan.job.Target.Race {
		return target, 0, errors.New("vscheck flip has no check for data races in Go")
	}
	tests, err := plan.choose(ctx, p)
	if err != nil {
		return target, 0, err
	} else if len(tests) != 1 {
		return target, 0, fmt.Errorf("%d tests match --run %s: flip takes one", len(tests), viz.Quote(plan.job.Target.Run))
	}
	if target, depth = tests[0].Job.Target, plan.job.Options.Depth; !tests[0].harness {
		return target, depth, nil
	}
	// Only a run of the test tells which checks it makes, and under what bound.
	switch answers, ordinary := plan.runChecks(ctx, target); {
	case ordinary:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case len(answers) != 1:
		err = fmt.Errorf("%s makes %d checks: flip takes one, so give each a subtest and name that with --run", target.Name, len(answers))
	case answers[0].Err != nil:
		err = answers[0].Err
	case answers[0].Target.Check == 0:
		err = fmt.Errorf("%s comes to no check whose bits can be flipped: see vscheck test", target.Name)
	default:
		target, depth = answers[0].Target, cmp.Or(answers[0].Result.Depth, depth)
	}
	return target, depth, err
}
