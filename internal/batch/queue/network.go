package queue

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// A Network says where the server is, and who may use it. With neither Listen nor URL it is embedded, and has no port.
type Network struct {
	Listen string // HOST:PORT, for the embedded server
	URL    string // of another's server; commas part those of a cluster

	Token string
	Creds string // a NATS credentials file
	// Cert and Key are the listener's, or else the client's. CA vouches for the other side. All are PEM files.
	Cert, Key, CA string
}

// Check refuses a network that strangers could use or overhear, and one whose files cannot be read. It opens no socket.
func (n Network) Check() error {
	var err error
	switch {
	case n.Listen != "" && n.URL != "":
		err = errors.New("--listen opens the embedded server and --nats uses another: give only one")
	case n.Listen != "":
		_, err = n.listener()
	case n.URL != "":
		_, err = n.remote()
	case n != Network{}:
		err = errors.New("credentials and certificates have no use without --listen or --nats")
	}
	return err
}

// onLoopback reports whether a host is this machine for certain, and spells it so that no resolver can say otherwise.
func onLoopback(host string) (string, bool) {
	if strings.EqualFold(host, "localhost") {
		return "127.0.0.1", true
	}
	address, err := netip.ParseAddr(host)
	return host, err == nil && address.IsLoopback()
}

// A listener is where the embedded server may be reached.
type listener struct {
	given, host string // as the user has written it, and as it is bound
	port        int
	tls         *tls.Config // nil on loopback only
}

// url is where a worker finds the listener at its port: under a name that the certificate has, if it can be.
func (l listener) url(port int) string {
	if l.tls == nil {
		return "nats://" + net.JoinHostPort(l.host, strconv.Itoa(port))
	}
	names, leaf := []string{l.given, l.host}, l.tls.Certificates[0].Leaf
	if net.ParseIP(l.host).IsUnspecified() {
		own, _ := os.Hostname()
		names = []string{own}
	}
	names = append(names, leaf.DNSNames...)
	for _, ip := range leaf.IPAddresses {
		names = append(names, ip.String())
	}
	i := slices.IndexFunc(names, func(name string) bool { return !strings.Contains(name, "*") && leaf.VerifyHostname(name) == nil })
	return "tls://" + net.JoinHostPort(names[max(i, 0)], strconv.Itoa(port))
}

func (n Network) listener() (listener, error) {
	host, digits, err := net.SplitHostPort(n.Listen)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if err != nil || portErr != nil {
		return listener{}, errors.New("--listen takes HOST:PORT, such as 127.0.0.1:4222")
	}
	address, near := onLoopback(host)
	l := listener{given: host, host: cmp.Or(address, "0.0.0.0"), port: int(port)}
	switch {
	case n.Creds != "":
		return l, errors.New("--creds is for a server that --nats names; --listen takes a token")
	case n.Token == "":
		return l, errors.New("--listen needs a token")
	case n.Cert == "" && !near:
		return l, fmt.Errorf("--listen %s reaches beyond loopback, which needs TLS: give --tls-cert and --tls-key", n.Listen)
	case n.Cert == "" && n.Key == "" && n.CA == "":
		return l, nil
	case n.Cert == "":
		return l, errors.New("a listener with TLS needs --tls-cert and --tls-key")
	}
	if l.tls, err = n.tlsConfig(); err == nil && n.CA != "" {
		l.tls.ClientCAs, l.tls.ClientAuth = l.tls.RootCAs, tls.RequireAndVerifyClientCert
	}
	return l, err
}

// A remote is another's server.
type remote struct {
	urls    string // which may hold secrets
	shown   string // which do not
	far     bool   // one is beyond loopback
	options []nats.Option
}

func (n Network) remote() (remote, error) {
	var r remote
	var urls, shown []string
	secure := n.Cert != "" || n.Key != "" || n.CA != "" || strings.Contains(n.URL, "tls://")
	for text := range strings.SplitSeq(n.URL, ",") {
		u, err := parseURL(text)
		if err != nil {
			return r, err
		}
		name := u.Scheme + "://" + u.Host
		host, near := onLoopback(u.Hostname())
		switch {
		case !near && !secure:
			return r, fmt.Errorf("%s is beyond loopback, which needs TLS: give --tls-ca, or write tls:// to trust the system's authorities", name)
		case !near && u.User.String() == "" && n.Token == "" && n.Creds == "" && n.Cert == "":
			return r, fmt.Errorf("%s is beyond loopback, which needs credentials: give --token-file, --creds or --tls-cert", name)
		case !secure:
			u.Host = net.JoinHostPort(host, cmp.Or(u.Port(), "4222"))
		}
		urls, shown, r.far = append(urls, u.String()), append(shown, name), r.far || !near
	}
	r.urls, r.shown = strings.Join(urls, ","), strings.Join(shown, ",")
	// A server may tell of others, which have not passed the checks above.
	r.options = []nats.Option{nats.IgnoreDiscoveredServers(), nats.Token(n.Token)}
	if n.Creds != "" {
		data, err := os.ReadFile(n.Creds)
		if err == nil {
			_, err = nkeys.ParseDecoratedUserNKey(data)
		}
		if err != nil {
			return r, fmt.Errorf("--creds %s: %w", n.Creds, err)
		}
		r.options = append(r.options, nats.UserCredentials(n.Creds))
	}
	if !secure {
		return r, nil
	}
	config, err := n.tlsConfig()
	r.options = append(r.options, nats.Secure(config))
	return r, err
}

// parseURL does not quote what it refuses, since that may hold a password.
func parseURL(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "nats://" + text
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Hostname() == "" || u.Path+u.RawQuery+u.Fragment != "" {
		return nil, errors.New("--nats takes nats://HOST:PORT or tls://HOST:PORT")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "4222"), 10, 16); err != nil || port == 0 {
		return nil, errors.New("--nats takes a port from 1 to 65535")
	}
	return u, nil
}

func (n Network) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if (n.Cert == "") != (n.Key == "") {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	if n.Cert != "" {
		cert, certErr := readPEM(n.Cert)
		key, keyErr := readPEM(n.Key)
		pair, err := tls.X509KeyPair(cert, key)
		if err := cmp.Or(certErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("--tls-cert %s with --tls-key %s: %w", n.Cert, n.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if n.CA != "" {
		data, err := readPEM(n.CA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("--tls-ca %s holds no certificate in PEM form", n.CA)
		}
	}
	return config, nil
}

func readPEM(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return []byte(strings.TrimPrefix(string(data), "\ufeff")), err
}
