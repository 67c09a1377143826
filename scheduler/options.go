package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// DefaultDepth is the depth bound of a search that names none.
const DefaultDepth = 10000

// NoPreemptions is the bound 0 for [Options.Preemptions].
const NoPreemptions = -1

const defaultStrategy = "dpor"

// Limits on one execution. Past one, the search ends with an error that names it.
const (
	maxSteps      = 8_000_000
	maxClockCells = 1 << 28 // steps times threads: 1 GiB of vector clocks
)

// Options direct a search. The zero value asks for the defaults.
type Options struct {
	Depth     int    // the bound, in steps
	Strategy  string // one of [Strategies]; "dpor" by default
	KeepGoing bool   // go on after a finding; a failure then stops only its own thread
	Outcomes  bool   // collect the outputs of executions
	Endings   bool   // collect the [Endings] of executions
	// Livelock, if positive, runs each cut execution on for so many steps,
	// round-robin, and reports it if none of them makes progress.
	Livelock int

	// FirstDepth, if positive, has the search deepen step by step from that bound to Depth.
	FirstDepth int
	// Seed decides the random choices of a strategy, and of the default's samples.
	Seed uint64
	// NoSampling keeps the default strategy from running samples beside its search.
	NoSampling bool
	// LongRuns, if positive, has the default strategy run two plain schedules for
	// up to so many steps, past the bound, if its first execution is a long one.
	LongRuns int
	// Repeats is how many steps may go into running the first executions several
	// times, for a system whose check of an execution sometimes overlooks a failure.
	Repeats int
	// Preemptions is the last bound of the strategy "preempt": a positive number,
	// or [NoPreemptions]. Without one it goes on for as long as its budget.
	Preemptions int

	// From, if set, has steps that every execution begins with. The depth counts from their end.
	From *Trace
	// Unshrunk leaves each trace as it was found.
	Unshrunk bool
	// Review asks for each finding's [Review], and for the search's [Tree].
	Review bool

	MaxExecutions int64           // stop after so many complete and cut executions, if positive
	TimeLimit     time.Duration   // stop after so long, if positive
	Interrupt     <-chan struct{} // stop when this is closed
	// KeepBudget says that TimeLimit is only a backstop. A strategy that samples
	// then keeps its default budget, which a limit otherwise replaces.
	KeepBudget bool

	// Pause, if positive, has a search hand over between two executions, once it has
	// run for so long or spent a budget. Its result is then only a [Ledger].
	Pause time.Duration
	// PauseAfter, if positive, has it hand over after so many steps, replayed ones too,
	// and so at the same place in every run. A budget that is spent first ends the search.
	PauseAfter int64
	// Lot, if set, is all that is searched, and the result is only a [Yield].
	Lot *Lot
	// Resume, if set, stands for the search: what is left to do is the verdict and
	// its traces. Stopped says why, if it has lots left.
	Resume  *Ledger
	Stopped string

	Journal Journal // may be nil
}

// A Journal follows a search, so that something is left of it if a step never
// returns. [Recover] turns its choices into a finding.
type Journal interface {
	// Taking is called before each step; index 0 begins an execution.
	Taking(index int, c Choice)
	// Retaking stands for Taking before each of an execution's first steps.
	Retaking([]Choice)
	// Counted is called after each execution.
	Counted(Counts)
	// Found is called for each distinct finding, with its trace.
	Found(Finding)
	// Concluded is called with the verdict. The steps that follow only shrink and review its traces.
	Concluded(Result)
}

// Validate reports the first option that makes no sense.
func (o Options) Validate() error {
	_, known := strategies[o.strategy()]
	switch {
	case !known:
		return fmt.Errorf("unknown strategy %q: choose from %s", o.Strategy, strings.Join(Strategies(), ", "))
	case o.Depth < 0:
		return fmt.Errorf("the depth is %d: it must be positive", o.Depth)
	case o.FirstDepth < 0 || o.FirstDepth > cmp.Or(o.Depth, DefaultDepth):
		return fmt.Errorf("the depths are %d..%d: the first must be from 1 to the last", o.FirstDepth, cmp.Or(o.Depth, DefaultDepth))
	case o.FirstDepth > 0 && o.samples():
		return fmt.Errorf("the strategy %s cannot deepen: give it one depth", o.Strategy)
	case o.Preemptions < NoPreemptions:
		return errors.New("the bound on preemptions must not be negative")
	case o.Preemptions != 0 && o.Strategy != preemptName:
		return fmt.Errorf("a bound on preemptions needs the strategy %s, not %s", preemptName, o.strategy())
	case o.NoSampling && o.samples():
		return fmt.Errorf("the strategy %s cannot do without sampling", o.Strategy)
	case (o.Pause > 0 || o.PauseAfter > 0 || o.Lot != nil || o.Resume != nil) && o.Solitary() != "":
		return fmt.Errorf("a search with %s cannot be divided", o.Solitary())
	case o.Livelock < 0 || o.Livelock > maxSteps:
		return fmt.Errorf("the livelock length is %d: it must be from 0 to %d", o.Livelock, maxSteps)
	case o.MaxExecutions < 0:
		return fmt.Errorf("the limit on executions is %d: it must not be negative", o.MaxExecutions)
	case o.TimeLimit < 0:
		return fmt.Errorf("the time limit is %v: it must not be negative", o.TimeLimit)
	}
	return nil
}

func (o Options) strategy() string { return cmp.Or(o.Strategy, defaultStrategy) }

// samples reports whether the strategy, which must be known, counts its executions as samples.
func (o Options) samples() bool {
	_, drives := strategies[o.strategy()](nil, 0).(driver)
	return drives
}

// Solitary names what keeps the search in one worker and out of a checkpoint, or is "". The options must be valid.
func (o Options) Solitary() string {
	switch {
	case o.FirstDepth > 0:
		return "a range of depths"
	case o.samples():
		return "the strategy " + o.Strategy
	}
	return ""
}
