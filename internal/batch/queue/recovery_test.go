package queue

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/scheduler"
)

func TestDeadWorkers(t *testing.T) {
	t.Parallel()
	var book logbook
	q := open(t, Options{Network: listening(), Patience: short, Log: book.log})
	// killHolder kills a worker once it has a task, or else returns the reply that comes first.
	killHolder := func() (reply batch.Reply) {
		w, taken := join(t, q), make(chan string, 1)
		interrupt, wait := serve(t, w, 1, stall(taken))
		select {
		case <-taken:
			w.conn.Close()
		case reply = <-q.Replies():
		}
		interrupt()
		wait()
		return reply
	}
	submit(t, q, "poison")
	var reply batch.Reply
	for i := 0; i <= maxDeliveries && reply.Outcome == nil; i++ {
		reply = killHolder()
	}
	if reply.Job != "poison" || reply.Outcome.Lost == "" || reply.Outcome.Verdict() != scheduler.Incomplete {
		t.Fatalf("job %s: %+v", reply.Job, reply.Outcome)
	}
	submit(t, q, "a")
	killHolder()
	serve(t, local(t, q), 1, echo)
	expect(t, q, "a")
	book.await("has been silent")
}

// fetch takes a task as a worker would.
func fetch(t *testing.T, q *Queue) jetstream.Msg {
	t.Helper()
	consumer, err := q.js.Consumer(t.Context(), q.stream(tasks), q.run)
	if err != nil {
		t.Fatal(err)
	}
	message, err := consumer.Next()
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// A server that crashes may keep its streams, and lose their last messages.
func TestServerDropsMessages(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Patience: short})
	submit(t, q, "unanswered")
	fetch(t, q).Ack()
	interrupt, wait := serve(t, local(t, q), 1, echo)
	expect(t, q, "unanswered")
	interrupt()
	wait()

	submit(t, q, "gone")
	if err := q.streams[tasks].Purge(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantError(t, failure(t, q), "has lost a task")
}

func TestTaskDoneTwiceIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Patience: never})
	submit(t, q, "a")
	first, taken, proceed := local(t, q), make(chan bool), make(chan bool)
	slow := &shift{link: *first.link.Load(), worker: first, held: map[uint64]*heldTask{}}
	slow.do = func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		taken <- true
		<-proceed
		return echo(ctx, task)
	}
	message := fetch(t, q)
	done := make(chan error)
	go func() { done <- slow.handle(t.Context(), message) }()
	<-taken
	// The worker that has it does not begin it again.
	if err := slow.handle(t.Context(), message); err != nil {
		t.Fatal(err)
	}
	message.Nak()
	serve(t, local(t, q), 1, echo)
	expect(t, q, "a")
	close(proceed)
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	submit(t, q, "b")
	expect(t, q, "b")
}

// crash ends a queue with no farewell and no tidying.
func crash(q *Queue) {
	q.end(errClosed)
	q.conn.Close()
	if q.server != nil {
		q.server.Shutdown()
		q.server.WaitForShutdown()
	}
}

func TestWorkersFollowARestart(t *testing.T) {
	t.Parallel()
	_, other := outside(t, server.Options{JetStream: true})
	for name, network := range map[string]Network{"embedded": listening(), "outside": other} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := Options{Network: network, Folder: t.TempDir(), Patience: never}
			q := open(t, options)
			submit(t, q, "old", "older")
			taken := make(chan string, 1)
			_, wait := serve(t, join(t, q), 1, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
				if strings.HasPrefix(task.Job, "old") {
					return stall(taken)(ctx, task)
				}
				return echo(ctx, task)
			})
			<-taken
			crash(q)
			filepath.WalkDir(options.Folder, func(path string, _ fs.DirEntry, _ error) error {
				os.WriteFile(path, []byte("damaged"), 0o600)
				return nil
			})
			if options.Listen != "" {
				options.Listen = strings.TrimPrefix(q.URL(), "nats://")
			}
			q = open(t, options)
			submit(t, q, "a", "b")
			expect(t, q, "a", "b")
			if q.Dismiss(); wait() != nil {
				t.Error(wait())
			}
		})
	}
}

func TestWaitingWorkerIsDismissedByARunWithoutTasks(t *testing.T) {
	t.Parallel()
	_, network := outside(t, server.Options{JetStream: true})
	options := Options{Network: network, Folder: t.TempDir(), Patience: never}
	q := open(t, options)
	_, wait := serve(t, join(t, q), 1, echo)
	eventually(func() bool { return len(q.Workers()) == 1 })
	q.Close()
	q = open(t, options)
	q.Dismiss()
	if q.Close(); wait() != nil {
		t.Error(wait())
	}
}

func TestRunOutlivesARestartOfItsServer(t *testing.T) {
	t.Parallel()
	s, network := outside(t, server.Options{JetStream: true})
	again := server.Options{JetStream: true, Port: s.Addr().(*net.TCPAddr).Port, StoreDir: filepath.Dir(s.StoreDir())}
	q := open(t, Options{Network: network, Patience: time.Second})
	submit(t, q, "a", "b")
	var once sync.Once
	down := make(chan bool)
	serve(t, join(t, q), 1, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		once.Do(func() { s.Shutdown(); s.WaitForShutdown(); close(down) })
		return echo(ctx, task)
	})
	<-down
	outside(t, again)
	submit(t, q, "c")
	expect(t, q, "a", "b", "c")
	q.Close()
}

func TestWorkerWaitsForItsCoordinator(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Network: listening()})
	q.Close()
	options := JoinOptions{Network: Network{URL: q.URL(), Token: token}, Wait: time.Millisecond}
	_, err := Join(t.Context(), options)
	wantError(t, err, "no coordinator has answered")

	var book logbook
	options.Wait, options.Log = 0, book.log
	var w *Worker
	var joining sync.WaitGroup
	joining.Go(func() { w, err = Join(t.Context(), options) })
	book.await("waiting")
	q = open(t, Options{Network: Network{Listen: strings.TrimPrefix(q.URL(), "nats://"), Token: token}, Patience: short})
	if joining.Wait(); err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	q.Close()
	w.options.Wait = short
	wantError(t, w.Serve(t.Context(), 1, echo), "no coordinator has answered")
}

// failure awaits the end of a queue.
func failure(t *testing.T, q *Queue) error {
	for range q.Replies() {
		t.Error("a reply has come")
	}
	return q.Err()
}

func TestFailingServers(t *testing.T) {
	t.Parallel()
	_, plain := outside(t, server.Options{})
	_, err := Open(t.Context(), Options{Network: plain, Folder: t.TempDir()})
	wantError(t, err, "no JetStream")

	_, small := outside(t, server.Options{JetStream: true, JetStreamMaxStore: 1 << 20, JetStreamMaxMemory: 1 << 20})
	q := open(t, Options{Network: small, Patience: short})
	if err := q.js.DeleteStream(t.Context(), q.stream(replies)); err != nil {
		t.Fatal(err)
	}
	wantError(t, failure(t, q), "has lost")

	s, forgetful := outside(t, server.Options{JetStream: true})
	again := server.Options{JetStream: true, Port: s.Addr().(*net.TCPAddr).Port, StoreDir: t.TempDir()}
	q = open(t, Options{Network: forgetful, Patience: short})
	s.Shutdown()
	outside(t, again)
	wantError(t, failure(t, q), "has lost")
	q.Close() // while its server lives

	q = open(t, Options{Network: small, Patience: short})
	submit(t, q, "a")
	serve(t, join(t, q), 1, func(context.Context, batch.Task) (batch.Reply, error) {
		return batch.Reply{Outcome: &batch.Outcome{Error: strings.Repeat("x", 2<<20)}}, nil
	})
	wantError(t, failure(t, q), "cannot store a reply")
	wantError(t, q.Submit(t.Context(), batch.Task{Job: "b"}), "resource")
}

func TestEmbeddedServerCannotWrite(t *testing.T) {
	t.Parallel()
	q := open(t, Options{})
	folder := filepath.Join(q.server.StoreDir(), "$G", "streams", q.stream(pieces), "msgs")
	if err := errors.Join(os.RemoveAll(folder), os.WriteFile(folder, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	wantError(t, q.Submit(t.Context(), batch.Task{Job: "a", Name: strings.Repeat("x", 10<<20)}), "the queue in "+q.options.Folder)
	if _, open := <-q.Replies(); open || q.Err() == nil {
		t.Error("the queue lives on")
	}
}
