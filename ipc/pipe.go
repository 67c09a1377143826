package ipc

import (
	"cmp"

	"github.com/vscheck/vscheck/scheduler"
)

// An endpoint is one end of a pipe, a terminal or a connection.
type endpoint struct {
	description *description
	kind        uint32  // as a mode's type
	in, out     *stream // a pipe's end has one
	tcp         bool
	toldOfLoss  bool // a socket has had its one warning that the peer is gone
}

func (e *endpoint) fault() scheduler.Resource { return e.description.resource(descriptionFault, 0) }

func (e *endpoint) read(c *call, size int) ([]byte, Errno) {
	got, errno := e.take(c, size, false)
	return got.bytesOnly(c), errno
}

func (e *endpoint) take(c *call, size int, peek bool) (got delivery, errno Errno) {
	switch {
	case e.in == nil:
		return got, EBADF
	case size == 0:
		return got, 0
	case e.isCut(c):
		return e.takeAfterCut(c, size, peek)
	case e.suffersReset(c):
		if c.commits() {
			e.in.data = nil // those bytes never came
		}
		return got, ECONNRESET
	}
	got, errno = e.in.take(c, size, peek)
	if len(got.data) == 0 && errno == 0 && !e.in.deaf && !e.in.shut && e.wasReset() && e.tell(c) {
		return got, ECONNRESET
	}
	return got, errno
}

// wasReset reports whether a peer that is gone left bytes unread, was never accepted, or would not linger.
func (e *endpoint) wasReset() bool {
	if e.kind != TypeSocket {
		return false
	}
	peer := e.out.reader
	return len(e.out.data) > 0 || peer.first.holder == nil || e.tcp && peer.channel.(*socket).aborts()
}

// tell reports whether the socket learns only now that its peer is gone.
func (e *endpoint) tell(c *call) bool {
	news := !e.toldOfLoss
	if c.use(e.fault(), news); c.commits() {
		e.toldOfLoss = true
	}
	return news
}

// takesMore reports whether the other end is open, and has not shut itself to input.
func (e *endpoint) takesMore(c *call) bool {
	if e.out.refusing {
		c.read(e.out.tail())
		return false
	}
	return e.out.reader.reach(c)
}

func (e *endpoint) write(c *call, data []byte) (int, Errno) {
	switch {
	case e.out == nil:
		return 0, EBADF
	case len(data) == 0:
		return 0, 0
	}
	c.read(e.out.shutToken())
	switch {
	case e.out.shut:
		return 0, EPIPE
	case e.isCut(c):
		return 0, e.writeAfterCut(c)
	case !c.resumes && e.suffersReset(c):
		return 0, ECONNRESET
	case e.takesMore(c):
		return e.out.write(c, data)
	case !e.tcp || !e.tell(c):
		return 0, EPIPE
	case e.out.refusing || !e.wasReset():
		// TCP takes the bytes, and hears of the loss in reply to them.
		return min(len(data), socketCapacity), 0
	case e.in.shut:
		return 0, EPIPE
	}
	return 0, ECONNRESET
}

func (e *endpoint) ready(c *call, writing bool) bool {
	switch {
	case e.isCut(c):
		return true
	case writing:
		return e.out != nil && e.out.writable(c)
	case e.in == nil:
		return e.out.reader.closed(c, true) // an error counts as input
	}
	return e.in.readable(c)
}

func (e *endpoint) shows(c *call, one Events) bool {
	switch {
	case e.isCut(c):
		return one != Failed || !e.knowsOfLoss(c)
	case e.out == nil:
		return one == Readable && e.in.holdsData(c) || one == HungUp && e.in.writer.closed(c, true)
	case e.in == nil:
		return one == Writable && e.out.hasRoom(c, atomicWrite) || one == Failed && e.out.reader.closed(c, true)
	case one == Readable || one == Writable:
		return e.ready(c, one == Writable)
	case one == PeerShut:
		return e.inputEnded(c)
	case one == HungUp && e.outputEnded(c) && e.inputEnded(c):
		return true
	case e.cannotBeReset(c):
		return false
	case one == HungUp:
		return e.in.writer.closed(c, true) && (!e.tcp || e.wasReset() || e.knowsOfLoss(c))
	}
	return e.pendingError(c) != 0
}

// cannotBeReset reports, while offering, that the peer's close would be an orderly one in
// every equivalent schedule. A poll that finds bytes then does not race with it.
func (e *endpoint) cannotBeReset(c *call) bool {
	if c.mode != offering || !e.tcp {
		return false
	}
	peer, sent := e.out.reader, e.out.writes.sum()
	c.read(e.out.tail())
	return !e.knowsOfLoss(c) && !peer.channel.(*socket).aborts() && (peer.listener == nil || c.offer.Follows(peer.accepted)) &&
		(sent == 0 || c.offer.Follows(e.out.resource(streamRead, e.out.reads.reaching(sent))))
}

func (e *endpoint) inputEnded(c *call) bool {
	c.read(e.in.head())
	return e.in.deaf || e.in.ended(c)
}

func (e *endpoint) outputEnded(c *call) bool {
	if c.read(e.out.shutToken()); e.tcp {
		return e.out.shut
	}
	c.read(e.out.tail())
	return e.out.shut || e.out.refusing
}

func (e *endpoint) knowsOfLoss(c *call) bool {
	c.read(e.fault())
	return e.toldOfLoss
}

// pendingError is what a connection would give for SO_ERROR.
func (e *endpoint) pendingError(c *call) Errno {
	switch {
	case e.isCut(c):
		if !e.knowsOfLoss(c) {
			return ECONNRESET
		}
	case e.kind != TypeSocket || !e.in.writer.closed(c, true):
	case !e.wasReset():
		if e.tcp && e.knowsOfLoss(c) {
			return EPIPE
		}
	case e.knowsOfLoss(c):
	case e.tcp && e.in.shut:
		return EPIPE
	default:
		return ECONNRESET
	}
	return 0
}

func (e *endpoint) edges(c *call, writing bool) int {
	switch {
	case e.isCut(c):
		return edgesOfCut
	case writing && e.out != nil:
		c.read(e.out.tail())
		return e.out.stalls
	case writing || e.in == nil:
		return 0
	}
	if e.in.readWrites(c); e.in.ended(c) {
		return len(e.in.writes) + 1
	}
	return len(e.in.writes)
}

func (e *endpoint) unread(c *call) (int, Errno) {
	s := cmp.Or(e.in, e.out)
	e.isCut(c) // which may drop bytes
	c.read(s.head())
	s.readWrites(c)
	return len(s.data), 0
}

func (e *endpoint) openFlags() int {
	switch {
	case e.out == nil:
		return OpenRead
	case e.in == nil:
		return OpenWrite
	}
	return OpenReadWrite
}

func (e *endpoint) status(*call) FileStatus { return FileStatus{Mode: e.kind | 0o600, Links: 1} }

func (e *endpoint) label(k *Kernel) string {
	if e.kind == TypeDevice {
		return "terminal"
	}
	if e.in != nil {
		return k.objectName(e.in.number)
	}
	return k.objectName(e.out.number)
}

func (e *endpoint) locate(event *Event) {
	if event.Object = "pipe"; e.kind == TypeDevice {
		event.Object = "terminal"
	}
}

// A Mode is how a call opens its descriptors.
type Mode struct{ CloseOnExec, Nonblocking bool }

// install makes a free number refer to a description that nobody holds yet. The call must be committing.
func (c *call) install(number int32, d *description, mode Mode) FD {
	d.nonblocking = mode.Nonblocking
	return c.fill(number, &d.first, mode.CloseOnExec)
}

// postOpening posts a call that opens one descriptor.
func (t *Thread) postOpening(verb string, mode Mode, open func(c *call) *description) {
	t.syscall(verb, 0, func(c *call) (int64, Errno) {
		number, errno := c.free(0)
		if c.show("as %d", number); errno != 0 || !c.commits() {
			return 0, errno
		}
		return c.install(number, open(c), mode).result(), 0
	})
}

// postPair posts a call that opens two.
func (t *Thread) postPair(verb string, mode Mode, open func(c *call) (a, b *description)) {
	t.syscall(verb, 0, func(c *call) (int64, Errno) {
		first, errno := c.free(0)
		if errno != 0 {
			return 0, errno
		}
		second, errno := c.free(first + 1)
		if c.show("as %d and %d", first, second); errno != 0 || !c.commits() {
			return 0, errno
		}
		a, b := open(c)
		t.answer = [2]FD{c.install(first, a, mode), c.install(second, b, mode)}
		return 0, 0
	})
}

// Pipe posts pipe. The answer is a [2]FD: the end for reading, and that for writing.
func (t *Thread) Pipe(closeOnExec bool) { t.PipeWith(Mode{CloseOnExec: closeOnExec}) }

// PipeWith posts pipe2, which answers as [Thread.Pipe] does.
func (t *Thread) PipeWith(mode Mode) {
	t.postPair("pipe", mode, func(c *call) (_, _ *description) {
		a, b := c.newEndpoint(TypePipe), c.newEndpoint(TypePipe)
		a.in = c.newStream("pipe", pipeCapacity, b.description, a.description)
		b.out = a.in
		return a.description, b.description
	})
}

// OpenTerminal posts the opening of a terminal with no line discipline. The
// answer is a [2]FD: each gives what is written to the other.
func (t *Thread) OpenTerminal(closeOnExec bool) {
	t.postPair("open terminal", Mode{CloseOnExec: closeOnExec}, func(c *call) (_, _ *description) {
		a, b := c.newEndpoint(TypeDevice), c.newEndpoint(TypeDevice)
		c.join(a, b, pipeCapacity)
		return a.description, b.description
	})
}

func (k *Kernel) newEndpoint(kind uint32) *endpoint {
	e := &endpoint{kind: kind}
	e.description = k.newDescription(e)
	return e
}

func (k *Kernel) join(a, b *endpoint, capacity int) {
	a.in = k.newStream("stream", capacity, b.description, a.description)
	b.in = k.newStream("stream", capacity, a.description, b.description)
	a.out, b.out = b.in, a.in
}
