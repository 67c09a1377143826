package ipc

import (
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// A MutexKind says what a mutex does when it is misused.
type MutexKind uint8

const (
	// Normal blocks an owner that locks it again. An unlock by any other thread is a crash.
	Normal MutexKind = iota
	// Recursive counts its owner's locks. An unlock by any other thread gives EPERM.
	Recursive
	// ErrorChecking gives EDEADLK to an owner that locks it again, and EPERM to any other thread that unlocks it.
	ErrorChecking
	// Unowned is Go's mutex: as Normal, but any thread may unlock it while it is locked.
	Unowned
)

// A Mutex is a lock.
type Mutex struct {
	object
	kind   MutexKind
	health health
	spent  bool // as a once
	owner  *Thread
	depth  int // of a recursive owner's locks
	locks  int // how often it has been taken

	idleLocks int // those of them that are known to have changed nothing
}

const (
	mutexHead = iota // written by each lock
	mutexFree        // token n is written by the unlock that follows the n-th lock
)

// NewMutex returns an unlocked mutex.
func (k *Kernel) NewMutex(name Name, kind MutexKind) *Mutex {
	m := k.mutexes.next()
	*m = Mutex{kind: kind}
	k.register(&m.object, "mutex", name)
	m.self = m
	k.absorb(int64(kind))
	return m
}

// Adopt makes a new mutex of kind Unowned locked, by no thread of this execution.
func (m *Mutex) Adopt(k *Kernel) { m.owner, m.depth = k.threads.all[0], 1 }

func (m *Mutex) isAdopted() bool { return m.kind == Unowned && m.owner != nil && m.locks == 0 }

const cameLocked = ", which was copied or initialised while locked"

// Clone returns the copy that a fork by parent gives to child. What the parent
// held, the child holds; what another thread held stays locked.
func (m *Mutex) Clone(parent, child *Thread) *Mutex {
	clone := parent.kernel.NewMutex(m.name, m.kind)
	clone.health, clone.spent = m.health, m.spent
	if clone.owner, clone.depth = m.owner, m.depth; m.owner == parent {
		clone.owner = child
	}
	return clone
}

func (m *Mutex) head() scheduler.Resource { return m.resource(mutexHead, 0) }
func (m *Mutex) free() scheduler.Resource { return m.resource(mutexFree, m.locks) }

// Lock posts a lock. The error is 0 or EDEADLK, unless the mutex is robust.
func (m *Mutex) Lock(t *Thread) {
	if m.health != fragile {
		m.LockUntil(t, Never)
		return
	}
	t.post((*lockOp)(m), "lock", &m.object, 0)
}

// LockUntil posts a lock that gives ETIMEDOUT at the deadline.
func (m *Mutex) LockUntil(t *Thread, deadline time.Duration) {
	t.kernel.expect(deadline)
	t.callOn(&m.object, "lock", func(c *call) (int64, Errno) { return 0, m.lockUntil(c, deadline) })
}

func (m *Mutex) lockUntil(c *call, deadline time.Duration) Errno {
	if !m.knowsOwner(c.thread) {
		c.until(deadline)
		if m.health != fragile {
			return m.lockRobust(c)
		}
		c.use(m.head(), c.waits || m.owner == nil)
		if c.need(m.free()); m.owner != nil {
			return c.blockOn(m.owner)
		}
	} else if m.kind != Recursive {
		return EDEADLK
	}
	if c.commits() {
		m.acquire(c.thread, 0)
	}
	return 0
}

// TryLock posts a lock that gives EBUSY where Lock would wait or fail.
func (m *Mutex) TryLock(t *Thread) {
	if m.health != fragile {
		t.callOn(&m.object, "try-lock", func(c *call) (int64, Errno) { return 0, busy(m.lockUntil(c, 0)) })
		return
	}
	t.post((*tryLockOp)(m), "try-lock", &m.object, 0)
}

// Unlock posts an unlock. The error is 0 or EPERM.
func (m *Mutex) Unlock(t *Thread) { t.post((*unlockOp)(m), "unlock", &m.object, 0) }

type (
	lockOp    Mutex
	tryLockOp Mutex
	unlockOp  Mutex
)

// knowsOwner reports whether the mutex answers its owner's lock at once.
func (m *Mutex) knowsOwner(t *Thread) bool {
	return m.owner == t && (m.kind == Recursive || m.kind == ErrorChecking)
}

func (op *lockOp) offer(t *Thread, o offer) {
	m := (*Mutex)(op)
	if o.add(0, m.owner == nil || m.knowsOwner(t)); !m.knowsOwner(t) {
		o.Claim(m.head(), true)
		o.Await(m.free())
	}
}

func (op *lockOp) take(t *Thread, _ int) { t.errno = (*Mutex)(op).acquire(t, EDEADLK) }

func (op *lockOp) blockedBy(*Thread) []*Thread {
	if (*Mutex)(op).isAdopted() {
		return nil
	}
	return []*Thread{op.owner}
}

func (op *lockOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	if alternative < 0 && (*Mutex)(op).isAdopted() {
		step.Object += cameLocked
	}
}

func (m *Mutex) acquire(t *Thread, failure Errno) Errno {
	switch {
	case m.owner == nil:
		m.owner, m.depth = t, 1
		m.locks++
	case m.owner == t && m.kind == Recursive:
		m.depth++
	default:
		return failure
	}
	return 0
}

func (op *tryLockOp) offer(t *Thread, o offer) {
	m := (*Mutex)(op)
	if o.add(0, true); m.knowsOwner(t) {
		return
	}
	if o.Read(m.free()); m.owner == nil {
		o.Write(m.head())
	} else {
		o.Read(m.head())
	}
}

func (op *tryLockOp) take(t *Thread, _ int) { t.errno = (*Mutex)(op).acquire(t, EBUSY) }

func (op *tryLockOp) describe(t *Thread, _ int, step *scheduler.Step) {
	if step.Value = "busy"; op.owner == nil || op.owner == t && op.kind == Recursive {
		step.Value = "taken"
	}
}

func (op *unlockOp) offer(t *Thread, o offer) {
	o.add(0, true)
	(*Mutex)(op).offerUnlock(t, o)
}

func (m *Mutex) offerUnlock(t *Thread, o offer) {
	switch {
	case m.owner == t:
		if m.depth == 1 {
			o.Write(m.free())
		}
	case m.kind != Unowned:
		// It fails, whatever the others do.
	case m.owner != nil:
		o.Write(m.head())
		o.Write(m.free())
	default:
		o.Read(m.head())
		o.Read(m.free())
	}
}

func (op *unlockOp) take(t *Thread, _ int) { (*Mutex)(op).release(t) }

// release reports whether the unlock succeeded.
func (m *Mutex) release(t *Thread) bool {
	switch {
	case m.owner == t || m.owner != nil && m.kind == Unowned:
		if m.depth--; m.depth == 0 {
			if m.owner = nil; m.health == inconsistent {
				m.health = unrecoverable
			}
		}
		return true
	case m.kind == Unowned:
		t.Fail(scheduler.Crash, "unlock of "+t.kernel.objectName(m.number)+", which is not locked")
	case m.kind == Normal && m.health == fragile:
		t.Fail(scheduler.Crash, "unlock of "+t.kernel.objectName(m.number)+" by a thread that does not hold it")
	default:
		t.errno = EPERM
	}
	return false
}
