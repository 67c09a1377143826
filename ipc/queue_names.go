package ipc

import (
	"math"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// QueueLimits are how many messages a POSIX queue holds, and the size of the largest.
type QueueLimits struct{ Messages, Size int }

// usualLimits are Linux's defaults, and the most that others than root can ask for.
var usualLimits = QueueLimits{10, 8192}

func (l QueueLimits) check(p *Process) Errno {
	// RLIMIT_MSGQUEUE, and what the kernel charges to it for a message beyond its bytes.
	const allowance, overhead = 819200, 96
	most := usualLimits
	if p.privileged() {
		most = QueueLimits{65536, 16 << 20}
	}
	switch {
	case l.Messages <= 0 || l.Size <= 0 || l.Messages > most.Messages || l.Size > most.Size:
		return EINVAL
	case l.Messages*(l.Size+overhead) > allowance:
		return EMFILE
	}
	return 0
}

type queueNames struct{ queues map[string]*priorityQueue }

var queueName = newPart()

func queueEntry(name string) scheduler.Resource {
	return scheduler.Resource{Part: queueName, Index: int64(hashText(name))}
}

// namedQueue returns the POSIX queue of a name, or nil.
func (c *call) namedQueue(name string) (*priorityQueue, Errno) {
	c.about(name)
	switch rest, rooted := strings.CutPrefix(name, "/"); {
	case !rooted:
		return nil, EINVAL
	case rest == "":
		return nil, ENOENT
	case rest == "." || rest == ".." || strings.Contains(rest, "/"):
		return nil, EACCES
	case len(rest) > maxName:
		return nil, ENAMETOOLONG
	}
	c.read(queueEntry(name))
	return tableOf[queueNames](c.Kernel).queues[name], 0
}

// OpenQueue posts mq_open. The limits may be nil. See [FDOf].
func (t *Thread) OpenQueue(name string, flags int, mode uint32, limits *QueueLimits) {
	if t.refuseFlags("mq_open", flags, openAccess|OpenCreate|OpenExclusive|OpenTruncate|OpenCloseOnExec|StatusNonblocking) {
		return
	}
	if limits == nil {
		limits = &usualLimits
	}
	id := t.draw()
	t.syscallOn("mq_open", name, func(c *call) (int64, Errno) {
		q, errno := c.namedQueue(name)
		switch rights := [...]uint32{mayRead, mayWrite, mayRead | mayWrite, 0}[flags&openAccess]; {
		case errno != 0:
		case q == nil && flags&OpenCreate == 0:
			errno = ENOENT
		case q == nil:
			errno = limits.check(c.process)
		case flags&(OpenCreate|OpenExclusive) == OpenCreate|OpenExclusive:
			errno = EEXIST
		case rights == 0:
			errno = EINVAL
		case !c.process.permits(q.ownership, rights):
			errno = EACCES
		}
		if errno != 0 {
			return 0, errno
		}
		number, errno := c.free(0)
		if errno != 0 {
			return 0, errno
		}
		c.show("as %d", number)
		if c.use(queueEntry(name), q == nil); !c.commits() {
			return 0, 0
		}
		if q == nil {
			q = c.newPriorityQueue(name, mode, *limits, id)
		}
		d := c.newDescription(&openQueue{q, flags})
		c.recordOrigin(d)
		return c.install(number, d, Mode{CloseOnExec: true, Nonblocking: flags&StatusNonblocking != 0}).result(), 0
	})
}

func (c *call) newPriorityQueue(name string, mode uint32, limits QueueLimits, id uint32) *priorityQueue {
	q := &priorityQueue{ownership: c.process.owns(mode & 0o777 &^ c.process.umask), QueueLimits: limits, id: id, lowest: math.MaxInt}
	c.register(&q.object, "mq", Name{Text: name})
	names := tableOf[queueNames](c.Kernel)
	if names.queues == nil {
		names.queues = map[string]*priorityQueue{}
	}
	names.queues[name] = q
	return q
}

// UnlinkQueue posts mq_unlink.
func (t *Thread) UnlinkQueue(name string) {
	t.syscallOn("mq_unlink", name, func(c *call) (int64, Errno) {
		switch q, errno := c.namedQueue(name); {
		case errno != 0:
			return 0, errno
		case q == nil:
			return 0, ENOENT
		case !c.process.privileged() && c.process.users.Effective != q.user:
			return 0, EACCES
		}
		if c.write(queueEntry(name)); c.commits() {
			delete(tableOf[queueNames](c.Kernel).queues, name)
		}
		return 0, 0
	})
}
