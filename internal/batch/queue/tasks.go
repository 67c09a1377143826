package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
)

// An openTask has been submitted, and is neither answered nor forgotten. The stream of tasks holds just these.
type openTask struct {
	sequence uint64
	header   nats.Header
}

// Submit offers a task to the workers, unless it is open. After its reply it may be submitted anew.
func (q *Queue) Submit(ctx context.Context, task batch.Task) error {
	if !isWord(task.Job + task.Part) {
		return fmt.Errorf("the task %q of job %q is not named in letters and digits", task.Part, task.Job)
	}
	return q.change(ctx, func(ctx context.Context) error {
		if _, ok := q.open[task.Job][task.Part]; ok {
			return nil
		}
		data, err := taskCodec.encode(&task)
		if err != nil {
			return err
		}
		message, err := q.wrap(ctx, q.subject(tasks, key(task.Job, task.Part)), data)
		if err != nil {
			return err
		}
		return q.offer(ctx, task.Job, task.Part, message)
	})
}

// Forget withdraws a job's open tasks, and stops the workers that have them. A reply that is on its way may still come.
func (q *Queue) Forget(ctx context.Context, job string) error {
	return q.change(ctx, func(ctx context.Context) error {
		var withdrawn []uint64
		for part, t := range q.open[job] {
			if err := q.remove(ctx, job, part); err != nil {
				return err
			}
			withdrawn = append(withdrawn, t.sequence)
		}
		if withdrawn != nil {
			q.conn.Publish(newsSubject(q.campaign), marshal(news{Run: q.run, Withdrawn: withdrawn}))
		}
		return nil
	})
}

// change runs a function that has the open tasks to itself. Its error ends the queue, unless the caller has given up.
func (q *Queue) change(caller context.Context, f func(context.Context) error) error {
	ctx, cancel := q.during(caller)
	defer cancel()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.life.Err() == nil {
		err := f(ctx)
		if err != nil && caller.Err() != nil {
			return context.Cause(caller)
		}
		q.fail(err)
	}
	return context.Cause(q.life)
}

// offer opens a task. If its subject is taken, by an attempt that seemed to fail, it starts over.
func (q *Queue) offer(ctx context.Context, job, part string, message *nats.Msg) error {
	for {
		sequence, err := q.put(ctx, message)
		if sequence != 0 {
			if q.open[job] == nil {
				q.open[job] = map[string]openTask{}
			}
			q.open[job][part] = openTask{sequence, message.Header}
			return nil
		}
		if err == nil {
			err = q.purge(ctx, tasks, jetstream.WithPurgeSubject(message.Subject))
		}
		if err != nil {
			return err
		}
	}
}

// remove closes an open task.
func (q *Queue) remove(ctx context.Context, job, part string) error {
	t := q.open[job][part]
	if delete(q.open[job], part); len(q.open[job]) == 0 {
		delete(q.open, job)
	}
	err := persist(ctx, func(ctx context.Context) error {
		err := q.streams[tasks].DeleteMsg(ctx, t.sequence)
		if errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) { // it is gone already
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return q.dropPieces(ctx, t.header)
}

func (q *Queue) dropPieces(ctx context.Context, header nats.Header) error {
	name, count := piecesOf(header)
	if count == 0 {
		return nil
	}
	return q.purge(ctx, pieces, jetstream.WithPurgeSubject(q.subject(pieces, name, "*")))
}

func (q *Queue) purge(ctx context.Context, kind string, which jetstream.StreamPurgeOpt) error {
	return persist(ctx, func(ctx context.Context) error { return q.streams[kind].Purge(ctx, which) })
}
