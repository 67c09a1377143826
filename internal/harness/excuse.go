package harness

import "bytes"

// After a fault that a program cannot hide, it may refuse service. It may not grant what it should refuse.

// goingWithout is givingUp for an answer or a connection that has not come, which such a fault excuses.
func (c *client) goingWithout() func(a *actor, format string, args ...any) {
	giveUp, here, closing := c.givingUp(), len(c.script), c.closing
	return func(a *actor, format string, args ...any) {
		if !a.Kernel().Harmed() {
			giveUp(a, format, args...)
			return
		}
		a.Yield()
		a.next = a.last + *closing - here
	}
}

// hasRepeat reports whether the datagram that has just come may be a fault's copy of the last.
func (a *actor) hasRepeat() bool {
	last := a.datagram
	a.datagram = a.Data()
	return a.Kernel().Harmed() && bytes.Equal(last, a.datagram)
}
