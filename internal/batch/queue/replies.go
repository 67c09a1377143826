package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
)

// Replies has one reply for each open task, however many workers have done it. If all
// have fallen silent, its outcome is Lost. The channel is closed when the queue fails: see [Queue.Err].
func (q *Queue) Replies() <-chan batch.Reply { return q.replies }

// lostSubject is where the server tells of a task that it will not deliver again.
// It does so when a worker next asks for one. The stream of replies keeps that too.
func (q *Queue) lostSubject() string {
	return "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + q.stream(tasks) + "." + q.run
}

// purgeEvery is how many bytes of replies may stay on the server after they have been read.
const purgeEvery = 1 << 20

// collect reads the stream of replies for as long as the queue lives.
func (q *Queue) collect(consumer jetstream.Consumer) error {
	incoming, err := consumer.Messages(jetstream.PullMaxMessages(32))
	if err != nil {
		return err
	}
	defer incoming.Stop()
	for read, suspect := 0, false; q.life.Err() == nil; {
		lull, cancel := context.WithTimeout(q.life, q.options.Patience)
		message, err := incoming.Next(jetstream.NextContext(lull))
		if cancel(); errors.Is(err, jetstream.ErrMsgIteratorClosed) {
			return cmp.Or(q.conn.LastError(), errStreamsLost)
		} else if errors.Is(err, context.DeadlineExceeded) {
			q.change(q.life, func(ctx context.Context) error { // whose error ends the queue
				// Once is not enough: the notice of a lost task may be on its way.
				again := suspect
				if suspect = q.stranded(ctx); !suspect || !again {
					return nil
				}
				suspect = false
				return q.offerAllAgain(ctx)
			})
			continue
		} else if err != nil {
			continue // whether the server is gone is for watch to say
		}
		suspect = false
		if err := q.takeIn(message); err != nil {
			return err
		}
		if read += len(message.Subject()) + len(message.Data()); read > purgeEvery {
			read = 0
			if err := q.purgeRead(consumer); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeIn acts on a message of the stream of replies. One that comes a second time finds its task closed.
func (q *Queue) takeIn(message jetstream.Msg) error {
	var reply *batch.Reply
	err := q.change(q.life, func(ctx context.Context) (err error) {
		if reply, err = q.settle(ctx, message); err == nil && reply != nil {
			err = q.remove(ctx, reply.Job, reply.Part)
		}
		if err != nil {
			return err
		}
		return q.dropPieces(ctx, message.Headers())
	})
	if err != nil {
		return err
	}
	message.Ack() // or it comes again
	if reply != nil {
		select {
		case q.replies <- *reply:
		case <-q.life.Done():
		}
	}
	return nil
}

func (q *Queue) purgeRead(consumer jetstream.Consumer) error {
	return persist(q.life, func(ctx context.Context) error {
		info, err := consumer.Info(ctx)
		if err != nil || info.AckFloor.Stream == 0 { // 0 would purge all
			return err
		}
		return q.streams[replies].Purge(ctx, jetstream.WithPurgeSequence(info.AckFloor.Stream))
	})
}

// settle returns the reply, if a message has one for an open task.
func (q *Queue) settle(ctx context.Context, message jetstream.Msg) (*batch.Reply, error) {
	if message.Subject() == q.lostSubject() {
		return q.lost(message.Data())
	}
	words := strings.Split(strings.TrimPrefix(message.Subject(), q.subject(replies, "")), ".")
	job, part, _ := strings.Cut(words[0], "_")
	t, ok := q.open[job][part]
	switch {
	case !ok || len(words) != 3 || words[1] != strconv.FormatUint(t.sequence, 10):
		return nil, nil
	case words[2] == handedBack:
		return nil, q.offerAgain(ctx, job, part)
	}
	data, err := q.unwrap(ctx, message.Headers(), message.Data())
	if err != nil {
		return nil, err
	}
	reply, err := replyCodec.decode(data)
	reply.Job, reply.Part = job, part
	return &reply, err
}

// stranded reports whether tasks are open, though the server has nothing left to deliver or to wait for.
// One that has crashed may have dropped a reply, or the notice of a lost task.
func (q *Queue) stranded(ctx context.Context) bool {
	for _, kind := range []string{tasks, replies} { // in this order, since a task is acknowledged after its reply is stored
		c, err := q.js.Consumer(ctx, q.stream(kind), q.run)
		if err != nil || c.CachedInfo().NumPending > 0 || c.CachedInfo().NumAckPending > 0 {
			return false
		}
	}
	return len(q.open) > 0
}

func (q *Queue) offerAllAgain(ctx context.Context) error {
	for job, parts := range q.open {
		for part := range parts {
			if err := q.offerAgain(ctx, job, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// offerAgain replaces a task with a copy. A negative acknowledgement would count towards giving it up.
func (q *Queue) offerAgain(ctx context.Context, job, part string) error {
	var old *jetstream.RawStreamMsg
	err := persist(ctx, func(ctx context.Context) (err error) {
		old, err = q.streams[tasks].GetLastMsgForSubject(ctx, q.subject(tasks, key(job, part)))
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return errors.New("the server has lost a task")
	} else if err != nil {
		return err
	}
	return q.offer(ctx, job, part, &nats.Msg{Subject: old.Subject, Header: old.Header, Data: old.Data})
}

func (q *Queue) lost(advisory []byte) (*batch.Reply, error) {
	var about struct {
		Sequence uint64 `json:"stream_seq"`
	}
	err := json.Unmarshal(advisory, &about)
	for job, parts := range q.open {
		for part, t := range parts {
			if t.sequence == about.Sequence {
				why := fmt.Sprintf("it was handed out %d times, and each time its worker died or was cut off", maxDeliveries)
				return &batch.Reply{Job: job, Part: part, Outcome: &batch.Outcome{Lost: why}}, nil
			}
		}
	}
	return nil, err
}
