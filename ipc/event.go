package ipc

import (
	"fmt"
	"slices"
	"strings"
)

// An EventKind is a class of events. Wrappers may announce kinds of their own.
type EventKind string

// The kernel's own events. Only a call that succeeds is one.
const (
	ConnectEvent EventKind = "connect"
	AcceptEvent  EventKind = "accept"
	OpenEvent    EventKind = "open"
	ReadEvent    EventKind = "read"
	WriteEvent   EventKind = "write"
	ExecEvent    EventKind = "exec"
	ChrootEvent  EventKind = "chroot"
	LogEvent     EventKind = "log"
	ExitEvent    EventKind = "exit"

	// The texts of these two are such as no harness announces.

	// CloseEvent is the end of the last descriptor, in any process, of an open file, socket or end of a pipe.
	CloseEvent EventKind = kernelKind + "close"
	// KilledEvent follows the ExitEvent of a process that a signal has killed. Its text is the signal's name.
	KilledEvent EventKind = kernelKind + "killed"
)

const kernelKind = "kernel:"

// An Event is something that monitors can observe. It shows the process as it was before the step.
type Event struct {
	Kind EventKind

	Process  string // the name that it was started with
	Program  string // the path of the last exec, if there has been one
	PID      int
	UID, GID int    // the effective ones
	Groups   []int  // the supplementary ones
	Root     string // the path of its root directory

	// Object is a file's path from the real root, a socket's peer as "ip:port", or the tag of a log line.
	Object string
	Local  string   // a socket's own "ip:port"
	Text   string   // the bytes read or written, the log line, or what was announced
	Args   []string // of an exec
	Status int      // of an exit
	Value  any      // that was announced

	thread *Thread
}

// Callers lists the user's functions that led to the event, innermost first. It
// works only while the event is being handled, and only for Go.
func (e Event) Callers() []string { return e.thread.callers() }

// watched reports whether any monitor observes this kind of event.
func (c *call) watched(kind EventKind) bool {
	return slices.ContainsFunc(c.monitoring.rules, func(r rule) bool { return r.kind == kind })
}

// announce shows an event to the monitors, in the step that it belongs to.
func (c *call) announce(e Event) {
	if c.mode != offering && !c.commits() || !c.watched(e.Kind) {
		return
	}
	p := c.process
	e.Process, e.Program, e.PID, e.thread = p.main.plainName(), p.program, p.pid, c.thread
	e.UID, e.GID, e.Groups, e.Root = p.users.Effective, p.groups.Effective, p.supplementary, "/"
	if p.root != nil {
		c.read(treeResource)
		e.Root = p.root.path
	}
	for i := range c.monitoring.rules {
		if r := &c.monitoring.rules[i]; r.kind == e.Kind {
			r.observe(c, e)
		}
	}
}

// announceClose is the monitors' part in letting go of a reference. While any of them
// watches for closes, those of one description are ordered, so that one is the last.
func (r *reference) announceClose(c *call) {
	d := r.description
	if !c.watched(CloseEvent) {
		return
	}
	c.write(d.resource(descriptionHolders, 0))
	c.read(d.state())
	// A footprint cannot go by the count, since one step may drop several references.
	if last := d.open == 1 && !r.dropped && d.first.holder != nil; last || c.mode == offering {
		e := Event{Kind: CloseEvent}
		d.channel.locate(&e)
		c.announce(e)
	}
}

// Announce posts an event, and nothing else.
func (t *Thread) Announce(kind EventKind, text string, value any) {
	t.syscallOn("announce", text, func(c *call) (int64, Errno) {
		c.about(string(kind))
		c.show("%s", text)
		c.announce(Event{Kind: kind, Text: text, Value: value})
		return 0, 0
	})
}

// Log posts a line for the system's log, which only monitors and traces read.
// The event's value is the priority, an int.
func (t *Thread) Log(priority int, tag, line string) {
	t.syscallOn("syslog", line, func(c *call) (int64, Errno) {
		if c.mode == describing {
			c.step.Object, c.step.Value = tag, formatValue(line)
		}
		c.announce(Event{Kind: LogEvent, Object: tag, Text: line, Value: priority})
		return 0, 0
	})
}

// String puts the event in a few words.
func (e Event) String() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %s", strings.TrimPrefix(string(e.Kind), kernelKind), e.Object))
	switch {
	case e.Text != "":
		text += " " + formatValue(e.Text)
	case e.Kind == ExitEvent:
		text += fmt.Sprint(" with status ", e.Status)
	}
	return fmt.Sprintf("%s by %s, as user %d", text, e.Process, e.UID)
}
