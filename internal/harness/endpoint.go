package harness

import (
	"net/netip"
	"path"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

// An endpoint is where a server listens.
type endpoint struct {
	ipc.Address
	form int
}

func (e endpoint) datagrams() bool { return e.form == ipc.SocketDatagram }

// endpoint reads an address as this member means it.
func (m *member) endpoint(v value) endpoint {
	const want = `a port, "10.0.0.1:80", "udp:53", "udp:10.0.0.1:53" or a Unix socket's "/whole/path"`
	e, text := endpoint{form: ipc.SocketStream}, ""
	if port, isNumber := v.Data.(int64); isNumber {
		text = strconv.FormatInt(port, 10)
	} else if text = tomldoc.As[string](v, want); v.Data != text {
		return e
	}
	if path.IsAbs(text) {
		e.Address = ipc.Address{Family: ipc.FamilyUnix, Path: path.Clean(text)}
		return e
	}
	if rest, ok := strings.CutPrefix(text, "udp:"); ok {
		e.form, text = ipc.SocketDatagram, rest
	}
	if !strings.Contains(text, ":") && m.host.IsValid() {
		text = "10.0.0.1:" + text
	} else if !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	address, _ := netip.ParseAddrPort(text)
	if !address.Addr().Is4() || address.Addr().IsUnspecified() || address.Port() == 0 {
		v.Complain("%s is %#v: it must be %s", v.Name, v.Data, want)
	}
	e.Address = ipc.Address{Family: ipc.FamilyIPv4, IP: address}
	return e
}

// listeningPoint is endpoint for a server, whose bare port is on all its addresses.
func (m *member) listeningPoint(v value) endpoint {
	e := m.endpoint(v)
	if text, _ := v.Data.(string); e.datagrams() {
		v.Complain("%s takes connections, and UDP has none", v.Name)
	} else if e.Family == ipc.FamilyIPv4 && !strings.Contains(text, ":") {
		e.IP = netip.AddrPortFrom(netip.IPv4Unspecified(), e.IP.Port())
	}
	return e
}

func (s *script) awaitListener(site string, e endpoint) {
	s.post(site, func(a *actor) { a.AwaitListener(e.Address, e.form) })
}

func (s *script) openSocket(site string, family, form int) {
	s.must(site, "open a socket", func(a *actor) { a.SocketOf(family, form, ipc.Mode{CloseOnExec: true}) })
	s.local(site, (*actor).takeSocket)
}

func (a *actor) takeSocket() { a.socket, a.unread, a.ended = a.descriptor(), nil, false }

// serve returns the script of a daemon that holds a session on each connection, and then closes that.
func serve(site string, e endpoint, session script) (s script) {
	s.local(site, func(a *actor) { a.Daemon() })
	s.openSocket(site, e.Family, e.form)
	s.must(site, "bind "+e.String(), func(a *actor) { a.listener = a.socket; a.BindTo(a.listener, e.Address) })
	s.must(site, "listen", func(a *actor) { a.Listen(a.listener, ipc.MaxBacklog) })
	accept := len(s)
	s.must(site, "accept", func(a *actor) { a.Accept(a.listener, true) })
	s.local(site, (*actor).takeSocket)
	s = append(s, session...)
	s.post(site, func(a *actor) { a.Close(a.socket) }) // unless the session has
	loop := len(s) - accept
	s.local(site, func(a *actor) { a.next = a.last - loop })
	return s
}

func (c *client) connect(site string, e endpoint) {
	c.awaitListener(site, e)
	c.openSocket(site, e.Family, e.form)
	c.post(site, func(a *actor) { a.ConnectTo(a.socket, e.Address, ipc.Never) })
	giveUp := c.goingWithout()
	c.script = append(c.script, instruction{site, func(a *actor) bool {
		if a.errno() == 0 {
			return false
		}
		giveUp(a, "%s cannot connect to %v, where a server has listened: %v", a.Name(), e.Address, a.errno())
		return true
	}})
}
