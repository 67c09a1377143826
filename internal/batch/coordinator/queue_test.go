package coordinator

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/queue"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/worker"
)

func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, worker.Argument) {
		m.Run()
	} else if err := worker.Serve(); err != nil {
		panic(err)
	}
}

// A fakeQueue answers the tasks that its slots would have, in a random order, and sends each reply twice.
type fakeQueue struct {
	slots  int
	answer func(batch.Task) batch.Reply
	// stopAfter, if positive, is how many replies come before an interrupt.
	stopAfter int

	lock      sync.Mutex
	tasks     []batch.Task
	submitted []batch.Task
	longest   int
	wake      chan struct{}
	replies   chan batch.Reply
}

var errInterrupted = errors.New("interrupted")

func (q *fakeQueue) run(t *testing.T, w *store.Writer, splitAfter int64) error {
	ctx, stop := context.WithCancelCause(t.Context())
	q.wake, q.replies = make(chan struct{}, 1), make(chan batch.Reply)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop(nil)
	return Run(ctx, w, Options{SplitAfter: splitAfter, Connect: func() (Queue, error) {
		serving.Go(func() { q.serve(ctx); stop(errInterrupted) })
		return q, nil
	}})
}

func (q *fakeQueue) serve(ctx context.Context) {
	for answered := 0; ctx.Err() == nil && (q.stopAfter == 0 || answered < q.stopAfter); {
		task, ok := q.pop()
		if !ok {
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
			continue
		}
		r := q.answer(task)
		r.Job, r.Part, answered = task.Job, task.Part, answered+1
		for range 2 {
			select {
			case q.replies <- r:
			case <-ctx.Done():
			}
		}
	}
}

func (q *fakeQueue) pop() (task batch.Task, ok bool) {
	q.lock.Lock()
	defer q.lock.Unlock()
	if len(q.tasks) == 0 {
		return task, false
	}
	i := rand.N(min(q.slots, len(q.tasks)))
	task = q.tasks[i]
	q.tasks = slices.Delete(q.tasks, i, i+1)
	return task, true
}

func (q *fakeQueue) Submit(_ context.Context, task batch.Task) error {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.tasks, q.submitted = append(q.tasks, task), append(q.submitted, task)
	q.longest = max(q.longest, len(q.tasks))
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return nil
}

func (q *fakeQueue) Forget(_ context.Context, job string) error {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.tasks = slices.DeleteFunc(q.tasks, func(t batch.Task) bool { return t.Job == job })
	return nil
}

func (q *fakeQueue) Replies() <-chan batch.Reply { return q.replies }
func (q *fakeQueue) Workers() []queue.Member     { return []queue.Member{{Name: "fake", Slots: q.slots}} }
func (q *fakeQueue) Err() error                  { return nil }

// names lists the jobs that were submitted whole.
func (q *fakeQueue) names() (names []string) {
	for _, task := range q.submitted {
		if task.Part == wholePart {
			names = append(names, task.Name)
		}
	}
	return names
}

// planned returns a folder with these jobs, to which it gives IDs.
func planned(t *testing.T, jobs []batch.Job, cases ...batch.Case) *store.Writer {
	t.Helper()
	w, err := store.Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	err = w.WriteManifest(store.Manifest{Jobs: len(jobs), Cases: cases}, func(yield func(batch.Job, error) bool) {
		for i := range jobs {
			if jobs[i].Unfit == "" {
				jobs[i].ID = batch.Identify(jobs[i].Spec, "", "")
			}
			if !yield(jobs[i], nil) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func stored(t *testing.T, w *store.Writer, job batch.Job) *batch.Outcome {
	t.Helper()
	o, err := w.Get(job.ID)
	if err != nil || o == nil {
		t.Fatalf("%s has no outcome (%v)", job.Name, err)
	}
	return o
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
