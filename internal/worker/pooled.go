package worker

import (
	"context"
	"fmt"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
)

// RunPooled is [Run] on one worker of a pool, for a target that is no test. Its result may be a ledger or a yield.
func RunPooled(ctx context.Context, pool *crew.Pool, job Job) (scheduler.Result, error) {
	return learnRaces(job, func(job Job) (scheduler.Result, error) {
		c, err := Crew(ctx, job.Target, 1)
		if err != nil {
			return scheduler.Result{}, err
		}
		c.Pool, c.Kin = pool, kinOf(job.Target)
		return c.RunAlone(ctx, job)
	})
}

// kinOf is the same for targets that may share a worker. C is loaded for good, at an
// address that can depend on what was loaded before, so each program has workers of its own.
func kinOf(t tracefile.Target) string {
	if t.IsC() {
		return fmt.Sprintf("%q", [][]string{{t.Kind, t.Digest, t.Snapshot}, t.Files, t.Defines, t.Includes, t.Wrappers})
	}
	if scenario, _ := scenarios.Find(t.Name); scenario.HasC() {
		return fmt.Sprintf("%s %q", t.Name, t.Defines)
	}
	return ""
}

// What a worker has built last. Even a build that is in the cache takes a run of the preprocessor.
var (
	lastObject  kept[cbuild.Object]
	lastHarness kept[harness.Harness]
)

type kept[T any] struct {
	kin   string
	built *T
}

func (k *kept[T]) get(target tracefile.Target, build func(tracefile.Target) (*T, error)) (*T, error) {
	if kin := kinOf(target); kin != k.kin {
		built, err := build(target)
		if err != nil {
			return nil, err
		}
		k.kin, k.built = kin, built
	}
	return k.built, nil
}
