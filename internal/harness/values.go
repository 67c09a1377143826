package harness

import (
	"encoding/hex"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/tomldoc"
)

// This file reads the kinds of value that several tables have.

type value = tomldoc.Value

// hostAddress returns the address of a host, or the zero address.
func hostAddress(v value) netip.Addr {
	text := v.Text()
	address, _ := netip.ParseAddr(text)
	if _, ok := v.Data.(string); ok && (!address.Is4() || address.IsLoopback() || address.IsUnspecified()) {
		v.Complain(`%s is %q: it must be a host's own IPv4 address, such as "10.0.0.2"`, v.Name, text)
	}
	return address
}

func readPattern(v value) *regexp.Regexp {
	if !v.Given() {
		return nil
	}
	pattern, err := regexp.Compile(v.Text())
	if err != nil {
		v.Complain("%s: %v", v.Name, err)
	}
	return pattern
}

func hexBytes(v value) string {
	data, err := hex.DecodeString(strings.Join(strings.Fields(v.Text()), ""))
	if err != nil {
		v.Complain(`%s is %q: it must be pairs of hexadecimal digits, such as "00 ff"`, v.Name, v.Data)
	}
	return string(data)
}

// numbered puts the number of a copy, from 1, where a text asks for it.
func numbered(text string, copy int) string {
	return strings.ReplaceAll(text, "{copy}", strconv.Itoa(copy))
}
