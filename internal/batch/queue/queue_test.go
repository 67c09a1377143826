package queue

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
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

func TestDefaultHasNoPort(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Patience: never})
	if q.server.Addr() != nil || q.URL() != "" {
		t.Errorf("listens at %v", q.server.Addr())
	}
	submit(t, q, "a", "b", "a")
	serve(t, local(t, q), 1, echo)
	expect(t, q, "a", "b")
	submit(t, q, "c", "a") // anew
	expect(t, q, "a", "c")
	if n := stored(t, q, tasks); n != 0 {
		t.Errorf("%d tasks are left", n)
	}
}

func TestLargeAndOddData(t *testing.T) {
	t.Parallel()
	large := make([]byte, 2<<20+1)
	rand.Read(large)
	blobs := map[string][]byte{batch.Hash(large): large, batch.Hash(nil): nil, "wrong": {1}}
	q := open(t, Options{Network: listening(), Blob: func(hash string) ([]byte, error) {
		if data, ok := blobs[hash]; ok {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}})
	outcome := &batch.Outcome{Attachments: map[string][]byte{"\xff": large}, Searches: []batch.Search{{
		Target: job.Target{Name: "\xfe"},
		Result: scheduler.Result{Findings: []scheduler.Finding{{Trace: &scheduler.Trace{Steps: []scheduler.Step{{Value: "\x00\xc3"}}}}}},
	}}}
	w := join(t, q)
	serve(t, w, 1, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		if task.Name != string(large) || task.Lot == nil {
			t.Error("the task has changed")
		}
		for _, want := range [][]byte{large, nil, large} {
			if got, err := w.Blob(ctx, batch.Hash(want)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("a blob of %d bytes has come with %d: %v", len(want), len(got), err)
			}
		}
		_, err := w.Blob(ctx, "absent")
		wantError(t, err, "does not exist")
		_, err = w.Blob(ctx, "wrong")
		wantError(t, err, "damaged")
		return batch.Reply{Outcome: outcome}, nil
	})
	if err := q.Submit(t.Context(), batch.Task{Job: "a", Part: "p1", Name: string(large), Lot: &scheduler.Lot{}}); err != nil {
		t.Fatal(err)
	}
	reply := receive(t, q)
	if reply.Part != "p1" || !cmp.Equal(reply.Outcome, outcome, cmp.Comparer(bytes.Equal)) {
		t.Error("the reply has changed")
	}
	if n := stored(t, q, pieces); n != 5 {
		t.Errorf("%d pieces are left, want the blob's 5", n)
	}
}

func TestWorkerTakesOnlyWhatItHasSlotsFor(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Network: listening(), Patience: never})
	submit(t, q, "a", "b", "c", "d")
	taken := make(chan string, 4)
	serve(t, join(t, q), 2, stall(taken))
	<-taken
	<-taken
	serve(t, local(t, q), 1, echo)
	expect(t, q, "c", "d")
	eventually(func() bool { return len(q.Workers()) == 2 })
	if members := q.Workers(); members[0].Slots+members[1].Slots != 3 {
		t.Errorf("workers %v", members)
	}
}

func TestLongTaskIsKept(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Patience: short})
	submit(t, q, "a")
	taken := make(chan bool, maxDeliveries)
	serve(t, local(t, q), 1, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		taken <- true
		sleep(ctx, (maxDeliveries+2)*short)
		return echo(ctx, task)
	})
	<-taken
	// Without signs of life, these would use up its deliveries.
	serve(t, local(t, q), maxDeliveries, stall(make(chan string, maxDeliveries)))
	expect(t, q, "a")
}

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

func TestHandingBackCostsNoDelivery(t *testing.T) {
	t.Parallel()
	var book logbook
	q := open(t, Options{Network: listening(), Patience: never, Log: book.log})
	submit(t, q, "a")
	for range maxDeliveries + 1 {
		taken := make(chan string, 1)
		interrupt, wait := serve(t, join(t, q), 1, stall(taken))
		<-taken
		if interrupt(); wait() != nil {
			t.Fatal(wait())
		}
	}
	_, wait := serve(t, join(t, q), 1, func(context.Context, batch.Task) (batch.Reply, error) {
		return batch.Reply{}, errors.New("no compiler")
	})
	wantError(t, wait(), "no compiler")
	book.await("has given up: no compiler")
	serve(t, local(t, q), 1, echo)
	expect(t, q, "a")
}

func TestForget(t *testing.T) {
	t.Parallel()
	q := open(t, Options{Patience: never})
	for _, part := range []string{"1", "2", "3"} {
		if err := q.Submit(t.Context(), batch.Task{Job: "halted", Part: part}); err != nil {
			t.Fatal(err)
		}
	}
	submit(t, q, "b")
	taken := make(chan string, 3)
	serve(t, local(t, q), 1, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		if task.Job == "halted" {
			return stall(taken)(ctx, task)
		}
		return echo(ctx, task)
	})
	<-taken
	if err := q.Forget(t.Context(), "halted"); err != nil {
		t.Fatal(err)
	}
	expect(t, q, "b")
	if len(taken) > 0 {
		t.Error("a withdrawn task was begun")
	}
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

func TestOtherBuildIsRefused(t *testing.T) {
	t.Parallel()
	var book logbook
	q := open(t, Options{Network: listening(), Log: book.log})
	q.roll.mu.Lock()
	q.roll.self.Build = "0123"
	q.roll.mu.Unlock()
	build, _ := batch.Build()
	_, err := Join(t.Context(), JoinOptions{Network: Network{URL: q.URL(), Token: token}})
	wantError(t, err, "0123")
	wantError(t, err, build)
	book.await(fmt.Sprintf("/%d: it is build %s", os.Getpid(), build))
}

func TestCampaignsShareAServer(t *testing.T) {
	t.Parallel()
	s, network := outside(t, server.Options{JetStream: true, MaxPayload: 8 << 10})
	first, second := open(t, Options{Network: network}), open(t, Options{Network: network})
	_, err := Open(t.Context(), first.options)
	wantError(t, err, "same host name and folder")
	submit(t, first, "a", "b")
	submit(t, second, "a", "c")
	serve(t, join(t, first), 1, echo)
	serve(t, local(t, second), 1, echo)
	expect(t, first, "a", "b")
	expect(t, second, "a", "c")
	if err := errors.Join(first.Close(), second.Close()); err != nil {
		t.Error(err)
	}
	if info, _ := s.Jsz(nil); info.Streams != 0 {
		t.Errorf("%d streams are left", info.Streams)
	}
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

func folderSize(folder string) (size int64) {
	filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

func TestAnsweredTasksLeaveTheServer(t *testing.T) {
	t.Parallel()
	q := open(t, Options{})
	var done atomic.Int64
	serve(t, local(t, q), 2, func(ctx context.Context, task batch.Task) (batch.Reply, error) {
		done.Add(1)
		return batch.Reply{Outcome: &batch.Outcome{Error: strings.Repeat("x", purgeEvery/10)}}, nil
	})
	pump(t, q, 50)
	if done.Load() != 50 || stored(t, q, tasks) != 0 || stored(t, q, replies) == 50 || len(q.open) != 0 {
		t.Errorf("%d done; %d tasks and %d replies are left", done.Load(), stored(t, q, tasks), stored(t, q, replies))
	}
}

// BenchmarkTask measures a task's way there and back, with both sides and the server in this process.
// With -cpu 1 its time is that of the CPU. One task is never answered, as a long job's is not.
func BenchmarkTask(b *testing.B) {
	for name, connect := range map[string]func(testing.TB, *Queue) *Worker{"local": local, "loopback": join} {
		b.Run(name, func(b *testing.B) {
			q := open(b, Options{Network: listening()})
			submit(b, q, "long")
			taken := make(chan string, 1)
			serve(b, local(b, q), 1, stall(taken))
			<-taken
			serve(b, connect(b, q), 4, echo)
			b.ResetTimer()
			pump(b, q, b.N)
			b.StopTimer()
			var memory runtime.MemStats
			runtime.GC()
			runtime.GC() // for the pools
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-heap")
			b.ReportMetric(float64(folderSize(q.options.Folder))/1e6, "MB-disk")
		})
	}
}
