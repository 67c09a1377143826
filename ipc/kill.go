package ipc

import (
	"fmt"
	"slices"
	"time"
)

// SignalInfo tells where a signal came from: a part of siginfo_t.
type SignalInfo struct {
	Signal                 Signal
	Code, PID, UID, Status int // Status is also sigqueue's value
}

// The values of [SignalInfo.Code].
const (
	codeThreadKill = -6
	codeSigqueue   = -1
	codeKill       = 0
	codeExited     = 1
	codeKilled     = 2
	codeKernel     = 0x80
)

// An inbox holds the pending signals of a process or a thread, one of each at most but for real-time signals.
type inbox struct {
	set   SignalSet
	infos []SignalInfo // copied on writing, for the sake of snapshots
}

func (b *inbox) put(info SignalInfo) {
	if !b.set.has(info.Signal) || info.Signal >= firstRealTime {
		b.set, b.infos = b.set|info.Signal.Set(), append(slices.Clip(b.infos), info)
	}
}

func (b *inbox) remove(s Signal) (info SignalInfo) {
	if i := slices.IndexFunc(b.infos, func(info SignalInfo) bool { return info.Signal == s }); i >= 0 {
		info, b.infos = b.infos[i], slices.Concat(b.infos[:i], b.infos[i+1:])
		if b.count(s) == 0 {
			b.set &^= s.Set()
		}
	}
	return info
}

func (b *inbox) count(s Signal) (n int) {
	for _, info := range b.infos {
		if info.Signal == s {
			n++
		}
	}
	return n
}

func (b *inbox) discard(s Signal) {
	for b.set.has(s) {
		b.remove(s)
	}
}

func (t *Thread) arrived() SignalSet { return t.inbox.set | t.process.inbox.set }

// next picks among signals that have arrived as Linux does: the thread's own first, and the lowest.
func (t *Thread) next(among SignalSet) Signal {
	if own := among & t.inbox.set; own != 0 {
		return own.lowest()
	}
	return among.lowest()
}

func (t *Thread) dequeue(s Signal) SignalInfo {
	from := &t.process.inbox
	if t.inbox.set.has(s) {
		from = &t.inbox
	}
	info := from.remove(s)
	t.process.eachThread(func(other *Thread) {
		if !other.arrived().has(s) {
			other.owed &^= s.Set()
		}
	})
	return info
}

func (c *call) arrivedOf(set SignalSet) SignalSet {
	for s := range set.all() {
		c.read(c.process.arrival(s))
	}
	return c.thread.arrived() & set
}

// accept takes a signal that has arrived.
func (c *call) accept(s Signal) (info SignalInfo) {
	if c.write(c.process.arrival(s)); c.commits() {
		info = c.thread.dequeue(s)
	}
	return info
}

func (p *Process) discard(s Signal) {
	p.inbox.discard(s)
	p.eachThread(func(t *Thread) { t.inbox.discard(s); t.owed &^= s.Set() })
}

func (p *Process) eachThread(visit func(*Thread)) {
	for _, t := range p.main.kernel.threads.inUse()[p.main.number:] {
		if t.process == p {
			visit(t)
		}
	}
}

// send makes a signal pending in an inbox, the addressee's or its process's. One
// that would be ignored is lost, unless the addressee blocks it.
func (c *call) send(info SignalInfo, addressee *Thread, to *inbox) {
	p, s := addressee.process, info.Signal
	switch c.read(p.disposition(s)); {
	case p.harmless().has(s):
		if c.read(addressee.signalResource(signalMasked, s)); !addressee.mask.has(s) {
			return
		}
	case stopping.has(s) && !p.handled.has(s):
		c.reject("stopping a process with %v is not modelled", s)
	case p.fatal().has(s):
		c.write(p.alive()) // which every step reads, so that none need watch for these
	}
	if c.write(p.arrival(s)); c.commits() {
		to.put(info)
	}
}

func (c *call) from(s Signal, code int) SignalInfo {
	return SignalInfo{Signal: s, Code: code, PID: c.process.pid, UID: c.process.users.Real}
}

// Kill posts kill, for a process, the caller's group (0) or another group (below -1).
// The signal 0 only tells whether there is such a process.
func (t *Thread) Kill(pid int, s Signal) { t.kill("kill", pid, s, codeKill, 0) }

// QueueSignal posts sigqueue, for a pid above 0.
func (t *Thread) QueueSignal(pid int, s Signal, value int) {
	t.kill("sigqueue", pid, s, codeSigqueue, value)
}

func (t *Thread) kill(verb string, pid int, s Signal, code, value int) {
	t.syscall(verb, int(s), func(c *call) (int64, Errno) {
		var targets []*Process
		switch {
		case s != 0 && !s.valid():
			return 0, EINVAL
		case pid == -1:
			return 0, c.killEveryone(s)
		case pid == 1: // which has no handlers, and so cannot be harmed
			c.about("init")
			if c.show("%v", s); c.commits() && s != 0 {
				c.Note(fmt.Sprintf("%v can be sent to init, pid 1, at %s", s, baseSite(t.body.Site())))
			}
			return 0, c.mayKill(&credentials{})
		case pid > 0:
			if p := c.find(pid); p != nil {
				targets = append(targets, p)
				c.aboutProcess(p)
			}
		default:
			targets = c.members(c.groupNamed(-pid))
			c.about("a process group")
		}
		c.show("%v", s)
		errno := ESRCH
		for _, p := range targets {
			denied := c.mayKill(&p.credentials)
			if denied == 0 && s != 0 && !p.exited {
				info := c.from(s, code)
				info.Status = value
				c.send(info, p.main, &p.inbox)
			}
			if errno != 0 {
				errno = denied
			}
		}
		return 0, errno
	})
}

func (c *call) mayKill(target *credentials) Errno {
	ours, theirs := c.process.users, []int{target.users.Real, target.users.Saved}
	if c.process.privileged() || slices.Contains(theirs, ours.Real) || slices.Contains(theirs, ours.Effective) {
		return 0
	}
	return EPERM
}

// KillThread posts pthread_kill, for a thread of the same process. With itself, that is raise.
func (t *Thread) KillThread(other *Thread, s Signal) {
	verb := "kill"
	if other == t {
		verb = "raise"
	}
	t.syscall(verb, int(s), func(c *call) (int64, Errno) {
		if c.mode == describing && other != t {
			c.about(other.Name())
		}
		if c.show("%v", s); s != 0 && !s.valid() {
			return 0, EINVAL
		}
		if s != 0 {
			c.send(c.from(s, codeThreadKill), other, &other.inbox)
		}
		return 0, 0
	})
}

// notifyParent is the part of an exit that sends SIGCHLD. It reports whether the parent wants no zombie.
func (c *call) notifyParent(status int, killedBy Signal) (unwanted bool) {
	parent := c.process.parent
	if parent == nil {
		return false
	}
	c.read(parent.disposition(SIGCHLD))
	if parent.ignored.has(SIGCHLD) {
		return true
	}
	info := c.from(SIGCHLD, codeExited)
	if info.Status = status; killedBy != 0 {
		info.Code, info.Status = codeKilled, int(killedBy)
	}
	c.send(info, c.process.main.parent, &parent.inbox)
	return parent.action(SIGCHLD).Flags&NoZombies != 0
}

// Pause posts a wait that only a signal's handler ends, with EINTR.
func (t *Thread) Pause() {
	t.syscall("pause", 0, func(c *call) (int64, Errno) {
		c.onSignal = fails
		return 0, c.block()
	})
}

// AwaitSignal posts sigtimedwait. The result is the signal, and [Thread.Answer] its SignalInfo.
func (t *Thread) AwaitSignal(set SignalSet, deadline time.Duration) {
	set &^= uncatchable
	t.kernel.expect(deadline)
	t.syscall("sigwait", 0, func(c *call) (int64, Errno) {
		c.onSignal = fails
		c.until(deadline)
		ready := c.arrivedOf(set)
		if ready == 0 {
			c.show("%v", set)
			c.block()
			return 0, EAGAIN
		}
		s := t.next(ready)
		c.show("%v", s)
		if info := c.accept(s); c.commits() {
			t.answer = info
		}
		return int64(s), 0
	})
}
