package ipc

import (
	"net/netip"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A datagramQueue is the inbox of a UDP socket, or of a Unix socket for datagrams.
type datagramQueue struct {
	object
	arrived []delivery // all that ever have
	taken   int

	// These are under the state of the socket's description.
	partner    *socket // that a Unix socket is connected to
	deaf, mute bool    // by shutdown
}

const (
	inboxHead    = iota // written by receivers
	inboxTail           // written by senders
	inboxArrived        // token n is written by the n-th send
	inboxTaken          // and this by the n-th receive
)

// The longest messages, as Linux has them by default, and how many a Unix socket holds.
const (
	maxUDPMessage  = 65507
	maxUnixMessage = 212960
	inboxCapacity  = 256
)

const assumeInboxCapacity = "a Unix socket holds 256 datagrams"

var assumeOfUDP = map[faultSet]string{
	0:                     "UDP loses, repeats and reorders nothing",
	faultLostDatagram:     "UDP repeats and reorders nothing",
	faultRepeatedDatagram: "UDP loses and reorders nothing, and a repeated datagram arrives twice in a row",
	datagramFaults:        "UDP reorders nothing, and a repeated datagram arrives twice in a row",
}

func (b *datagramQueue) head() scheduler.Resource { return b.resource(inboxHead, 0) }
func (b *datagramQueue) tail() scheduler.Resource { return b.resource(inboxTail, 0) }

func (b *datagramQueue) ready(c *call) bool {
	c.read(b.head())
	if next := b.resource(inboxArrived, b.taken); b.deaf {
		c.read(next)
	} else {
		c.need(next)
	}
	return b.taken < len(b.arrived)
}

func (b *datagramQueue) hasRoom(c *call) bool {
	c.read(b.tail())
	if n := len(b.arrived); n >= inboxCapacity {
		c.need(b.resource(inboxTaken, n-inboxCapacity))
	}
	return len(b.arrived)-b.taken < inboxCapacity
}

func (b *datagramQueue) add(c *call, d delivery) {
	c.write(b.tail())
	if c.write(b.resource(inboxArrived, len(b.arrived))); c.commits() {
		d.data = slices.Clone(d.data)
		b.arrived = append(b.arrived, d)
	}
}

// addOverNetwork is add for a datagram that a fault can lose or repeat.
func (b *datagramQueue) addOverNetwork(c *call, d delivery) {
	if c.suffers(faultLostDatagram) {
		return
	}
	if c.suffers(faultRepeatedDatagram) {
		c.write(b.resource(inboxArrived, len(b.arrived)+1))
		b.add(c, d)
	}
	b.add(c, d)
}

func (s *socket) datagramReady(c *call, writing bool) bool {
	if partner := s.inbox.partner; writing {
		return partner == nil || partner.inbox.hasRoom(c) || partner.description.closed(c, true)
	}
	return s.inbox.ready(c) || s.inbox.deaf
}

func (s *socket) receiveDatagram(c *call, peek bool) (got delivery, errno Errno) {
	b := s.inbox
	if errno := s.takeTrouble(c); errno != 0 {
		return got, errno
	}
	if !b.ready(c) {
		if b.deaf && !c.impatient() {
			return got, 0
		}
		c.use(b.head(), c.waits && !peek)
		return got, c.block()
	}
	if got = b.arrived[b.taken]; !peek {
		c.write(b.head())
		if c.write(b.resource(inboxTaken, b.taken)); c.commits() {
			b.taken++
		}
	}
	return got, 0
}

func (s *socket) sendDatagram(c *call, data []byte, e *envelope) (int, Errno) {
	if e.to != nil {
		if errno := s.admits(c, *e.to); errno != 0 {
			return 0, errno
		}
		if c.mode == describing {
			defer c.about(e.to.String())
		}
	}
	send := s.sendUDP
	if s.Family == FamilyUnix {
		send = s.sendUnix
	}
	if errno := send(c, data, e); errno != 0 {
		return 0, errno
	}
	return len(data), 0
}

func (s *socket) sendUDP(c *call, data []byte, e *envelope) Errno {
	to := s.Peer
	if e.to != nil {
		to = e.to.IP
	}
	switch {
	case !to.IsValid():
		return EDESTADDRREQ
	case to.Port() == 0:
		return EINVAL
	case len(data) > maxUDPMessage:
		return EMSGSIZE
	}
	r, errno := s.route(to)
	if errno == 0 {
		errno = s.takeTrouble(c)
	}
	switch {
	case errno != 0:
		return errno
	case s.inbox.mute:
		return EPIPE
	}
	c.Assume(assumeOfUDP[c.faults&datagramFaults])
	from := netip.AddrPortFrom(r.source, s.bindAnywhere(c, e.drawn).Port())
	if target := c.addressee(r, from); target != nil {
		target.inbox.addOverNetwork(c, delivery{data: data, from: Address{Family: target.Family, IP: from}})
	} else if r.to == s.Peer {
		if c.write(s.fault()); c.commits() {
			s.trouble = ECONNREFUSED
		}
	}
	return 0
}

// addressee returns the socket that gets a UDP datagram: of those that would take it, the most particular.
func (c *call) addressee(r route, from netip.AddrPort) *socket {
	for _, takes := range [...]func(*socket) bool{
		func(s *socket) bool { return s.Peer == from && s.Local == r.to },
		func(s *socket) bool { return !s.Peer.IsValid() && s.Local == r.to },
		func(s *socket) bool { return !s.Peer.IsValid() && s.covers(s.Local.Addr(), r.to.Addr()) },
	} {
		if s := c.binder(r.host, r.to.Port(), SocketDatagram, takes); s != nil {
			return s
		}
	}
	return nil
}

func (s *socket) sendUnix(c *call, data []byte, e *envelope) (errno Errno) {
	target := s.inbox.partner
	switch {
	case e.to == nil && target == nil:
		return ENOTCONN
	case len(data) > maxUnixMessage:
		return EMSGSIZE
	case s.inbox.mute:
		return EPIPE
	case e.to != nil:
		if target, errno = s.findName(c, e.to.Path); errno != 0 {
			return errno
		}
	case !target.description.reach(c):
		s.setPartner(c, nil)
		return ECONNREFUSED
	}
	c.read(target.description.state())
	switch b := target.inbox; {
	case b.partner != nil && b.partner != s:
		return EPERM
	case b.deaf:
		return EPIPE
	case !b.hasRoom(c):
		c.Assume(assumeInboxCapacity)
		c.use(b.tail(), c.waits)
		return c.block()
	}
	d := delivery{data: data}
	if s.LocalPath != "" {
		d.from = s.Own()
	}
	if len(e.rights) > 0 {
		d.rights = c.dispatch(e.rights, target.description)
	}
	target.inbox.add(c, d)
	return 0
}

func (s *socket) setPartner(c *call, partner *socket) {
	if c.write(s.description.state()); c.commits() {
		if s.inbox.partner, s.PeerPath = partner, ""; partner != nil {
			s.PeerPath = partner.LocalPath
			c.recordUnixOrigin(s, partner.file)
		}
	}
}

// aim is connect for datagrams.
func (s *socket) aim(c *call, to Address, drawn uint32) Errno {
	if to.Family == FamilyUnspecified {
		return c.reject("connect with AF_UNSPEC is not modelled")
	}
	if errno := s.admits(c, to); errno != 0 {
		return errno
	}
	own := s.Addresses
	if s.Family == FamilyUnix {
		partner, errno := s.findName(c, to.Path)
		switch {
		case errno != 0:
			return errno
		case partner.inbox.partner != nil && partner.inbox.partner != s:
			return EPERM
		}
		own.PeerPath = partner.LocalPath
		s.setPartner(c, partner)
	} else {
		r, errno := s.route(to.IP)
		if errno != 0 {
			return errno
		}
		own.Local, own.Peer = netip.AddrPortFrom(r.source, s.bindAnywhere(c, drawn).Port()), r.to
		if c.write(s.description.state()); c.commits() {
			s.Addresses = own
		}
	}
	c.connection(ConnectEvent, own)
	return 0
}

func (s *socket) shutDatagrams(c *call, reading, writing bool) Errno {
	if c.write(s.description.state()); c.commits() {
		s.inbox.deaf, s.inbox.mute = s.inbox.deaf || reading, s.inbox.mute || writing
	}
	if s.Family != FamilyUnix && !s.hasPeer() {
		return ENOTCONN // but it has taken effect
	}
	return 0
}
