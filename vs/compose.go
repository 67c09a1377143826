package vs

import "github.com/vscheck/vscheck/ipc"

// Like its rules, all that composes a monitor with others is said before any thread or process starts.

// Guarantees states that the monitor raises an alarm when one of these properties
// is violated. A property is a name, for the report and for [Monitor.Assumes].
func (m *Monitor) Guarantees(properties ...string) {
	m.compose(func(t *ipc.Thread) bool { return m.model.Guarantees(t, properties...) })
}

// Assumes states that the monitor can be trusted only while these properties
// hold. The report and the verdict name each that no other monitor covers.
func (m *Monitor) Assumes(properties ...string) {
	m.compose(func(t *ipc.Thread) bool { return m.model.Assumes(t, properties...) })
}

// HostIn has the monitor run only from the start of a process until that exits,
// is killed or calls exec. The host is the name given to [Fork] or [Start], or
// the path of a program that a process execs. It may be started only once.
func (m *Monitor) HostIn(host string) {
	m.compose(func(t *ipc.Thread) bool { return m.model.HostIn(t, host) })
}

// Reference makes the monitor the truth against which all others are judged.
// No alarm is then a finding in itself. A complete execution has a false alarm
// if only the others raise one, and a missed alarm if only references do.
func (m *Monitor) Reference() { m.compose(m.model.Reference) }

// Reads lets the monitor's handlers get these values. Its events are then
// tried in every order with those of the monitors that publish them.
func (m *Monitor) Reads(values ...AnyPublished) {
	for _, value := range values {
		m.compose(func(t *ipc.Thread) bool { return m.model.Reads(t, value.publication(t)) })
	}
}

// OnChange is [Monitor.Reads], and also calls handle once after each step that
// changes any of the values. Such reactions must not form a cycle.
func (m *Monitor) OnChange(handle func(), values ...AnyPublished) {
	if handle == nil || len(values) == 0 {
		panic("vs: OnChange of the monitor " + m.name + " needs a handler and a value")
	}
	m.compose(func(t *ipc.Thread) bool {
		var models []*ipc.Publication
		for _, value := range values {
			models = append(models, value.publication(t))
		}
		return m.model.React(t, handle, models...)
	})
}

func (m *Monitor) compose(accepted func(*ipc.Thread) bool) {
	t := current()
	if m.check(t, "the monitor"); !accepted(t) {
		t.Park()
	}
}

// A Published is a value that one monitor sets and others read. Only handlers may use
// it. It must not point to anything that changes: the search would not know of that.
type Published[T comparable] struct {
	binding
	model *ipc.Publication
}

// AnyPublished is a [Published] of any type.
type AnyPublished interface {
	publication(*ipc.Thread) *ipc.Publication
}

// Publish gives a monitor a value that others can read.
func Publish[T comparable](m *Monitor, name string, initial T) *Published[T] {
	p := &Published[T]{binding: m.binding}
	m.compose(func(t *ipc.Thread) bool {
		p.model = m.model.Publish(t, name, initial)
		return p.model != nil
	})
	return p
}

func (p *Published[T]) publication(t *ipc.Thread) *ipc.Publication {
	p.check(t, "the published value")
	return p.model
}

// Set changes the value, in a handler of its own monitor. Others see the
// change once all handlers of the step's events have run.
func (p *Published[T]) Set(value T) { p.model.Set(value) }

// Get returns the value, in a handler of its own monitor or of one that [Monitor.Reads] it.
func (p *Published[T]) Get() T {
	value, _ := p.model.Get()
	typed, _ := value.(T) // which fails only for a nil interface
	return typed
}

// Live reports whether the value's monitor runs. If not, [Published.Get] gives the last that it had.
func (p *Published[T]) Live() bool {
	_, live := p.model.Get()
	return live
}
