package ipc

import "github.com/vscheck/vscheck/scheduler"

// What Go's own files and connections need of the kernel, beyond system calls.

// Steps returns how many steps the thread has taken.
func (t *Thread) Steps() int { return int(t.steps) }

// TakeAtOnce performs the system call that has been posted, as part of the thread's last
// step. The call must not wait, and must concern only what no other thread can yet reach.
func (t *Thread) TakeAtOnce() {
	pending := t.pending.(systemCall)
	t.pending = nil
	pending.take(t, 0)
}

// Pollable reports whether epoll would take a descriptor that is open.
func (p *Process) Pollable(fd FD) bool {
	s := p.descriptors().find(fd)
	if s == nil || s.isConsole() {
		return false
	}
	_, regular := s.description.channel.(*openFile)
	return !regular
}

// AwaitTransfer posts a wait until a read, or a write, would not wait. It ends as those do at a deadline.
func (t *Thread) AwaitTransfer(fd FD, writing bool) {
	p := t.patience(fd, uint8(oneIf(writing)), 0)
	t.syscall("poll", int(fd.Number), func(c *call) (int64, Errno) {
		s, errno := p.begin(c)
		if errno == 0 && !s.description.channel.ready(c, writing) {
			errno = c.block()
		}
		return 0, errno
	})
}

var writersTurn = newPart()

// writeWhole is writeSome under the lock that Go holds until all of a write is done.
func (c *call) writeWhole(p patience, data []byte, e *envelope) (n int, errno Errno) {
	s := c.slot(p.fd)
	if s == nil {
		return c.writeSome(p, data, e)
	}
	c.use(scheduler.Resource{Part: writersTurn, Index: int64(p.fd.Number)}, c.resumes || len(data) > atomicWrite)
	if s.writer != nil && s.writer != c.thread {
		if c.blocked = true; c.mode == describing {
			c.awaited = append(c.awaited, s.writer)
		}
		return 0, ETIMEDOUT
	}
	if n, errno = c.writeSome(p, data, e); c.commits() {
		if s.writer = nil; errno == 0 && n < len(data) {
			s.writer = c.thread
		}
	}
	return n, errno
}

// ChangeLibrary posts a step before a change to what the process's threads read without a step.
func (t *Thread) ChangeLibrary(verb, name string) {
	t.syscallOn(verb, name, func(c *call) (int64, Errno) {
		c.about(name)
		c.write(c.process.alive())
		return 0, 0
	})
}
