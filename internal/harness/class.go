package harness

import (
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// readClass reads the harm that a failure does, which is "" if the file does not say.
func readClass(v value) scheduler.Class {
	return scheduler.Class(v.Word(string(scheduler.Vulnerability), string(scheduler.DenialOfService), string(scheduler.FailedLoad)))
}

// givingUp returns how the next instruction fails. After a failure that has a
// class, the script goes on from where it is done with the connection.
func (c *client) givingUp() func(a *actor, format string, args ...any) {
	class, here, closing := c.harm, len(c.script), c.closing
	return func(a *actor, format string, args ...any) {
		a.disappoint(class, format, args...)
		a.next = a.last + *closing - here
	}
}

func (r *rule) violate(m *ipc.Monitor, message string) {
	if r.class == "" {
		m.Violate(message)
	} else {
		m.Disappoint(r.class, message)
	}
}
