package queue

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
)

// saveAsEditor returns a file that has the text with a byte order mark and CRLF.
func saveAsEditor(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// certify makes a self-signed certificate for 127.0.0.1.
func certify(t *testing.T) (cert, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	save := func(kind string, data []byte, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return saveAsEditor(t, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))
	}
	data, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	cert = save("CERTIFICATE", data, err)
	data, err = x509.MarshalPKCS8PrivateKey(private)
	return cert, save("PRIVATE KEY", data, err)
}

// Check opens no socket and looks up no name, so these addresses are only text.
func TestCheck(t *testing.T) {
	cert, key := certify(t)
	for _, c := range []struct {
		Network
		want string
	}{
		{Network{}, ""},
		{Network{Token: token}, "no use"},
		{Network{Listen: "127.0.0.1:1", URL: "127.0.0.1"}, "only one"},
		{Network{Listen: "127.0.0.1:1"}, "needs a token"},
		{Network{Listen: "localhost:1", Token: token}, ""},
		{Network{Listen: "[::1]:1", Token: token}, ""},
		{Network{Listen: "4222", Token: token}, "HOST:PORT"},
		{Network{Listen: "127.0.0.1:70000", Token: token}, "HOST:PORT"},
		{Network{Listen: ":1", Token: token}, "needs TLS"},
		{Network{Listen: "0.0.0.0:1", Token: token, CA: cert}, "needs TLS"},
		{Network{Listen: "[::]:1", Token: token}, "needs TLS"},
		{Network{Listen: ":1", Token: token, Cert: cert}, "go together"},
		{Network{Listen: ":1", Token: token, Cert: key, Key: cert}, "--tls-cert"},
		{Network{Listen: ":1", Token: token, Cert: cert, Key: key}, ""},
		{Network{URL: "localhost"}, ""},
		{Network{URL: "nats://127.0.0.1.invalid", Token: token}, "needs TLS"},
		{Network{URL: "127.0.0.1, nats://me:" + token + "@hub.invalid"}, "needs TLS"},
		{Network{URL: "nats://tls:" + token + "@hub.invalid/"}, "needs TLS"},
		{Network{URL: "tls://hub.invalid"}, "needs credentials"},
		{Network{URL: "tls://me:" + token + "@hub.invalid"}, ""},
		{Network{URL: "hub.invalid", CA: cert, Token: token}, ""},
		{Network{URL: "hub.invalid", CA: key, Token: token}, "no certificate"},
		{Network{URL: "tls://hub.invalid", Creds: cert + "x"}, "--creds"},
		{Network{URL: "nats://me:" + token + "%@127.0.0.1"}, "takes nats://"},
		{Network{URL: "nats://me:" + token + "/x@127.0.0.1"}, "takes nats://"},
		{Network{URL: "ws://127.0.0.1"}, "takes nats://"},
		{Network{URL: "127.0.0.1:0"}, "port"},
	} {
		if err := c.Check(); c.want != "" {
			wantError(t, err, c.want)
		} else if err != nil {
			t.Errorf("%+v: %v", c.Network, err)
		}
	}
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	var book logbook
	q := open(t, Options{Network: listening(), Log: book.log})
	for _, n := range []Network{
		{URL: q.URL()},
		{URL: q.URL(), Token: token + "x"},
		{URL: strings.Replace(q.URL(), "//", "//me:"+token+"@", 1)},
	} {
		_, err := Join(t.Context(), JoinOptions{Network: n})
		wantError(t, err, "credentials are missing or wrong")
	}
	book.await("refused a client")
	_, err := Open(t.Context(), Options{Network: Network{Listen: strings.TrimPrefix(q.URL(), "nats://"), Token: token}, Folder: t.TempDir()})
	wantError(t, err, "listen")

	// A worker that wants TLS does not fall back.
	_, err = Join(t.Context(), JoinOptions{Network: Network{URL: strings.Replace(q.URL(), "nats:", "tls:", 1), Token: token}})
	wantError(t, err, "does not offer")
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	identity := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, _ := nkeys.CreatePair(kind)
		public, _ := pair.PublicKey()
		return pair, public
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		text, err := claims.Encode(signer)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	operator, operatorID := identity(nkeys.PrefixByteOperator)
	account, accountID := identity(nkeys.PrefixByteAccount)
	stranger, systemID := identity(nkeys.PrefixByteAccount)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: -1, Streams: -1, Consumer: -1}
	accounts := new(server.MemAccResolver)
	accounts.Store(accountID, sign(claims, operator))
	accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator))
	trusted, _ := jwt.DecodeOperatorClaims(sign(jwt.NewOperatorClaims(operatorID), operator))
	s, _ := outside(t, server.Options{JetStream: true, TrustedOperators: []*jwt.OperatorClaims{trusted}, AccountResolver: accounts, SystemAccount: systemID})

	user, userID := identity(nkeys.PrefixByteUser)
	seed, _ := user.Seed()
	text, _ := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	network := Network{URL: s.ClientURL(), Creds: saveAsEditor(t, text)}
	q := open(t, Options{Network: network})
	serve(t, local(t, q), 1, echo)
	submit(t, q, "a")
	expect(t, q, "a")

	other, _ := stranger.Seed()
	for _, wrong := range []string{strings.Replace(string(text), string(seed), string(other), 1), token} {
		network.Creds = saveAsEditor(t, []byte(wrong))
		_, err := Join(t.Context(), JoinOptions{Network: network})
		wantError(t, err, "--creds")
	}
}

func TestListenerIsNamedAsInItsCertificate(t *testing.T) {
	own, _ := os.Hostname()
	loopback := []net.IP{net.IPv4(127, 0, 0, 1)}
	for _, c := range []struct {
		given, host string
		leaf        x509.Certificate
		want        string
	}{
		{"localhost", "127.0.0.1", x509.Certificate{DNSNames: []string{"a.test", "localhost"}}, "localhost"},
		{"localhost", "127.0.0.1", x509.Certificate{DNSNames: []string{"a.test"}, IPAddresses: loopback}, "127.0.0.1"},
		{"", "0.0.0.0", x509.Certificate{DNSNames: []string{"*.a.test", "a.test"}}, "a.test"},
		{"::", "::", x509.Certificate{}, own},
	} {
		l := listener{c.given, c.host, 0, &tls.Config{Certificates: []tls.Certificate{{Leaf: &c.leaf}}}}
		if got := l.url(1); got != "tls://"+c.want+":1" {
			t.Errorf("--listen %s:1 is announced as %s, want %s", c.given, got, c.want)
		}
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	workerCert, workerKey := certify(t)
	for _, c := range []struct {
		clientCA string
		worker   Network
		want     string
	}{
		{"", Network{Token: token, CA: cert}, ""},
		{"", Network{CA: cert}, "credentials"},
		{"", Network{Token: token, CA: workerCert}, "unknown authority"},
		{workerCert, Network{Token: token, CA: cert, Cert: workerCert, Key: workerKey}, ""},
		{workerCert, Network{Token: token, CA: cert}, "--tls-cert"},
	} {
		q := open(t, Options{Network: Network{Listen: "127.0.0.1:0", Token: token, Cert: cert, Key: key, CA: c.clientCA}})
		local(t, q) // needs no certificate
		c.worker.URL = q.URL()
		w, err := Join(t.Context(), JoinOptions{Network: c.worker})
		if c.want != "" {
			wantError(t, err, c.want)
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(w.Close)
		if _, err := w.conn.TLSConnectionState(); err != nil {
			t.Error(err)
		}
		serve(t, w, 1, echo)
		submit(t, q, "a")
		expect(t, q, "a")
	}
}
