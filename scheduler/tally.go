package scheduler

import (
	"cmp"
	"maps"
	"slices"
)

// A tally is what some executions have shown, in a form that adds up.
type tally struct {
	Counts   Counts
	Findings []tallied
	Outcomes map[string]bool
	Endings  *Endings
	Remarks  remarks
	Shoots   []shoot
	TreeFull bool   // some execution is not among the shoots
	Halted   string // why the search cannot go on, if it cannot
}

// A landmark is a place as it travels.
type landmark struct {
	Kind  Kind
	At    string
	Class Class
	Wrong string `json:",omitzero"`
}

func (l landmark) place() place { return place{l.Kind, l.At, l.Class, l.Wrong} }

func (p place) landmark() landmark { return landmark{p.kind, p.at, p.class, p.wrong} }

type tallied struct {
	Place   landmark
	Finding Finding // whose count is 0 if no execution that counts has come to it
	Once    bool
}

// remarks are what a verdict needs to know beyond counts and findings.
type remarks struct {
	Bounded            bool
	Assumptions, Notes []string
	Unreached, Reached []Finding
	Monitors           *MonitorReport
	Caveats            map[string]bool // whether each is withdrawn
}

func (s *search) remarks() remarks {
	if l := s.options.Resume; l != nil {
		return l.Tally.Remarks
	}
	r := remarks{s.strategy.bounded(), s.system.Assumptions(), s.system.Notes(), s.system.Unreached(), s.system.Reached(), monitorsOf(s.system), nil}
	if system, ok := s.system.(interface{ Caveats() map[string]bool }); ok {
		r.Caveats = system.Caveats()
	}
	return r
}

func (r *remarks) add(other remarks) {
	const mostNotes = 1001 // as many as one system keeps
	r.Bounded, r.Monitors = r.Bounded || other.Bounded, r.Monitors.Join(other.Monitors)
	r.Assumptions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Assumptions, other.Assumptions))))
	for _, note := range other.Notes {
		if len(r.Notes) < mostNotes && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	for caveat, withdrawn := range other.Caveats {
		if r.Caveats == nil {
			r.Caveats = map[string]bool{}
		}
		r.Caveats[caveat] = r.Caveats[caveat] || withdrawn
	}
	byMessage := func(a, b Finding) int { return cmp.Compare(a.Message, b.Message) }
	union := func(a, b []Finding) []Finding {
		both := slices.SortedStableFunc(slices.Values(slices.Concat(a, b)), byMessage)
		return slices.CompactFunc(both, func(a, b Finding) bool { return a.Message == b.Message })
	}
	r.Reached = union(r.Reached, other.Reached)
	r.Unreached = slices.DeleteFunc(union(r.Unreached, other.Unreached), func(goal Finding) bool {
		_, reached := slices.BinarySearchFunc(r.Reached, goal, byMessage)
		return reached
	})
}

func (s *search) tally() tally {
	t := tally{Counts: s.counts, Outcomes: s.outcomes, Endings: s.endings, Remarks: s.remarks(), Shoots: s.tree.shoots(), TreeFull: s.tree.partial}
	set := &s.findings
	for i, f := range set.list {
		t.Findings = append(t.Findings, tallied{f.place().landmark(), f, set.once[i]})
		t.Findings[i].Finding.Count = 0 // unless it is in the index, only a sample has come to it
	}
	for key, i := range set.index {
		if t.Findings[i].Place = key.landmark(); !set.uncounted[i] {
			t.Findings[i].Finding.Count = set.list[i].Count
		}
	}
	return t
}

// tallyOf is for a lot that its watchdog or its supervisor had to answer for.
func tallyOf(r Result) tally {
	t := tally{Counts: r.Counts, Remarks: remarks{Assumptions: r.Assumptions}, TreeFull: true, Halted: cmp.Or(r.Stopped, "stopped")}
	for _, f := range r.Findings {
		t.Findings = append(t.Findings, tallied{f.place().landmark(), f, true})
	}
	return t
}

// Add returns the counts of two parts of a search together. The outlook is c's.
func (c Counts) Add(other Counts) Counts {
	c.Executions += other.Executions
	c.Cut += other.Cut
	c.Abandoned += other.Abandoned
	c.Sampled += other.Sampled
	c.States += other.States
	c.Transitions += other.Transitions
	return c
}

func (t *tally) add(other tally) {
	t.Counts, t.Halted = t.Counts.Add(other.Counts), other.Halted
	t.Remarks.add(other.Remarks)
	if t.Outcomes == nil {
		t.Outcomes = map[string]bool{}
	}
	maps.Copy(t.Outcomes, other.Outcomes)
	t.Endings = t.Endings.join(other.Endings)
	for _, f := range other.Findings {
		if i := slices.IndexFunc(t.Findings, func(known tallied) bool { return known.Place == f.Place }); i >= 0 {
			t.Findings[i].Finding.Count += f.Finding.Count
		} else {
			t.Findings = append(t.Findings, f)
		}
	}
	t.Shoots = append(t.Shoots, other.Shoots...)
	t.TreeFull = t.TreeFull || other.TreeFull || len(t.Shoots) > MaxTreeNodes/2
}

// restart forgets the counts. What has been found stays true.
func (t *tally) restart() {
	t.Counts = Counts{States: 1, Sampled: t.Counts.Sampled, Estimate: t.Counts.Estimate}
	t.Shoots, t.TreeFull = nil, false
	for i := range t.Findings {
		t.Findings[i].Finding.Count = 0
	}
}

func (t *tally) findingSet() findingSet {
	set := findingSet{index: map[place]int{}}
	for i, f := range t.Findings {
		f.Finding.Count = max(1, f.Finding.Count)
		set.list, set.once = append(set.list, f.Finding), append(set.once, f.Once)
		set.index[f.Place.place()] = i
	}
	return set
}

// inherit makes the search what it would be if it had run a ledger's executions itself.
func (s *search) inherit(l *Ledger) {
	t := &l.Tally
	s.counts, s.findings, s.finished = t.Counts, t.findingSet(), len(l.Stakes) == 0 && t.Halted == ""
	maps.Copy(s.outcomes, t.Outcomes)
	s.endings = s.endings.join(t.Endings)
	s.stopped.Store(new(cmp.Or(t.Halted, s.options.Stopped, "stopped")))
	s.tree.graft(t.Shoots, t.TreeFull)
}
