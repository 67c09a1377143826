package lang

import (
	"reflect"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
)

// A Channel is a channel as an operation names it.
type Channel struct {
	Address unsafe.Pointer // its identity; nil for a nil channel
	Real    any            // the channel, of a type that can both send and receive
	Name    string         // the source's expression
}

// A Case is a send or a receive.
type Case struct {
	Channel
	Value any // to send, or as received; nil may stand for the zero value
	Sends bool
	OK    bool // a value was received
}

// Channels is the model's side of channels. Only a thread calls it, and it panics where Go does.
var Channels interface {
	// Select does one of the cases, and returns its index, with what it has
	// received. Unless it waits, that can be -1. The slice is lent only up to the thread's next step.
	Select(cases []Case, waits bool) (chosen int, value any, ok bool)
	Close(Channel)
	Len(Channel) int
}

// lent holds the running thread's cases, so that the caller's stay on its stack.
var lent []Case

//go:norace
func only(c *Case) (value any, ok bool) {
	lent = append(lent[:0], *c)
	_, value, ok = Channels.Select(lent, true)
	return value, ok
}

// channelAt takes the address of a channel of either direction.
func channelAt[T any](variable unsafe.Pointer, name string) Channel {
	return Channel{*(*unsafe.Pointer)(variable), *(*chan T)(variable), name}
}

// Receive is <-c.
func Receive[T any](c <-chan T, name string) T {
	value, _ := ReceiveOK(c, name)
	return value
}

// ReceiveOK is <-c with two results.
func ReceiveOK[T any](c <-chan T, name string) (value T, ok bool) {
	if !hook.Active() {
		value, ok = <-c
		return value, ok
	}
	boxed, ok := only(&Case{Channel: channelAt[T](unsafe.Pointer(&c), name)})
	value, _ = boxed.(T)
	return value, ok
}

// ReceiveAs is [ReceiveOK] for a second result of another type.
func ReceiveAs[B ~bool, T any](c <-chan T, name string) (T, B) {
	value, ok := ReceiveOK(c, name)
	return value, B(ok)
}

// A Sender fixes the type of what is sent, so that the value need only be assignable to it.
type Sender[T any] struct {
	c    chan<- T
	name string
}

// To begins a send.
func To[T any](c chan<- T, name string) Sender[T] { return Sender[T]{c, name} }

// Send is c <- value.
func (s Sender[T]) Send(value T) {
	if !hook.Active() {
		s.c <- value
		return
	}
	c := s.Case(value)
	only(&c)
}

// Case is c <- value in a select.
func (s Sender[T]) Case(value T) Case {
	return Case{Channel: channelAt[T](unsafe.Pointer(&s.c), s.name), Value: value, Sends: true}
}

// Close is close(c).
func Close[T any](c chan<- T, name string) {
	if !hook.Active() {
		close(c)
		return
	}
	Channels.Close(channelAt[T](unsafe.Pointer(&c), name))
}

// Len is len(c).
func Len[T any](c <-chan T, name string) int {
	if !hook.Active() {
		return len(c)
	}
	return Channels.Len(channelAt[T](unsafe.Pointer(&c), name))
}

// LenOfSender is len(c), for a channel that can only send.
func LenOfSender[T any](c chan<- T, name string) int {
	return Len(*(*chan T)(unsafe.Pointer(&c)), name)
}

// channelIn is [channelAt] for a channel whose type is a parameter.
func channelIn(c reflect.Value, name string) Channel {
	address := c.UnsafePointer()
	both := reflect.NewAt(reflect.ChanOf(reflect.BothDir, c.Type().Elem()), unsafe.Pointer(&address))
	return Channel{address, both.Elem().Interface(), name}
}

// CloseAny is close(c), where the type of c is a parameter, which may allow several types of element.
func CloseAny(c any, name string) {
	if value := reflect.ValueOf(c); hook.Active() {
		Channels.Close(channelIn(value, name))
	} else {
		value.Close()
	}
}

// LenAny is len(c), where the type of c is a parameter that allows a channel.
func LenAny(c any, name string) int {
	value := reflect.ValueOf(c)
	if value.Kind() == reflect.Chan && hook.Active() {
		return Channels.Len(channelIn(value, name))
	}
	return value.Len()
}

// A Receiver is a receive in a select.
type Receiver[T any] struct{ Case }

// From is <-c in a select.
func From[T any](c <-chan T, name string) Receiver[T] {
	return Receiver[T]{Case{Channel: channelAt[T](unsafe.Pointer(&c), name)}}
}

// Received returns the value, once the case has been chosen.
func (r *Receiver[T]) Received() T {
	value, _ := r.Value.(T)
	return value
}

// Select is a select statement, which has a default unless it waits. It returns the index of the case, or -1.
func Select(waits bool, cases ...*Case) int {
	if !hook.Active() {
		return selectReally(waits, cases)
	}
	return selectOnModel(waits, cases)
}

//go:norace
func selectOnModel(waits bool, cases []*Case) int {
	lent = lent[:0]
	for _, c := range cases {
		lent = append(lent, *c)
	}
	chosen, value, ok := Channels.Select(lent, waits)
	if chosen >= 0 {
		cases[chosen].Value, cases[chosen].OK = value, ok
	}
	return chosen
}

func selectReally(waits bool, cases []*Case) int {
	real := make([]reflect.SelectCase, len(cases), len(cases)+1)
	for i, c := range cases {
		real[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(c.Real)}
		if c.Sends {
			real[i].Dir, real[i].Send = reflect.SelectSend, reflect.ValueOf(c.Value)
			if c.Value == nil {
				real[i].Send = reflect.Zero(real[i].Chan.Type().Elem())
			}
		}
	}
	if !waits {
		real = append(real, reflect.SelectCase{Dir: reflect.SelectDefault})
	}
	chosen, value, ok := reflect.Select(real)
	if chosen == len(cases) {
		return -1
	}
	if cases[chosen].OK = ok; ok {
		cases[chosen].Value = value.Interface()
	}
	return chosen
}

// A ChannelRange is the state of a range over a channel.
type ChannelRange[T any] struct {
	c     <-chan T
	name  string
	value T
}

// RangeChannel begins a range over a channel.
func RangeChannel[T any](c <-chan T, name string) *ChannelRange[T] {
	return &ChannelRange[T]{c: c, name: name}
}

// Next reports whether there is another iteration.
func (r *ChannelRange[T]) Next() (ok bool) {
	r.value, ok = ReceiveOK(r.c, r.name)
	return ok
}

// Key is the iteration's one value.
func (r *ChannelRange[T]) Key() T { return r.value }
