package netperm

import (
	"errors"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/wrappers/net"
)

// Unknown is the name of a host that has none, or cannot prove it.
const Unknown = "unknown"

// A Host is a machine as the rules see it.
type Host struct {
	Address string
	Name    string // in lower case, or [Unknown]
}

// Identify looks up the name of an address. Whoever holds an address writes
// its reverse record, so a name counts only if it leads back to the address.
func Identify(address string) Host {
	names, _ := net.LookupAddr(address)
	for _, name := range names {
		if addresses, _ := net.LookupHost(name); slices.Contains(addresses, address) {
			return Host{address, strings.ToLower(strings.TrimSuffix(name, "."))}
		}
	}
	return Host{address, Unknown}
}

// Peer identifies the other end of a connection.
func Peer(conn net.Conn) (Host, error) {
	remote, ok := conn.RemoteAddr().(*net.TCPAddr)
	if !ok {
		return Host{}, errors.New("the connection has no TCP peer")
	}
	return Identify(remote.IP.String()), nil
}

// String is the host as the logs give it: name/address.
func (h Host) String() string { return h.Name + "/" + h.Address }

// Matches compares a pattern of digits, dots and stars with the address, as
// text, and any other pattern with the name.
func (h Host) Matches(pattern string) bool {
	for _, c := range []byte(pattern) {
		if (c < '0' || c > '9') && c != '.' && c != '*' {
			return Match(strings.ToLower(pattern), h.Name)
		}
	}
	return Match(pattern, h.Address)
}

// Match reports whether the whole text fits the pattern, in which * stands for
// any run of characters and nothing else is special.
func Match(pattern, text string) bool {
	piece, pattern, starred := strings.Cut(pattern, "*")
	if !starred {
		return piece == text
	}
	// The earliest place for each piece leaves most room for the rest, so there is no backtracking.
	text, ok := strings.CutPrefix(text, piece)
	for ok {
		if piece, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}
