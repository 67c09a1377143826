package viz

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

const (
	// The rows that are kept of a trace that is still long when it is folded.
	tableHead, tableTail = 50, 350
	tableWidth           = 120 // if the options give none
	tableGap             = 2   // between columns
	// tableText is the least width to which a list wraps its operations.
	tableText = 36
	// tableEnding wraps a failure's message, which alone should not cost the threads their columns.
	tableEnding = 28
)

// Steps writes the steps of a trace as [Text] does.
func Steps(w io.Writer, trace *scheduler.Trace, options TextOptions) {
	writeTable(w, scheduler.Finding{Trace: trace}, options)
}

// A table lays out the entries of a trace for a terminal.
type table struct {
	TextOptions
	trace   *scheduler.Trace
	entries []entry
	lanes   []string // IDs
}

// A tableLine is a cell for each column. A remark runs across the columns that have no cell.
type tableLine struct {
	cells  []cell
	remark string
}

type cell struct {
	text  string
	paint paint
}

// writeTable gives each thread a column if there is room, and otherwise writes a list.
func writeTable(w io.Writer, f scheduler.Finding, options TextOptions) {
	rows := fold(f.Trace.Steps)
	if !options.Whole {
		rows = omit(rows, tableHead, tableTail)
	}
	t := table{TextOptions: options, trace: f.Trace}
	t.Width = cmp.Or(t.Width, tableWidth)
	t.entries = append(entriesOf(f.Trace, rows), entriesAtEnd(f, clueWaits)...)
	t.lanes = lanesOf(t.entries)
	if len(t.lanes)*(1+tableGap) <= t.Width {
		if lines := t.inLanes(); tableSpan(tableWidths(lines)) <= t.Width {
			t.write(w, lines)
			return
		}
	}
	t.write(w, t.asList())
}

func (t *table) inLanes() []tableLine {
	head := []cell{{"step", paintBold}}
	for _, id := range t.lanes {
		head = append(head, t.threadCell(id))
	}
	lines := []tableLine{{cells: append(head, t.placeHeads()...)}}
	for _, e := range t.entries {
		if e.role == entryRemark {
			lines = append(lines, tableRemark(e))
			continue
		}
		texts := []string{e.text}
		if e.role == entryEnding {
			texts = wrap(e.text, tableEnding)
		}
		for _, text := range texts {
			lanes := make([]cell, len(t.lanes))
			lanes[slices.Index(t.lanes, e.thread)] = cell{text, cmp.Or(e.paint(), t.threadCell(e.thread).paint)}
			lines = append(lines, tableLine{cells: slices.Concat([]cell{{e.number, e.paint()}}, lanes, e.placeCells())})
			e.number, e.at = "", ""
		}
	}
	return lines
}

// asList wraps the operations to the room that the other columns leave. If
// that is too little, calls give up their column, and go above their steps.
func (t *table) asList() []tableLine {
	room := func(callsAbove bool) int {
		widths := tableWidths(t.list(tableText, callsAbove))
		return t.Width - (tableSpan(widths) - widths[2])
	}
	callsAbove := room(false) < tableText
	return t.list(max(room(callsAbove), tableText), callsAbove)
}

func (t *table) list(width int, callsAbove bool) []tableLine {
	head := append([]cell{{"step", paintBold}, {"thread", paintBold}, {"operation", paintBold}}, t.placeHeads()...)
	if callsAbove {
		head = head[:4]
	}
	lines := []tableLine{{cells: head}}
	add := func(cells ...cell) { lines = append(lines, tableLine{cells: cells}) }
	for _, e := range t.entries {
		if e.role == entryRemark {
			lines = append(lines, tableRemark(e))
			continue
		}
		if callsAbove && e.calls != "" {
			lines = append(lines, tableLine{[]cell{{}, t.threadCell(e.thread)}, "enters " + e.calls})
			e.calls = ""
		}
		text := wrap(e.text, width)
		add(append([]cell{{e.number, e.paint()}, t.threadCell(e.thread), {text[0], e.paint()}}, e.placeCells()...)...)
		for _, line := range text[1:] {
			add(cell{}, cell{}, cell{line, e.paint()})
		}
	}
	return lines
}

func (t *table) threadCell(id string) cell {
	return cell{shortName(t.trace, id), paintLanes[slices.Index(t.lanes, id)%len(paintLanes)]}
}

func (t *table) placeHeads() []cell {
	if slices.ContainsFunc(t.entries, func(e entry) bool { return e.calls != "" }) {
		return []cell{{"at", paintBold}, {"enters", paintBold}}
	}
	return []cell{{"at", paintBold}}
}

func (e entry) placeCells() []cell { return []cell{{e.at, paintFaint}, {e.calls, paintPlain}} }

func (e entry) paint() paint {
	return [...]paint{entryStep: paintPlain, entryAside: paintFaint, entrySignificant: paintDoubt, entryRemark: paintFaint, entryEnding: paintAlarm}[e.role]
}

func tableRemark(e entry) tableLine {
	return tableLine{[]cell{{e.number, e.paint()}}, "... " + e.text}
}

// tableWidths measures the columns that the first line has headings for.
func tableWidths(lines []tableLine) []int {
	widths := make([]int, len(lines[0].cells))
	for _, line := range lines {
		for i, c := range line.cells[:min(len(line.cells), len(widths))] {
			widths[i] = max(widths[i], columns(c.text))
		}
	}
	return widths
}

func tableSpan(widths []int) int {
	span := -tableGap
	for _, width := range widths {
		span += width + tableGap
	}
	return span
}

func (t *table) write(w io.Writer, lines []tableLine) {
	widths, gap := tableWidths(lines), strings.Repeat(" ", tableGap)
	for _, line := range lines {
		var parts []string
		for i, c := range line.cells[:min(len(line.cells), len(widths))] {
			text, padding := t.paint(c.paint, c.text), strings.Repeat(" ", widths[i]-columns(c.text))
			if i == 0 {
				parts = append(parts, padding+text)
			} else {
				parts = append(parts, text+padding)
			}
		}
		parts = append(parts, t.paint(paintFaint, line.remark))
		fmt.Fprintln(w, strings.TrimRight(strings.Join(parts, gap), " "))
	}
}
