package harness

import (
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

// A standing is a rule's part among the others.
type standing struct {
	guarantees, assumes []string
	host                string // as the kernel knows it
	reference           bool
}

const standingKeys = "guarantees assumes host reference"

func (h *Harness) readStanding(table value) standing {
	s := standing{
		guarantees: readProperties(table.At("guarantees")), assumes: readProperties(table.At("assumes")),
		host: h.readHost(table.At("host")), reference: table.At("reference").Flag(),
	}
	if s.reference {
		table.Forbid("assumes host", "cannot go with reference, which sees everything")
	}
	return s
}

func readProperties(v value) (names []string) {
	for _, element := range v.OneOrMore() {
		name := tomldoc.As[string](element, "a string, or a list of strings")
		if _, isText := element.Data.(string); isText && strings.TrimSpace(name) == "" {
			element.Complain("%s has a property without a name", v.Name)
		}
		names = append(names, name)
	}
	return names
}

// readHost names a program by its path, since its process begins as the harness's and then calls exec.
func (h *Harness) readHost(v value) string {
	m := h.named(v)
	if m == nil {
		return ""
	}
	if len(m.copies) > 1 {
		v.Complain("%s has %d copies, and a rule has one host", m.name, len(m.copies))
	}
	if at := slices.IndexFunc(h.programs, func(p *program) bool { return p.member == m }); at >= 0 {
		return h.programs[at].path
	}
	return m.name
}

// declare leaves a rule that states nothing out of the composition, so that it costs nothing.
func (s standing) declare(t *ipc.Thread, m *ipc.Monitor) bool {
	return (len(s.guarantees) == 0 || m.Guarantees(t, s.guarantees...)) &&
		(len(s.assumes) == 0 || m.Assumes(t, s.assumes...)) &&
		(s.host == "" || m.HostIn(t, s.host)) &&
		(!s.reference || m.Reference(t))
}

// count is for the handlers of a rule that reads the counter.
func (a *actor) count(counter *rule) int {
	n, _ := a.counters[counter].Get()
	return n.(int)
}

// published returns what a comparison reads. It may be nil.
func (a *actor) published(c *comparison) (values []*ipc.Publication) {
	if c != nil {
		for _, counter := range c.counters {
			values = append(values, a.counters[counter])
		}
	}
	return values
}

// installCounter publishes how many of the rule's events no until has yet cancelled.
func (r *rule) installCounter(a *actor, m *ipc.Monitor, on func(*eventPattern, func(ipc.Event))) {
	if a.counters == nil {
		a.counters = map[*rule]*ipc.Publication{}
	}
	a.counters[r] = m.Publish(a.Thread, "the count", 0)
	open := map[string]int{}
	change := func(by int) func(ipc.Event) {
		return func(e ipc.Event) {
			if key := r.key(e); open[key]+by >= 0 {
				open[key] += by
				a.counters[r].Set(a.count(r) + by)
			}
		}
	}
	on(r.until, change(-1))
	on(r.count, change(+1))
}
