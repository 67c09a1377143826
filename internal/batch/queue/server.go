package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// embed starts a server in this process, on an empty folder.
func (q *Queue) embed() error {
	o := q.options
	settings := &server.Options{
		DontListen:    o.Listen == "",
		Authorization: o.Token,
		AuthTimeout:   10,
		TLSTimeout:    10,
		NoSigs:        true,
		MaxPayload:    1 << 20,
		PingInterval:  10 * time.Second,

		JetStream:          true,
		StoreDir:           o.Folder,
		JetStreamMaxMemory: 1 << 20,         // no stream is kept there
		JetStreamMaxStore:  1 << 50,         // the disk is the limit
		SyncInterval:       2 * time.Second, // which is also when it frees the blocks of deleted tasks
	}
	var port listener
	if o.Listen != "" {
		var err error
		if port, err = o.listener(); err != nil {
			return err
		}
		settings.Host, settings.Port, settings.TLSConfig = port.host, cmp.Or(port.port, server.RANDOM_PORT), port.tls
	}
	if err := os.RemoveAll(o.Folder); err != nil {
		return err
	}
	if err := os.MkdirAll(o.Folder, 0o700); err != nil {
		return err
	}
	s, err := server.NewServer(settings)
	if err != nil {
		return err
	}
	q.server = s
	s.SetLogger(serverLog{q}, false, false)
	s.Start()
	for !s.ReadyForConnections(time.Millisecond) && q.life.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	if err := context.Cause(q.life); err != nil || o.Listen == "" {
		return err
	}
	q.url = port.url(s.Addr().(*net.TCPAddr).Port)
	return nil
}

// dial connects to the queue's server, wherever that is.
func (q *Queue) dial(ctx context.Context) (*nats.Conn, error) {
	if q.server == nil {
		return q.options.dial(ctx)
	}
	return connect(ctx, "", nats.InProcessServer(q.server), nats.Token(q.options.Token))
}

// serverLog picks out of the server's log what the user must hear of.
type serverLog struct{ q *Queue }

func (l serverLog) Fatalf(format string, v ...any) {
	l.q.fail(fmt.Errorf(format, v...))
}

func (l serverLog) Errorf(format string, v ...any) {
	switch text := fmt.Sprintf(format, v...); {
	case strings.Contains(text, syscall.ENOSPC.Error()):
		l.q.fail(syscall.ENOSPC)
	case strings.Contains(text, server.ErrAuthentication.Error()):
		l.q.options.Log("refused a client whose credentials are missing or wrong")
	case strings.Contains(text, "TLS handshake error"):
		l.q.options.Log("refused a client whose TLS handshake failed")
	case strings.Contains(text, "ritical write error"), strings.Contains(text, "will be DISABLED"):
		l.q.fail(errors.New(text))
	}
}

// Warnf is where the server says why it could not create a stream. Its answer does not.
func (l serverLog) Warnf(format string, v ...any) { l.Errorf(format, v...) }

func (serverLog) Noticef(string, ...any) {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Tracef(string, ...any)  {}
