package ipc

import (
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A timer makes a channel one of Go's timers or tickers. Nothing is sent on it:
// a receive is possible once the deadline has passed, or under
// [Config.AnyTimers] takes the clock there.
type timer struct {
	exists   bool
	attended bool          // a thread waits in [Channel.AwaitTimer], or is about to
	deadline time.Duration // Never while it is not running
	period   time.Duration
	stale    time.Duration // the time in its buffer, from before it was last set; or Never
	mark     any           // of what set it last
}

// NewTimer returns the channel of a timer, which is a ticker if it has a period.
// With a capacity of 1 it is as before Go 1.23: what it has sent stays there when it is set again.
func (k *Kernel) NewTimer(name Name, capacity int, deadline, period time.Duration, mark any) *Channel {
	k.expect(deadline)
	c := k.NewChannel(name, capacity, nil, false)
	c.kind, c.timer = "timer", timer{true, true, deadline, period, Never, mark}
	return c
}

func (c *Channel) setting() scheduler.Resource { return c.resource(timerSetting, 0) }
func (c *Channel) expiry() scheduler.Resource  { return c.resource(timerExpiry, 0) }

func (c *Channel) hasExpired(k *Kernel, p probe) bool {
	if p.read(c.expiry()); k.config.AnyTimers && c.timer.deadline != Never {
		p.read(clockResource)
	}
	return c.timer.stale != Never || c.timer.deadline <= k.clock.now
}

func (c *Channel) canExpire(k *Kernel, p probe) bool {
	return c.hasExpired(k, p) || c.timer.deadline != Never && k.hurries(p)
}

// offerExpiry adds what expire writes.
func (c *Channel) offerExpiry(k *Kernel, o offer) {
	o.Write(c.setting())
	if o.Write(c.expiry()); !c.hasExpired(k, probe{}) {
		o.Write(clockResource)
	}
}

// expire empties the timer's channel, and returns when that was filled. Ticks since then are dropped.
func (c *Channel) expire(k *Kernel) time.Duration {
	if !c.hasExpired(k, probe{}) {
		k.clock.advance(c.timer.deadline)
	}
	m := &c.timer
	due := min(m.stale, m.deadline)
	switch m.stale = Never; {
	case m.deadline > k.clock.now:
	case m.period == 0:
		m.deadline = Never
	default:
		m.deadline = Later(k.clock.now-(k.clock.now-m.deadline)%m.period, m.period)
	}
	return due
}

// Later is the deadline that is a delay after a time. One that is out of range never comes.
func Later(now, delay time.Duration) time.Duration { return now + min(max(delay, 0), Never-now) }

func (s *selection) offerTimer(i int, o offer) {
	c := s.cases[i].Channel
	possible := func(p probe) bool { return c.canExpire(s.kernel, p) && !anyWaits(ahead(c.receivers, s.parked), p) }
	s.begin(o, i, possible(probe{}))
	if possible(probe{o.Offer}) {
		c.offerExpiry(s.kernel, o)
	}
}

func (s *selection) due(*Thread) time.Duration {
	deadline := Never
	for i := range s.cases {
		if c := s.cases[i].Channel; c != nil && c.timer.exists && !s.settled {
			deadline = min(deadline, c.timer.deadline)
		}
	}
	return deadline
}

// SetTimer posts Reset, or with a delay of Never, Stop. The result is 1 if the timer was running.
// [Thread.Answer] is true if it now runs, and another thread is needed for [Channel.AwaitTimer].
func (c *Channel) SetTimer(t *Thread, delay, period time.Duration, mark any) {
	verb := "stop"
	if delay != Never {
		verb = "reset"
		t.kernel.expect(delay)
	}
	t.syscall(verb, 0, func(call *call) (int64, Errno) {
		k, m := call.Kernel, &c.timer
		if delay != Never {
			call.show("%v", delay)
		}
		if call.write(c.setting()); k.config.AnyTimers && (delay != Never || c.capacity > 0) {
			call.read(clockResource)
		}
		if k.config.AnyTimers || delay <= 0 || c.hasExpired(k, probe{}) {
			call.write(c.expiry())
		}
		// Only a buffer shows whether the timer has fired just before.
		call.hasSecond = c.capacity > 0 && m.deadline != Never && m.deadline > k.clock.now && k.hurries(call.probe())
		if call.isSecond {
			call.show("after it has fired")
			call.write(clockResource)
		}
		if !call.commits() {
			return 0, 0
		}
		if call.isSecond {
			k.clock.advance(m.deadline)
		}
		if c.capacity > 0 && m.deadline <= k.clock.now {
			m.stale = c.expire(k)
		}
		var running int64
		if m.deadline != Never {
			running = 1
		}
		m.deadline, m.period, t.answer = Later(k.clock.now, delay), period, delay != Never && !m.attended
		if delay != Never {
			m.attended, m.mark = true, mark
		}
		return running, 0
	})
	t.call.Object = c.number
}

// AwaitTimer posts the wait of the thread that is to run a timer's function. It is
// a daemon until the timer fires. [Thread.Answer] is the mark of what has set that.
func (c *Channel) AwaitTimer(t *Thread) {
	t.daemon = true
	t.post((*fireOp)(c), "fire", &c.object, 0)
}

type fireOp Channel

func (op *fireOp) offer(t *Thread, o offer) {
	c := (*Channel)(op)
	o.add(0, c.canExpire(t.kernel, probe{}))
	if c.canExpire(t.kernel, probe{o.Offer}) {
		c.offerExpiry(t.kernel, o)
	}
}

func (op *fireOp) take(t *Thread, _ int) {
	(*Channel)(op).expire(t.kernel)
	op.timer.attended, t.daemon, t.answer = false, t.heirsAreDaemons, op.timer.mark
	if k := t.kernel; k.isLate(k.clock.now) {
		t.DaemonWithHeirs() // go test would not have started it
	}
}

func (op *fireOp) due(*Thread) time.Duration { return op.timer.deadline }

func (op *fireOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	if alternative >= 0 {
		step.Value = "due at " + op.timer.deadline.String()
	}
}

// CloseAt posts a [Channel.Close] that waits for a deadline, as a daemon: for ever, if another comes first.
func (c *Channel) CloseAt(t *Thread, deadline time.Duration, name string, mark any) {
	t.kernel.expect(deadline)
	c.Close(t, name, mark)
	t.daemon, t.pending = true, &timedClose{(*closeChannelOp)(c), deadline}
}

type timedClose struct {
	*closeChannelOp
	deadline time.Duration
}

func (op *timedClose) offer(t *Thread, o offer) {
	switch k := t.kernel; {
	case op.deadline == Never || op.deadline > k.clock.now && !k.hurries(probe{}):
		if o.add(0, false); k.config.AnyTimers {
			o.Read(clockResource)
		}
	case op.closed:
		o.add(0, false)
		o.Read((*Channel)(op.closeChannelOp).open())
	default:
		if op.closeChannelOp.offer(t, o); op.deadline > k.clock.now {
			o.Write(clockResource)
		} else if k.config.AnyTimers {
			o.Read(clockResource)
		}
	}
	t.kernel.hurries(probe{o.Offer})
}

func (op *timedClose) take(t *Thread, alternative int) {
	if op.deadline > t.kernel.clock.now {
		t.kernel.clock.advance(op.deadline)
	}
	t.daemon = t.heirsAreDaemons
	op.closeChannelOp.take(t, alternative)
}

func (op *timedClose) due(*Thread) time.Duration {
	if op.closed {
		return Never
	}
	return op.deadline
}

func (op *timedClose) describe(t *Thread, _ int, step *scheduler.Step) {
	nameStep(step, t.text)
	step.Value = "due at " + op.deadline.String()
}
