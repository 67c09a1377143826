package ipc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// Where there is a reference, an alarm is no finding, but part of its monitor's
// state. A complete execution is judged by which monitors have one.

// An alarmRaised is a monitor's first alarm in an execution.
type alarmRaised struct {
	message, site string
	class         scheduler.Class
	step          moment // without a thread if it came at the end
}

// Reference makes the monitor a part of the property against which all others are judged.
func (m *Monitor) Reference(t *Thread) bool {
	if !m.enlist(t) {
		return false
	}
	c := m.kernel.monitoring.composed
	m.reference, m.profile.Reference, c.references = t.body.Site(), true, including(c.references, m)
	return !slices.ContainsFunc(c.members, func(member *Monitor) bool { return !member.checkReference(t) })
}

func (m *Monitor) isReference() bool {
	return slices.Contains(m.kernel.monitoring.composed.references, m)
}

// checkReference refuses what would make the judgement mean nothing.
func (m *Monitor) checkReference(t *Thread) bool {
	switch peeked := slices.IndexFunc(m.sources, (*Monitor).isReference); {
	case !m.isReference() && peeked >= 0:
		return m.refuse(t, "reads a value of the reference %q, by which it is judged", m.sources[peeked].name.Text)
	case m.isReference() && (m.host != "" || len(m.profile.Assumes) > 0):
		return m.refuse(t, "is a reference, which sees everything: it can have no host and no assumption")
	}
	return true
}

func (m *Monitor) isJudged() bool {
	c := m.kernel.monitoring.composed
	return c != nil && len(c.references) > 0
}

// keepAlarm reports whether there is a reference, and so keeps the alarm for the end.
func (m *Monitor) keepAlarm(class scheduler.Class, message, site string) bool {
	if !m.isJudged() {
		return false
	}
	if state := &m.kernel.monitoring; m.alarm == nil {
		m.alarm = &alarmRaised{message: m.name.Text + ": " + message, site: cmp.Or(m.Site, site), class: class}
		if state.thread != nil {
			m.alarm.step = state.thread.now()
		}
		state.composed.raised = append(state.composed.raised, m)
	}
	return true
}

// judge compares the alarms of a complete execution with the references' violations.
func (c *composition) judge() *scheduler.Finding {
	// The order of the alarms may differ between equivalent schedules, and that of the monitors cannot.
	slices.SortFunc(c.raised, func(a, b *Monitor) int { return cmp.Compare(a.number, b.number) })
	var violated, alarmed *Monitor
	for _, m := range c.raised {
		if m.profile != nil {
			m.profile.Raised = true
		}
		if m.isReference() {
			violated = cmp.Or(violated, m)
		} else {
			alarmed = cmp.Or(alarmed, m)
		}
	}
	for _, m := range c.references {
		m.profile.Held = m.profile.Held || violated == nil
	}
	switch {
	case violated != nil && alarmed == nil:
		f := violated.alarm.finding(scheduler.MissedAlarm, "violation", violated.reference)
		f.Class = violated.alarm.class
		return f
	case violated == nil && alarmed != nil:
		return alarmed.alarm.finding(scheduler.FalseAlarm, "alarm", alarmed.alarm.site)
	}
	return nil
}

func (a *alarmRaised) finding(what, role, site string) *scheduler.Finding {
	f := &scheduler.Finding{Kind: scheduler.Monitor, Message: fmt.Sprintf("%s: %s", what, a.message), At: site}
	if a.step.thread != nil {
		f.Marks = []scheduler.Mark{a.step.as(role)}
	}
	return f
}
