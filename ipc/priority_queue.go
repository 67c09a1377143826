package ipc

import (
	"slices"
	"sort"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A priorityQueue is a POSIX message queue. As in a [Queue], the n-th send and the
// n-th receive each write a token, so a sender and a receiver commute; but not if
// the message has a higher priority than an earlier one, which it might overtake.
type priorityQueue struct {
	object
	ownership
	QueueLimits
	id       uint32
	waiting  []urgent // the next to be received comes first
	sent     int
	received int
	lowest   int // of the priorities ever sent
	notice
}

type urgent struct {
	data     []byte
	priority int
	number   int // among the sends
}

const (
	priorityHead     = iota // written by receivers
	priorityTail            // written by senders
	prioritySent            // token n is written by the n-th send
	priorityReceived        // token n is written by the n-th receive
	priorityOrder           // read by receivers, and written by a send that might overtake
	priorityNotice          // read by senders, and written as a notification is asked for or sent
)

func (q *priorityQueue) head() scheduler.Resource { return q.resource(priorityHead, 0) }
func (q *priorityQueue) tail() scheduler.Resource { return q.resource(priorityTail, 0) }

// hasRoom adds what the answer depends on, apart from the tail.
func (q *priorityQueue) hasRoom(c *call) bool {
	if leave := q.sent + 1 - q.Messages; leave > 0 {
		c.need(q.resource(priorityReceived, leave-1))
	}
	return len(q.waiting) < q.Messages
}

// An openQueue is a description of a POSIX queue.
type openQueue struct {
	*priorityQueue
	flags int
}

// onQueue posts a call on a descriptor of a POSIX queue.
func (t *Thread) onQueue(verb string, fd FD, run func(c *call, s *slot, q *openQueue) (int64, Errno)) {
	t.syscall(verb, int(fd.Number), func(c *call) (int64, Errno) {
		if s := c.slot(fd); s != nil {
			if q, ok := s.description.channel.(*openQueue); ok {
				return run(c, s, q)
			}
		}
		return 0, EBADF
	})
}

// waitAtQueue tells the call how long it may wait, and returns the error for when it cannot go on.
func (c *call) waitAtQueue(s *slot, deadline time.Duration) Errno {
	if s.description.isNonblocking(c) {
		c.waits = false
		return EAGAIN
	}
	c.onSignal = restartsTimed
	c.until(deadline)
	return ETIMEDOUT
}

// QueueSend posts mq_timedsend. The queue keeps data, which must not change afterwards.
// A message of more bytes than data has must be too long for any queue.
func (t *Thread) QueueSend(fd FD, data []byte, size, priority int, deadline time.Duration) {
	t.kernel.expect(deadline)
	t.onQueue("mq_send", fd, func(c *call, s *slot, q *openQueue) (int64, Errno) {
		switch {
		case !writesWith(q.flags):
			return 0, EBADF
		case uint(size) > uint(q.Size):
			return 0, EMSGSIZE
		}
		errno := c.waitAtQueue(s, deadline)
		room := q.hasRoom(c)
		if c.use(q.tail(), room || c.waits); !room {
			c.block()
			return 0, errno
		}
		c.showMessage(data, priority)
		if c.write(q.resource(prioritySent, q.sent)); priority > q.lowest {
			c.write(q.resource(priorityOrder, 0))
		}
		if q.notify(c); c.commits() {
			at := sort.Search(len(q.waiting), func(i int) bool { return q.waiting[i].priority < priority })
			q.waiting = slices.Insert(q.waiting, at, urgent{data, priority, q.sent})
			q.sent, q.lowest = q.sent+1, min(q.lowest, priority)
		}
		if c.tracksStale() {
			c.trackWrite(q, data, nil)
		}
		return 0, 0
	})
	t.call.Digest = mix(hashText(data), int64(priority))
}

// QueueReceive posts mq_timedreceive. The result is the message's priority, and [Thread.Data] returns its bytes.
func (t *Thread) QueueReceive(fd FD, size int, deadline time.Duration) {
	t.kernel.expect(deadline)
	t.onQueue("mq_receive", fd, func(c *call, s *slot, q *openQueue) (int64, Errno) {
		switch {
		case !readsWith(q.flags):
			return 0, EBADF
		case uint(size) < uint(q.Size):
			return 0, EMSGSIZE
		}
		errno := c.waitAtQueue(s, deadline)
		if c.use(q.head(), len(q.waiting) > 0 || c.waits); len(q.waiting) == 0 {
			c.need(q.resource(prioritySent, q.received))
			c.block()
			return 0, errno
		}
		m := q.waiting[0]
		c.showMessage(m.data, m.priority)
		c.read(q.resource(priorityOrder, 0))
		c.need(q.resource(prioritySent, m.number))
		if c.write(q.resource(priorityReceived, q.received)); c.commits() {
			q.waiting, q.received, t.data = q.waiting[1:], q.received+1, m.data
			q.noteReceiver(c, errno == ETIMEDOUT)
		}
		if c.tracksStale() {
			c.trackRead(q, m.data)
		}
		return int64(m.priority), 0
	})
}

func (c *call) showMessage(data []byte, priority int) {
	if c.showBytes(data); c.mode == describing && priority != 0 {
		c.show("%s, priority %d", c.step.Value, priority)
	}
}

// QueueAttributes are what mq_getattr tells.
type QueueAttributes struct {
	QueueLimits
	Waiting     int
	Nonblocking bool
}

// QueueAttributes posts mq_getattr, or mq_setattr if nonblocking is not nil. The answer is the [QueueAttributes] from before.
func (t *Thread) QueueAttributes(fd FD, nonblocking *bool) {
	verb := "mq_getattr"
	if nonblocking != nil {
		verb = "mq_setattr"
	}
	t.onQueue(verb, fd, func(c *call, s *slot, q *openQueue) (int64, Errno) {
		mode, flags := s.description.mode(c.Kernel)
		changes := nonblocking != nil && *nonblocking != *mode
		c.read(q.head())
		c.read(q.tail())
		c.show("%d messages", len(q.waiting))
		if c.use(flags, changes); c.commits() {
			t.answer = QueueAttributes{q.QueueLimits, len(q.waiting), *mode}
			*mode = *mode != changes
		}
		return 0, 0
	})
}

func (*openQueue) read(c *call, _ int) ([]byte, Errno) {
	return nil, c.reject("read of a POSIX queue is not modelled")
}

func (q *openQueue) write(*call, []byte) (int, Errno) {
	if !writesWith(q.flags) {
		return 0, EBADF
	}
	return 0, EINVAL
}

func (q *openQueue) ready(c *call, writing bool) bool {
	if writing {
		c.read(q.tail())
		return q.hasRoom(c)
	}
	c.read(q.head())
	c.need(q.resource(prioritySent, q.received))
	return len(q.waiting) > 0
}

func (q *openQueue) edges(c *call, writing bool) int {
	if writing {
		c.read(q.head())
		return q.received
	}
	c.read(q.tail())
	return q.sent
}

func (q *openQueue) status(*call) FileStatus {
	const size = 80 // of the line that read would give
	return FileStatus{Mode: TypeRegular | q.mode, User: q.user, Group: q.group, Size: size, Links: 1, Inode: q.id}
}

func (q *openQueue) openFlags() int       { return q.flags & openAccess }
func (q *openQueue) label(*Kernel) string { return q.name.Text }
func (q *openQueue) locate(e *Event)      { e.Object = q.name.Text }
