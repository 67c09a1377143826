package viz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// An entry is a line of the table or a box of the chart, in printable words.
type entry struct {
	role            entryRole
	number          string // "7", "8-31", "blocked" or "fails"
	thread          string // an ID; a remark has none
	text, at, calls string
	after           string   // the steps that it waited for, where the chart has no arrow to say so
	values          []string // of the assertion that fails, for the chart
}

type entryRole uint8

const (
	entryStep entryRole = iota
	entryAside
	entrySignificant // see significance
	entryRemark      // on many steps, of any threads
	entryEnding      // a blocked or failed thread
)

// Limits on what an entry quotes, in columns. The trace file has the rest.
const (
	nameColumns  = 32
	valueColumns = 72
	textColumns  = 1000 // of joined one-byte reads, and of a message
)

// entriesOf puts rows into words, one entry for each.
func entriesOf(trace *scheduler.Trace, rows []row) []entry {
	entries, values := make([]entry, len(rows)), excerpts{}
	for i, called := range calls(trace.Steps, rows) {
		r := rows[i]
		steps := trace.Steps[r.first : r.last+1]
		e := entry{role: entryRemark, number: stepRange(r.first, r.last)}
		if s := steps[0]; r.inLane() {
			e.role, e.thread, e.at, e.calls = entryStep, trace.Threads[s.Thread].ID, place(s.At), called
		}
		switch s := steps[0]; r.kind {
		case stepRow:
			if e.text = stepAction(s, values.of(s.Object, s.Value)); isSignificant(s) {
				e.role = entrySignificant
			} else if s.Aside {
				e.role, e.text = entryAside, e.text+" (aside)"
			}
		case bytesRow:
			var text strings.Builder
			for _, s := range steps {
				text.WriteString(bytesOf(s.Value))
			}
			e.text = action(s.Op, s.Object, "") + ": " + fit(strconv.Quote(text.String()), textColumns)
		case asideRow:
			e.text = fmt.Sprintf("%s aside, by %s", count(int64(r.steps()), "step"), inWords(takers(trace, steps)))
		case loopRow, variedRow:
			e.text = fmt.Sprintf("%s of %s", count(int64(r.rounds), "more round"), stepsNamed(r.from, r.first-1))
			if r.kind == variedRow {
				e.text += ", with other values"
			}
		case omittedRow:
			e.text = count(int64(r.steps()), "step") + " not shown"
		}
		entries[i] = e
	}
	return entries
}

// entriesAtEnd says where a trace leaves its threads: at most so many blocked ones, or the one that fails.
func entriesAtEnd(f scheduler.Finding, most int) (entries []entry) {
	waits, more := foremost(f.Waits, most)
	for _, w := range waits {
		entries = append(entries, entry{role: entryEnding, number: "blocked", thread: w.Thread, text: action(w.Op, w.Object, ""), at: place(w.At)})
	}
	if more > 0 {
		entries = append(entries, entry{role: entryRemark, number: "blocked", text: count(int64(more), "more thread")})
	}
	if len(f.Waits) == 0 && f.Thread != "" {
		message, _, _ := strings.Cut(f.Message, "\n")
		entries = append(entries, entry{
			role: entryEnding, number: "fails", thread: f.Thread, text: action(string(f.Kind), "", message), at: place(f.At), values: assertedValues(f),
		})
	}
	return entries
}

// lanesOf lists the threads that have an entry, in the order of their first ones.
func lanesOf(entries []entry) (ids []string) {
	for _, e := range entries {
		if e.role != entryRemark && !slices.Contains(ids, e.thread) {
			ids = append(ids, e.thread)
		}
	}
	return ids
}

// action puts an operation into words.
func action(op, object, value string) string {
	text := fit(printable(op), nameColumns)
	if object != "" {
		text += " " + fit(printable(object), valueColumns)
	}
	if value != "" {
		text += ": " + fit(printable(value), valueColumns)
	}
	return text
}

// stepRange numbers steps from 1, given their indexes.
func stepRange(first, last int) string {
	if first == last {
		return strconv.Itoa(first + 1)
	}
	return fmt.Sprintf("%d-%d", first+1, last+1)
}

func stepsNamed(first, last int) string {
	if first == last {
		return "step " + stepRange(first, last)
	}
	return "steps " + stepRange(first, last)
}

// takers names the threads that take some steps.
func takers(trace *scheduler.Trace, steps []scheduler.Step) (names []string) {
	seen := map[int]bool{}
	for _, s := range steps {
		if !seen[s.Thread] {
			seen[s.Thread], names = true, append(names, shortName(trace, trace.Threads[s.Thread].ID))
		}
	}
	return names
}

// shortName leaves out a subtest's parents first, since its siblings have the same.
func shortName(trace *scheduler.Trace, id string) string {
	name := threadName(trace, id)
	isTest := strings.HasPrefix(name, "Test")
	for rest := name; isTest && columns(name) > nameColumns && strings.Contains(rest, "/"); name = ".../" + rest {
		_, rest, _ = strings.Cut(rest, "/")
	}
	return fit(name, nameColumns)
}

// inWords joins names as "a, b and c", and only counts those past the first few.
func inWords(names []string) string {
	const named = 5
	if len(names) > named+1 {
		names = append(names[:named:named], count(int64(len(names)-named), "other"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
