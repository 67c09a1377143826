package ipc

import (
	"errors"

	"github.com/vscheck/vscheck/scheduler"
)

// The standard library fills its caches at their first use, under real locks. That orders
// two threads for the race detector, so a process's first executions can hide a race.

// rehearsals is how often a program is run before the detector is believed to see no race.
const rehearsals = 4

// repeatedSteps go into running a search's first executions again. The detector drops the accesses to
// a word at random, and in a small search a race may have only one execution in which to show.
const repeatedSteps = 50_000

var rehearsed bool

// rehearse runs some executions that do not count, before a process's first search.
func (w *watchdog) rehearse(k *Kernel, options scheduler.Options) {
	if rehearsed {
		return
	}
	rehearsed = true
	// The search will meet whatever this does.
	_, _ = scheduler.Explore(k, scheduler.Options{
		Depth: options.Depth, From: options.From, MaxExecutions: rehearsals, NoSampling: true, Unshrunk: true,
		TimeLimit: options.TimeLimit / 10, Interrupt: options.Interrupt, Journal: stepsOnly{w},
	})
}

// stepsOnly is a journal that keeps no results.
type stepsOnly struct{ scheduler.Journal }

func (stepsOnly) Counted(scheduler.Counts)   {}
func (stepsOnly) Found(scheduler.Finding)    {}
func (stepsOnly) Concluded(scheduler.Result) {}

// replayRace tries again before it calls a trace stale.
func replayRace(k *Kernel, race scheduler.Finding, options scheduler.Options) (result scheduler.Result, err error) {
	for range rehearsals {
		if result, err = scheduler.Replay(k, race, options); !errors.Is(err, scheduler.ErrStale) {
			break
		}
	}
	return result, err
}
