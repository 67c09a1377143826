package score

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

// scoreBad gives the score of the worst schedule. A fault that was found stands; that there is none takes a search without a gap.
func (c comparison) scoreBad(row *Row) {
	var named, others, stops []scheduler.Finding
	witnessed, hint := false, "; if that is meant, list its place under stops"
	for _, f := range c.after.failures() {
		switch {
		case c.isStop(f):
			stops, witnessed = append(stops, f.Finding), witnessed || f.witnessed
		case c.isNamed(f):
			named = append(named, f.Finding)
		default:
			if others = append(others, f.Finding); f.by == "" {
				hint = ""
			}
		}
	}
	exits := slices.DeleteFunc(slices.Clone(c.after.Exits), c.isOrdinary)
	death := slices.IndexFunc(exits, isAccident)
	switch {
	case len(named) > 0:
		row.give(batch.Exploitable, "%s", describeAll(named))
	case len(others) > 0:
		row.give(batch.OtherFault, "%s%s", describeAll(others), hint)
	case death >= 0:
		row.give(batch.OtherFault, "%v", exits[death])
	case c.after.hasGap():
		row.Judgement = c.after.gap
	case witnessed:
		row.Judgement = judge(NoVerdict, "it stops with %s, and what its other processes then do is not searched: end it with _exit", describe(stops[0]))
	case c.mayHang():
		row.Judgement = c.hang()
	case len(stops) > 0:
		row.give(batch.ControlledExit, "it stops with %s", describeAll(stops))
	case len(exits) > 0:
		row.give(batch.ControlledExit, "%s", describeExit(exits[0]))
	default:
		row.give(batch.Unexploitable, "no schedule has a finding")
	}
	row.Bounded = c.after.Bounded && (row.Score == batch.Unexploitable || row.Score == batch.ControlledExit)
}

// A failure is a finding, in one of the ways in which it comes about.
type failure struct {
	scheduler.Finding
	by        scheduler.Means
	witnessed bool
}

// failures takes each finding apart, since one line may both abort and crash.
func (v view) failures() (all []failure) {
	for _, f := range v.findings {
		ways := slices.DeleteFunc(slices.Clone(v.Failures), func(w scheduler.Failure) bool { return w.Kind != f.Kind || w.At != f.At })
		if len(ways) == 0 { // only a sample has come to it
			all = append(all, failure{Finding: f})
		}
		for _, w := range ways {
			part := failure{f, w.By, w.Witnessed}
			if slices.ContainsFunc(ways, func(other scheduler.Failure) bool { return other.By != w.By || other.CWE != w.CWE }) {
				part.CWE, part.Message = w.CWE, "" // which may be that of another way
			}
			all = append(all, part)
		}
	}
	return all
}

// originals lists the failures in which the original has shown the fault, and that are of the same sort as f.
func (c comparison) originals(f failure) []failure {
	return slices.DeleteFunc(c.before.failures(), func(old failure) bool {
		return !fits(c.trial.Fault, old.Finding) || old.Kind != f.Kind || old.CWE != f.CWE || old.by != f.by
	})
}

// isNamed reports whether a failure is the input's fault, whose line the change may have moved.
func (c comparison) isNamed(f failure) bool {
	fault, originals := c.trial.Fault, c.originals(f)
	if f.by == "" {
		fault.At = fileOf(fault.At)
	}
	return fits(fault, f.Finding) && (f.by == "" || len(originals) > 0) || slices.ContainsFunc(originals, f.echoes)
}

// echoes reports whether two failures have the same words. All aborts have, so those must have the same place.
func (f failure) echoes(old failure) bool {
	if f.by == scheduler.ByAbort {
		return f.At == old.At
	}
	words := func(message string) []string { return strings.FieldsFunc(message, unicode.IsDigit) }
	return slices.Equal(words(f.Message), words(old.Message))
}

// isStop reports whether the change has declared a failure to be its own way of ending, in terms that cannot also mean the fault.
func (c comparison) isStop(f failure) bool {
	originals := c.originals(f)
	if f.by == "" || slices.ContainsFunc(originals, f.echoes) {
		return false
	}
	return slices.ContainsFunc(c.change.Stops, func(stop batch.Fault) bool {
		// An assertion or a panic anywhere might be the harness's, or a library's.
		return fits(stop, f.Finding) && (stop.At != "" || f.by == scheduler.ByAbort) &&
			!slices.ContainsFunc(originals, func(old failure) bool { return fits(stop, old.Finding) })
	})
}

// isOrdinary reports whether a process ends as it may in the original: on this input, or with status 0 on a good one.
func (c comparison) isOrdinary(e scheduler.Exit) bool {
	declared := func(stop batch.Fault) bool {
		return e.At != "" && stop == batch.Fault{At: stop.At} && isAt(stop.At, e.At)
	}
	same := func(old scheduler.Exit) bool { return old.String() == e.String() && old.In == e.In }
	switch known := slices.Concat(c.before.Exits, c.usual); {
	case slices.ContainsFunc(c.change.Stops, declared):
		return false
	case e.Running || slices.ContainsFunc(c.before.Exits, same):
		return true
	case e.Status != 0:
		return false
	case len(known) == 0:
		return e.In == ""
	default:
		isNew := !slices.ContainsFunc(known, func(old scheduler.Exit) bool { return old.Process == e.Process })
		return isNew || slices.ContainsFunc(known, same) || e.In == "" && slices.ContainsFunc(known, func(old scheduler.Exit) bool { return old.String() == e.String() })
	}
}

// isAccident reports whether a process dies of a signal that nobody need have meant.
func isAccident(e scheduler.Exit) bool {
	return e.Signal != "" && e.Signal != "SIGKILL" && e.Signal != "SIGTERM"
}

func describeExit(e scheduler.Exit) string {
	if e.At == "" || e.In == "main" { // all of whose returns have one line
		return e.String()
	}
	return e.String() + " at " + e.At
}
