// Package queue carries a campaign's tasks, replies and parcels over NATS JetStream.
//
// The coordinator opens a [Queue], and workers [Join] it. Each opening is a run, which starts
// empty: what is finished is known from the results' folder, and never from the server.
// docs/cluster.md is the manual.
package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
)

const (
	// DefaultPatience is the default of [Options.Patience].
	DefaultPatience = 10 * time.Second
	// maxDeliveries is how many workers may fall silent over one task before it is given up.
	maxDeliveries = 5
	// maxOutage is how long a coordinator waits for a server that it has lost.
	maxOutage = 2 * time.Minute
)

// Options describe a queue.
type Options struct {
	Network
	// Folder is the embedded server's, which empties it. On any server, its path identifies the campaign.
	Folder string
	// Patience is how long a silent worker keeps its tasks.
	Patience time.Duration
	// Blob returns what workers ask for with [Worker.Blob].
	Blob func(hash string) ([]byte, error)
	// Log, if set, is told of workers that come, go or are refused. It is called from any goroutine, and must not call the queue.
	Log func(string)
}

// A Queue is the coordinator's side. Its methods may be called from any goroutine.
type Queue struct {
	link
	options Options
	server  *server.Server // if it is embedded
	url     string
	streams map[string]jetstream.Stream
	roll    roll
	opened  time.Time

	life    context.Context // ends with a failure, or with errClosed
	end     context.CancelCauseFunc
	running sync.WaitGroup
	replies chan batch.Reply

	mu   sync.Mutex                     // held while the stream of tasks is changed
	open map[string]map[string]openTask // by job and part
}

var (
	errClosed      = errors.New("the queue is closed")
	errStreamsLost = errors.New("the server has lost the campaign's streams")
)

// Open starts a run with no tasks. The context bounds only that.
func Open(ctx context.Context, options Options) (*Queue, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.Folder == "" {
		return nil, errors.New("the queue has no folder")
	}
	options.Patience = cmp.Or(options.Patience, DefaultPatience)
	if options.Log == nil {
		options.Log = func(string) {}
	}
	q := &Queue{
		options: options, streams: map[string]jetstream.Stream{},
		replies: make(chan batch.Reply), open: map[string]map[string]openTask{},
	}
	q.life, q.end = context.WithCancelCause(context.Background())
	if err := q.start(ctx); err != nil {
		q.fail(err)
		q.Close()
		return nil, cmp.Or(context.Cause(ctx), q.Err())
	}
	q.opened = time.Now()
	return q, nil
}

func (q *Queue) start(ctx context.Context) error {
	build, err := batch.Build()
	if err != nil {
		return err
	}
	folder, err := filepath.Abs(q.options.Folder)
	if err != nil {
		return err
	}
	if q.options.URL != "" {
		r, _ := q.options.remote() // it has been checked
		q.url = r.shown
	} else if err := q.embed(); err != nil {
		return err
	}
	conn, err := q.dial(ctx)
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	q.link = newLink(conn, batch.Hash([]byte(host + "\x00" + folder))[:12], rand.Text()[:12])
	q.roll.self = answer{Host: host, Build: build, Campaign: q.campaign, Run: q.run, Patience: q.options.Patience}
	q.roll.present = map[string]presence{}

	if _, err := conn.Request(callSubject(q.campaign), marshal(call{}), time.Second); err == nil {
		return errors.New("a coordinator with the same host name and folder is using the server")
	}
	ctx, cancel := q.during(ctx)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, time.Minute)
	defer cancel()
	incoming, err := q.createStreams(ctx)
	if errors.Is(err, nats.ErrNoResponders) {
		return errors.New("the server has no JetStream: start it with --jetstream")
	} else if err != nil {
		return err
	}
	q.running.Go(func() {
		defer close(q.replies)
		q.fail(q.collect(incoming))
	})
	q.running.Go(func() { q.fail(q.watch()) })
	for subject, handler := range map[string]nats.MsgHandler{q.subject("blob"): q.lendBlobs(), callSubject(q.campaign): q.hear, callSubject(""): q.hear} {
		if _, err := conn.Subscribe(subject, handler); err != nil {
			return err
		}
	}
	return conn.FlushWithContext(ctx)
}

// createStreams replaces what an earlier run has left on the server, and returns the consumer of the replies.
func (q *Queue) createStreams(ctx context.Context) (jetstream.Consumer, error) {
	for _, kind := range []string{tasks, replies, pieces} {
		config := jetstream.StreamConfig{
			Name: q.stream(kind), Subjects: []string{q.subject(kind, ">")},
			Storage: jetstream.FileStorage, Retention: jetstream.LimitsPolicy,
			Discard: jetstream.DiscardNew, DiscardNewPerSubject: true, MaxMsgsPerSubject: 1,
			AllowDirect: kind == pieces,
		}
		if kind == replies {
			config.Subjects = append(config.Subjects, q.lostSubject())
			// All notices of lost tasks have one subject.
			config.DiscardNewPerSubject, config.MaxMsgsPerSubject = false, -1
		}
		if err := q.js.DeleteStream(ctx, config.Name); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil, err
		}
		stream, err := q.js.CreateStream(ctx, config)
		if err != nil {
			return nil, err
		}
		q.streams[kind] = stream
	}
	_, err := q.streams[tasks].CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: q.run, AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.options.Patience, MaxDeliver: maxDeliveries,
		MaxAckPending: -1, MaxWaiting: 1 << 20, // the slots are the limit
	})
	if err != nil {
		return nil, err
	}
	// Not an ordered consumer, which cannot be stopped while it looks for a stream that is gone.
	return q.streams[replies].CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: q.run, AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.options.Patience,
	})
}

// watch returns once the server has lost the run, or has been away for too long.
func (q *Queue) watch() error {
	for sleep(q.life, beat(q.options.Patience)) {
		q.strikeSilent()
		ctx, cancel := context.WithTimeoutCause(q.life, maxOutage, fmt.Errorf("the server has not answered for %v", maxOutage))
		err := persist(ctx, func(ctx context.Context) error {
			_, noTasks := q.js.Consumer(ctx, q.stream(tasks), q.run)
			_, noReplies := q.js.Consumer(ctx, q.stream(replies), q.run)
			return cmp.Or(noTasks, noReplies)
		})
		if cancel(); errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
			return errStreamsLost
		} else if err != nil {
			return err
		}
	}
	return nil
}

// beat is the time between signs of life.
func beat(patience time.Duration) time.Duration { return min(patience/5, time.Second) }

// during returns a context that also ends with the queue.
func (q *Queue) during(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(q.life, func() { cancel(context.Cause(q.life)) })
	return ctx, func() { stop(); cancel(nil) }
}

// fail ends the queue with its first error.
func (q *Queue) fail(err error) {
	switch {
	case err == nil:
	case q.options.URL != "":
		q.end(fmt.Errorf("the queue: %w", err))
	default:
		q.end(fmt.Errorf("the queue in %s: %w", q.options.Folder, err))
	}
}

// Err says why the queue has failed, if it has: a full disk, say, or a lost server.
func (q *Queue) Err() error {
	if err := context.Cause(q.life); err != errClosed {
		return err
	}
	return nil
}

// URL is where workers can join, if they can. It holds no credentials.
func (q *Queue) URL() string { return q.url }

// Campaign tells the queue from others on its server: see [JoinOptions.Campaign].
func (q *Queue) Campaign() string { return q.campaign }

// Close ends the run, and removes it from the server.
func (q *Queue) Close() error {
	q.end(errClosed)
	q.running.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	var err error
	if q.server == nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		for kind := range q.streams {
			if e := q.js.DeleteStream(ctx, q.stream(kind)); e != nil && !errors.Is(e, jetstream.ErrStreamNotFound) {
				err = fmt.Errorf("the streams %s are left on the server", q.stream("*"))
			}
		}
		clear(q.streams)
	}
	if q.conn != nil {
		q.conn.Close()
	}
	if q.server != nil {
		q.server.Shutdown()
		q.server.WaitForShutdown()
		err = os.RemoveAll(q.options.Folder)
	}
	return err
}
