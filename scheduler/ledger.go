package scheduler

import "slices"

// A Ledger is the whole state of a search that has paused: what has been found,
// and the lots that are left. It runs nothing itself. Lots may be lent to any
// number of workers, settled in any order, or recalled; and an encoded ledger is
// a checkpoint, in which the lent lots are open again. Its fields are exported
// only for that.
type Ledger struct {
	Strategy  string
	Tally     tally
	Stakes    []*stake // the newest is lent first, which keeps them few
	Crossings map[int]*crossing
	Notebook  *notebook // nil if the search runs no samples
	Serial    int       // the last ID of a stake or a crossing
}

// A stake is the ledger's record of a lot. Its task has only the turns that are its own.
type stake struct {
	ID     int
	Way    way
	Task   task
	lent   bool
	scouts bool // the notebook went with it
}

// openLedger writes down a whole search that has paused.
func (s *search) openLedger() *Ledger {
	y := s.handOver()
	l := &Ledger{Strategy: s.options.strategy(), Tally: y.Tally, Notebook: y.Notebook}
	if _, ok := s.strategy.(*dpor); ok {
		l.Strategy = "source"
	}
	l.open(way{}, *y.Rest)
	return l
}

func (l *Ledger) open(w way, t task) {
	l.Serial++
	l.hold(w)
	l.Stakes = append(l.Stakes, &stake{ID: l.Serial, Way: w, Task: t})
}

// Done reports whether the search has come to its end, or to a finding that ends it.
func (l *Ledger) Done() bool { return len(l.Stakes) == 0 || l.Tally.Halted != "" }

// Counts returns those of the lots that have been settled.
func (l *Ledger) Counts() Counts { return l.Tally.Counts }

// Lend returns a lot, or nil if all are lent. First it divides them, as far as
// it can, until there is one for each of so many idle workers.
func (l *Ledger) Lend(idle int) *Lot {
	open := l.unlent()
	for len(open) < idle && slices.ContainsFunc(open, l.divide) {
		open = l.unlent()
	}
	if len(open) == 0 || l.Done() {
		return nil
	}
	s := open[len(open)-1]
	s.lent = true
	lot := &Lot{ID: s.ID, Strategy: l.Strategy, Task: s.Task, TreeFull: l.Tally.TreeFull}
	shared := l.turnsTo(s.Way)
	lot.Task.Turns, lot.Task.Shared = append(shared, s.Task.Turns...), int32(len(shared))
	for _, f := range l.Tally.Findings {
		lot.Known = append(lot.Known, f.Place)
	}
	l.lendNotebook(s, lot)
	return lot
}

func (l *Ledger) unlent() []*stake {
	return slices.DeleteFunc(slices.Clone(l.Stakes), func(s *stake) bool { return s.lent })
}

// divide makes further lots out of one, and reports whether it could.
func (l *Ledger) divide(s *stake) bool {
	if !s.Task.Agenda.canHalve() {
		return l.divideTurns(s)
	}
	stays, goes := s.Task.Agenda.halve()
	s.Task.Agenda = stays
	l.open(way{}, task{Agenda: goes})
	return true
}

// Recall opens a lent lot again, as it was.
func (l *Ledger) Recall(lot *Lot) {
	if i := l.index(lot); i >= 0 {
		l.Stakes[i].lent = false
	}
}

// Relend marks a lot as lent again, in a ledger that was encoded while it was.
func (l *Ledger) Relend(lot *Lot) {
	if i := l.index(lot); i >= 0 {
		l.Stakes[i].lent, l.Stakes[i].scouts = true, lot.Notebook != nil
	}
}

func (l *Ledger) index(lot *Lot) int {
	return slices.IndexFunc(l.Stakes, func(s *stake) bool { return s.ID == lot.ID })
}

// Settle takes in the result of a lot. One without a yield has ended the search
// with findings whose last steps must not be run again.
func (l *Ledger) Settle(lot *Lot, r Result) {
	i, y := l.index(lot), r.Yield
	switch {
	case i < 0 || l.Done():
		return // the search has started afresh or ended meanwhile
	case y == nil:
		l.Tally.add(tallyOf(r))
		return
	case y.Unfit:
		l.Strategy, l.Stakes = "source", nil
		l.Tally.restart()
		l.open(way{}, task{})
		return
	}
	s := l.Stakes[i]
	l.Stakes = slices.Delete(l.Stakes, i, i+1)
	l.Tally.add(y.Tally)
	if y.Notebook != nil {
		l.Notebook, l.Tally.Counts.Estimate = y.Notebook, y.Notebook.Estimate
	}
	l.grant(s.Way, y.Requests)
	if y.Rest != nil {
		w, rest := s.Way, *y.Rest
		if rest.Shared > 0 {
			w.Taken = rest.Turns[rest.Shared-1].Taken
		}
		rest.Turns, rest.Shared = rest.Turns[rest.Shared:], 0
		l.open(w, rest)
	}
	l.release(s.Way)
}

// Result is what is known of a search that was stopped for this reason, where no
// worker is left to conclude it. Its traces are as they were found.
func (l *Ledger) Result(stopped string) Result {
	t := &l.Tally
	r := Result{Verdict: Incomplete, Counts: t.Counts, Assumptions: slices.Clone(t.Remarks.Assumptions), Notes: t.Remarks.Notes, Stopped: stopped}
	if r.Estimate, r.Findings = 0, t.findingSet().list; len(r.Findings) > 0 {
		r.Verdict = Failed
	}
	r.reportMonitors(t.Remarks)
	return r
}
