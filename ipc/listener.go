package ipc

import (
	"cmp"
	"net/netip"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A backlog is a listener's queue of connections.
type backlog struct {
	object
	capacity int
	arrived  []*socket // all that ever have
	accepted int
}

const (
	backlogHead     = iota // written by accepts
	backlogTail            // written by connects
	backlogArrived         // token n is written by the n-th connect
	backlogAccepted        // and this by the n-th accept
)

// MaxBacklog is the largest backlog, as Linux's somaxconn.
const MaxBacklog = 4096

func (b *backlog) head() scheduler.Resource { return b.resource(backlogHead, 0) }
func (b *backlog) tail() scheduler.Resource { return b.resource(backlogTail, 0) }

func (b *backlog) ready(c *call) bool {
	c.read(b.head())
	c.need(b.resource(backlogArrived, b.accepted))
	return b.accepted < len(b.arrived)
}

// Listen posts listen.
func (t *Thread) Listen(fd FD, length int) {
	drawn := t.draw()
	t.onSocket("listen", fd, func(c *call, s *socket) (int64, Errno) {
		door := Address{s.Family, s.Local, s.wholePath}
		switch {
		case s.inbox != nil:
			return 0, EOPNOTSUPP
		case s.in != nil, s.Family == FamilyUnix && s.LocalPath == "":
			return 0, EINVAL
		case s.has(optionReuseAddress) && s.Local.IsValid():
			if errno := s.contend(c, s.Local); errno != 0 {
				return 0, errno
			}
		case s.tcp:
			s.bindAnywhere(c, drawn)
		}
		s.openDoor(c, door)
		if c.write(s.description.state()); !c.commits() {
			return 0, 0
		}
		if s.backlog == nil {
			s.backlog, s.description.lasting = new(backlog), true
			c.register(&s.backlog.object, "backlog", Name{})
			s.backlog.self = s.backlog
		}
		s.backlog.capacity, s.owner = int(min(uint(length), MaxBacklog))+1, c.identity()
		return 0, 0
	})
}

// stopListening resets the connections that wait to be accepted.
func (s *socket) stopListening(c *call) {
	c.write(s.description.state())
	for _, waiting := range s.backlog.arrived[s.backlog.accepted:] {
		waiting.description.first.drop(c)
	}
	if c.commits() {
		s.backlog = nil
	}
}

// Accept posts accept. See [FDOf]; the answer is the new socket's [Addresses].
func (t *Thread) Accept(fd FD, closeOnExec bool) { t.AcceptWith(fd, Mode{CloseOnExec: closeOnExec}) }

// AcceptWith posts accept4, which answers as [Thread.Accept] does.
func (t *Thread) AcceptWith(fd FD, mode Mode) {
	t.awaitOnSocket("accept", t.patience(fd, inward, 0), func(c *call, s *socket) (int64, Errno) {
		b := s.backlog
		switch {
		case s.inbox != nil:
			return 0, EOPNOTSUPP
		case b == nil:
			return 0, EINVAL
		case !b.ready(c):
			c.use(b.head(), c.waits)
			return 0, c.block()
		}
		number, errno := c.free(0)
		if errno != 0 {
			return 0, errno
		}
		next := b.arrived[b.accepted]
		if c.write(b.head()); c.process.residue != nil {
			c.judgeInput(s)
		}
		if c.write(next.description.accepted); c.mode == describing && next.Other().String() != "" {
			c.show("from %v", next.Other())
		}
		if s.tcp && !fd.managed() && c.suffers(faultReset) { // Go's own accept would try again
			return 0, b.abort(c, next)
		}
		if c.connection(AcceptEvent, next.Addresses); !c.commits() {
			return 0, 0
		}
		b.accepted++
		return c.install(number, next.description, mode).result(), 0
	})
}

// connection concludes an accept or a connect.
func (c *call) connection(kind EventKind, addresses Addresses) {
	if c.commits() {
		c.thread.answer = addresses
	}
	if c.watched(kind) {
		e := Event{Kind: kind}
		addresses.locate(&e)
		c.announce(e)
	}
}

const assumeInstantConnect = "a non-blocking connect has ended by the time it returns"

// Connect posts connect, for IPv4. It waits only while the listener's backlog is full,
// and every host answers. The answer is the socket's [Addresses].
func (t *Thread) Connect(fd FD, to netip.AddrPort, deadline time.Duration) {
	t.ConnectTo(fd, Address{Family: FamilyIPv4, IP: to}, deadline)
}

// ConnectTo is [Thread.Connect] for any socket.
func (t *Thread) ConnectTo(fd FD, to Address, deadline time.Duration) {
	drawn, began := t.draw(), t.kernel.clock.now
	t.kernel.expect(deadline)
	t.onSocket("connect", fd, func(c *call, s *socket) (int64, Errno) {
		if c.mode == describing {
			defer c.about(to.String())
		}
		if s.inbox != nil {
			return 0, s.aim(c, to, drawn)
		}
		if errno := s.admits(c, to); errno != 0 {
			return 0, errno
		}
		a := attempt{deadline: deadline, began: began, nonblocking: !fd.managed() && s.description.isNonblocking(c)}
		if s.tcp {
			return 0, s.connectTCP(c, to.IP, ephemeral(drawn), a)
		}
		return 0, s.connectUnix(c, to.Path, a)
	})
	t.call.Digest = hashText(to.Path) + uint32(to.IP.Port())
}

// An attempt says how long a connect waits for room in the backlog.
type attempt struct {
	deadline, began time.Duration
	nonblocking     bool
}

func (s *socket) connectTCP(c *call, to netip.AddrPort, port uint16, a attempt) Errno {
	if s.connecting {
		if c.write(s.description.state()); c.commits() {
			s.connecting = false
		}
		if s.in != nil {
			return 0
		}
		return cmp.Or(s.takeTrouble(c), ECONNABORTED)
	}
	if s.in != nil || s.backlog != nil {
		return EISCONN
	}
	r, errno := s.route(to)
	if errno != 0 {
		return errno
	}
	own := Addresses{Family: s.Family, Local: netip.AddrPortFrom(r.source, cmp.Or(s.Local.Port(), port)), Peer: r.to}
	listener := c.binder(r.host, to.Port(), s.form, func(o *socket) bool { return o.backlog != nil && o.covers(o.Local.Addr(), r.to.Addr()) })
	switch {
	case listener == nil:
		errno = ECONNREFUSED
	case c.suffers(faultReset):
		errno = ECONNRESET
	default:
		errno = c.arrive(s, listener, own, a)
	}
	switch {
	case errno == EAGAIN:
		return c.reject("a connect that goes on in the background, while the listener's backlog is full, is not modelled")
	case !a.nonblocking:
		return errno
	}
	c.Assume(assumeInstantConnect)
	c.write(s.fault())
	if c.write(s.description.state()); c.commits() {
		s.connecting, s.trouble = true, errno
	}
	return EINPROGRESS
}

func (s *socket) connectUnix(c *call, path string, a attempt) Errno {
	listener, errno := s.findName(c, path)
	switch {
	case errno != 0:
		return errno
	case listener.backlog == nil:
		return ECONNREFUSED
	case s.in != nil:
		return EISCONN
	case s.backlog != nil:
		return EINVAL
	}
	return c.arrive(s, listener, Addresses{Family: FamilyUnix, LocalPath: s.LocalPath, PeerPath: listener.LocalPath}, a)
}

// arrive puts a connection in a listener's backlog.
func (c *call) arrive(s, listener *socket, own Addresses, a attempt) Errno {
	b := listener.backlog
	n := len(b.arrived)
	if n >= b.capacity {
		if c.until(a.deadline); a.nonblocking {
			c.waits = false
		} else {
			c.untilAfter(a.began, s.timeout(outward))
		}
		if c.need(b.resource(backlogAccepted, n-b.capacity)); n-b.accepted >= b.capacity {
			c.use(b.tail(), c.waits)
			if errno := c.block(); c.blocked || a.deadline != Never {
				return errno
			}
			return EAGAIN
		}
	}
	c.write(b.tail())
	c.write(b.resource(backlogArrived, n))
	c.write(s.description.state())
	if c.connection(ConnectEvent, own); c.commits() {
		peer := c.newSocket(listener.host, listener.Family, listener.form)
		peer.description.listener, peer.description.accepted = listener.description, b.resource(backlogAccepted, n)
		s.Addresses, peer.Addresses = own, Addresses{own.Peer, own.Local, own.PeerPath, own.LocalPath, listener.Family}
		if s.tcp {
			peer.options = listener.options
		} else {
			s.peerOwner, peer.peerOwner = listener.owner, c.identity()
			c.recordUnixOrigin(s, listener.file)
		}
		c.joinSockets(s, peer)
		b.arrived = append(b.arrived, peer)
	}
	return 0
}
