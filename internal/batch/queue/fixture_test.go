package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/vscheck/vscheck/internal/batch"
)

const (
	token = "s3cret"
	// never is a patience that no test outlasts, and short one that a test can wait for.
	never = time.Hour
	short = 200 * time.Millisecond
)

type doFunc = func(context.Context, batch.Task) (batch.Reply, error)

func echo(_ context.Context, task batch.Task) (batch.Reply, error) {
	return batch.Reply{Outcome: &batch.Outcome{Error: task.Name}}, nil
}

// stall tells of each task, and keeps it until it is stopped.
func stall(taken chan<- string) doFunc {
	return func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		taken <- task.Job
		<-ctx.Done()
		return echo(ctx, task) // which must not count
	}
}

func open(t testing.TB, options Options) *Queue {
	t.Helper()
	if options.Folder == "" {
		options.Folder = t.TempDir()
	}
	q, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { q.Close() })
	return q
}

func listening() Network { return Network{Listen: "127.0.0.1:0", Token: token} }

func local(t testing.TB, q *Queue) *Worker {
	t.Helper()
	w, err := q.Local(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func join(t testing.TB, q *Queue) *Worker {
	t.Helper()
	w, err := Join(t.Context(), JoinOptions{Network: Network{URL: q.URL(), Token: token}, Campaign: q.Campaign()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// serve returns a function that interrupts the worker, and one that waits for its end.
func serve(t testing.TB, w *Worker, slots int, do doFunc) (interrupt func(), wait func() error) {
	ctx, interrupt := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- w.Serve(ctx, slots, do) }()
	wait = sync.OnceValue(func() error { return <-done })
	t.Cleanup(func() { wait() })
	return interrupt, wait
}

func submit(t testing.TB, q *Queue, jobs ...string) {
	t.Helper()
	for _, id := range jobs {
		if err := q.Submit(t.Context(), batch.Task{Job: id, Name: id}); err != nil {
			t.Fatal(err)
		}
	}
}

func receive(t testing.TB, q *Queue) batch.Reply {
	t.Helper()
	reply, ok := <-q.Replies()
	if !ok {
		t.Fatal(q.Err())
	}
	return reply
}

// expect takes the echoes of these jobs, in any order.
func expect(t testing.TB, q *Queue, jobs ...string) {
	t.Helper()
	var got []string
	for range jobs {
		reply := receive(t, q)
		if reply.Outcome.Error != reply.Job || reply.Worker == "" {
			t.Errorf("job %s: worker %q, outcome %+v", reply.Job, reply.Worker, reply.Outcome)
		}
		got = append(got, reply.Job)
	}
	if slices.Sort(got); !slices.Equal(got, jobs) {
		t.Errorf("replies to %v, want %v", got, jobs)
	}
}

func eventually(condition func() bool) {
	for !condition() {
		time.Sleep(5 * time.Millisecond)
	}
}

// stored counts the messages of a stream.
func stored(t testing.TB, q *Queue, kind string) uint64 {
	stream, err := q.js.Stream(t.Context(), q.stream(kind))
	if err != nil {
		t.Fatal(err)
	}
	return stream.CachedInfo().State.Msgs
}

// outside starts a server that is not the queue's.
func outside(t *testing.T, options server.Options) (*server.Server, Network) {
	options.Host, options.NoSigs = "127.0.0.1", true
	if options.TrustedOperators == nil {
		options.Authorization = token
	}
	if options.Port == 0 {
		options.Port, options.StoreDir = server.RANDOM_PORT, t.TempDir()
	}
	s, err := server.NewServer(&options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	eventually(func() bool { return s.ReadyForConnections(time.Millisecond) })
	return s, Network{URL: s.ClientURL(), Token: token}
}

// A logbook keeps what is logged.
type logbook struct {
	mu    sync.Mutex
	lines string
}

func (b *logbook) log(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines += line + "\n"
}

func (b *logbook) await(text string) {
	eventually(func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return strings.Contains(b.lines, text)
	})
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), token) {
		t.Errorf("error %v, want %q and no secret", err, text)
	}
}

// pump has so many tasks done, with a window of them open.
func pump(t testing.TB, q *Queue, n int) {
	const window = 32
	for i := range n + window {
		if i < n {
			submit(t, q, fmt.Sprintf("%032x", i))
		}
		if i >= window {
			receive(t, q)
		}
	}
}
