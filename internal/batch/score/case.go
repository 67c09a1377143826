package score

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

// A Run is a job of a case and its outcome, which is nil if none is stored.
type Run struct {
	Job     batch.Job
	Outcome *batch.Outcome
}

// A Card has the scores of one cell of a case's matrix.
type Card struct {
	Case string          `json:"case"`
	Cell []batch.Setting `json:"cell,omitzero"`
	// Validity is what [Admits] says. Unless it is met, no row has a score.
	Validity Judgement `json:"validity"`
	// Rows has one for each job: those of stage 1, and then those of each change.
	Rows []Row `json:"rows"`
}

// A Row judges one job of a case.
type Row struct {
	Job    string `json:"job"` // its name
	Stage  int    `json:"stage"`
	Change string `json:"change,omitzero"`
	Input  string `json:"input"`
	Bad    bool   `json:"bad,omitzero"`
	Judgement

	// Score is "" in stage 1, and where the outcomes do not decide it.
	Score batch.Score `json:"score,omitzero"`
	// Bounded says that the score holds only as far as the depth bound.
	Bounded bool `json:"bounded,omitzero"`
	// Lost and Gained are some of the outcomes that only the original has, and that only the changed program has.
	Lost   []string `json:"lost,omitzero"`
	Gained []string `json:"gained,omitzero"`
	Cost   *Cost    `json:"cost,omitzero"`
}

// Label is the score as a table shows it, or "".
func (r Row) Label() string {
	if r.Bounded {
		return string(r.Score) + " (bounded)"
	}
	return string(r.Score)
}

// Admits reports whether stage 1 admits stage 2, which it does if the standing is [Met]. It is given the runs
// of one cell of a case, and looks only at those of stage 1. With [Unmet] the case is invalid.
func Admits(runs []Run) Judgement {
	worst := judge(Met, "the original passes on the good inputs, and shows the fault on the bad ones")
	for _, r := range runs {
		t := r.Job.Trial
		if t.Stage != 1 {
			continue
		}
		if j := Job(r.Job, r.Outcome); Worse(worst.Standing, j.Standing) != worst.Standing {
			worst = judge(j.Standing, "the original on the input %s: %s", t.Input, j.Reason)
		}
	}
	if worst.Standing == Unmet {
		worst.Reason = "the case is invalid: " + worst.Reason
	}
	return worst
}

// Case scores the runs of a case: all of them, or all of some cells. It returns a card for each cell.
func Case(c batch.Case, runs []Run) (cards []Card) {
	var order []string
	cells := map[string][]Run{}
	for _, r := range runs {
		key := fmt.Sprintf("%q", r.Job.Cell)
		if cells[key] = append(cells[key], r); len(cells[key]) == 1 {
			order = append(order, key)
		}
	}
	for _, key := range order {
		cards = append(cards, scoreCell(c, cells[key]))
	}
	return cards
}

func scoreCell(c batch.Case, runs []Run) Card {
	card := Card{Case: c.Name, Cell: runs[0].Job.Cell, Validity: Admits(runs)}
	change := func(r Run) int {
		return slices.IndexFunc(c.Changes, func(ch batch.Change) bool { return r.Job.Trial.Stage == 2 && ch.Name == r.Job.Trial.Change })
	}
	runs = slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int {
		s, t := a.Job.Trial, b.Job.Trial
		return cmp.Or(s.Stage-t.Stage, change(a)-change(b), cmp.Compare(s.Input, t.Input))
	})
	originals := map[string]view{}
	var usual []scheduler.Exit // of the original on its good inputs
	for _, r := range runs {
		t := r.Job.Trial
		row := Row{Job: r.Job.Name, Stage: t.Stage, Change: t.Change, Input: t.Input, Bad: t.Bad}
		before, known := originals[t.Input]
		missing, absent := absence(r.Job, r.Outcome)
		switch {
		case t.Stage == 1:
			if row.Judgement = Job(r.Job, r.Outcome); absent {
				break
			}
			if originals[t.Input] = viewOf(r); !t.Bad {
				usual = append(usual, originals[t.Input].Exits...)
			}
		case card.Validity.Standing != Met:
			row.Judgement = judge(card.Validity.Standing, "not scored: %s", card.Validity.Reason)
		case !known || change(r) < 0:
			row.Judgement = judge(NoVerdict, "the case lacks its change, or the original on its input")
		case absent:
			row.Judgement = missing
		default:
			comparison{c.Changes[change(r)], *t, before, viewOf(r), usual}.score(&row)
		}
		card.Rows = append(card.Rows, row)
	}
	return card
}
