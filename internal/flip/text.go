package flip

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

// What the terminal shows of long lists. JSON has the whole.
const (
	mostLines   = 8
	mostDangers = 16
	mostDoubts  = 5
)

type textView struct {
	*Result
	viz.TextOptions
	w      io.Writer
	layout layout
}

// WriteText writes the result for a terminal: the dangerous bits, the map, and last the table of classes.
func (r *Result) WriteText(w io.Writer, options viz.TextOptions) {
	options.Width = cmp.Or(options.Width, 120)
	v := textView{r, options, w, newLayout(r.Content)}
	v.dangers()
	v.doubts()
	v.chart()
	v.table()
}

func (v textView) printf(format string, args ...any) { fmt.Fprintf(v.w, format, args...) }

func (v textView) paint(code, text string) string {
	if !v.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (v textView) dangers() {
	var lines [][]Danger
	for rest := v.Dangerous; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(d Danger) bool { return d.Line != rest[0].Line })
		if end < 0 {
			end = len(rest)
		}
		lines, rest = append(lines, rest[:end]), rest[end:]
	}
	shown, each := lines, mostDangers
	if len(v.Dangerous) > mostDangers {
		shown = lines[:min(len(lines), mostLines)]
		each = min(4, mostDangers/len(shown))
	}
	left := len(v.Dangerous)
	for _, line := range shown {
		v.printf("%s\n", v.paint(looks[0].paint, fmt.Sprintf("%s: %s", v.lineName(line[0]), prose.Count(len(line), "dangerous bit"))))
		for _, d := range line[:min(each, len(line))] {
			v.danger(d)
			left--
		}
		v.printf("\n")
	}
	if left > 0 {
		v.printf("%s not shown: --json lists them all\n", prose.Count(left, "more dangerous bit"))
		if others := lines[len(shown):]; len(others) > 0 {
			var names []string
			for _, line := range others {
				names = append(names, fmt.Sprint(line[0].Line))
			}
			v.printf("  %s\n", runewidth.Truncate("the other lines with some: "+strings.Join(names, ", "), v.Width-2, "..."))
		}
		v.printf("\n")
	}
}

func (v textView) lineName(d Danger) string {
	if v.layout.binary {
		return fmt.Sprintf("%s, from offset %#x", viz.Printable(v.Path), v.layout.starts[d.Line-1])
	}
	return fmt.Sprintf("%s:%d", viz.Printable(v.Path), d.Line)
}

func (v textView) danger(d Danger) {
	const margin = len("    - ") + 2*len("...")
	// The window narrows until the line fits, since an escape takes several columns.
	e := v.layout.excerpt(d.index(), v.Width)
	for reach := v.Width; reach > 8 && !v.layout.binary && max(runewidth.StringWidth(e.before), runewidth.StringWidth(e.after)) > v.Width-margin; reach -= 2 {
		e = v.layout.excerpt(d.index(), reach)
	}
	was := v.Content[d.Byte]
	v.printf("  byte %d, bit %d (column %d): %#02x becomes %#02x\n", d.Byte, d.Bit, d.Column, was, was^1<<d.Bit)
	v.printf("    - %s\n    + %s\n      %*s%s\n", e.before, e.after, runewidth.StringWidth(e.lead), "", v.paint(looks[0].paint, "^"))
	v.printf("    %s\n", headline(d))
	if d.Finding.TraceFile != "" && v.Replay != nil {
		v.printf("    replay: %s\n", v.Replay(d.Finding.TraceFile))
	}
}

func headline(d Danger) string {
	text := string(d.Finding.Kind)
	if d.Finding.At != "" {
		text += " at " + d.Finding.At
	}
	return firstLine(text + ": " + d.Finding.Message)
}

func firstLine(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	return runewidth.Truncate(viz.Printable(text), 400, "...")
}

func (v textView) doubts() {
	for _, d := range v.Undecided[:min(mostDoubts, len(v.Undecided))] {
		first := d.Bits[0]
		v.printf("%s, from byte %d, bit %d (line %d): %s\n", v.paint(looks[1].paint, prose.Count(len(d.Bits), "undecided bit")),
			first/8, first%8, v.layout.lineOf(first/8)+1, firstLine(d.Reason))
	}
	if more := len(v.Undecided) - mostDoubts; more > 0 {
		v.printf("%s not shown: --json lists them all\n", prose.Count(more, "more reason"))
	}
	if len(v.Undecided) > 0 {
		v.printf("\n")
	}
}

// chart draws the file in a few rows, each cell with the letter of its worst bit.
func (v textView) chart() {
	const rows, columns = 12, 64
	cell := (v.Size + rows*columns - 1) / (rows * columns)
	v.printf("%s, by the worst bit in each %s:\n", viz.Printable(v.Path), strings.TrimPrefix(prose.Count(cell, "byte"), "1 "))
	v.printf("%s\n", v.paint("2", fmt.Sprintf("  %7s %6s", "byte", "line")))
	for from := 0; from < v.Size; from += cell * columns {
		v.printf("%s  ", v.paint("2", fmt.Sprintf("  %7d %6d", from, v.layout.lineOf(from)+1)))
		for at := from; at < min(v.Size, from+cell*columns); at += cell {
			l := worstOf(v.Bits[8*at : 8*min(v.Size, at+cell)])
			v.printf("%s", v.paint(l.paint, string(l.letter)))
		}
		v.printf("\n")
	}
	v.printf("\n")
}

func (v textView) table() {
	for _, note := range v.Notes {
		v.printf("note: %s\n", viz.Printable(note))
	}
	total := v.Counts.Total()
	if v.Stopped == "" {
		v.printf("%s: flipped all %s of %s", viz.Printable(v.Name), prose.Count(total, "bit"), viz.Printable(v.Path))
	} else {
		v.printf("%s: %s: %s after %s of the %s of %s", viz.Printable(v.Name), v.paint("1;33", "incomplete"),
			v.Stopped, prose.Number(total-v.Counts.Unrun), prose.Count(total, "bit"), viz.Printable(v.Path))
	}
	v.printf("; the clean file is %s\n", v.Clean)
	for _, l := range v.legend() {
		n, kinds := *v.Counts.of(l.letter), v.Kinds[l.class]
		var parts []string
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			parts = append(parts, fmt.Sprintf("%s %s", kind, prose.Number(kinds[kind])))
		}
		row := fmt.Sprintf("  %s %-17s %*s %8s  %s", v.paint(l.paint, string(l.letter)), l.name, len(prose.Number(total)), prose.Number(n), share(n, total), strings.Join(parts, ", "))
		v.printf("%s\n", strings.TrimRight(row, " "))
	}
	v.printf("  %s, %.2f s\n", prose.Count(v.Executions, "execution"), v.Seconds)
	if v.Bounded > 0 {
		v.printf("  %s only bounded: longer executions exist, and may do more harm\n", prose.Count(v.Bounded, "flip"))
	}
	if v.CutShort > 0 {
		v.printf("  %s cut short by a hang or a crash of the worker: other schedules may do more harm\n", prose.Count(v.CutShort, "flip"))
	}
	for _, assumption := range v.Assumptions {
		v.printf("  assumes %s\n", viz.Printable(assumption))
	}
	if v.Picture != "" {
		v.printf("  picture: %s\n", viz.Printable(v.Picture))
	}
}
