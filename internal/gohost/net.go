package gohost

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// Package net runs as it is, on the model's system calls, but for look-ups and for contexts.

// noteOffline tells that the thread has asked for another host.
func noteOffline() {
	k := ipc.Current().Kernel()
	k.Assume("no name but localhost resolves, and no other host has an open port")
	k.Measure("the network beyond this machine")
}

func init() {
	resolver := net.DefaultResolver
	beginnings = append(beginnings, func() { net.DefaultResolver, *resolver = resolver, net.Resolver{} })
	hook.DivertSettled("net.Dialer.dialCtx", dialContext)
	hook.Divert("net.Resolver.lookupIPAddr", lookUpAddresses)
	hook.Divert("net.Resolver.lookupHost", lookUpHost)
	hook.Divert("net.Resolver.lookupAddr", lookUpNames)
	hook.DivertSettled("net.Resolver.lookupPort", func(_ *net.Resolver, _ context.Context, network, service string) (int, error) {
		defer hook.Consult()()
		return (&net.Resolver{PreferGo: true}).LookupPort(context.Background(), network, service)
	})
	hook.Divert("net.Resolver.lookupCNAME", refuseRecords[string])
	hook.Divert("net.Resolver.lookupMX", refuseRecords[[]*net.MX])
	hook.Divert("net.Resolver.lookupNS", refuseRecords[[]*net.NS])
	hook.Divert("net.Resolver.lookupTXT", refuseRecords[[]string])
	hook.Divert("net.Resolver.lookupSRV", func(r *net.Resolver, ctx context.Context, _, _, name string) (string, []*net.SRV, error) {
		records, err := refuseRecords[[]*net.SRV](r, ctx, name)
		return "", records, err
	})
}

func refuseRecords[T any](_ *net.Resolver, _ context.Context, name string) (none T, err error) {
	refuse("asking DNS for the records of " + name + " is not modelled")
	return none, nil
}

// A dialling is a context as package net can use it, whose selects are real ones.
// A connect does not wait, so it is enough that Done looks whether the context has ended.
type dialling struct {
	context.Context
	expired bool
}

var alreadyDone = make(chan struct{})

func init() { close(alreadyDone) }

func (dialling) Deadline() (time.Time, bool) { return time.Time{}, false }

func (d dialling) Done() <-chan struct{} {
	if d.Err() != nil {
		return alreadyDone
	}
	return nil
}

func (d dialling) Err() error {
	if d.expired {
		return context.DeadlineExceeded
	}
	return d.Context.Err()
}

func dialContext(d *net.Dialer, ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx == nil {
		panic("nil context")
	}
	//lint:ignore SA1019 it must not be ignored
	if d.Cancel != nil {
		refuse("net.Dialer.Cancel is not modelled")
	}
	if t := ipc.Current(); t.Kernel().Config().AnyTimers && (d.Timeout > 0 || !d.Deadline.IsZero()) {
		t.Kernel().Assume("a dial takes no time, so a Dialer's own timeout does not pass")
	}
	return dialling{ctx, d.Timeout < 0 || !d.Deadline.IsZero() && !time.Now().Before(d.Deadline)}, func() {}
}

func lookUpAddresses(r *net.Resolver, ctx context.Context, network, host string) (found []net.IPAddr, err error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []net.IPAddr{{IP: net.IP(ip.AsSlice()).To16(), Zone: ip.Zone()}}, nil
	}
	if !strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return nil, unknownName(r, host)
	}
	if err := ctx.Err(); err != nil {
		return nil, &net.DNSError{UnwrapErr: err, Err: err.Error(), Name: host, IsTimeout: err == context.DeadlineExceeded}
	}
	if !strings.HasSuffix(network, "6") {
		found = append(found, net.IPAddr{IP: net.IPv4(127, 0, 0, 1)})
	}
	if !strings.HasSuffix(network, "4") {
		found = append(found, net.IPAddr{IP: net.ParseIP("::1")})
	}
	return found, nil
}

func lookUpHost(r *net.Resolver, ctx context.Context, host string) (texts []string, err error) {
	addresses, err := lookUpAddresses(r, ctx, "ip", host)
	for _, address := range addresses {
		texts = append(texts, address.String())
	}
	return texts, err
}

func lookUpNames(r *net.Resolver, _ context.Context, address string) ([]string, error) {
	switch ip := net.ParseIP(address); {
	case ip == nil:
		return nil, &net.DNSError{Err: "unrecognized address", Name: address}
	case ip.IsLoopback():
		return []string{"localhost"}, nil
	}
	return nil, unknownName(r, address)
}

func unknownName(r *net.Resolver, name string) error {
	if r != nil && r.Dial != nil {
		refuse("a net.Resolver with a Dial function of its own is not modelled")
	}
	noteOffline()
	return &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
}
