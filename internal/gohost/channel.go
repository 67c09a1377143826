package gohost

import (
	"reflect"
	"slices"
	"time"
	"unsafe"
	"weak"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/ipc"
)

func init() { lang.Channels = channels{} }

type channels struct{}

// boundChannels has the model's channel for each real channel and timer that the execution has used.
var boundChannels = newTable[*ipc.Channel](nil)

// modelOf returns the model's channel for a real one, which is never operated on.
func modelOf(t *ipc.Thread, c *lang.Channel) *ipc.Channel {
	if c.Address == nil {
		return nil
	}
	model := boundChannels.at(c.Address)
	if *model == nil {
		real := reflect.ValueOf(c.Real)
		values, closed := contentsOf(real)
		*model = t.Kernel().NewChannel(ipc.Name{Text: c.Name}, real.Cap(), values, closed)
	}
	return *model
}

// drained has what was in the real channels that are closed, and so could not be filled again.
var drained []drainedChannel

type drainedChannel struct {
	channel weak.Pointer[byte]
	values  []any
}

// recall notes what has been drained from a closed channel, or else returns what was before.
func recall(channel *byte, values []any) []any {
	if values == nil {
		for _, d := range slices.Backward(drained) {
			if d.channel.Value() == channel {
				return d.values
			}
		}
		return nil
	}
	if len(drained) == cap(drained) {
		drained = slices.DeleteFunc(drained, func(d drainedChannel) bool { return d.channel.Value() == nil })
		drained = slices.Grow(drained, len(drained))
	}
	drained = append(drained, drainedChannel{weak.Make(channel), values})
	return values
}

// contentsOf tells what a real channel holds, and leaves that for the next execution.
func contentsOf(real reflect.Value) (values []any, closed bool) {
	var held []reflect.Value
	for {
		hook.Bypass()
		value, ok := real.TryRecv()
		if closed = value.IsValid(); !ok {
			break
		}
		held, values = append(held, value), append(values, value.Interface())
	}
	if closed {
		return recall((*byte)(real.UnsafePointer()), values), true
	}
	for _, value := range held {
		hook.Bypass()
		real.TrySend(value)
	}
	return values, false
}

// newMark returns what stands for the caller's past, to the race detector.
func newMark() any {
	if !hook.Racing {
		return nil
	}
	mark := new(int64)
	hook.Release(unsafe.Pointer(mark))
	return mark
}

// followMark orders the caller after a mark, if it is one.
func followMark(mark any) {
	if mark, ok := mark.(*int64); ok {
		hook.Acquire(unsafe.Pointer(mark))
	}
}

// modelCases is reused by every select.
var modelCases []ipc.ChannelCase

func (channels) Select(cases []lang.Case, waits bool) (chosen int, value any, ok bool) {
	t := ipc.Current()
	modelCases = modelCases[:0]
	for i := range cases {
		c := &cases[i]
		modelCases = append(modelCases, ipc.ChannelCase{Channel: modelOf(t, &c.Channel), Name: c.Name, Value: c.Value, Sends: c.Sends})
		if hook.Racing && c.Sends && c.Address != nil {
			hook.Read(c.Address) // a send races with a close
		}
	}
	t.Communicate(modelCases, waits, newMark())
	t.Park()
	if hook.Racing {
		followMark(t.Answer())
	}
	switch index, errno := t.Result(); {
	case index < 0:
		return -1, nil, false
	case errno == ipc.EPIPE:
		closedChannel() <- struct{}{}
		panic("unreachable")
	case errno == ipc.ETIMEDOUT:
		return int(index), timeAt(t, t.Message().Value.(time.Duration)), true
	default:
		return int(index), t.Message().Value, errno == 0
	}
}

// closedChannel returns a real one, for the runtime's own panics.
func closedChannel() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}

func (channels) Close(c lang.Channel) {
	t := ipc.Current()
	if c.Address == nil {
		var none chan struct{}
		close(none)
	}
	mark := newMark()
	modelOf(t, &c).Close(t, c.Name, mark)
	t.Park()
	if _, errno := t.Result(); errno != 0 {
		close(closedChannel())
	}
	if hook.Racing {
		hook.Write(c.Address) // only a close that succeeds races with a send
		hook.Release(unsafe.Pointer(mark.(*int64)))
	}
}

func (channels) Len(c lang.Channel) int {
	if reflect.ValueOf(c.Real).Cap() == 0 {
		return 0
	}
	t := ipc.Current()
	modelOf(t, &c).Len(t, c.Name)
	t.Park()
	length, _ := t.Result()
	return int(length)
}
