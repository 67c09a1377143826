package viz

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// TextOptions adapt [Text] to where it is shown.
type TextOptions struct {
	Width int  // in columns; 120 by default
	Color bool // use a terminal's colour codes
	Whole bool // leave out no row of a long trace
	Brief bool // give the verdict and its counts on one line, without the assumptions
	// Source returns the text of the line at "path:line", or "" if it is not known.
	Source func(at string) string
	// Replay returns the command that replays a trace file.
	Replay func(file string) string
}

// Text writes a result for a terminal: each finding as [Finding] does; the
// outcomes; and last the verdict.
func Text(w io.Writer, name string, r scheduler.Result, options TextOptions) {
	for _, f := range r.Findings {
		Finding(w, f, options)
		fmt.Fprintln(w)
	}
	if r.Outcomes != nil {
		writeOutcomes(w, r.Outcomes)
	}
	writeMonitors(w, r, options)
	for _, note := range r.Notes {
		fmt.Fprintf(w, "note: %s\n", printable(note))
	}
	fmt.Fprintf(w, "%s: %s: ", printable(name), options.paint(paintVerdicts[r.Verdict], string(r.Verdict)))
	counts := fmt.Sprintf("%s, %.2f s", Coverage(r.Counts), r.Seconds)
	if options.Brief {
		if r.Verdict != scheduler.Verified {
			counts = meaning(r) + "; " + counts
		}
		fmt.Fprintln(w, counts)
		return
	}
	fmt.Fprintf(w, "%s\n  %s\n", meaning(r), counts)
	for _, assumption := range r.Assumptions {
		fmt.Fprintf(w, "  assumes %s\n", printable(assumption))
	}
}

var paintVerdicts = map[scheduler.Verdict]paint{
	scheduler.Verified: paintGood, scheduler.Bounded: paintGood, scheduler.Failed: paintAlarm, scheduler.Incomplete: paintDoubt,
}

// Finding writes a finding for a terminal: its cause, the evidence, its steps, and how to replay it.
func Finding(w io.Writer, f scheduler.Finding, options TextOptions) {
	emphasis := paintAlarm
	if f.Kind == "" {
		emphasis = paintBold
	}
	fmt.Fprintln(w, options.paint(emphasis, cause(f)))
	if _, rest, _ := strings.Cut(f.Message, "\n"); len(waitCycle(f.Waits)) == 0 {
		for line := range strings.Lines(rest) {
			fmt.Fprintln(w, "  "+quotedLine(strings.ReplaceAll(line, "\t", "    ")))
		}
	}
	writeClues(w, clues(f), options)
	for _, text := range assertedValues(f) {
		fmt.Fprintf(w, "    %s\n", text)
	}
	if text := history(f); text != "" {
		fmt.Fprintf(w, "  %s\n", text)
	}
	if f.Trace == nil {
		return
	}
	fmt.Fprintln(w)
	writeTable(w, f, options)
	if f.TraceFile != "" && options.Replay != nil {
		fmt.Fprintf(w, "\nreplay: %s\n", options.Replay(f.TraceFile))
	}
}

// writeClues quotes a source line once, under the last of the adjacent clues that share it.
func writeClues(w io.Writer, clues []clue, options TextOptions) {
	for i, c := range clues {
		if c.text != "" {
			fmt.Fprintf(w, "  %s\n", c.text)
		}
		if options.Source == nil || c.at == "" || i+1 < len(clues) && clues[i+1].at == c.at {
			continue
		}
		if code := strings.TrimSpace(options.Source(c.at)); code != "" {
			code = fit(printable(strings.ReplaceAll(code, "\t", " ")), 2*valueColumns)
			fmt.Fprintf(w, "    %s %s\n", options.paint(paintFaint, place(c.at)+" |"), code)
		}
	}
}

// writeOutcomes quotes each outcome on a line of its own, unless some have several lines.
func writeOutcomes(w io.Writer, outcomes []string) {
	fmt.Fprintf(w, "%s:\n", count(int64(len(outcomes)), "outcome"))
	long := slices.ContainsFunc(outcomes, func(o string) bool { return strings.Contains(strings.TrimSuffix(o, "\n"), "\n") })
	digits := len(fmt.Sprint(len(outcomes)))
	for i, outcome := range outcomes {
		if !long {
			fmt.Fprintf(w, "  %q\n", outcome)
			continue
		}
		number := fmt.Sprint(i + 1)
		for line := range strings.Lines(outcome) {
			fmt.Fprintf(w, "  %*s %s\n", digits, number, quotedLine(line))
			number = ""
		}
		if outcome == "" {
			fmt.Fprintf(w, "  %*s (no output)\n", digits, number)
		} else if !strings.HasSuffix(outcome, "\n") {
			fmt.Fprintf(w, "  %*s (no newline at the end)\n", digits, number)
		}
	}
	fmt.Fprintln(w)
}

// quotedLine sets off a line of the program's, so that it cannot pass for one of the report's.
func quotedLine(line string) string {
	if line = strings.TrimSuffix(line, "\n"); line == "" {
		return "|"
	}
	return "| " + printable(line)
}

// Coverage puts a search's counts on one line.
func Coverage(c scheduler.Counts) string {
	parts := []string{count(c.Executions, "execution")}
	if c.Sampled > 0 && c.States == 0 {
		return count(c.Sampled, "sampled execution")
	}
	if c.Cut > 0 {
		parts = append(parts, count(c.Cut, "")+" cut")
	}
	if c.Abandoned > 0 {
		parts = append(parts, count(c.Abandoned, "")+" abandoned")
	}
	if c.Sampled > 0 {
		parts = append(parts, count(c.Sampled, "")+" sampled")
	}
	return strings.Join(append(parts, count(c.States, "state")), ", ")
}

func meaning(r scheduler.Result) string {
	switch r.Verdict {
	case scheduler.Verified:
		return "every behaviour was covered, and there is no finding"
	case scheduler.Bounded:
		return fmt.Sprintf("no finding within %s; longer executions exist", count(int64(r.Depth), "step"))
	case scheduler.Incomplete:
		if r.CoveredDepth > 0 {
			return fmt.Sprintf("no finding within %s; beyond that, %s", count(int64(r.CoveredDepth), "step"), r.Stopped)
		}
		return r.Stopped + ", with no finding so far"
	}
	text := count(int64(len(r.Findings)), "finding")
	if r.CoveredDepth > 0 && r.CoveredDepth < r.Depth {
		text += ", and none within " + count(int64(r.CoveredDepth), "step")
	}
	if r.Stopped != "" {
		text += "; " + r.Stopped
	}
	return text
}
