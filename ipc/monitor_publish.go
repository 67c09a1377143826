package ipc

import (
	"fmt"
	"slices"
)

// A Publication is a value that one monitor sets and others read. They see a
// change only when all handlers of the step's events have run, so it does not
// matter in which order the monitors were set up.
type Publication struct {
	owner        *Monitor
	name         string
	value, shown any // as its owner sees it, and as others do
	readers      []*Monitor
	reactions    []*reaction
}

type reaction struct {
	rule
	react func()
}

// Publish gives the monitor a value, which must be comparable. It returns nil if it has refused the thread.
func (m *Monitor) Publish(t *Thread, name string, initial any) *Publication {
	if !m.enlist(t) {
		return nil
	}
	m.profile.Publishes = including(m.profile.Publishes, name)
	return &Publication{owner: m, name: name, value: initial, shown: initial}
}

// Reads lets the monitor's handlers get a value.
func (m *Monitor) Reads(t *Thread, p *Publication) bool {
	if !m.enlist(t) {
		return false
	}
	if p.owner != m {
		m.sources, p.readers = including(m.sources, p.owner), including(p.readers, m)
		m.profile.Reads = including(m.profile.Reads, p.name+" of "+p.owner.name.Text)
	}
	return m.checkReference(t)
}

// React has the monitor read some values, and call react once after each step that changes any of them.
func (m *Monitor) React(t *Thread, react func(), values ...*Publication) bool {
	r := &reaction{rule{monitor: m}, react}
	for _, p := range values {
		if !m.Reads(t, p) {
			return false
		}
		if m.leadsTo(p.owner) {
			return m.refuse(t, "reacts to %q, which its own reaction could change: reactions must not form a cycle", p.name)
		}
		p.owner.followers, p.reactions = including(p.owner.followers, m), append(p.reactions, r)
	}
	return true
}

// leadsTo reports whether the other is this monitor, or reacts to it through any number of others.
func (m *Monitor) leadsTo(other *Monitor) bool {
	return m == other || slices.ContainsFunc(m.followers, func(f *Monitor) bool { return f.leadsTo(other) })
}

// user returns the monitor whose handler is using the value. It panics if there is none.
func (p *Publication) user() *Monitor {
	state := &p.owner.kernel.monitoring
	if state.handler == nil {
		panic(fmt.Sprintf("the published value %q is used outside a monitor's handler", p.name))
	}
	return state.handler
}

// Set changes the value. It is for its owner's handlers.
func (p *Publication) Set(value any) {
	if p.user() != p.owner {
		panic(fmt.Sprintf("only the monitor %q may set %q", p.owner.name.Text, p.name))
	}
	composed := p.owner.kernel.monitoring.composed
	if p.value = value; value != p.shown {
		composed.changed = including(composed.changed, p)
	}
}

// Get returns the value, and whether its owner runs. It is for the handlers of that and of the readers.
func (p *Publication) Get() (value any, live bool) {
	m := p.user()
	if m == p.owner {
		return p.value, true
	}
	if !slices.Contains(p.readers, m) {
		panic(fmt.Sprintf("%q is read, but that was not declared: call Reads when the monitor is set up", p.name))
	}
	return p.shown, p.owner.runs()
}

// propagate shows the changed values, and runs the reactions: each after all
// that could change what it reacts to. The thread is nil at the end of an execution.
func (state *monitoring) propagate(t *Thread) {
	for c := state.composed; ; {
		for _, p := range c.changed {
			if p.value != p.shown {
				p.shown, c.due = p.value, including(c.due, p.reactions...)
			}
		}
		if c.changed = c.changed[:0]; len(c.due) == 0 {
			return
		}
		next := slices.IndexFunc(c.due, func(r *reaction) bool {
			return !slices.ContainsFunc(c.due, func(o *reaction) bool { return o.monitor != r.monitor && o.monitor.leadsTo(r.monitor) })
		})
		r := c.due[next]
		if c.due = slices.Delete(c.due, next, next+1); r.monitor.runs() {
			state.rule, state.thread = &r.rule, t
			r.monitor.handle(r.react)
			state.rule, state.thread = nil, nil
		}
	}
}
