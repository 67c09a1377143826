package channels

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"testing"
	"time"
)

// want: verified executions=1
// want --race: verified
func TestWorkersDeriveContexts(t *testing.T) {
	var wg sync.WaitGroup
	parent := t.Context()
	for range 5 {
		wg.Go(func() {
			ctx, cancel := context.WithTimeout(parent, time.Minute)
			defer cancel()
			if ctx.Err() != nil {
				t.Error(ctx.Err())
			}
		})
	}
	wg.Wait()
}

// want: verified executions=1
// want --race: verified
func TestWaitersOnCancel(t *testing.T) {
	var wg sync.WaitGroup
	ctx, cancel := context.WithCancelCause(context.Background())
	reason := errors.New("reason")
	for range 5 {
		wg.Go(func() {
			if <-ctx.Done(); ctx.Err() != context.Canceled || context.Cause(ctx) != reason {
				t.Error(ctx.Err(), context.Cause(ctx))
			}
		})
	}
	cancel(reason)
	wg.Wait()
}

// The senders that lose commute.
// want: verified executions=5
func TestFirstAnswerWins(t *testing.T) {
	ctx, answers := t.Context(), make(chan int)
	for n := range 5 {
		go func() {
			select {
			case answers <- n:
			case <-ctx.Done():
			}
		}()
	}
	<-answers
}

func family() (parent, child context.Context, cancel context.CancelFunc) {
	parent, cancel = context.WithCancel(context.Background())
	child, _ = context.WithCancelCause(context.WithValue(parent, key{}, 1))
	go cancel()
	return parent, child, cancel
}

type key struct{}

// want: assertion
func TestChildIsCancelledLater(t *testing.T) {
	parent, child, _ := family()
	if <-parent.Done(); child.Err() == nil {
		t.Error("not yet") // at
	}
}

// want: verified
func TestCancelWaitsForChildren(t *testing.T) {
	_, child, cancel := family()
	if cancel(); child.Err() == nil || child.Value(key{}) != 1 {
		t.Error("not yet")
	}
	if detached := context.WithoutCancel(child); detached.Err() != nil || context.Cause(detached) != nil {
		t.Error("not detached")
	}
}

// want: verified
// want --timers any: verified
func TestDeadline(t *testing.T) {
	late := errors.New("late")
	parent, cancel := context.WithTimeoutCause(context.Background(), time.Millisecond, late)
	defer cancel()
	child, cancel := context.WithDeadline(parent, time.Now().Add(time.Hour))
	defer cancel()
	<-child.Done()
	if deadline, _ := child.Deadline(); child.Err() != context.DeadlineExceeded || context.Cause(child) != late || time.Until(deadline) > 0 {
		t.Error(child.Err(), context.Cause(child), deadline)
	}
	if got := fmt.Sprintf("%T %T", parent, child); got != "*context.timerCtx *context.cancelCtx" {
		t.Error(got)
	}
}

// want: verified
// want --race: verified
func TestAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	go cancel()
	ran, answer := make(chan int), new(1)
	stop := context.AfterFunc(ctx, func() { ran <- *answer })
	if !stop() {
		<-ran
	}
}

type gate struct {
	context.Context
	done chan struct{}
}

func (g gate) Done() <-chan struct{} { return g.done }

func (g gate) Err() error {
	select {
	case <-g.done:
		return os.ErrClosed
	default:
		return nil
	}
}

// want: verified
func TestParentOfAnotherType(t *testing.T) {
	parent := gate{t.Context(), make(chan struct{})}
	go close(parent.done)
	ctx, stop := signal.NotifyContext(parent, os.Interrupt)
	defer stop()
	if <-ctx.Done(); ctx.Err() != os.ErrClosed || context.Cause(ctx) != os.ErrClosed {
		t.Error(ctx.Err(), context.Cause(ctx))
	}
}
