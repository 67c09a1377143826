package vs

import (
	"fmt"

	"github.com/vscheck/vscheck/ipc"
)

type (
	// An Event is something that a process has done: a call of the modelled
	// kernel that succeeded, or what a wrapper has announced.
	Event = ipc.Event
	// An EventKind is one of the kernel's kinds, or any other text given to [Announce].
	EventKind = ipc.EventKind
)

// The kernel's kinds of event.
const (
	Connect = ipc.ConnectEvent
	Accept  = ipc.AcceptEvent
	Open    = ipc.OpenEvent
	Read    = ipc.ReadEvent
	Write   = ipc.WriteEvent
	Exec    = ipc.ExecEvent
	Chroot  = ipc.ChrootEvent
	Log     = ipc.LogEvent
	Exit    = ipc.ExitEvent
	Close   = ipc.CloseEvent
	Killed  = ipc.KilledEvent
)

// Announce is a step that monitors see as an event of this kind.
func Announce(kind EventKind, text string, value any) {
	t := current()
	t.Announce(kind, text, value)
	t.Park()
}

// A Monitor is a state machine that observes events, so that the code under
// inspection needs no hooks. The events that it handles are tried in every
// order in which they can occur, so it pays to match narrowly.
//
// Its state is whatever variables its handlers close over; threads must leave
// them alone. Handlers may call its methods and use [Published] values, and no other part of the model.
// A harness gives all monitors their rules before it starts a thread or a process.
type Monitor struct {
	binding
	name  string
	model *ipc.Monitor
}

// NewMonitor returns a monitor. Its findings begin with the name.
func NewMonitor(name string) *Monitor {
	k := current().Kernel()
	return &Monitor{binding{k.Execution()}, name, k.NewMonitor(name)}
}

// Never makes a finding of each event of this kind for which bad is true. It
// has no state and orders nothing; bad must be pure, as [Monitor.When] says.
func Never(name string, kind EventKind, bad func(Event) bool) {
	NewMonitor(name).observe(kind, bad, nil)
}

// On handles every event of a kind.
func (m *Monitor) On(kind EventKind, handle func(Event)) { m.When(kind, nil, handle) }

// When handles the events of a kind that match. The search also asks match
// about steps that it does not take, so it must change nothing, and may look
// only at the event and at what was fixed before any thread was started.
func (m *Monitor) When(kind EventKind, match func(Event) bool, handle func(Event)) {
	if handle == nil {
		panic("vs: the monitor " + m.name + " is given a nil handler")
	}
	m.observe(kind, match, handle)
}

func (m *Monitor) observe(kind EventKind, match func(Event) bool, handle func(Event)) {
	t := current()
	if m.check(t, "the monitor"); !m.model.Observe(t, kind, match, handle) {
		t.Park()
	}
}

// AtEnd calls handle after each complete execution that has no other finding.
func (m *Monitor) AtEnd(handle func()) {
	m.check(current(), "the monitor")
	m.model.AtEnd(handle)
}

// Assert makes a finding of kind monitor, unless ok. It is for handlers.
func (m *Monitor) Assert(ok bool, format string, args ...any) {
	if m.inHandler("Assert", false); !ok {
		m.model.Violate(fmt.Sprintf(format, args...))
	}
}

// Reached is [Reached] for handlers.
func (m *Monitor) Reached(goal string) {
	m.inHandler("Reached", false)
	m.model.Reached(goal)
}

// Print adds a line to the execution's output, as if the thread of the event in
// hand had written it to [Stdout].
func (m *Monitor) Print(format string, args ...any) {
	m.inHandler("Print", true)
	m.model.Output(fmt.Appendf(nil, format+"\n", args...))
}

// Owe records that the process of the event in hand owes a response. It is a
// finding if that process exits, or the execution completes, before
// [Monitor.Settle]. A response by another process is for [Monitor.AtEnd] to judge.
func (m *Monitor) Owe(what string) {
	m.inHandler("Owe", true)
	m.model.Owe(what)
}

// Settle cancels one such debt of the process of the event in hand, if it has one.
func (m *Monitor) Settle(what string) {
	m.inHandler("Settle", true)
	m.model.Settle(what)
}

func (m *Monitor) inHandler(method string, needsEvent bool) {
	if running, hasEvent := m.model.Handling(); !running || needsEvent && !hasEvent {
		panic(fmt.Sprintf("vs: %s of the monitor %s is called outside its handlers", method, m.name))
	}
}
