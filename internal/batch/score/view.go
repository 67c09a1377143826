package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A view is what a trial's searches have shown together.
type view struct {
	// Its lists are not sorted. The steps of a package's tests are added up.
	scheduler.Endings
	findings []scheduler.Finding
	counts   scheduler.Counts
	tests    []string // of a package, but for those that are skipped
	depth    int      // the least bound that was hit
	fair     bool     // where it was hit, the program was seen to make progress
	// gap says why something that is not here may still be possible within the bound. Without one it is the zero value.
	gap Judgement
}

func viewOf(r Run) view {
	o, isPackage := r.Outcome, r.Job.Spec.Target.Kind == batch.GoPackage
	v := view{findings: findings(o), fair: r.Job.Spec.Livelock > 0}
	for _, s := range o.Searches {
		v.counts = v.counts.Add(s.Result.Counts)
		if isPackage && !slices.ContainsFunc(s.Result.Notes, func(note string) bool { return strings.HasPrefix(note, job.Skipped) }) {
			v.tests = append(v.tests, s.Name)
		}
		e := s.Result.Endings
		if e == nil {
			// A test that is skipped, or has only checks of its own, has run no execution.
			if !isPackage || s.Result.Verdict != scheduler.Verified || s.Result.Executions > 0 {
				v.gap = judge(NoVerdict, "%show the executions end was not recorded", within(o, s))
			}
			continue
		}
		for _, line := range e.Outcomes {
			if isPackage {
				line = fmt.Sprintf("%s: %s", s.Name, line)
			}
			v.Outcomes = append(v.Outcomes, line)
		}
		v.Exits, v.Failures = append(v.Exits, e.Exits...), append(v.Failures, e.Failures...)
		v.FewestSteps, v.MostSteps, v.TooMany = v.FewestSteps+e.FewestSteps, v.MostSteps+e.MostSteps, v.TooMany || e.TooMany
		if e.Bounded {
			v.Bounded, v.depth = true, min(cmp.Or(v.depth, s.Result.Depth), s.Result.Depth)
		}
	}
	switch {
	case firstError(o) != "":
		v.gap = judge(NoVerdict, "%s", firstError(o))
	case stopped(o) != "":
		v.gap = judge(Unfinished, "the search is incomplete: %s", stopped(o))
	case v.counts.Executions+v.counts.Cut == 0:
		v.gap = judge(NoVerdict, "nothing was run")
	}
	return v
}

func (v view) hasGap() bool { return v.gap != Judgement{} }

func (v view) effort() Effort {
	return Effort{v.FewestSteps, v.MostSteps, v.counts.Executions + v.counts.Cut, v.counts.Transitions}
}
