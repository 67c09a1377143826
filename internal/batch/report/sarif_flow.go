package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

// A code flow has the last so many steps of a long trace, and before them those that have a part in the finding.
const mostFlowSteps = 500

// codeFlow has a flow for each thread, in which executionOrder is the step's number. It is nil if there is nothing to show.
func (v *sarifView) codeFlow(f scheduler.Finding) object {
	file, err := tracefile.Load(f.TraceFile)
	if err != nil {
		return nil // the finding stands without it
	}
	trace := file.Finding.Trace
	flows := make([][]object, len(trace.Threads))
	add := func(thread, order int, place, text, importance string) {
		location := v.location(place)
		location["message"] = message(trace.Threads[thread].Name + ": " + clip(text, longestReason))
		flows[thread] = append(flows[thread], object{"location": location, "executionOrder": order, "importance": importance})
	}
	omitted := 0
	for i, s := range trace.Steps {
		text, importance := strings.TrimSpace(s.Op+" "+s.Object), "important"
		if s.Value != "" {
			text += ": " + s.Value
		}
		if role := cmp.Or(s.Mark, s.Fault); role != "" {
			text, importance = text+" ("+role+")", "essential"
		} else if i < len(trace.Steps)-mostFlowSteps {
			omitted++
			continue
		} else if s.Aside {
			importance = "unimportant"
		}
		add(s.Thread, i+1, s.At, text, importance)
	}
	end := func(id, place, text string) {
		if thread := slices.IndexFunc(trace.Threads, func(t scheduler.Thread) bool { return t.ID == id }); thread >= 0 {
			add(thread, len(trace.Steps)+1, place, text, "essential")
		}
	}
	for _, w := range f.Waits {
		end(w.Thread, w.At, strings.TrimSpace("blocked in "+w.Op+" "+w.Object))
	}
	if len(f.Waits) == 0 {
		end(f.Thread, f.Source, string(f.Kind)+": "+firstLine(f.Message))
	}

	var threads []object
	for i, locations := range flows {
		if locations != nil {
			threads = append(threads, object{"id": trace.Threads[i].ID, "message": message(trace.Threads[i].Name), "locations": locations})
		}
	}
	if threads == nil {
		return nil
	}
	text := "A schedule of " + prose.Count(len(trace.Steps), "step")
	if omitted > 0 {
		text += ", of which " + prose.Number(omitted) + " early ones are left out"
	}
	return object{"message": message(text + "."), "threadFlows": threads}
}
