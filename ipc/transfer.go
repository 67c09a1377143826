package ipc

import "time"

// The directions of a transfer, as they index deadlines and timeouts.
const inward, outward = 0, 1

// A patience is what decides how long a transfer waits.
type patience struct {
	fd        FD
	direction uint8
	dontWait  bool
	began     time.Duration
}

func (t *Thread) patience(fd FD, direction uint8, flags int) patience {
	return patience{fd, direction, flags&MessageDontWait != 0, t.kernel.clock.now}
}

// begin finds the descriptor, and tells the call how long it may wait.
func (p patience) begin(c *call) (*slot, Errno) {
	s := c.slot(p.fd)
	switch {
	case s == nil:
		return nil, p.lostDescriptor(c)
	case p.fd.managed() && c.until(s.deadlines[p.direction]):
		return nil, ETIMEDOUT
	case p.fd.managed() || s.isConsole():
	case p.dontWait || s.description.isNonblocking(c):
		c.waits = false
	default:
		if socket, ok := s.description.channel.(*socket); ok {
			c.read(s.description.state())
			c.untilAfter(p.began, socket.timeout(p.direction))
		}
	}
	return s, 0
}

// outcome tells a transfer that would wait from one that has passed a deadline of Go's.
func (p patience) outcome(s *slot, errno Errno) Errno {
	if errno == ETIMEDOUT && (!p.fd.managed() || s.deadlines[p.direction] == Never) {
		return EAGAIN
	}
	return errno
}

// untilAfter gives the call a timeout, unless that is 0.
func (c *call) untilAfter(began, timeout time.Duration) {
	if c.config.AnyTimers {
		began = c.clock.now // the call never waits, so it begins as it is taken
	}
	if timeout > 0 {
		c.until(began + min(timeout, Never-began))
	}
}

// Read posts a read of at most size bytes. [Thread.Data] returns them; none means the end.
func (t *Thread) Read(fd FD, size int) {
	p := t.patience(fd, inward, 0)
	t.syscall("read", int(fd.Number), func(c *call) (int64, Errno) {
		s, errno := p.begin(c)
		if errno != 0 {
			return 0, errno
		}
		ch := s.description.channel
		data, errno := ch.read(c, size)
		return c.gave(ch, data, p.outcome(s, errno))
	})
}

// gave concludes a read.
func (c *call) gave(ch channel, data []byte, errno Errno) (int64, Errno) {
	if c.commits() {
		c.thread.data = data
	}
	switch {
	case errno != 0:
	case len(data) == 0:
		c.show("end of file")
	default:
		if c.moved(ReadEvent, ch, data); c.process.residue != nil {
			c.judgeInput(ch)
		}
		if c.tracksStale() {
			c.trackRead(ch, data)
		}
	}
	return int64(len(data)), errno
}

func (c *call) moved(kind EventKind, ch channel, data []byte) {
	if c.showBytes(data); c.watched(kind) {
		e := Event{Kind: kind, Text: string(data)}
		ch.locate(&e)
		c.announce(e)
	}
}

// Write posts a write, whose result is the number of bytes taken. More than a
// buffer holds go in several steps. The data must not change until it is done.
// If the result falls short, or is an error, the answer is a bool: whether SIGPIPE is due.
func (t *Thread) Write(fd FD, data []byte) {
	t.writeOn("write", t.patience(fd, outward, 0), data, 0, nil)
}

// writeOn posts the rest of a write, or of a send if there is an envelope.
func (t *Thread) writeOn(verb string, p patience, data []byte, done int, e *envelope) {
	t.syscall(verb, int(p.fd.Number), func(c *call) (int64, Errno) {
		c.resumes = done > 0
		write := (*call).writeSome
		if c.host != nil && p.fd.managed() {
			write = (*call).writeWhole
		}
		n, errno := write(c, p, data[done:], e)
		switch {
		case !c.commits():
		case errno != 0:
			t.answer = errno == EPIPE && !keepsBoundaries(c.process.table.find(p.fd))
		case c.fault != 0 && (!p.fd.managed() || c.fault.kind() == faultFullDisk): // Go's own writes go on with the rest
			t.answer = false
		case done+n < len(data) && t.state == live:
			t.writeOn(verb, p, data, done+n, e.sequel())
			t.answer = false // should a signal end the rest
		}
		if errno != 0 && done == 0 {
			return 0, errno
		}
		return int64(done + n), 0
	})
	if t.kernel.host == nil { // a test may well write what differs between runs, such as an address
		t.call.Digest = hashText(data[done:])
	}
}

func keepsBoundaries(s *slot) bool {
	socket, ok := s.description.channel.(*socket)
	return ok && socket.form != SocketStream
}

func (c *call) writeSome(p patience, data []byte, e *envelope) (n int, errno Errno) {
	s, errno := p.begin(c)
	if errno != 0 {
		return 0, errno
	}
	ch := s.description.channel
	if e == nil {
		n, errno = ch.write(c, data)
	} else if socket, ok := ch.(*socket); ok {
		n, errno = socket.send(c, data, e)
	} else {
		return 0, ENOTSOCK
	}
	if n > 0 && !s.isConsole() {
		if c.moved(WriteEvent, ch, data[:n]); c.tracksStale() {
			c.trackWrite(ch, data[:n], e)
		}
	}
	return n, p.outcome(s, errno)
}
