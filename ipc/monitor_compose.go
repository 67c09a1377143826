package ipc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A composition is what an execution's monitors have to do with each other. Most harnesses have none.
type composition struct {
	members    []*Monitor // those that the report lists
	references []*Monitor
	raised     []*Monitor // those that have an alarm, if there is a reference

	// Of the step in hand.
	changed []*Publication
	due     []*reaction
}

// A role is a monitor's part in a composition.
type role struct {
	profile   *scheduler.MonitorProfile // nil if it has no part
	sources   []*Monitor                // whose values it reads
	followers []*Monitor                // that react to its values
	tenancy
	reference string // the site that made it one
	alarm     *alarmRaised
}

// Monitors tells what the executions so far have shown of their composed monitors.
func (k *Kernel) Monitors() (report *scheduler.MonitorReport) {
	for _, p := range k.monitoring.profiles {
		report = report.Join(&scheduler.MonitorReport{Monitors: []scheduler.MonitorProfile{*p}})
	}
	return report
}

// refuse ends the search because of how the monitor is set up. It returns false.
func (m *Monitor) refuse(t *Thread, format string, args ...any) bool {
	t.Refuse(fmt.Sprintf("the monitor %q ", m.name.Text) + fmt.Sprintf(format, args...))
	return false
}

// enlist makes the monitor a member of the composition. Like all that builds
// on it, it reports false if it has refused the thread.
func (m *Monitor) enlist(t *Thread) bool {
	state := &m.kernel.monitoring
	if m.kernel.threads.used > 1 {
		return m.refuse(t, "is composed too late: set monitors up before starting any thread or process")
	}
	if m.profile != nil {
		return true
	}
	state.composed = cmp.Or(state.composed, new(composition))
	if slices.ContainsFunc(state.composed.members, func(o *Monitor) bool { return o.name.Text == m.name.Text }) {
		return m.refuse(t, "has the name of another: the report needs a name for each")
	}
	at := slices.IndexFunc(state.profiles, func(p *scheduler.MonitorProfile) bool { return p.Name == m.name.Text })
	if at < 0 {
		at, state.profiles = len(state.profiles), append(state.profiles, &scheduler.MonitorProfile{Name: m.name.Text})
	}
	m.profile, state.composed.members = state.profiles[at], append(state.composed.members, m)
	return true
}

// Guarantees states that the monitor raises an alarm when these properties are violated, and only then.
func (m *Monitor) Guarantees(t *Thread, properties ...string) bool {
	if !m.enlist(t) {
		return false
	}
	m.profile.Guarantees = including(m.profile.Guarantees, properties...)
	return true
}

// Assumes states that the monitor's guarantees are for executions that have these properties.
func (m *Monitor) Assumes(t *Thread, properties ...string) bool {
	if !m.enlist(t) {
		return false
	}
	m.profile.Assumes = including(m.profile.Assumes, properties...)
	return m.checkReference(t)
}

func including[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

func (m *Monitor) state() scheduler.Resource { return m.resource(0, 0) }

// involve adds to a footprint all that can come of running one of the monitor's handlers.
func (m *Monitor) involve(c *call) {
	if m.runs() {
		m.engage(c)
	} else {
		c.read(m.state())
	}
}

// engage is involve for a monitor that is known to run.
func (m *Monitor) engage(c *call) {
	c.write(m.state())
	for _, source := range m.sources {
		c.read(source.state())
	}
	for _, follower := range m.followers {
		follower.involve(c)
	}
}

// involveAlarm adds to a footprint an alarm that no handler raises. As a finding, that orders nothing.
func (m *Monitor) involveAlarm(c *call) {
	if judged := m.isJudged(); judged || m.host != "" {
		c.use(m.state(), judged && m.runs())
	}
}
