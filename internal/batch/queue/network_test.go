package queue

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// certify makes a self-signed certificate for 127.0.0.1, saved as some editors would.
func certify(t *testing.T) (cert, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	save := func(kind string, data []byte, err error) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		text := "\ufeff" + strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})), "\n", "\r\n")
		if err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot save a", kind, err)
		}
		return path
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
