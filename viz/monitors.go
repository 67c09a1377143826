package viz

import (
	"fmt"
	"io"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A monitorLine is one statement of the report on monitors.
type monitorLine struct {
	text  string
	doubt bool
}

// monitorLines puts the report into words: a line for each monitor and for each gap, and the judgement.
func monitorLines(r scheduler.Result) (lines []monitorLine) {
	if r.Monitors == nil {
		return nil
	}
	add := func(doubt bool, format string, args ...any) {
		lines = append(lines, monitorLine{printable(fmt.Sprintf(format, args...)), doubt})
	}
	var gaps []string
	for _, p := range r.Monitors.Monitors {
		if !p.Reference {
			add(false, "%s: %s", p.Name, profileInWords(p))
		}
		for _, c := range p.Covers {
			if c.Gap != "" {
				gaps = append(gaps, fmt.Sprintf("%s assumes %s: %s", p.Name, c.Property, c.Gap))
			}
		}
	}
	for _, p := range r.Monitors.Monitors {
		if p.Reference {
			add(false, "%s: %s", p.Name, profileInWords(p))
		}
		if p.Reference && !p.Raised && r.Monitors.Complete != scheduler.NotShown && r.Stopped == "" {
			add(true, "untested: no execution that was judged violates %s", p.Name)
		}
	}
	for _, gap := range gaps {
		add(true, "uncovered: %s", gap)
	}
	if sound, complete := r.Monitors.Sound, r.Monitors.Complete; sound != "" {
		add(sound != scheduler.Shown, "%s", standingInWords(sound, r.Depth, "sound", "false alarm", "every execution violates the reference"))
		add(complete != scheduler.Shown, "%s", standingInWords(complete, r.Depth, "complete", "missed alarm", "no execution violates the reference"))
	}
	return lines
}

func profileInWords(p scheduler.MonitorProfile) string {
	var parts, assumed []string
	add := func(lead string, items ...string) {
		if text := strings.Join(items, ", "); text != "" {
			parts = append(parts, lead+" "+text)
		}
	}
	for _, c := range p.Covers {
		if c.Gap != "" {
			assumed = append(assumed, c.Property+" (uncovered)")
		} else {
			assumed = append(assumed, fmt.Sprintf("%s (covered by %s)", c.Property, inWords(c.By)))
		}
	}
	switch {
	case !p.Reference:
		add("guarantees", p.Guarantees...)
	case len(p.Guarantees) > 0:
		add("the reference for", p.Guarantees...)
	default:
		add("the", "reference")
	}
	add("assumes", assumed...)
	add("hosted in", p.Host)
	add("publishes", p.Publishes...)
	add("reads", p.Reads...)
	if len(parts) == 0 {
		return "states nothing"
	}
	return strings.Join(parts, "; ")
}

func standingInWords(s scheduler.Standing, depth int, quality, wrong, vacuity string) string {
	switch s {
	case scheduler.Shown:
		return fmt.Sprintf("%s: no execution has a %s", quality, wrong)
	case scheduler.ShownToBound:
		return fmt.Sprintf("%s within %s: no execution that ends by then has a %s", quality, count(int64(depth), "step"), wrong)
	case scheduler.Vacuous:
		return fmt.Sprintf("%s only vacuously: %s", quality, vacuity)
	case scheduler.Refuted:
		return fmt.Sprintf("not %s: there is a %s", quality, wrong)
	}
	return fmt.Sprintf("not known to be %s: not every execution was judged", quality)
}

func writeMonitors(w io.Writer, r scheduler.Result, options TextOptions) {
	for i, line := range monitorLines(r) {
		if i == 0 {
			fmt.Fprintln(w, "monitors:")
		}
		if line.doubt {
			line.text = options.paint(paintDoubt, line.text)
		}
		fmt.Fprintf(w, "  %s\n", line.text)
	}
}

func pageMonitors(r scheduler.Result) []string {
	return pageList(monitorLines(r), func(line monitorLine) string { return line.text })
}
