package queue

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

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
