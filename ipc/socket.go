package ipc

import (
	"fmt"
	"net/netip"
	"strings"
)

// The families and the types of sockets, with Linux's values.
const (
	FamilyUnspecified = 0
	FamilyUnix        = 1
	FamilyIPv4        = 2
	FamilyIPv6        = 10
	FamilyMalformed   = -1 // of an address that is too short or too long

	SocketStream   = 1
	SocketDatagram = 2
	SocketPackets  = 5 // a connection that keeps boundaries, in the Unix family
)

// A socket's description's state covers its options, and how far it has come:
// bound, listening or connected.
type socket struct {
	endpoint
	Addresses
	form    int // its type
	host    netip.Addr
	options options
	backlog *backlog       // if it listens
	inbox   *datagramQueue // if it takes datagrams

	wholePath        string // its name in the Unix family, from the real root
	file             *inode // of that name, unless it is abstract
	owner, peerOwner PeerCredentials
	connecting       bool  // a connect has given EINPROGRESS, and none has yet told how that ended
	trouble          Errno // that it has yet to report, if it has no connection; under the fault
}

// An Address is a place to bind, connect or send to. An IPv4 address is never
// in its mapped form. A path that begins with NUL is an abstract name.
type Address struct {
	Family int
	IP     netip.AddrPort
	Path   string
}

// String is the path, with @ for the NUL of an abstract name, or else "ip:port".
func (a Address) String() string {
	switch {
	case a.Family != FamilyUnix:
		return a.IP.String()
	case isAbstract(a.Path):
		return "@" + strings.TrimRight(a.Path[1:], "\x00")
	}
	return a.Path
}

// Addresses are those of a socket. Each is zero until the socket has one.
type Addresses struct {
	Local, Peer         netip.AddrPort
	LocalPath, PeerPath string
	Family              int
}

// Own returns the socket's own address.
func (a Addresses) Own() Address { return Address{a.Family, a.Local, a.LocalPath} }

// Other returns its peer's.
func (a Addresses) Other() Address { return Address{a.Family, a.Peer, a.PeerPath} }

func (a Addresses) locate(e *Event) { e.Object, e.Local = a.Other().String(), a.Own().String() }

func (k *Kernel) newSocket(host netip.Addr, family, form int) *socket {
	s := &socket{host: host, form: form}
	s.Family, s.tcp = family, family != FamilyUnix && form == SocketStream
	s.kind, s.description = TypeSocket, k.newDescription(s)
	if form == SocketDatagram {
		s.inbox = new(datagramQueue)
		k.register(&s.inbox.object, "datagram socket", Name{})
		s.inbox.self = s.inbox
	}
	return s
}

func (s *socket) connected(c *call) bool {
	c.read(s.description.state())
	return s.in != nil
}

// takeTrouble returns the error that the socket has yet to report, which it then has.
func (s *socket) takeTrouble(c *call) Errno {
	errno := s.trouble
	if c.use(s.fault(), errno != 0); c.commits() {
		s.trouble = 0
	}
	return errno
}

func (s *socket) ready(c *call, writing bool) bool {
	switch {
	case s.connected(c):
		return s.endpoint.ready(c, writing)
	case s.backlog != nil:
		return !writing && s.backlog.ready(c)
	case s.inbox != nil:
		return s.shows(c, Failed) || s.datagramReady(c, writing)
	}
	return true
}

func (s *socket) shows(c *call, one Events) bool {
	switch {
	case s.connected(c):
		return s.endpoint.shows(c, one)
	case s.backlog != nil:
		return one == Readable && s.backlog.ready(c)
	case one == Failed:
		c.read(s.fault())
		return s.trouble != 0
	case s.inbox == nil:
		return one == Writable || one == HungUp || s.connecting
	case one == PeerShut:
		return s.inbox.deaf
	case one == HungUp:
		return s.inbox.deaf && s.inbox.mute
	}
	return s.datagramReady(c, one == Writable)
}

func (s *socket) edges(c *call, writing bool) int {
	switch {
	case s.connected(c):
		return 1 + s.endpoint.edges(c, writing)
	case writing:
	case s.backlog != nil:
		c.read(s.backlog.tail())
		return len(s.backlog.arrived)
	case s.inbox != nil:
		c.read(s.inbox.tail())
		return len(s.inbox.arrived)
	}
	return 0
}

func (s *socket) unread(c *call) (int, Errno) {
	switch {
	case s.connected(c):
		return s.endpoint.unread(c)
	case s.backlog != nil:
		return 0, EINVAL
	}
	if c.waits = false; s.inbox != nil && s.inbox.ready(c) {
		return len(s.inbox.arrived[s.inbox.taken].data), 0
	}
	return 0, 0
}

func (*socket) openFlags() int { return OpenReadWrite }

func (s *socket) label(k *Kernel) string {
	switch {
	case s.Peer.IsValid() || s.PeerPath != "":
		return s.Other().String()
	case s.Local.IsValid():
		return fmt.Sprint("port ", s.Local.Port())
	case s.LocalPath != "":
		return s.Own().String()
	case s.in != nil:
		return s.endpoint.label(k)
	}
	return "socket"
}

func (s *socket) locate(e *Event) { s.Addresses.locate(e) }

// Socket posts the creation of a TCP socket for IPv4. See [FDOf].
func (t *Thread) Socket(closeOnExec bool) {
	t.SocketOf(FamilyIPv4, SocketStream, Mode{CloseOnExec: closeOnExec})
}

// SocketOf posts the creation of a socket of a family and a type. See [FDOf].
func (t *Thread) SocketOf(family, form int, mode Mode) {
	t.postOpening("socket", mode, func(c *call) *description { return c.newSocket(c.process.Host(), family, form).description })
}

// SocketPair posts socketpair, in the Unix family. The answer is a [2]FD.
func (t *Thread) SocketPair(form int, mode Mode) {
	t.postPair("socketpair", mode, func(c *call) (_, _ *description) {
		a, b := c.newSocket(c.process.Host(), FamilyUnix, form), c.newSocket(c.process.Host(), FamilyUnix, form)
		if a.peerOwner, b.peerOwner = c.identity(), c.identity(); form == SocketDatagram {
			a.inbox.partner, b.inbox.partner = b, a
		} else {
			c.joinSockets(a, b)
		}
		return a.description, b.description
	})
}

func (k *Kernel) joinSockets(a, b *socket) {
	k.join(&a.endpoint, &b.endpoint, socketCapacity)
	a.in.records, a.out.records = a.form == SocketPackets, a.form == SocketPackets
}

// onSocket posts a call on a descriptor that must be a socket.
func (t *Thread) onSocket(verb string, fd FD, f func(c *call, s *socket) (int64, Errno)) {
	t.onDescriptor(verb, fd, func(c *call, slot *slot) (int64, Errno) { return c.withSocket(slot, f) })
}

// awaitOnSocket is onSocket for a call that can wait.
func (t *Thread) awaitOnSocket(verb string, p patience, f func(c *call, s *socket) (int64, Errno)) {
	t.syscall(verb, int(p.fd.Number), func(c *call) (int64, Errno) {
		slot, errno := p.begin(c)
		if errno != 0 {
			return 0, errno
		}
		result, errno := c.withSocket(slot, f)
		return result, p.outcome(slot, errno)
	})
}

func (c *call) withSocket(slot *slot, f func(c *call, s *socket) (int64, Errno)) (int64, Errno) {
	s, ok := slot.description.channel.(*socket)
	if !ok {
		return 0, ENOTSOCK
	}
	c.read(s.description.state())
	return f(c, s)
}

// Addresses posts getsockname and getpeername in one. The answer is an
// [Addresses], and the result is 1 if the socket has a peer.
func (t *Thread) Addresses(fd FD) {
	t.onSocket("addresses", fd, func(c *call, s *socket) (int64, Errno) {
		if c.commits() {
			t.answer = s.Addresses
		}
		return oneIf(s.hasPeer()), 0
	})
}

// PeerAddress posts getpeername. It is [Thread.Addresses], but for a connection that is over.
func (t *Thread) PeerAddress(fd FD) {
	t.onSocket("addresses", fd, func(c *call, s *socket) (int64, Errno) {
		if s.isSevered(c) {
			return 0, ENOTCONN
		}
		if c.commits() {
			t.answer = s.Addresses
		}
		return oneIf(s.hasPeer()), 0
	})
}

// isSevered reports whether a TCP connection has been reset, or shut from both ends.
// It depends on the peer's close only if that could have this effect.
func (s *socket) isSevered(c *call) bool {
	if !s.tcp || s.in == nil {
		return false
	}
	if s.isCut(c) {
		return true
	}
	peer := s.out.reader
	c.waits = false
	if c.read(s.out.shutToken()); s.out.shut {
		return s.in.ended(c)
	}
	c.read(s.out.tail())
	c.read(peer.state())
	if !s.knowsOfLoss(c) && len(s.out.writes) == 0 && peer.first.holder != nil && !peer.channel.(*socket).aborts() {
		return false
	}
	return peer.closed(c, true) && (s.wasReset() || s.toldOfLoss)
}

func (s *socket) hasPeer() bool {
	return s.in != nil || s.Peer.IsValid() || s.inbox != nil && s.inbox.partner != nil
}

// ShutDownWriting posts shutdown with SHUT_WR.
func (t *Thread) ShutDownWriting(fd FD) { t.ShutDown(fd, false, true) }

// ShutDown posts shutdown.
func (t *Thread) ShutDown(fd FD, reading, writing bool) {
	t.onSocket("shutdown", fd, func(c *call, s *socket) (int64, Errno) {
		switch {
		case s.inbox != nil:
			return 0, s.shutDatagrams(c, reading, writing)
		case s.backlog != nil && reading:
			s.stopListening(c)
		case s.in != nil:
			severed := s.isSevered(c)
			if s.shutStreams(c, reading, writing); severed {
				return 0, ENOTCONN
			}
		case s.tcp && s.backlog == nil:
			return 0, ENOTCONN
		}
		return 0, 0
	})
}

func (s *socket) shutStreams(c *call, reading, writing bool) {
	if writing {
		if c.use(s.out.shutToken(), !s.out.shut); c.commits() {
			s.out.shut = true
		}
	}
	if !reading {
		return
	}
	// TCP goes on taking what arrives, unless both ways are shut.
	refusing := !s.tcp || writing
	if c.write(s.in.head()); refusing {
		c.write(s.in.tail())
	}
	if c.commits() {
		s.in.deaf, s.in.refusing = true, s.in.refusing || refusing
	}
}
