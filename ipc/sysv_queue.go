package ipc

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// Linux's flags and default limits for message queues.
const (
	msgNoError = 0o10000
	msgExcept  = 0o20000

	queueBytes    = 16384
	maxQueueBytes = 1<<31 - 1
	// MaxMessage is the size of the largest System V message.
	MaxMessage = 8192
)

// MsgGet posts msgget. The result is the queue's identifier.
func (t *Thread) MsgGet(key int32, flags int) {
	t.postGet("msgget", &getOp{key: sysvKey{SysvQueue, key}, flags: flags})
}

// MessageQueue returns the System V queue with this identifier, for use in a
// [Case], or nil if there has never been one.
func (k *Kernel) MessageQueue(id int) *Queue {
	if s := k.sysv.byID[id]; s != nil {
		return s.queue
	}
	return nil
}

// MsgSend posts msgsnd. The queue keeps data, which must not change afterwards.
func (t *Thread) MsgSend(id int, kind int64, data []byte, flags int) {
	const verb = "msgsnd"
	if t.refuseFlags(verb, flags, ipcNoWait|msgNoError) {
		return
	}
	if kind < 1 || len(data) > MaxMessage {
		t.postFailure(verb, EINVAL)
	} else if s := t.findSysv(SysvQueue, id, verb); s != nil {
		call := &msgSend{queue: s.queue, message: Message{kind, data}, size: len(data)}
		call.sysvOp = sysvOp{s, call, flags&ipcNoWait == 0, mayWrite}
		t.post(&call.sysvOp, verb, &s.queue.object, kind)
		t.call.Digest = mix(uint32(flags), int64(len(data)))
	}
}

type msgSend struct {
	sysvOp
	queue   *Queue
	message Message
	size    int
}

func (c *msgSend) offer(_ *Thread, o offer) {
	o.add(0, !c.waits || c.queue.hasRoom(c.size))
	c.queue.offerSend(o, c.size, c.waits)
}

func (c *msgSend) take(t *Thread, _ int) {
	if c.queue.hasRoom(c.size) {
		c.queue.push(c.message, c.size)
		if c.target.uses[0] = t.use(); t.kernel.tracksStale() {
			t.noteSent(peer{at: c.queue, kind: c.message.Type}, c.message.Value.([]byte))
		}
	} else {
		t.errno = EAGAIN
	}
}

func (c *msgSend) describe(_ *Thread, _ int, step *scheduler.Step) {
	if step.Value = c.queue.format(c.message); !c.queue.hasRoom(c.size) {
		step.Value = EAGAIN.String()
	}
}

func (*msgSend) blockedBy(*Thread) []*Thread { return nil }

// MsgReceive posts msgrcv. The result is the number of bytes received, and
// [Thread.Message] has those bytes and their type.
func (t *Thread) MsgReceive(id, size int, kind int64, flags int) {
	const verb = "msgrcv"
	if t.refuseFlags(verb, flags, ipcNoWait|msgNoError|msgExcept) {
		return
	}
	if size < 0 {
		t.postFailure(verb, EINVAL)
	} else if s := t.findSysv(SysvQueue, id, verb); s != nil {
		call := &msgReceive{queue: s.queue, size: size, kind: kind, flags: flags}
		call.sysvOp = sysvOp{s, call, flags&ipcNoWait == 0, mayRead}
		t.post(&call.sysvOp, verb, &s.queue.object, kind)
		t.call.Digest = mix(uint32(flags), int64(size))
	}
}

type msgReceive struct {
	sysvOp
	queue       *Queue
	kind        int64
	size, flags int
}

// match returns the position, among the waiting messages, of the one that the
// call selects, and whether it fails there.
func (c *msgReceive) match() (position int, errno Errno) {
	q := c.queue
	position = -1
	for i, index := range q.waiting {
		kind := q.messages[index].Type
		if c.kind < 0 {
			if -kind >= c.kind && (position < 0 || kind < q.messages[q.waiting[position]].Type) {
				position = i
			}
		} else if c.kind == 0 || (kind == c.kind) != (c.flags&msgExcept != 0) {
			position = i
			break
		}
	}
	switch {
	case position < 0:
		return position, ENOMSG
	case q.messages[q.waiting[position]].size > c.size && c.flags&msgNoError == 0:
		return position, E2BIG
	}
	return position, 0
}

func (c *msgReceive) offer(_ *Thread, o offer) {
	q := c.queue
	position, errno := c.match()
	o.add(0, position >= 0 || !c.waits)

	// The resource that orders this receive with others that could want the same message.
	rivals := q.head()
	if c.kind != 0 {
		o.Read(q.resource(queueFilter, 0))
	}
	if c.kind > 0 && c.flags&msgExcept == 0 {
		o.Read(q.head())
		rivals = scheduler.Resource{Object: q.number, Part: queueTypeHead, Index: c.kind}
	}
	if c.kind < 0 || position < 0 && !c.waits {
		o.Read(q.tail()) // any later message could change the answer
	}
	switch {
	case position < 0 && c.waits:
		o.Write(rivals)
		o.Await(q.resource(queueSent, len(q.messages)))
	case position < 0 && c.kind == 0:
		q.offerLook(o)
	case errno != 0:
		// Receivers of one type only read the head, and must not slip past this look.
		o.Write(rivals)
		if position >= 0 {
			o.need(q.resource(queueSent, int(q.waiting[position])), c.waits)
		}
	default:
		o.Write(rivals)
		q.offerRemove(o, int(q.waiting[position]), c.waits)
	}
}

func (c *msgReceive) take(t *Thread, _ int) {
	position, errno := c.match()
	if t.errno = errno; errno != 0 {
		return
	}
	c.queue.filtered = c.queue.filtered || c.kind != 0
	t.message, c.target.uses[1] = c.queue.remove(position), t.use()
	data := t.message.Value.([]byte)
	if len(data) > c.size {
		data = data[:c.size]
		t.message.Value = data
	}
	if t.value = int64(len(data)); t.kernel.tracksStale() {
		t.noteReceived(peer{at: c.queue, kind: t.message.Type}, data)
	}
}

func (c *msgReceive) describe(_ *Thread, alternative int, step *scheduler.Step) {
	switch position, errno := c.match(); {
	case alternative < 0 && c.kind != 0:
		step.Object += fmt.Sprintf(" for type %d", c.kind)
	case errno != 0:
		step.Value = errno.String()
	default:
		step.Value = c.queue.format(c.queue.messages[c.queue.waiting[position]].Message)
	}
}

func (*msgReceive) blockedBy(*Thread) []*Thread { return nil }

// A QueueStatus is what IPC_STAT tells of a message queue.
type QueueStatus struct {
	Key                       int32
	Mode                      int
	Messages, Bytes, MaxBytes int
}

// MsgControl posts msgctl with IPC_RMID or IPC_STAT. After IPC_STAT, the value
// of [Thread.Message] is a [QueueStatus], and the answer is a [SysvStatus].
func (t *Thread) MsgControl(id, command int) {
	const verb = "msgctl"
	if command != ipcRemove && command != ipcStat {
		t.Refuse(fmt.Sprintf("msgctl with %s is not modelled", commandName(command)))
	} else if s := t.findSysv(SysvQueue, id, verb); s != nil {
		op := s.removal()
		if command == ipcStat {
			op.call, op.rights = (*queueStatCall)(s.queue), mayRead
		}
		t.post(op, verb, &s.queue.object, int64(command))
	}
}

type queueStatCall Queue

func (q *queueStatCall) offer(t *Thread, o offer) { (*lenOp)(q).offer(t, o) }

func (q *queueStatCall) take(t *Thread, _ int) {
	t.message = Message{Value: QueueStatus{q.sysv.key.key, int(q.sysv.mode), len(q.waiting), q.bytes, q.capacity}}
	status := q.sysv.status()
	status.Count, status.Bytes, status.Size = len(q.waiting), q.bytes, q.capacity
	t.answer = status
}

func (q *queueStatCall) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = fmt.Sprintf("IPC_STAT: %d messages", len(q.waiting))
}
