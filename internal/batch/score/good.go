package score

import (
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

// shown is how many of the outcomes that differ a row has on each side, and shownRunes how much of one a reason has.
const shown, shownRunes = 5, 120

// scoreGood compares two sets of outcomes. That one set lacks an outcome counts only if its search has covered everything.
func (c comparison) scoreGood(row *Row) {
	before, after := c.before, c.after
	if len(after.findings) > 0 {
		row.give(batch.Altered, "it fails: %s", describeAll(after.findings))
		return
	}
	lost, gained := difference(before.Outcomes, after.Outcomes), difference(after.Outcomes, before.Outcomes)
	isLost, isGained := len(lost) > 0 && after.isWhole(), len(gained) > 0 && before.isWhole()
	if isLost {
		row.Lost = lost[:min(len(lost), shown)]
	}
	if isGained {
		row.Gained = gained[:min(len(gained), shown)]
	}
	// Executions that never end have no outcome, but their processes may exit.
	exit := slices.IndexFunc(after.Exits, func(e scheduler.Exit) bool {
		return e.Status != 0 && !slices.ContainsFunc(before.Exits, func(old scheduler.Exit) bool { return old.String() == e.String() })
	})
	switch {
	case isLost && isGained:
		row.give(batch.Altered, "%s is now possible, and %s no longer is", some(gained), some(lost))
	case isGained:
		row.give(batch.Altered, "%s is now possible", some(gained))
	case isLost:
		row.give(batch.Altered, "%s is no longer possible", some(lost))
	case exit >= 0 && before.isWhole():
		row.give(batch.Altered, "%s", describeExit(after.Exits[exit]))
	case before.TooMany != after.TooMany && (before.isWhole() || after.isWhole()):
		row.give(batch.Altered, "only one of the two programs has over %d outcomes", scheduler.MaxOutcomes)
	case after.hasGap():
		row.Judgement = after.gap
	case before.hasGap():
		row.Judgement = judge(before.gap.Standing, "for the original, %s", before.gap.Reason)
	case before.TooMany || after.TooMany:
		row.Judgement = judge(NoVerdict, "there are over %d outcomes, too many to compare: use a smaller input", scheduler.MaxOutcomes)
	case len(lost)+len(gained) > 0:
		row.Judgement = judge(NoVerdict, "only one program has %s within the bound, and the other may have it deeper: raise the depth", some(append(lost, gained...)))
	case exit >= 0:
		row.Judgement = judge(NoVerdict, "%v, which the original may do past its bound: raise the depth", after.Exits[exit])
	case len(before.Outcomes) == 0:
		row.Judgement = judge(NoVerdict, "no execution ends within the bound, so there is no outcome to compare: raise the depth, or let the program end")
	case c.mayHang():
		row.Judgement = c.hang()
	case len(before.Outcomes) == 1:
		row.give(batch.Preserved, "the one outcome is the same")
	default:
		row.give(batch.Preserved, "the %d outcomes are the same", len(before.Outcomes))
	}
	row.Bounded = row.Score == batch.Preserved && (before.Bounded || after.Bounded)
}

// isWhole reports whether no outcome is possible but those that it has.
func (v view) isWhole() bool { return !v.hasGap() && !v.Bounded && !v.TooMany }

// difference returns those of a that b lacks.
func difference(a, b []string) []string {
	b = slices.Sorted(slices.Values(b))
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool {
		_, found := slices.BinarySearch(b, line)
		return found
	})
}

// some tells of the first outcome, and counts the others.
func some(outcomes []string) string {
	text := []rune(outcomes[0])
	if len(text) > shownRunes {
		// The statuses are at the end.
		text = slices.Concat(text[:shownRunes/2], []rune(" ... "), text[len(text)-shownRunes/2:])
	}
	return andMore("["+string(text)+"]", len(outcomes)-1)
}
