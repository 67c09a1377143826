package viz

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// significance says what sets a step apart: its part in the finding, and the fault that it suffers. Most steps have none.
func significance(s scheduler.Step) string {
	var facts []string
	if s.Mark != "" {
		facts = append(facts, s.Mark)
	}
	if s.Fault != "" {
		facts = append(facts, "fault: "+s.Fault)
	}
	return fit(printable(strings.Join(facts, ", ")), valueColumns)
}

func isSignificant(s scheduler.Step) bool { return s.Mark != "" || s.Fault != "" }

// stepAction is [action] after the step's significance.
func stepAction(s scheduler.Step, value string) string {
	if isSignificant(s) {
		return "[" + significance(s) + "] " + action(s.Op, s.Object, value)
	}
	return action(s.Op, s.Object, value)
}

// cluesOfMarks has a clue for each step of significance.
func cluesOfMarks(trace *scheduler.Trace) (found []clue) {
	for i, s := range trace.Steps {
		if isSignificant(s) {
			who := shortName(trace, trace.Threads[s.Thread].ID)
			found = append(found, clue{fmt.Sprintf("%s, in step %d: %s by %s", significance(s), i+1, action(s.Op, s.Object, ""), who), s.At})
		}
	}
	return found
}

// labels gives the weakness and the class of a finding in brackets, after a space; or nothing.
func labels(f scheduler.Finding) string {
	var facts []string
	if f.CWE != 0 {
		facts = append(facts, fmt.Sprint("CWE-", f.CWE))
	}
	if f.Class != "" {
		facts = append(facts, strings.ReplaceAll(printable(string(f.Class)), "_", " "))
	}
	if len(facts) == 0 {
		return ""
	}
	return " [" + strings.Join(facts, ", ") + "]"
}
