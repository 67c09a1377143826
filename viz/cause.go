package viz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// cause says in one sentence what went wrong. The evidence has the details.
func cause(f scheduler.Finding) string {
	if f.Kind == "" {
		return count(int64(f.Steps), "step") + ", with no finding"
	}
	f.Message, _, _ = strings.Cut(f.Message, "\n")
	f.Message = clip(f.Message, textColumns)
	cycle := waitCycle(f.Waits)
	if len(cycle) == 0 || f.Trace == nil {
		return headline(f)
	}
	var names []string
	for _, w := range cycle {
		names = append(names, shortName(f.Trace, w.Thread))
	}
	switch f.Message = inWords(names); len(cycle) {
	case 1:
		f.Message += " waits for itself"
	case 2:
		f.Message += " wait for each other"
	default:
		f.Message += " wait for one another in a cycle"
	}
	return headline(f)
}

// waitCycle returns waits of which each is for the next one's thread, and the last for the first's.
func waitCycle(waits []scheduler.Wait) []scheduler.Wait {
	unvisited := map[string]scheduler.Wait{}
	for _, w := range waits {
		unvisited[w.Thread] = w
	}
	var path []scheduler.Wait
	onPath := map[string]int{}
	var visit func(thread string) []scheduler.Wait
	visit = func(thread string) []scheduler.Wait {
		if at, ok := onPath[thread]; ok {
			return path[at:]
		}
		w, ok := unvisited[thread]
		if !ok {
			return nil
		}
		delete(unvisited, thread)
		onPath[thread], path = len(path), append(path, w)
		for _, other := range w.For {
			if cycle := visit(other); cycle != nil {
				return cycle
			}
		}
		delete(onPath, thread)
		path = path[:len(path)-1]
		return nil
	}
	for _, w := range waits {
		if cycle := visit(w.Thread); cycle != nil {
			return cycle
		}
	}
	return nil
}

// foremost returns at most so many waits, those of a cycle first, and how many it leaves out.
func foremost(waits []scheduler.Wait, most int) (some []scheduler.Wait, more int) {
	some = waitCycle(waits)
	inCycle := map[string]bool{}
	for _, w := range some {
		inCycle[w.Thread] = true
	}
	some = append(some, slices.DeleteFunc(slices.Clone(waits), func(w scheduler.Wait) bool { return inCycle[w.Thread] })...)
	return some[:min(most, len(some))], max(0, len(some)-most)
}

// A clue is one thread's part in a finding, with the source line that shows it.
type clue struct {
	text string
	at   string // "path:line"
}

// clueWaits is how many blocked threads the terminal lists.
const clueWaits = 20

// clues returns a finding's evidence: a clue for each thread that has a part in it.
func clues(f scheduler.Finding) (found []clue) {
	if f.Trace == nil {
		return []clue{{at: f.Source}}
	}
	if found = cluesOfMarks(f.Trace); len(f.Waits)+len(f.Accesses) == 0 {
		if last := len(f.Trace.Steps) - 1; last < 0 || f.Trace.Steps[last].Mark == "" {
			found = append(found, clueOfFailure(f))
		}
		return found
	}
	waits, more := foremost(f.Waits, clueWaits)
	for _, w := range waits {
		c := clue{clueOfWait(f.Trace, w), w.At}
		if c.text == f.Message {
			c.text = "" // the cause has said it
		}
		found = append(found, c)
	}
	if more > 0 {
		found = append(found, clue{text: "and " + count(int64(more), "more blocked thread")})
	}
	for _, a := range f.Accesses {
		text := fmt.Sprintf("%s by %s, in step %d", printable(a.Op), shortName(f.Trace, a.Thread), a.Step+1)
		if a.OrEarlier {
			text += " or before"
		}
		found = append(found, clue{text, a.At})
	}
	return found
}

func clueOfFailure(f scheduler.Finding) clue {
	steps := f.Trace.Steps
	c, last := clue{at: cmp.Or(f.Source, f.At)}, len(steps)-1
	switch stalled := min(f.Trace.Stalled, len(steps)); {
	case stalled > 0:
		c.text = "no progress in " + stepsNamed(len(steps)-stalled, last)
	case last >= 0 && f.Trace.Threads[steps[last].Thread].ID == f.Thread:
		s := steps[last]
		c.text = fmt.Sprintf("%s fails in step %d, which begins with %s", shortName(f.Trace, f.Thread), last+1, action(s.Op, s.Object, s.Value))
	}
	return c
}

func clueOfWait(trace *scheduler.Trace, w scheduler.Wait) string {
	text := shortName(trace, w.Thread)
	if len(w.Holds) > 0 {
		text += " holds " + holdings(w) + " and"
	}
	text += " is blocked in " + action(w.Op, w.Object, "")
	if len(w.For) > 0 {
		var names []string
		for _, id := range w.For {
			names = append(names, shortName(trace, id))
		}
		text += ", waiting for " + inWords(names)
	}
	return text
}

func holdings(w scheduler.Wait) string {
	var names []string
	for _, object := range w.Holds {
		names = append(names, fit(printable(object), valueColumns))
	}
	return inWords(names)
}

// assertedValues puts the values of a failed assertion into words, one to a line.
func assertedValues(f scheduler.Finding) (lines []string) {
	for _, v := range f.Values {
		lines = append(lines, fit(printable(v.Name), valueColumns)+" = "+fit(printable(v.Text), 2*valueColumns))
	}
	return lines
}

// history says how a finding came to be shown as it is, if there is anything to say.
func history(f scheduler.Finding) string {
	var facts []string
	if f.Count > 1 {
		facts = append(facts, "found in "+count(f.Count, "execution"))
	}
	if f.Unshrunk > f.Steps {
		facts = append(facts, fmt.Sprintf("shrunk from %s to %s", count(int64(f.Unshrunk), "step"), count(int64(f.Steps), "")))
	}
	return strings.Join(facts, "; ")
}
