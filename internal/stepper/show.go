package stepper

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// What a session prints. All text from the target passes through viz.Printable.

func (s *Session) list(context.Context, string) error {
	s.showState()
	return nil
}

func (s *Session) steps(context.Context, string) error {
	if s.taken() == 0 {
		fmt.Fprintln(s.Out, "no step has been taken")
		return nil
	}
	viz.Steps(s.Out, &s.state.Trace, s.Text)
	return nil
}

func (s *Session) objects(_ context.Context, part string) error {
	contents := map[string]string{}
	for _, change := range s.state.Review.Changes {
		for _, c := range change.Contents {
			if strings.Contains(viz.Printable(c.Object), part) {
				contents[c.Object] = c.Text
			}
		}
	}
	var rows [][]string
	for _, object := range slices.Sorted(maps.Keys(contents)) {
		rows = append(rows, []string{"", viz.Printable(object), viz.Printable(contents[object])})
	}
	if s.showTable(rows); len(rows) == 0 {
		fmt.Fprintln(s.Out, "no object to show")
	}
	return nil
}

func (s *Session) showGuide() {
	if s.Guide == nil {
		return
	}
	end := "with no finding"
	if s.Guide.Kind != "" {
		end = "to a finding of kind " + viz.Printable(string(s.Guide.Kind))
	}
	fmt.Fprintf(s.Out, "following a trace of %s, %s: next, goto and end move along it\n", stepCount(len(s.Guide.Trace.Steps)), end)
}

// showProgress shows the last of the steps from this index on, and then where they have led.
func (s *Session) showProgress(from int) {
	const most = 10
	if hidden := s.taken() - from - most; hidden > 1 {
		fmt.Fprintf(s.Out, "(%s)\n", stepCount(hidden))
		from += hidden
	}
	var rows [][]string
	for i := from; i < s.taken(); i++ {
		step := s.state.Trace.Steps[i]
		rows = append(rows, []string{fmt.Sprintf("step %d:", i+1), s.name(step.Thread), stepOperation(step), place(step.At)})
	}
	s.showTable(rows)
	s.showState()
}

// showState lists the moves by number, and then the threads that have none.
func (s *Session) showState() {
	if f := s.state.Finding; f != nil {
		where := ""
		if f.At != "" {
			where = " at " + place(f.At)
		}
		fmt.Fprintf(s.Out, "%s%s: %s\n", f.Kind, where, viz.Printable(f.Message))
	}
	fmt.Fprintln(s.Out, s.heading())
	var rows [][]string
	onGuide := s.shared() == s.taken()
	for i, m := range s.state.Moves {
		if m.Values > 1 {
			m.Value = "" // it is only the first of them
		}
		row := []string{"", fmt.Sprint(i + 1), s.name(m.Thread), stepOperation(m.Step), place(m.At)}
		if onGuide && s.guides(s.taken(), m.Step, max(m.Values, 1)) {
			row = append(row, "<- next")
		}
		rows = append(rows, row)
	}
	for thread, p := range s.positions() {
		if p.Status == scheduler.Blocked || p.Status == scheduler.Faulted {
			rows = append(rows, []string{"", string(p.Status), s.name(thread), operation(p.Op, p.Object), place(p.At)})
		}
	}
	s.showTable(rows)
}

func (s *Session) heading() string {
	text := "at the start"
	if s.taken() > 0 {
		text = fmt.Sprintf("after step %d", s.taken())
	}
	switch {
	case s.Guide == nil:
	case s.shared() < s.taken():
		text += ", off the trace"
	case s.taken() > 0:
		text += fmt.Sprintf(" of %d", len(s.Guide.Trace.Steps))
	}
	switch {
	case len(s.state.Moves) > 0:
		return text + ":"
	case s.failed():
		return text + ", the execution has failed"
	}
	return text + ", the execution is complete, with no finding"
}

// positions returns where each thread stands, by its index.
func (s *Session) positions() []scheduler.Position {
	positions := make([]scheduler.Position, len(s.state.Trace.Threads))
	for _, change := range s.state.Review.Changes {
		for _, p := range change.Positions {
			positions[p.Thread] = p
		}
	}
	return positions
}

func (s *Session) showTable(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t")+"\t")
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(s.Out, strings.TrimRight(line, " \n"))
	}
}

func (s *Session) name(thread int) string { return viz.Printable(s.state.Trace.Threads[thread].Name) }

func stepOperation(s scheduler.Step) string {
	if s.Fault != "" {
		return operation("[fault: "+s.Fault+"]", s.Op, s.Object, s.Value)
	}
	return operation(s.Op, s.Object, s.Value)
}

// operation joins those of a step's verb, object and value that it has. One
// long payload would push every row's place off the screen, so it is cut short.
func operation(parts ...string) string {
	const widest = 64
	text := viz.Printable(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
	if runes := []rune(text); len(runes) > widest {
		return string(runes[:widest-3]) + "..."
	}
	return text
}

// place shortens "path:line" to "file:line".
func place(site string) string {
	_, short := filepath.Split(site)
	return viz.Printable(short)
}

func stepCount(n int) string {
	if n == 1 {
		return "1 step"
	}
	return fmt.Sprintf("%d steps", n)
}
