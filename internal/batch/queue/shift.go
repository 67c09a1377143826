package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/vscheck/vscheck/internal/batch"
)

// Serve does tasks, at most so many at once, and follows a coordinator that is restarted.
// It returns nil when the campaign is finished or the context ends. An error of do is taken for
// the worker's fault and not the task's, and ends it too. The tasks in hand are then given back.
func (w *Worker) Serve(ctx context.Context, slots int, do func(context.Context, batch.Task) (batch.Reply, error)) error {
	for !w.found.Finished {
		s := &shift{link: *w.link.Load(), worker: w, do: do, self: w.self, held: map[uint64]*heldTask{}}
		s.self.Slots, s.self.Run = slots, s.run
		err := s.work(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err != errOver {
			return err
		}
	}
	w.options.Log("the campaign is finished")
	return nil
}

// errOver ends a shift whose run has finished, or has given way to another.
var errOver = errors.New("the run is over")

// A shift is a worker's part in one run.
type shift struct {
	link
	worker *Worker
	do     func(context.Context, batch.Task) (batch.Reply, error)

	mu   sync.Mutex
	self call
	held map[uint64]*heldTask // by sequence number
}

type heldTask struct {
	jetstream.Msg
	sequence uint64
	stop     context.CancelCauseFunc
}

var errWithdrawn = errors.New("the task is withdrawn")

func (s *shift) work(caller context.Context) error {
	ctx, end := context.WithCancelCause(caller)
	var slots sync.WaitGroup
	for range s.self.Slots {
		slots.Go(func() { end(s.slot(ctx)) })
	}
	next, err := s.keepInTouch(ctx)
	end(err)
	slots.Wait()
	s.self.Leaving = true
	if err := context.Cause(ctx); caller.Err() == nil && err != errOver {
		s.self.Fault = err.Error()
	}
	s.conn.Publish(callSubject(s.campaign), marshal(s.self)) // or it is missed later
	s.conn.FlushTimeout(time.Second)
	if next != nil {
		if err := s.worker.follow(*next); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// keepInTouch gives signs of life and takes in news, until the shift must end. It returns the next run, if there is one.
func (s *shift) keepInTouch(ctx context.Context) (*answer, error) {
	w := s.worker
	every := beat(w.found.Patience)
	answers := make(chan *nats.Msg, 16)
	inbox, err := s.conn.ChanSubscribe(s.conn.NewInbox(), answers)
	if err != nil {
		return nil, err
	}
	defer inbox.Unsubscribe()
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	s.showLife(inbox.Subject)
	// Silence is counted in beats, so that a machine that has slept does not give up as it wakes.
	for silence, told := time.Duration(0), false; !w.found.Finished; {
		select {
		case <-ctx.Done():
			return nil, nil
		case message := <-w.news:
			var n news
			if message.Subject != newsSubject(s.campaign) || json.Unmarshal(message.Data, &n) != nil {
				continue
			} else if n.Run != s.run {
				s.showLife(inbox.Subject) // a new run may be over before the next beat
				continue
			}
			s.withdraw(n.Withdrawn)
			w.found.Finished = n.Finished
		case message := <-answers:
			var a answer
			if json.Unmarshal(message.Data, &a) != nil {
				continue // the server's word that nobody listens
			} else if a.Run != s.run {
				return &a, errOver
			}
			silence, told, w.found.Finished = 0, false, a.Finished
		case <-ticker.C:
			if err := w.broken(); err != nil {
				return nil, err
			} else if w.options.Wait > 0 && silence > w.options.Wait {
				return nil, w.options.abandoned()
			} else if silence > 3*every && !told {
				w.options.Log("the coordinator does not answer: waiting")
				told = true
			}
			silence += every
			s.showLife(inbox.Subject)
		}
	}
	return nil, errOver
}

// showLife keeps the tasks in hand from going to others, and calls the coordinator. What fails is sent again with the next beat.
func (s *shift) showLife(inbox string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.held {
		t.InProgress()
	}
	s.conn.PublishRequest(callSubject(s.campaign), inbox, marshal(s.self))
}

func (s *shift) withdraw(sequences []uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sequence := range sequences {
		if t := s.held[sequence]; t != nil {
			t.stop(errWithdrawn)
		}
	}
}

// slot does one task after another. It asks for the next only when it is free.
func (s *shift) slot(ctx context.Context) error {
	// The requests of a silent worker must lapse, or its idle slots would use up a task's deliveries.
	lapse := min(5*time.Second, 2*s.worker.found.Patience)
	var consumer jetstream.Consumer
	for ctx.Err() == nil {
		var message jetstream.Msg
		var err error
		attempt, cancel := context.WithTimeout(ctx, lapse)
		if consumer == nil {
			consumer, err = s.js.Consumer(attempt, s.stream(tasks), s.run)
		}
		if err == nil {
			message, err = consumer.Next(jetstream.FetchContext(attempt))
		}
		if cancel(); err == nil {
			if err := s.handle(ctx, message); err != nil {
				return err
			}
		} else if !errors.Is(err, nats.ErrTimeout) {
			sleep(ctx, pause) // whether the run is over is for keepInTouch to say
		}
	}
	return nil
}

// handle sees a task through. It is acknowledged only once the server has stored the reply.
func (s *shift) handle(shift context.Context, message jetstream.Msg) error {
	about, err := message.Metadata()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(shift)
	defer stop(nil)
	t := &heldTask{message, about.Sequence.Stream, stop}
	if !s.hold(t) {
		return nil
	}
	defer s.release(t)
	subject := func(word string) string {
		return s.subject(replies, strings.TrimPrefix(t.Subject(), s.subject(tasks, "")), strconv.FormatUint(t.sequence, 10), word)
	}

	data, err := s.answer(ctx, t)
	if err == nil {
		var reply *nats.Msg
		if reply, err = s.wrap(ctx, subject(answered), data); err == nil {
			_, err = s.put(ctx, reply)
		}
		if err == nil {
			t.Ack() // or the coordinator removes the task
			return nil
		} else if ctx.Err() == nil {
			s.complain(err)
			return nil
		}
	}
	if errors.Is(err, errWithdrawn) || context.Cause(ctx) == errWithdrawn {
		return nil
	}
	s.conn.Publish(subject(handedBack), nil) // or it goes back when the patience is over
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// answer does a task, and encodes the reply.
func (s *shift) answer(ctx context.Context, t *heldTask) ([]byte, error) {
	data, err := s.unwrap(ctx, t.Headers(), t.Data())
	if errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, errWithdrawn
	} else if err != nil {
		return nil, err
	}
	task, err := taskCodec.decode(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read a task: %w", err)
	}
	reply, err := s.do(ctx, task)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	reply.Worker = s.worker.self.Name
	return replyCodec.encode(&reply)
}

// hold reports whether a task is new to the worker. One that it is doing comes again after it was suspended or cut off.
func (s *shift) hold(t *heldTask) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[t.sequence] = cmp.Or(s.held[t.sequence], t)
	return s.held[t.sequence] == t
}

func (s *shift) release(t *heldTask) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, t.sequence)
}

// complain has the coordinator told that the server refuses replies, as it does when its disk is full.
func (s *shift) complain(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.self.Trouble = "cannot store a reply: " + err.Error()
}
