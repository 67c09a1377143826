package scheduler

// replayPrefix brings a new execution to the end of the path.
func (s *search) replayPrefix() error {
	p := s.path
	if s.journal != nil {
		s.journal.Retaking(p.choices)
	}
	p.lead()
	from := p.saves.restore(s.system)
	worthSaving := p.saves.advise(from, p.length())
	for i := from; ; i++ {
		if i == worthSaving && len(s.findings.fresh) == 0 {
			p.saves.save(s.system, i)
		}
		if i == p.length() {
			for _, race := range p.shadow.races {
				s.note(race.finding, int(race.step)+1, false)
			}
			return nil
		}
		if s.stopped.Load() != nil {
			return errStopped
		}
		step := &p.steps[i]
		p.inHand.index = i
		effect := s.system.Take(step.Choice)
		if effect.Refusal != nil {
			return effect.Refusal
		}
		if effect.Next != step.next {
			return s.diverged(int(i), step.Choice, step.next, effect.Next)
		}
		if effect.Failure != nil {
			s.note(effect.Failure, int(i)+1, effect.Once)
		}
	}
}

// repeat runs a complete execution again, until it shows a failure: see [Options.Repeats].
func (s *search) repeat() (err error) {
	const most = 16
	for n := 0; n < most && err == nil && s.options.Repeats > 0 && len(s.findings.fresh) == 0; n++ {
		s.options.Repeats -= len(s.path.steps)
		err = s.replayPrefix()
	}
	return err
}

// saves holds snapshots of nodes of the path, so that a prefix need not be run from its start.
type saves struct {
	list   []save
	recent [32]int32 // where the last executions have branched off
	count  uint
}

type save struct {
	node     int32
	snapshot Snapshot
}

func (s *saves) rewind(node int32) {
	for len(s.list) > 0 && s.list[len(s.list)-1].node > node {
		s.list = s.list[:len(s.list)-1]
	}
}

// restore puts the system at the deepest node that it can, and returns that.
func (s *saves) restore(system System) int32 {
	if last := len(s.list) - 1; last >= 0 && system.(Saver).Restore(s.list[last].snapshot) {
		return s.list[last].node
	}
	s.list = s.list[:0]
	system.Reset()
	return 0
}

// advise returns a node, past the one that an execution begins from, that is worth
// a snapshot; or none. A snapshot costs as much as some dozens of steps, so the node
// is one that many executions in a row have shared. The first may be worth it
// however few its steps, since a program's set-up is among them.
func (s *saves) advise(from, branch int32) int32 {
	const fewestSteps, mostSaves = 12, 64
	s.recent[s.count%uint(len(s.recent))] = branch
	if s.count++; s.count%8 != 0 || len(s.list) >= mostSaves {
		return none
	}
	shared := branch
	for _, node := range s.recent[:min(s.count, uint(len(s.recent)))] {
		shared = min(shared, node)
	}
	if shared-from >= fewestSteps || from == 0 && shared > 0 {
		return shared
	}
	return none
}

func (s *saves) save(system System, node int32) {
	if saver, ok := system.(Saver); ok {
		if snapshot := saver.Save(); snapshot != nil {
			s.list = append(s.list, save{node, snapshot})
		}
	}
}
