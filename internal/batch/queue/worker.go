package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/vscheck/vscheck/internal/batch"
)

// JoinOptions describe a worker.
type JoinOptions struct {
	Network
	// Campaign is the [Queue.Campaign] to work for. Without it, the first coordinator to answer is taken.
	Campaign string
	// Wait is how long to go without a coordinator, at the start and later. Zero is for ever.
	Wait time.Duration
	// Log, if set, is told when a coordinator is found or lost.
	Log func(string)
}

// A Worker is the other side of a [Queue].
type Worker struct {
	options JoinOptions
	conn    *nats.Conn
	self    call
	news    chan *nats.Msg
	found   answer               // the coordinator
	link    atomic.Pointer[link] // to its run
}

// Join connects to a server, and waits for a coordinator that runs the same build.
func Join(ctx context.Context, options JoinOptions) (*Worker, error) {
	if options.Log == nil {
		options.Log = func(string) {}
	}
	if options.Campaign != "" && !isWord(options.Campaign) {
		return nil, fmt.Errorf("%q is no campaign's ID: batch run prints it", options.Campaign)
	}
	waiting, cancel := options.waiting(ctx)
	defer cancel()
	conn, err := options.dial(waiting)
	if errors.Is(err, errUnreachable) {
		options.Log(err.Error() + ": waiting")
	}
	for errors.Is(err, errUnreachable) {
		if !sleep(waiting, 2*pause) {
			return nil, fmt.Errorf("%w: %w", context.Cause(waiting), err)
		}
		conn, err = options.dial(waiting)
	}
	if err != nil {
		return nil, err
	}
	return enlist(waiting, conn, options, false)
}

// Local returns a worker in the coordinator's own process. It differs from others only in its connection.
func (q *Queue) Local(ctx context.Context) (*Worker, error) {
	conn, err := q.dial(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := q.during(ctx)
	defer cancel()
	return enlist(ctx, conn, JoinOptions{Campaign: q.campaign, Log: func(string) {}}, true)
}

func enlist(ctx context.Context, conn *nats.Conn, options JoinOptions, local bool) (*Worker, error) {
	host, _ := os.Hostname()
	w := &Worker{options: options, conn: conn, news: make(chan *nats.Msg, 1024)}
	w.self = call{Member: Member{Name: fmt.Sprint(host, "/", os.Getpid())}, ID: rand.Text(), Local: local}
	var err error
	if w.self.Build, err = batch.Build(); err == nil {
		_, err = conn.ChanSubscribe(newsSubject("*"), w.news)
	}
	if err == nil {
		err = w.find(ctx)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return w, nil
}

// waiting returns a context that ends when a worker has waited long enough.
func (o JoinOptions) waiting(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Wait <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, o.Wait, o.abandoned())
}

func (o JoinOptions) abandoned() error {
	return fmt.Errorf("no coordinator has answered for %v (see --wait)", o.Wait)
}

// find calls until a coordinator answers.
func (w *Worker) find(ctx context.Context) error {
	for told := false; ; told = true {
		a, err := w.callAll(ctx)
		if err != nil {
			return err
		} else if a != nil {
			return w.follow(*a)
		}
		if !told {
			w.options.Log("the server has no coordinator yet: waiting")
		}
		if !sleep(ctx, 2*pause) {
			return context.Cause(ctx)
		}
	}
}

// callAll returns the first answer from the same build, or else any, or nil.
func (w *Worker) callAll(ctx context.Context) (*answer, error) {
	inbox, err := w.conn.SubscribeSync(w.conn.NewInbox())
	if err != nil {
		return nil, w.broken()
	}
	defer inbox.Unsubscribe()
	w.conn.PublishRequest(callSubject(w.options.Campaign), inbox.Subject, marshal(w.self)) // or nobody answers
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var other *answer
	for {
		message, err := inbox.NextMsgWithContext(ctx)
		if err != nil {
			return other, w.broken()
		}
		a := new(answer)
		if json.Unmarshal(message.Data, a) != nil {
			continue
		}
		if other = a; a.Build == w.self.Build {
			return a, nil
		}
	}
}

// follow takes up a coordinator's run. From then on the worker keeps to that campaign.
func (w *Worker) follow(a answer) error {
	if a.Build != w.self.Build {
		return fmt.Errorf("refused: this worker is build %s of vscheck, and the coordinator on %q is build %q; copy its executable here", w.self.Build, a.Host, a.Build)
	}
	l := newLink(w.conn, a.Campaign, a.Run)
	w.found = a
	w.link.Store(&l)
	w.options.Log(fmt.Sprintf("working for campaign %s on %s", a.Campaign, a.Host))
	return nil
}

// broken says why the connection has been closed for good, if it has.
func (w *Worker) broken() error {
	if !w.conn.IsClosed() {
		return nil
	}
	if errors.Is(w.conn.LastError(), nats.ErrAuthorization) {
		return errCredentials
	}
	return cmp.Or(w.conn.LastError(), nats.ErrConnectionClosed)
}

// Close ends the worker's connection.
func (w *Worker) Close() { w.conn.Close() }
