package report

import (
	"slices"

	"github.com/vscheck/vscheck/internal/batch/score"
)

// mostShown is about the most jobs that a list of concerns names.
const mostShown = 24

// A concern is the jobs of one group that need attention for one reason.
type concern struct {
	score.Judgement
	Group    string
	Jobs     int
	Examples []example
}

type example struct{ Name, Trace string }

// Others counts the jobs that are not among the examples.
func (c concern) Others() int { return c.Jobs - len(c.Examples) }

func (g *group) noteConcern(j *judged) {
	all, reason := g.concerns[j.Standing], clip(j.Reason, longestReason)
	i := slices.IndexFunc(all, func(c concern) bool { return c.Reason == reason })
	if i < 0 {
		if i = len(all); i == mostShown {
			return
		}
		all = append(all, concern{Judgement: score.Judgement{Standing: j.Standing, Reason: reason}, Group: g.Name})
		g.concerns[j.Standing] = all
	}
	c := &all[i]
	if c.Jobs++; c.Jobs <= mostShown {
		c.Examples = append(c.Examples, example{j.Name, j.trace()})
	}
}

// attention chooses the concerns to show, the gravest first, and counts the jobs that they leave out.
// If there is no room for all, every group has one shown before any has two.
func (c *census) attention() (shown []concern, others int) {
	var lists [][]concern
	for _, standing := range score.Gravity {
		for _, g := range c.groups {
			if list := g.concerns[standing]; list != nil {
				lists = append(lists, list)
			}
		}
	}
	quotas, room := make([]int, len(lists)), mostShown
	for round := range mostShown {
		for i, list := range lists {
			if room > 0 && round < len(list) {
				quotas[i]++
				room--
			}
		}
	}
	others = c.Jobs - c.Met - c.pending
	crowded := others > mostShown
	for i, list := range lists {
		first := len(shown)
		for _, one := range list[:quotas[i]] {
			one.Examples = slices.SortedFunc(slices.Values(one.Examples), func(a, b example) int { return naturally(a.Name, b.Name) })
			if crowded {
				one.Examples = one.Examples[:1]
			}
			shown, others = append(shown, one), others-one.Jobs
		}
		slices.SortFunc(shown[first:], func(a, b concern) int { return naturally(a.Examples[0].Name, b.Examples[0].Name) })
	}
	return shown, others
}
