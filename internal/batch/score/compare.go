package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

// A comparison is stage 2 for one input and one change.
type comparison struct {
	change        batch.Change
	trial         batch.Trial
	before, after view
	usual         []scheduler.Exit // of the original on the good inputs
}

func (c comparison) score(row *Row) {
	if dropped := difference(c.before.tests, c.after.tests); len(dropped) > 0 && !c.after.hasGap() {
		c.after.gap = judge(NoVerdict, "the changed package skips or lacks %s", andMore(dropped[0], len(dropped)-1))
	}
	if c.trial.Bad {
		c.scoreBad(row)
	} else {
		c.scoreGood(row)
	}
	if !c.before.hasGap() && !c.after.hasGap() {
		row.Cost = &Cost{c.before.effort(), c.after.effort()}
	}
	if row.Score == "" {
		return
	}
	if row.Bounded {
		row.Reason += fmt.Sprintf(", as far as depth %d", cmp.Or(c.after.depth, c.before.depth))
	}
	switch want := c.expected(); {
	case !slices.Contains(want, row.Score):
		row.Judgement = judge(Unmet, "expected %s, got %s: %s", joinWords(want), row.Label(), row.Reason)
	case row.Score == batch.OtherFault && c.after.hasGap() && !slices.Contains(want, batch.Exploitable):
		row.Judgement = judge(c.after.gap.Standing, "%s: %s; it may be exploitable too, since %s", row.Label(), row.Reason, c.after.gap.Reason)
	default:
		row.Judgement = judge(Met, "%s: %s", row.Label(), row.Reason)
		c.holdToCost(row)
	}
}

// mayHang reports whether the change may have made a program that always ended go on for ever.
func (c comparison) mayHang() bool { return c.after.Bounded && !c.after.fair && !c.before.Bounded }

func (c comparison) hang() Judgement {
	return judge(NoVerdict, "the search is bounded at depth %d, though the original's is not, so the change may hang: raise depth, or set livelock", c.after.depth)
}

func (c comparison) expected() []batch.Score {
	want := slices.DeleteFunc(slices.Clone(c.change.Expect), func(s batch.Score) bool {
		return c.trial.Bad == (s == batch.Preserved || s == batch.Altered)
	})
	switch {
	case len(want) > 0:
		return want
	case c.trial.Bad:
		return []batch.Score{batch.Unexploitable, batch.ControlledExit}
	}
	return []batch.Score{batch.Preserved}
}

// holdToCost judges a row that is met but for its cost.
func (c comparison) holdToCost(row *Row) {
	if limit := c.change.MaxCost; limit > 0 && !c.trial.Bad && row.Cost.Ratio() > limit {
		row.Judgement = judge(Unmet, "%s, but it costs over %g times the original: %v", row.Label(), limit, row.Cost)
	}
}

func joinWords[S ~string](list []S) string {
	var words []string
	for _, word := range list {
		words = append(words, string(word))
	}
	return strings.Join(words, " or ")
}

// give sets a score, and the reason that the judgement will have.
func (r *Row) give(s batch.Score, format string, args ...any) {
	r.Score, r.Reason = s, fmt.Sprintf(format, args...)
}
