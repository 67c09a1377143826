package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/testplan"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// How a test can end, beside the verdicts.
const (
	endSkipped   = "skipped"
	endNoVerdict = "without a verdict"
	endNotRun    = "not run"
)

// endings are in order of weight. The first that any test has decides a package's label, and the exit status.
var endings = []struct {
	name, label string
	status      exitStatus
}{
	{string(scheduler.Failed), "FAIL", 1},
	{endNoVerdict, "FAIL", noVerdict},
	{string(scheduler.Incomplete), "part", 3},
	{endNotRun, "part", 3},
	{string(scheduler.Bounded), "ok", 0},
	{string(scheduler.Verified), "ok", 0},
	{endSkipped, "ok", 0},
}

// A tally counts tests by their endings.
type tally map[string]int

func (t tally) summary() (label, counts string, status exitStatus) {
	var parts []string
	for _, ending := range slices.Backward(endings) {
		if n := t[ending.name]; n > 0 {
			label, status, parts = ending.label, ending.status, slices.Insert(parts, 0, fmt.Sprint(n, " ", ending.name))
		}
	}
	return label, strings.Join(parts, ", "), status
}

// A testPrinter shows the results in order, and saves their traces.
type testPrinter struct {
	*testFlags
	cmd     *cobra.Command
	all     tally
	onPage  *worker.Answer // the one for --report
	assumed []assumption   // by the tests of the package in hand
}

type assumption struct {
	text  string
	tests []string
}

// print waits for each result in turn, and returns the exit status.
func (tp *testPrinter) print(runs []*testplan.PackageRun) error {
	tp.all = tally{}
	for _, p := range runs {
		if err := tp.printPackage(p); err != nil {
			return err
		}
	}
	if tp.page != "" {
		err := errors.New("no test has a result for --report")
		if tp.onPage != nil {
			err = saveReport(tp.page, tp.onPage.Target.Name, tp.onPage.Result)
		}
		if err != nil {
			tp.cmd.PrintErrln("vscheck:", err)
		}
	}
	_, _, status := tp.all.summary()
	return status
}

// aside is where text goes that is no result.
func (tp *testPrinter) aside() io.Writer {
	if tp.json {
		return tp.cmd.ErrOrStderr()
	}
	return tp.cmd.OutOrStdout()
}

func (tp *testPrinter) printPackage(p *testplan.PackageRun) error {
	line := func(label, text string) { fmt.Fprintf(tp.aside(), "%-4s\t%s\t%s\n", label, p.Path, text) }
	switch <-p.Built; {
	case !p.HasTests():
		line("?", "[no test files]")
	case p.Err != nil && errors.Is(p.Err, context.Cause(tp.cmd.Context())):
		tp.all[endNotRun]++
		line("part", "[interrupted]")
	case p.Err != nil:
		tp.all[endNoVerdict]++
		if text := strings.TrimSpace(p.Err.Error()); strings.HasPrefix(text, "# ") { // the go command's own heading
			tp.cmd.PrintErrln(text)
		} else {
			tp.cmd.PrintErrf("vscheck: %s: %s\n", p.Path, text)
		}
		line("FAIL", "[setup failed]")
	case len(p.Tests) == 0:
		line("ok", "[no tests to run]")
	default:
		ends, err := tp.printTests(p)
		if err != nil || tp.json {
			return err
		}
		label, counts, _ := ends.summary()
		last := slices.MaxFunc(p.Tests, func(a, b *testplan.TestRun) int { return a.Ended.Compare(b.Ended) })
		line(label, fmt.Sprintf("%s, %.2f s", counts, last.Ended.Sub(p.Tests[0].Began).Seconds()))
		tp.printAssumptions(ends)
	}
	return nil
}

func (tp *testPrinter) printTests(p *testplan.PackageRun) (tally, error) {
	ends := tally{}
	tp.assumed = nil
	for _, t := range p.Tests {
		if await(t); t.Answers == nil {
			ends[endNotRun]++
		}
		for _, answer := range t.Answers {
			ending, err := tp.printAnswer(p.Path, answer)
			if ends[ending]++; err != nil {
				return nil, err
			}
		}
		t.Answers = nil
	}
	for ending, n := range ends {
		tp.all[ending] += n
	}
	return ends, nil
}

// await shows a test's progress until it is done.
func await(t *testplan.TestRun) {
	var display *progressDisplay
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-t.Done:
			display.close()
			return
		case <-ticks:
			if counts := t.Progress.Load(); counts != nil {
				if display == nil {
					display = newProgressDisplay(t.Job.Target.Name+": ", t.Began, t.Job.Options)
				}
				display.update(*counts)
			}
		}
	}
}

func (tp *testPrinter) printAnswer(path string, a worker.Answer) (ending string, err error) {
	name := a.Target.Name
	if a.Err != nil {
		tp.cmd.PrintErrf("vscheck: %s in %s has no verdict: %s\n", viz.Printable(name), path, strings.TrimSpace(a.Err.Error()))
		return endNoVerdict, nil
	}
	// A trace that cannot be saved is still shown, and the verdict stands.
	if err := tracefile.SaveAll(tp.out, a.Target, a.Result.Findings); err != nil {
		tp.cmd.PrintErrln("vscheck:", err)
	}
	ending = string(a.Result.Verdict)
	why, skipped := skipNote(a.Result)
	if skipped {
		ending = endSkipped
	} else if tp.page != "" && (tp.onPage == nil || tp.onPage.Result.Verdict != scheduler.Failed && a.Result.Verdict == scheduler.Failed) {
		tp.onPage = &a
	}
	switch out, options := tp.cmd.OutOrStdout(), textOptions(tp.cmd); {
	case tp.json:
		return ending, writeResult(tp.cmd, path, name, a.Result, tp.job.Options.Outcomes)
	case skipped:
		fmt.Fprintf(out, "%s: %s\n", viz.Printable(name), viz.Printable(why))
	case tp.verbose || tp.job.Options.Outcomes || a.Result.Verdict == scheduler.Failed:
		viz.Text(out, name, withLists(a.Result, tp.job.Options.Outcomes), options)
	default:
		options.Brief = true
		viz.Text(out, name, a.Result, options)
		tp.noteAssumptions(name, a.Result.Assumptions)
	}
	return ending, nil
}

// skipNote returns the note of a test that has skipped itself, and so verified nothing.
func skipNote(r scheduler.Result) (note string, skipped bool) {
	why, skipped := job.WhySkipped(r)
	if !skipped {
		return "", false
	}
	return strings.TrimSuffix(job.Skipped+why, ": "), true
}

func isSkipped(r scheduler.Result) bool {
	_, skipped := skipNote(r)
	return skipped
}

func (tp *testPrinter) noteAssumptions(test string, texts []string) {
	for _, text := range texts {
		i := slices.IndexFunc(tp.assumed, func(a assumption) bool { return a.text == text })
		if i < 0 {
			i, tp.assumed = len(tp.assumed), append(tp.assumed, assumption{text: text})
		}
		tp.assumed[i].tests = append(tp.assumed[i].tests, test)
	}
}

// printAssumptions names once what the brief verdicts of a package lean on.
func (tp *testPrinter) printAssumptions(ends tally) {
	brief := ends[string(scheduler.Verified)] + ends[string(scheduler.Bounded)] + ends[string(scheduler.Incomplete)]
	for _, a := range tp.assumed {
		switch n := len(a.tests); {
		case n >= brief:
		case n <= 2:
			a.text += " (" + strings.Join(a.tests, ", ") + ")"
		default:
			a.text += fmt.Sprintf(" (%d tests)", n)
		}
		fmt.Fprintf(tp.aside(), "  assumes %s\n", viz.Printable(a.text))
	}
}
