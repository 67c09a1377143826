package gohost

import (
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// After and Tick call these.
func init() {
	hook.Divert("time.NewTimer", newTimer)
	hook.Divert("time.AfterFunc", afterFunc)
	hook.Divert("time.Timer.Stop", stopTimer)
	hook.Divert("time.Timer.Reset", resetTimer)
	hook.Divert("time.NewTicker", newTicker)
	hook.Divert("time.Ticker.Stop", stopTicker)
	hook.Divert("time.Ticker.Reset", resetTicker)
}

// timerCapacity is 1 where the program has the timers of before Go 1.23, and otherwise 0.
var timerCapacity = func() int {
	real := time.NewTimer(time.Hour)
	real.Stop()
	return cap(real.C)
}()

// A boundTimer is the memory behind a *time.Timer of the model's.
type boundTimer struct {
	time.Timer
	f func()
}

// startTimer makes the model's timer for the one at an address.
func startTimer(address unsafe.Pointer, capacity int, delay, period time.Duration) *ipc.Channel {
	t := ipc.Current()
	deadline := ipc.Later(clockOf(t), delay)
	model := t.Kernel().NewTimer(ipc.Name{}, capacity, deadline, period, newMark())
	*boundChannels.at(address) = model
	return model
}

func timerChannel(address unsafe.Pointer, delay, period time.Duration) <-chan time.Time {
	c := make(chan time.Time, timerCapacity)
	model := startTimer(address, timerCapacity, delay, period)
	*boundChannels.at(*(*unsafe.Pointer)(unsafe.Pointer(&c))) = model
	return c
}

func newTimer(d time.Duration) *time.Timer {
	timer := new(boundTimer)
	timer.C = timerChannel(unsafe.Pointer(timer), d, 0)
	return &timer.Timer
}

func afterFunc(d time.Duration, f func()) *time.Timer {
	timer := &boundTimer{f: f}
	attend(startTimer(unsafe.Pointer(timer), 0, d, 0), f)
	return &timer.Timer
}

// attend starts the goroutine that calls f if the timer fires.
func attend(model *ipc.Channel, f func()) {
	spawn("AfterFunc", func() {
		t := ipc.Current()
		model.AwaitTimer(t)
		t.Park()
		followMark(t.Answer())
		f()
	}).Daemon()
}

// setTimer stops or resets a timer, and reports whether it was running, and whether it needs a goroutine.
func setTimer(model *ipc.Channel, delay, period time.Duration) (running, unattended bool) {
	t := ipc.Current()
	model.SetTimer(t, delay, period, newMark())
	t.Park()
	result, _ := t.Result()
	return result == 1, t.Answer().(bool)
}

const foreignTimer = "a timer that was made outside the test is not modelled"

func stopTimer(timer *time.Timer) bool {
	model := *boundChannels.at(unsafe.Pointer(timer))
	if model == nil {
		if *timer == (time.Timer{C: timer.C}) {
			panic("time: Stop called on uninitialized Timer")
		}
		refuse(foreignTimer)
	}
	running, _ := setTimer(model, ipc.Never, 0)
	return running
}

func resetTimer(timer *time.Timer, d time.Duration) bool {
	model := *boundChannels.at(unsafe.Pointer(timer))
	if model == nil {
		if *timer == (time.Timer{C: timer.C}) {
			panic("time: Reset called on uninitialized Timer")
		}
		refuse(foreignTimer)
	}
	running, unattended := setTimer(model, min(d, ipc.Never-1), 0)
	if f := (*boundTimer)(unsafe.Pointer(timer)).f; unattended && f != nil {
		attend(model, f)
	}
	return running
}

func newTicker(d time.Duration) *time.Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	ticker := new(time.Ticker)
	ticker.C = timerChannel(unsafe.Pointer(ticker), d, d)
	return ticker
}

func stopTicker(ticker *time.Ticker) {
	if model := *boundChannels.at(unsafe.Pointer(ticker)); model != nil {
		setTimer(model, ipc.Never, 0)
	} else if *ticker != (time.Ticker{C: ticker.C}) {
		refuse(foreignTimer)
	}
}

func resetTicker(ticker *time.Ticker, d time.Duration) {
	switch model := *boundChannels.at(unsafe.Pointer(ticker)); {
	case d <= 0:
		panic("non-positive interval for Ticker.Reset")
	case model != nil:
		setTimer(model, min(d, ipc.Never-1), d)
	case *ticker == time.Ticker{C: ticker.C}:
		panic("time: Reset called on uninitialized Ticker")
	default:
		refuse(foreignTimer)
	}
}
