package gohost

import (
	"context"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	standin "github.com/vscheck/vscheck/internal/standin/context"
	"github.com/vscheck/vscheck/ipc"
)

// The library's own contexts lock their parent as they come and go, so n goroutines
// that each derive one would take (2n)!/2ⁿ executions. Here a context is just its
// channel: deriving from it and asking it are reads, and the close decides who cancels it.
// As in the library, a cancellation comes to the descendants one at a time.
func init() {
	hook.Divert("context.WithCancel", withCancel)
	hook.Divert("context.WithCancelCause", withCancelCause)
	hook.Divert("context.WithDeadlineCause", withDeadline) // which WithDeadline calls
	hook.Divert("context.WithTimeout", func(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
		return withTimeout(parent, d, nil)
	})
	hook.Divert("context.WithTimeoutCause", withTimeout)
	hook.Divert("context.AfterFunc", afterCancellation)
	hook.DivertSettled("context.Cause", causeOf)
}

// A cancellable is a context that can be cancelled, or a function that waits for that.
type cancellable struct {
	parent   context.Context
	done     chan struct{}
	deadline time.Time
	timed    bool
	then     func()      // of AfterFunc
	detach   func() bool // from a parent of the user's own type
	creator  *ipc.Thread
	children []*cancellable

	// These are set in the step that closes done, and read only in steps that find it closed.
	err, cause error
	canceller  *ipc.Thread
	spread     chan struct{} // closed once the descendants are cancelled too; nil if there are none
}

// cancellableKey is the key for which a context gives the nearest that can be
// cancelled. It is the library's own, since WithoutCancel must hide that one.
var cancellableKey = func() any {
	spy := new(keySpy)
	_ = context.Cause(spy)
	return spy.key
}()

type keySpy struct {
	context.Context
	key any
}

func (*keySpy) Err() error { return context.Canceled }

func (s *keySpy) Value(key any) any {
	s.key = key
	return nil
}

func channelOf(c <-chan struct{}, name string) lang.Channel {
	return lang.Channel{Address: *(*unsafe.Pointer)(unsafe.Pointer(&c)), Real: *(*chan struct{})(unsafe.Pointer(&c)), Name: name}
}

// awaitOne receives from one of the channels, and returns its index, or -1 unless it waits.
func awaitOne(waits bool, name string, from ...<-chan struct{}) int {
	cases := make([]lang.Case, 0, 2)
	for _, c := range from {
		cases = append(cases, lang.Case{Channel: channelOf(c, name)})
	}
	chosen, _, _ := channels{}.Select(cases, waits)
	return chosen
}

func (c *cancellable) Done() <-chan struct{} { return c.done }

func (c *cancellable) Err() error {
	if hook.Active() && awaitOne(false, "context", c.done) < 0 {
		return nil
	}
	return c.err
}

func (c *cancellable) Deadline() (time.Time, bool) {
	if c.timed {
		return c.deadline, true
	}
	return c.parent.Deadline()
}

func (c *cancellable) Value(key any) any {
	if key == cancellableKey {
		return c
	}
	return c.parent.Value(key)
}

func (c *cancellable) String() string {
	if c.timed {
		return fmt.Sprintf("%s.WithDeadline(%v [%v])", contextName(c.parent), c.deadline, time.Until(c.deadline))
	}
	return contextName(c.parent) + ".WithCancel"
}

func contextName(c context.Context) string {
	if named, ok := c.(fmt.Stringer); ok {
		return named.String()
	}
	return fmt.Sprintf("%T", c)
}

func causeOf(ctx context.Context) error {
	err := ctx.Err()
	if err == nil {
		return nil
	}
	switch c := ctx.Value(cancellableKey).(type) {
	case nil:
	case *cancellable:
		if c.Err() != nil {
			c.awaitSpread()
			return c.cause
		}
	default:
		hook.Bypass()
		return context.Cause(ctx)
	}
	return err
}

// derive returns a context that is cancelled with its parent, and then calls a function unless that is nil.
func derive(parent context.Context, then func()) *cancellable {
	if parent == nil {
		panic("cannot create context from nil parent")
	}
	c := &cancellable{parent: parent, done: make(chan struct{}), then: then, creator: ipc.Current()}
	done := parent.Done()
	if done == nil {
		return c
	}
	elder, _ := parent.Value(cancellableKey).(*cancellable)
	notifier, notifies := parent.(interface{ AfterFunc(func()) func() bool })
	switch {
	case awaitOne(false, "parent context", done) == 0:
		c.followParent()
	case elder != nil && elder.done == done:
		elder.children = append(elder.children, c)
	case notifies:
		c.detach = notifier.AfterFunc(c.followParent)
	default:
		spawn("context", func() {
			if awaitOne(true, "context", parent.Done(), c.done) == 0 {
				c.followParent()
			}
		})
	}
	return c
}

func (c *cancellable) followParent() { c.cancel(c.parent.Err(), causeOf(c.parent)) }

func (c *cancellable) model(t *ipc.Thread) *ipc.Channel {
	done := channelOf(c.done, "context")
	return modelOf(t, &done)
}

// claim closes the channel, and reports whether the caller was the first to.
func (c *cancellable) claim() bool {
	t := ipc.Current()
	if c.canceller == t {
		return false
	}
	c.model(t).Close(t, "context", newMark())
	t.Park()
	if _, errno := t.Result(); errno != 0 {
		followMark(t.Answer())
		c.awaitSpread()
		return false
	}
	c.canceller = t
	return true
}

func (c *cancellable) awaitSpread() {
	if c.spread != nil && c.canceller != ipc.Current() {
		awaitOne(true, "derived contexts", c.spread)
	}
}

func (c *cancellable) cancel(err, cause error) {
	if c.claim() {
		c.finish(err, cause)
	}
}

// finish is the rest of the step that has closed the channel, and what follows from that.
func (c *cancellable) finish(err, cause error) {
	if c.err, c.cause = err, cause; cause == nil {
		c.cause = err
	}
	if c.then != nil {
		spawn("AfterFunc", c.then)
	}
	children := slices.DeleteFunc(c.children, func(child *cancellable) bool { return child.canceller == c.canceller })
	if c.children = nil; len(children) == 0 {
		return
	}
	if len(children) > 1 {
		c.canceller.Kernel().Assume("one order in which the children of a context are cancelled")
		slices.SortStableFunc(children, func(a, b *cancellable) int { return a.creator.Compare(b.creator) })
	}
	c.spread = make(chan struct{})
	for _, child := range children {
		child.cancel(c.err, c.cause)
	}
	channels{}.Close(channelOf(c.spread, "derived contexts"))
}

func (c *cancellable) leaveParent() {
	if c.detach != nil {
		c.detach()
	}
}

func (c *cancellable) cancelWith(cause error) {
	if hook.Active() && c.claim() {
		c.finish(context.Canceled, cause)
		c.leaveParent()
	}
}

func (c *cancellable) published() (context.Context, context.CancelFunc) {
	return standin.Named(c, c.timed), func() { c.cancelWith(nil) }
}

func withCancel(parent context.Context) (context.Context, context.CancelFunc) {
	return derive(parent, nil).published()
}

func withCancelCause(parent context.Context) (context.Context, context.CancelCauseFunc) {
	c := derive(parent, nil)
	return standin.Named(c, false), c.cancelWith
}

func withTimeout(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	reading, clock := readClock()
	return expiring(parent, reading.Add(d), clock, d, cause)
}

func withDeadline(parent context.Context, deadline time.Time, cause error) (context.Context, context.CancelFunc) {
	reading, clock := readClock()
	return expiring(parent, deadline, clock, deadline.Sub(reading), cause)
}

// expiring returns a context whose deadline is a delay after a time on the model's clock.
func expiring(parent context.Context, deadline time.Time, clock, delay time.Duration, cause error) (context.Context, context.CancelFunc) {
	if parent != nil {
		if inherited, ok := parent.Deadline(); ok && inherited.Before(deadline) {
			return withCancel(parent)
		}
	}
	c := derive(parent, nil)
	if c.deadline, c.timed = deadline, true; delay <= 0 {
		c.cancel(context.DeadlineExceeded, cause)
		c.leaveParent()
		return c.published()
	}
	spawn("deadline", func() {
		t := ipc.Current()
		c.model(t).CloseAt(t, ipc.Later(clock, delay), "context", newMark())
		t.Park()
		c.canceller = t
		c.finish(context.DeadlineExceeded, cause)
		c.leaveParent()
	}).Daemon()
	return c.published()
}

func afterCancellation(ctx context.Context, f func()) (stop func() bool) {
	registered := newMark()
	c := derive(ctx, func() {
		followMark(registered)
		f()
	})
	return func() bool {
		if !c.claim() {
			return false
		}
		c.leaveParent()
		return true
	}
}
