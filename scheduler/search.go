package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// begin takes the steps that every execution is to begin with.
func (s *search) begin(from plan) error {
	s.from = from
	threads := newRoster(from)
	for i, c := range from.choices {
		m, enabled := threads.move(s.path, c)
		if !enabled {
			return fmt.Errorf("%w: step %d cannot be taken", ErrStale, i+1)
		}
		effect := s.take(s.path, m.Choice)
		if effect.Refusal != nil {
			return effect.Refusal
		}
		if s.strategy.advance(m, effect); effect.Failure != nil {
			s.note(effect.Failure, i+1, effect.Once)
		}
	}
	s.strategy.fix()
	return nil
}

type search struct {
	runner
	options  Options
	path     *path
	strategy strategy
	from     plan

	counts   Counts
	findings findingSet
	outcomes map[string]bool
	endings  *Endings // nil unless they are asked for
	tree     sapling
	scout    *scout                 // may be nil
	probe    *probe                 // if that is all the search is
	triage   *triage                // if it is for the worst finding
	stopped  atomic.Pointer[string] // why the search must end early
	finished bool                   // it came to its end all the same

	lookAheadAt int // the length of the path at which the scout has its first turn, or none

	due, urged atomic.Bool // see mustPause
	replayed   int64       // the steps that executions have begun with, under [Options.PauseAfter]
	next       *move       // with which it would have gone on, if it has paused
}

func newSearch(system System, options Options) *search {
	options.Depth = cmp.Or(options.Depth, DefaultDepth)
	s := &search{runner: runner{system, options.Journal}, options: options, path: newPath(system), lookAheadAt: none, outcomes: map[string]bool{}}
	s.strategy = strategies[options.strategy()](s.path, options.Depth)
	if options.Endings {
		s.endings = new(Endings)
	}
	return s
}

// errStopped unwinds a search that ends early, and still has a verdict.
var errStopped = errors.New("stopped")

func (s *search) stop(reason string) { s.stopped.CompareAndSwap(nil, &reason) }

// errUnfit unwinds a search whose strategy has given up.
var errUnfit = errors.New("unfit")

func (s *search) run() error {
	if err := s.exhaust(); !errors.Is(err, errUnfit) {
		return err
	}
	if err := s.restart(newDPOR); err != nil {
		return err
	}
	return s.exhaust()
}

// restart forgets the systematic search so far, and begins it anew with another strategy.
func (s *search) restart(newStrategy func(*path, int) strategy) error {
	s.scout.credit(s.counts.Transitions)
	s.counts = Counts{Sampled: s.counts.Sampled, CoveredDepth: s.counts.CoveredDepth}
	s.path, s.findings, s.tree = newPath(s.system), findingSet{}, sapling{}
	if s.probe != nil {
		s.path.ration = s.probe.ration
	}
	s.strategy = newStrategy(s.path, s.options.Depth)
	return s.begin(s.from)
}

func (s *search) exhaust() error {
	s.counts.States = 1
	return s.pursue(s.strategy.choose())
}

// pursue runs the current execution from the move m on, and then all that follow it.
func (s *search) pursue(m move, end ending) error {
	for {
		if err := s.execute(m, end); err != nil {
			return err
		}
		switch m, end = s.strategy.backtrack(); end {
		case complete:
			s.finished = true
			return nil
		case unfit:
			return errUnfit
		}
		limit := s.options.MaxExecutions
		spent := limit > 0 && s.counts.Executions+s.counts.Cut >= limit
		if s.mustPause(spent) {
			s.next = new(m)
			return errPaused
		} else if spent {
			s.stop(executionLimit(limit))
		}
		if err := s.sampleBeside(m); err != nil {
			return err
		}
		if err := s.replayPrefix(); err != nil {
			return err
		}
	}
}

// execute runs the execution from the move m on, and draws its conclusions.
func (s *search) execute(m move, end ending) error {
	halt := false
	for end == running {
		if len(s.path.steps) == s.lookAheadAt && len(s.findings.fresh) == 0 {
			if err := s.scout.lookAhead(s); err != nil {
				return err
			}
		}
		effect, err := s.step(m)
		if err != nil {
			return err
		}
		s.strategy.advance(m, effect)
		s.counts.States++
		s.counts.Transitions++
		if effect.Once && s.probe != nil {
			return errStopped
		}
		if effect.Failure != nil {
			s.note(effect.Failure, len(s.path.steps), effect.Once)
			if halt = effect.Halt || !s.options.KeepGoing || s.triage.endsAt(effect.Failure); halt {
				end = complete
				break
			}
		}
		m, end = s.strategy.choose()
	}
	if end == unfit {
		return errUnfit
	}
	if s.options.Repeats > 0 && end == complete {
		if err := s.repeat(); err != nil {
			return err
		}
	}
	if err := s.conclude(end); err != nil {
		return err
	}
	if halt || len(s.findings.list) > 0 && !s.options.KeepGoing {
		s.stop("the search ended there")
		return errStopped
	}
	return nil
}

// step takes a move at the end of the path, within the budget and the limits.
func (s *search) step(m move) (*Effect, error) {
	switch {
	case s.stopped.Load() != nil:
		// The execution is left unfinished, but what it has found stands.
		return nil, cmp.Or(s.publish(false), errStopped)
	case len(s.path.steps) >= maxSteps:
		return nil, fmt.Errorf("an execution is past the limit of %d steps: lower the depth", maxSteps)
	case len(s.path.clocks) >= maxClockCells:
		return nil, fmt.Errorf("an execution is past the limit of %d for steps times threads: lower the depth", maxClockCells)
	}
	effect := s.take(s.path, m.Choice)
	return effect, effect.Refusal
}

func (s *search) doubt(finding *Finding) error {
	if system, ok := s.system.(interface{ Doubt(*Finding) error }); ok {
		return system.Doubt(finding)
	}
	return nil
}

func (s *search) conclude(end ending) error {
	// What is left blocked behind a failed thread is not a second finding.
	clean, length := len(s.findings.fresh) == 0, s.path.length()
	switch end {
	case complete:
		s.counts.Executions++
		if !clean && (!s.options.KeepGoing || slices.ContainsFunc(s.findings.fresh, sighting.mayHaveStopped)) {
			break
		}
		if finding := s.system.Finish(); finding != nil {
			if err := s.doubt(finding); err != nil {
				return err
			}
			s.note(finding, int(length), false)
		} else if clean && s.options.Outcomes {
			s.outcomes[s.system.Output()] = true
		}
	case cut:
		s.counts.Cut++
		for t := range s.path.threads {
			if clean && s.probe == nil && !s.path.threads[t].enabled {
				s.system.Stranded(t)
			}
		}
		if clean && s.options.Livelock > 0 {
			if err := s.seekLivelock(); err != nil {
				return err
			}
		}
	case abandoned:
		s.counts.Abandoned++
	}
	if s.probe != nil {
		return s.judge(end)
	}
	if s.endings != nil {
		s.noteEnding(end)
	}
	if s.options.Review {
		steps := int(length)
		for _, seen := range s.findings.fresh {
			steps = max(steps, seen.steps) // a livelock's are past the cut
		}
		s.tree.grow(s.path.steps[:steps], end, s.findings.fresh, s.findings.index)
	}
	err := s.publish(end != abandoned)
	s.path.rewind(length)
	if s.journal != nil {
		s.journal.Counted(s.counts)
	}
	return err
}
