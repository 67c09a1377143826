package ipc

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// How sockets get their addresses, and are found by them.

// The ports that the kernel hands out, as Linux does by default.
const firstEphemeral, ephemerals = 32768, 28232

func ephemeral(drawn uint32) uint16 { return uint16(firstEphemeral + drawn%ephemerals) }

const assumeNoTimeWait = "a port is free once its listener is closed; without SO_REUSEADDR, Linux keeps it for that listener's connections"

// Bind posts bind, for IPv4. The answer is an [Addresses].
func (t *Thread) Bind(fd FD, address netip.AddrPort) {
	t.BindTo(fd, Address{Family: FamilyIPv4, IP: address})
}

// BindTo posts bind. The answer is an [Addresses].
func (t *Thread) BindTo(fd FD, address Address) {
	drawn := t.draw()
	t.onSocket("bind", fd, func(c *call, s *socket) (_ int64, errno Errno) {
		if s.Family == FamilyUnix {
			errno = s.bindName(c, address, drawn)
		} else {
			errno = s.bindIP(c, address, drawn, fd)
		}
		if c.show("%v", address); c.commits() {
			t.answer = s.Addresses
		}
		return 0, errno
	})
}

// admits checks that an address is of the socket's family, and that the model has it.
func (s *socket) admits(c *call, address Address) Errno {
	switch ip := address.IP.Addr(); {
	case address.Family == FamilyMalformed, s.Family == FamilyUnix && address.Family != FamilyUnix:
		return EINVAL
	case s.Family == FamilyIPv6 && address.Family == FamilyIPv4:
		if s.inbox == nil {
			return EINVAL
		}
	case s.Family != address.Family:
		return EAFNOSUPPORT
	case ip.IsMulticast() || ip == netip.AddrFrom4([4]byte{255, 255, 255, 255}):
		return c.reject("multicast and broadcast, as with %v, are not modelled", ip)
	}
	return 0
}

func (s *socket) bindIP(c *call, address Address, drawn uint32, fd FD) Errno {
	ip, port := address.IP.Addr(), address.IP.Port()
	if address.Family == FamilyUnspecified && ip == netip.IPv4Unspecified() {
		address.Family = FamilyIPv4 // as Linux does for programs that leave it unset
	}
	switch errno := s.admits(c, address); {
	case errno != 0:
		return errno
	case address.Family != s.Family, ip.Is4() && s.has(optionIPv6Only):
		return EINVAL
	case !ip.IsUnspecified() && !ip.IsLoopback() && ip != s.host:
		return EADDRNOTAVAIL
	case port != 0 && port < 1024 && !c.process.privileged():
		return EACCES
	case s.Local.IsValid():
		return EINVAL
	case port == 0:
		s.occupy(c, s.freePort(c, ip, drawn))
		return 0
	}
	if errno := s.contend(c, address.IP); errno != 0 {
		return errno
	}
	served := func(o *socket) bool { return o.backlog != nil && len(o.backlog.arrived) > 0 }
	if s.tcp && !fd.managed() && !s.has(optionReuseAddress) && slices.ContainsFunc(c.net().ports[netip.AddrPortFrom(s.host, port)], served) {
		c.Assume(assumeNoTimeWait)
	}
	if port < 1024 && c.commits() {
		c.recordOrigin(s.description)
	}
	if s.occupy(c, address.IP); s.inbox != nil {
		s.openDoor(c, address)
	}
	return 0
}

// contend checks that no other socket keeps this one from an address.
func (s *socket) contend(c *call, address netip.AddrPort) Errno {
	rival := c.binder(s.host, address.Port(), s.form, func(o *socket) bool {
		shared := s.has(optionReuseAddress) && o.has(optionReuseAddress) && o.backlog == nil
		return o != s && !shared && (o.covers(o.Local.Addr(), address.Addr()) || s.covers(address.Addr(), o.Local.Addr()))
	})
	switch {
	case rival == nil:
		return 0
	case s.has(optionReusePort) && rival.has(optionReusePort):
		return c.reject("sharing a port by SO_REUSEPORT is not modelled")
	}
	return EADDRINUSE
}

// covers reports whether the socket, if bound to own, gets what is sent to ip.
func (s *socket) covers(own, ip netip.Addr) bool {
	return own == ip || own.IsUnspecified() && (own.Is4() == ip.Is4() || own.Is6() && !s.has(optionIPv6Only))
}

func (s *socket) wildcard() netip.Addr {
	if s.Family == FamilyIPv6 {
		return netip.IPv6Unspecified()
	}
	return netip.IPv4Unspecified()
}

func (s *socket) freePort(c *call, ip netip.Addr, drawn uint32) netip.AddrPort {
	for c.binder(s.host, ephemeral(drawn), s.form, func(*socket) bool { return true }) != nil {
		drawn++
	}
	return netip.AddrPortFrom(ip, ephemeral(drawn))
}

func (s *socket) occupy(c *call, address netip.AddrPort) {
	key := netip.AddrPortFrom(s.host, address.Port())
	c.write(portResource(key))
	if c.write(s.description.state()); c.commits() {
		s.Local, c.net().ports[key] = address, append(c.net().ports[key], s)
	}
}

// bindAnywhere gives the socket a port unless it has one, and returns its address.
func (s *socket) bindAnywhere(c *call, drawn uint32) netip.AddrPort {
	if s.Local.IsValid() {
		return s.Local
	}
	address := s.freePort(c, s.wildcard(), drawn)
	s.occupy(c, address)
	return address
}

// binder returns the latest open socket of a type that is bound to a host's port, and matches.
func (c *call) binder(host netip.Addr, port uint16, form int, matches func(*socket) bool) *socket {
	key := netip.AddrPortFrom(host, port)
	c.read(portResource(key))
	for _, s := range slices.Backward(c.net().ports[key]) {
		if s.form == form {
			if c.read(s.description.state()); matches(s) && s.description.reach(c) {
				return s
			}
		}
	}
	return nil
}

// A route is how a socket reaches an address.
type route struct {
	host   netip.Addr // where it leads
	source netip.Addr
	to     netip.AddrPort
}

func (s *socket) route(to netip.AddrPort) (route, Errno) {
	ip, near := to.Addr(), loopback
	if ip.Is6() {
		near = netip.IPv6Loopback()
	}
	r := route{ip, s.host, to}
	if ip.IsUnspecified() {
		r.to = netip.AddrPortFrom(near, to.Port())
	}
	switch {
	case ip.Is4() && s.has(optionIPv6Only):
		return r, ENETUNREACH
	case r.to.Addr().IsLoopback():
		r.host, r.source = s.host, near
	case ip.Is6():
		return r, ENETUNREACH
	}
	if bound := s.Local.Addr(); bound.IsValid() && !bound.IsUnspecified() {
		r.source = bound
	}
	return r, 0
}

// An abstractName belongs to one host, and to sockets of one type.
type abstractName struct {
	host netip.Addr
	form int
	path string
}

var abstractNames = newPart()

func (n abstractName) resource() scheduler.Resource {
	return scheduler.Resource{Part: abstractNames, Index: int64(hashText(n.path))}
}

func isAbstract(path string) bool { return path != "" && path[0] == 0 }

func (s *socket) bindName(c *call, address Address, drawn uint32) Errno {
	path := address.Path
	switch errno := s.admits(c, address); {
	case errno != 0:
		return errno
	case path == "" && s.LocalPath != "":
		return 0
	case path == "":
		path = fmt.Sprintf("\x00%05x", drawn&0xfffff)
	}
	whole := path
	if isAbstract(path) {
		name := abstractName{s.host, s.form, path}
		if s.LocalPath != "" {
			return EINVAL
		}
		if _, errno := s.findName(c, path); errno == 0 {
			return EADDRINUSE
		}
		if c.write(name.resource()); c.commits() {
			c.net().abstract[name] = s
		}
	} else {
		p, errno := c.vacant(Path{WorkingFolder, path}, false)
		switch {
		case errno == EEXIST:
			return EADDRINUSE
		case errno != 0:
			return errno
		case s.LocalPath != "":
			return EINVAL
		}
		whole = p.path()
		if n := c.create(p, TypeSocket|0o777&^c.process.umask, drawn); n != nil {
			c.net().paths[n], s.file = s, n
			c.recordUnixOrigin(s, p.dir)
		}
	}
	if s.inbox != nil {
		s.openDoor(c, Address{Family: FamilyUnix, Path: whole})
	}
	if c.write(s.description.state()); c.commits() {
		s.LocalPath, s.wholePath = path, whole
	}
	return 0
}

// findName returns the open Unix socket that has a name, if it is of this one's type.
func (s *socket) findName(c *call, path string) (found *socket, errno Errno) {
	switch {
	case path == "":
		return nil, EINVAL
	case isAbstract(path):
		name := abstractName{s.host, s.form, path}
		c.read(name.resource())
		found = c.net().abstract[name]
	default:
		p, errno := c.existing(path, true)
		if errno != 0 {
			return nil, errno
		}
		if !c.may(p.node, mayWrite) {
			return nil, EACCES
		}
		found = c.net().paths[p.node]
	}
	switch {
	case found == nil || !found.description.reach(c):
		return nil, ECONNREFUSED
	case found.form != s.form:
		return nil, EPROTOTYPE
	}
	c.read(found.description.state())
	return found, 0
}
