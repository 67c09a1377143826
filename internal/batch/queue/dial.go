package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// errUnreachable marks a failure to connect that may pass.
var errUnreachable = errors.New("no server answers")

// dial connects to the server that URL names.
func (n Network) dial(ctx context.Context) (*nats.Conn, error) {
	r, err := n.remote()
	if err != nil {
		return nil, err
	}
	conn, err := connect(ctx, r.urls, r.options...)
	_, isNetwork := errors.AsType[net.Error](err)
	switch {
	case err == nil && r.far && !conn.AuthRequired() && n.Cert == "":
		conn.Close()
		return nil, fmt.Errorf("%s asks for no credentials, so anyone could send programs to its workers", r.shown)
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", r.shown, context.Cause(ctx))
	case errors.Is(err, nats.ErrAuthorization):
		return nil, fmt.Errorf("%s: %w", r.shown, errCredentials)
	case errors.Is(err, nats.ErrTLS) || strings.Contains(err.Error(), "tls: "):
		return nil, fmt.Errorf("%s: %w (see --tls-ca and --tls-cert)", r.shown, err)
	case errors.Is(err, nats.ErrNoServers):
		return nil, fmt.Errorf("%w at %s", errUnreachable, r.shown)
	case isNetwork || errors.Is(err, io.EOF):
		return nil, fmt.Errorf("%w at %s: %w", errUnreachable, r.shown, err)
	}
	return nil, fmt.Errorf("%s: %w", r.shown, err)
}

var errCredentials = errors.New("refused: the credentials are missing or wrong (see --token-file and --creds)")

// connect makes a connection that mends itself. While it is broken, what is sent fails, instead of piling up.
func connect(ctx context.Context, urls string, options ...nats.Option) (*nats.Conn, error) {
	options = append(options,
		nats.Name("vscheck"),
		nats.Timeout(10*time.Second),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(pause),
		nats.ReconnectJitter(pause, pause),
		nats.ReconnectBufSize(-1),
		nats.PingInterval(10*time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints
	)
	type attempt struct {
		conn *nats.Conn
		err  error
	}
	done := make(chan attempt)
	go func() { // since the library takes no context
		conn, err := nats.Connect(urls, options...)
		select {
		case done <- attempt{conn, err}:
		case <-ctx.Done():
			conn.Close()
		}
	}()
	select {
	case a := <-done:
		return a.conn, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
