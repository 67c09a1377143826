package ipc

import "time"

// An alarm is a process's real-time timer. A step that changes it writes alive.
// With idle timers it rings as time passes; otherwise any of the process's threads can ring it.
type alarm struct {
	due, interval time.Duration // due is 0 while it is not set
}

// Alarm returns when the process next gets SIGALRM, or 0, and how often after that.
func (p *Process) Alarm() (due, interval time.Duration) { return p.alarm.due, p.alarm.interval }

// SetAlarm posts setitimer, or with a delay of 0 turns the timer off. The result
// is the time that the old one had left, and [Thread.Answer] its interval.
func (t *Thread) SetAlarm(delay, interval time.Duration) {
	t.kernel.expect(delay)
	t.syscall("alarm", 0, func(c *call) (int64, Errno) {
		p := c.process
		c.show("%v", delay)
		c.read(clockResource)
		if c.write(p.alive()); !c.commits() {
			return 0, 0
		}
		old := p.alarm
		if p.alarm, t.answer = (alarm{}), old.interval; delay > 0 {
			p.alarm = alarm{c.clock.now + min(delay, Never/2), interval}
		}
		return int64(max(old.due-c.clock.now, 0)), 0
	})
}

func (t *Thread) alarmCanRing() bool { return t.process.alarm.due != 0 && t.kernel.config.AnyTimers }

// outlastsAlarm reports whether a signal must be dealt with before the call can time out.
func (c *call) outlastsAlarm(deadline time.Duration) bool {
	t := c.thread
	return t.alarmCanRing() && t.process.alarm.due < deadline || t.deliverable(t.waitMask()) != 0
}

func ring(c *call) (int64, Errno) {
	p := c.process
	if c.mode == describing {
		c.step.Op, c.step.Object, c.step.Value = "time passes", "", "until the alarm at "+p.alarm.due.String()
	}
	c.write(p.alive())
	if p.alarm.due > c.clock.now {
		if c.write(clockResource); c.commits() {
			c.clock.advance(p.alarm.due)
		}
	}
	c.soundAlarm(p)
	return 0, 0
}

func (c *call) soundAlarm(p *Process) {
	c.send(SignalInfo{Signal: SIGALRM, Code: codeKernel}, p.main, &p.inbox)
	if a := &p.alarm; c.commits() {
		if a.due = c.clock.now + min(a.interval, Never/4); a.interval == 0 {
			a.due = 0
		}
	}
}

// tick lets idle time pass, up to the thread's deadline.
func (t *Thread) tick() {
	if t.rouse() {
		return
	}
	k := t.kernel
	deadline := t.deadline()
	k.spendTick()
	k.timeWait(deadline)
	k.clock.advance(deadline)
	k.endSettling()
	k.parkOnChannels()
	for _, p := range k.processes.inUse() {
		if due := p.alarm.due; due != 0 && due <= k.clock.now {
			t.begin(committing).soundAlarm(p)
		}
	}
}
