package scheduler_test

import (
	"fmt"
	"time"

	"github.com/vscheck/vscheck/ipc"
)

// The families of instructions on Go's channels and timers.

// A channelSet is the objects that these families make for themselves.
type channelSet struct {
	channels [3]*ipc.Channel // the last is nil
	timer    *ipc.Channel
}

func init() {
	families = append(families,
		family{name: "channels", draw: drawChannelCall, setUp: setUpChannels},
		family{name: "plain channels", draw: drawPlainChannelCall, setUp: setUpChannels},
		family{name: "parked channels", draw: drawParking, setUp: setUpChannels},
		family{name: "timer channels", draw: drawTimerCall, setUp: setUpChannels})
}

func setUpChannels(d dice) []instruction {
	capacities := [2]int{pick(d, 0, 0, 1, 2), pick(d, 0, 1)}
	held := make([]any, d.IntN(capacities[0]+1))
	buffer, deadline, period := d.IntN(2), d.deadline(), pick[time.Duration](d, 0, 0, 1)
	return making(func(w *worker) {
		w.channels[0] = w.NewChannel(ipc.Name{}, capacities[0], held, false)
		w.channels[1] = w.NewChannel(ipc.Name{}, capacities[1], nil, false)
		w.timer = w.NewTimer(ipc.Name{}, buffer, deadline, period, nil)
	}, "channels of %v holding %d, timer of %d at %d every %d", capacities, len(held), buffer, deadline, period)
}

// A channelArm is a case of a select.
type channelArm struct {
	channel int // or theTimer
	sends   bool
	value   int
}

const theTimer = 3

func (a channelArm) String() string {
	if a.sends {
		return fmt.Sprintf("c%d<-%d", a.channel, a.value)
	}
	return fmt.Sprintf("<-c%d", a.channel)
}

func (d dice) channelArm() channelArm {
	return channelArm{pick(d, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2), d.IntN(2) == 0, d.IntN(100)}
}

func communicate(blocks bool, arms ...channelArm) instruction {
	return do(func(w *worker) {
		cases := make([]ipc.ChannelCase, len(arms))
		for i, a := range arms {
			if cases[i] = (ipc.ChannelCase{Channel: w.timer, Value: a.value, Sends: a.sends}); a.channel != theTimer {
				cases[i].Channel = w.channels[a.channel]
			}
		}
		w.t.Communicate(cases, blocks, nil)
	}, "select %v, blocks %v", arms, blocks).then(func(w *worker) {
		value, _ := w.t.Message().Value.(int)
		w.observe(int64(value))
	})
}

func closeChannel(c int) instruction {
	return do(func(w *worker) { w.channels[c].Close(w.t, "", nil) }, "close c%d", c)
}

func drawPlainChannelCall(d dice) []instruction {
	if d.IntN(8) == 0 {
		return one(d, closeChannel(0))
	}
	return one(d, communicate(true, channelArm{d.object(), d.IntN(2) == 0, d.IntN(100)}))
}

func drawChannelCall(d dice) []instruction {
	c, blocks := d.object(), d.IntN(3) > 0
	return one(d, closeChannel(c), do(func(w *worker) { w.channels[c].Len(w.t, "") }, "len c%d", c),
		communicate(true, d.channelArm()), communicate(blocks, d.channelArm()), communicate(blocks, d.channelArm()),
		communicate(true, d.channelArm(), d.channelArm()), communicate(blocks, d.channelArm(), d.channelArm()),
		communicate(blocks, d.channelArm(), d.channelArm(), d.channelArm()))
}

func drawParking(d dice) []instruction {
	deadline := pick[time.Duration](d, 1, 1, 2)
	sleep := do(func(w *worker) { w.t.SleepUntil(deadline) }, "sleep until %d", deadline)
	return append([]instruction{sleep}[:d.IntN(2)], pick(d, drawChannelCall, drawPlainChannelCall)(d)...)
}

func drawTimerCall(d dice) []instruction {
	timer, blocks := channelArm{channel: theTimer}, d.IntN(3) > 0
	delay, period := pick(d, ipc.Never, d.deadline(), d.deadline()), pick[time.Duration](d, 0, 0, 2)
	set := do(func(w *worker) { w.timer.SetTimer(w.t, delay, period, nil) }, "set timer to %d every %d", delay, period)
	if d.IntN(3) == 0 {
		return drawParking(d)
	}
	deadline := d.deadline()
	return one(d, set, set, do(func(w *worker) { w.channels[0].CloseAt(w.t, deadline, "", nil) }, "close c0 at %d", deadline), communicate(blocks, timer), communicate(true, timer, d.channelArm()), communicate(blocks, d.channelArm(), timer),
		do(func(w *worker) { w.timer.Len(w.t, "") }, "len timer"), do(func(w *worker) { w.t.ReadClock() }, "clock"),
		do(func(w *worker) { w.timer.AwaitTimer(w.t) }, "await timer"))
}
