package ipc

import "math"

// The fault reset cuts a TCP connection, as if both ends had been sent RST. Each end can read what has
// arrived, and gets ECONNRESET once; after that, reads find the end and writes give EPIPE.
// While the fault is on, every use of a connection reads whether it has been cut.

// edgesOfCut is more than any count of edges before it.
const edgesOfCut = math.MaxInt32

func (e *endpoint) isCut(c *call) bool {
	if c.faults&faultReset == 0 || !e.tcp {
		return false
	}
	c.read(e.in.resource(streamCut, 0))
	return e.in.cut
}

func (e *endpoint) cut(c *call) {
	for _, s := range [...]*stream{e.in, e.out} {
		if c.write(s.resource(streamCut, 0)); c.commits() {
			s.cut = true
		}
	}
}

// suffersReset offers the fault to a transfer, which must give ECONNRESET if it strikes.
func (e *endpoint) suffersReset(c *call) bool {
	if c.faults&faultReset == 0 || !e.tcp || e.knowsOfLoss(c) || !c.suffers(faultReset) {
		return false
	}
	e.cut(c)
	return e.tell(c)
}

func (e *endpoint) takeAfterCut(c *call, size int, peek bool) (got delivery, errno Errno) {
	switch c.read(e.in.head()); {
	case len(e.in.data) > 0:
		return e.in.take(c, size, peek)
	case e.tell(c):
		return got, ECONNRESET
	}
	return got, 0
}

// writeAfterCut leaves the news for the next call, if this one has a count to give.
func (e *endpoint) writeAfterCut(c *call) Errno {
	if c.resumes || e.tell(c) {
		return ECONNRESET
	}
	return EPIPE
}

// abort concludes an accept whose connection is reset.
func (b *backlog) abort(c *call, next *socket) Errno {
	next.cut(c)
	if next.description.first.drop(c); c.commits() {
		b.accepted++
	}
	return ECONNABORTED
}
