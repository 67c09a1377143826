package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch/queue"
	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/viz"
)

// tokenVariable holds the token, unless a file does. A flag would show it to every user of the machine.
const tokenVariable = "VSCHECK_TOKEN"

// networkFlags say how a coordinator and its workers reach each other.
type networkFlags struct {
	network   queue.Network
	tokenFile string
	patience  time.Duration
}

func (f *networkFlags) addToCoordinator(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.network.Listen, "listen", "", "let workers join at `HOST:PORT`; beyond loopback that needs TLS")
	f.addShared(cmd)
	flags.DurationVar(&f.patience, "patience", queue.DefaultPatience, "give a worker's tasks to others when it has been silent for this `DURATION`")
}

func (f *networkFlags) addShared(cmd *cobra.Command) {
	flags, n := cmd.Flags(), &f.network
	flags.StringVar(&n.URL, "nats", "", "use the NATS server at `URL`, such as tls://host:4222")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the secret token from `FILE` (default $"+tokenVariable+")")
	flags.StringVar(&n.Creds, "creds", "", "log in to the server with a NATS credentials `FILE`")
	flags.StringVar(&n.Cert, "tls-cert", "", "this side's certificate, a PEM `FILE`")
	flags.StringVar(&n.Key, "tls-key", "", "that certificate's key, a PEM `FILE`")
	flags.StringVar(&n.CA, "tls-ca", "", "trust only the certificates in `FILE` for the other side")
}

// shared reports whether workers of other processes can join.
func (f *networkFlags) shared() bool { return f.network.Listen != "" || f.network.URL != "" }

// check reads the token, and refuses a coordinator's flags if they are wrong or unsafe.
func (f *networkFlags) check() error {
	if f.patience < 100*time.Millisecond {
		return errors.New("--patience must be at least 100ms")
	}
	if err := f.findToken(); err != nil {
		return err
	}
	n := f.network
	if n.Listen != "" && n.Token == "" {
		n.Token = "to be made"
	}
	return n.Check()
}

func (f *networkFlags) findToken() (err error) {
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	os.Unsetenv(tokenVariable) // or the programs under inspection could print it
	if f.tokenFile != "" {
		f.network.Token, err = readToken(f.tokenFile)
	} else if token != "" && f.shared() {
		f.network.Token = token
	}
	return err
}

func readToken(path string) (string, error) {
	const longest = 1024
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the token: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, longest+1))
	token := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the token: %w", err)
	case token == "":
		return "", fmt.Errorf("%s %w", path, errNoToken)
	case len(data) > longest || viz.Printable(token) != token || strings.Contains(token, "\n"):
		return "", fmt.Errorf("%s is no token: that is one line of text, of at most %d bytes", path, longest)
	}
	return token, nil
}

var errNoToken = errors.New("holds no token")

// keepToken returns the token in a file, which it makes if need be. So a resumed campaign lets the same workers in.
func keepToken(path string) (string, error) {
	token, err := readToken(path)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errNoToken) {
		return token, err
	}
	os.Remove(path) // an empty one may have any mode
	token = rand.Text()
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}

// open starts the queue of the campaign in dir. The flags have been checked.
func (f *networkFlags) open(ctx context.Context, dir string, options queue.Options) (_ *queue.Queue, err error) {
	if f.network.Listen != "" && f.network.Token == "" {
		if f.tokenFile, err = hostpath.Abs(hostpath.Join(dir, "token")); err != nil {
			return nil, err
		}
		if f.network.Token, err = keepToken(f.tokenFile); err != nil {
			return nil, err
		}
	}
	options.Network, options.Patience = f.network, f.patience
	return queue.Open(ctx, options)
}

// workerCommand has capitals in place of what is secret, or is the worker's own.
func (f *networkFlags) workerCommand(q *queue.Queue) string {
	n := f.network
	words := []string{"vscheck", "worker", "--nats", viz.Quote(q.URL())}
	add := func(needed bool, flag, value string) {
		if needed {
			words = append(words, flag, viz.Quote(value))
		}
	}
	add(n.URL != "", "--campaign", q.Campaign())
	add(f.tokenFile != "", "--token-file", f.tokenFile)
	add(n.Creds != "", "--creds", n.Creds)
	add(n.URL != "" && n.CA != "", "--tls-ca", n.CA)
	add(n.Listen != "" && n.Cert != "", "--tls-ca", n.Cert)
	ownCert := n.URL != "" && n.Cert != "" || n.Listen != "" && n.CA != ""
	add(ownCert, "--tls-cert", "CERT")
	add(ownCert, "--tls-key", "KEY")
	if n.Token != "" && f.tokenFile == "" {
		words = append(words, "# and the same "+tokenVariable)
	}
	return strings.Join(words, " ")
}

// notices returns a function that prints lines, which may hold what others have sent, from any goroutine.
func notices(cmd *cobra.Command) func(string) {
	var mu sync.Mutex
	return func(line string) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(cmd.ErrOrStderr(), viz.Printable(line))
	}
}
