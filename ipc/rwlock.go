package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// An RWLock is a lock that one writer or many readers hold. Readers do not depend on each other.
type RWLock struct {
	object
	writersFirst bool // readers wait while a writer does
	writer       *Thread
	writes       int       // how often a writer has taken it
	queued       []*Thread // the writers that wait, if they come first
	readers      []reader  // all that it has had
}

type reader struct {
	thread *Thread
	depth  int  // of its locks
	turns  int  // how often it has begun to read
	recent bool // it has done so since the last writer
}

const (
	rwlockHead = iota // written by writers' locks, and read by readers'
	rwlockFree        // token n is written by the n-th writer's unlock
	rwlockLeft        // has a token for each turn of each reader, which its last unlock writes
)

// NewRWLock returns an unlocked lock. Unless writers come first, a reader waits only while one holds it.
func (k *Kernel) NewRWLock(name Name, writersFirst bool) *RWLock {
	l := &RWLock{writersFirst: writersFirst}
	k.register(&l.object, "rwlock", name)
	l.self = l
	return l
}

// Clone is as [Mutex.Clone].
func (l *RWLock) Clone(parent, child *Thread) *RWLock {
	clone := parent.kernel.NewRWLock(l.name, l.writersFirst)
	clone.queued, clone.readers = slices.Clone(l.queued), slices.Clone(l.readers)
	if clone.writer = l.writer; l.writer == parent {
		clone.writer = child
	}
	if r := clone.reader(parent); r != nil {
		r.thread = child
	}
	return clone
}

func (l *RWLock) head() scheduler.Resource { return l.resource(rwlockHead, 0) }
func (l *RWLock) free() scheduler.Resource { return l.resource(rwlockFree, l.writes) }

func (l *RWLock) left(r *reader) scheduler.Resource {
	return l.resource(rwlockLeft, r.turns*2*maxThreads+int(r.thread.number))
}

func (l *RWLock) reader(t *Thread) *reader {
	if i := slices.IndexFunc(l.readers, func(r reader) bool { return r.thread == t }); i >= 0 {
		return &l.readers[i]
	}
	return nil
}

func (l *RWLock) holders() (threads []*Thread) {
	if l.writer != nil {
		return []*Thread{l.writer}
	}
	for _, r := range l.readers {
		if r.depth > 0 {
			threads = append(threads, r.thread)
		}
	}
	return threads
}

// ReadLock posts a lock for reading. The error is 0, EDEADLK for the writer, or ETIMEDOUT.
func (l *RWLock) ReadLock(t *Thread, deadline time.Duration) {
	t.kernel.expect(deadline)
	t.callOn(&l.object, "read-lock", func(c *call) (int64, Errno) {
		if l.writer == t {
			return 0, EDEADLK
		}
		return 0, l.lockToRead(c, deadline)
	})
}

// TryReadLock posts a ReadLock that gives EBUSY where that would wait or fail.
func (l *RWLock) TryReadLock(t *Thread) {
	t.callOn(&l.object, "try-read-lock", func(c *call) (int64, Errno) { return 0, busy(l.lockToRead(c, 0)) })
}

func (l *RWLock) lockToRead(c *call, deadline time.Duration) Errno {
	c.until(deadline)
	c.read(l.head())
	c.need(l.free())
	switch {
	case l.writer != nil:
		return c.blockOn(l.writer)
	case len(l.queued) > 0:
		return c.blockOn(l.queued...)
	case !c.commits():
		return 0
	}
	if l.reader(c.thread) == nil {
		l.readers = append(l.readers, reader{thread: c.thread})
	}
	r := l.reader(c.thread)
	if r.depth++; r.depth == 1 {
		r.turns, r.recent = r.turns+1, true
	}
	return 0
}

// WriteLock posts a lock for writing, with the errors of ReadLock. Where
// writers come first, one that has to wait takes a step to say so.
func (l *RWLock) WriteLock(t *Thread, deadline time.Duration) {
	t.kernel.expect(deadline)
	lock := func(c *call) (int64, Errno) { return 0, l.lockToWrite(c, deadline) }
	t.callOn(&l.object, "write-lock", func(c *call) (int64, Errno) {
		switch {
		case l.writer == t:
			return 0, EDEADLK
		case !l.writersFirst:
			return lock(c)
		case l.lockToWrite(c, 0) != 0:
			if c.show("waits, ahead of readers"); c.commits() {
				l.queued = append(l.queued, t)
				t.callOn(&l.object, "write-lock", lock)
			}
		}
		return 0, 0
	})
}

// TryWriteLock posts a WriteLock that gives EBUSY where that would wait or fail.
func (l *RWLock) TryWriteLock(t *Thread) {
	t.callOn(&l.object, "try-write-lock", func(c *call) (int64, Errno) { return 0, busy(l.lockToWrite(c, 0)) })
}

func (l *RWLock) lockToWrite(c *call, deadline time.Duration) (errno Errno) {
	c.until(deadline)
	if l.isHeld(c) {
		if errno = c.blockOn(); c.mode == describing {
			c.awaited = l.holders()
		}
	}
	if !c.commits() {
		return errno
	}
	l.dequeue(c.thread)
	if errno == 0 {
		l.writer, l.writes = c.thread, l.writes+1
		for i := range l.readers {
			l.readers[i].recent = false
		}
	}
	return errno
}

func (l *RWLock) dequeue(t *Thread) {
	l.queued = slices.DeleteFunc(l.queued, func(other *Thread) bool { return other == t })
}

// isHeld orders the call with every lock, and makes it need every unlock.
func (l *RWLock) isHeld(c *call) bool {
	held := l.writer != nil
	c.write(l.head())
	c.need(l.free())
	for i := range l.readers {
		if r := &l.readers[i]; r.recent {
			c.need(l.left(r))
			held = held || r.depth > 0
		}
	}
	return held
}

// Unlock posts an unlock. It is a crash if the thread does not hold the lock.
func (l *RWLock) Unlock(t *Thread) {
	t.callOn(&l.object, "unlock", func(c *call) (int64, Errno) {
		switch r := l.reader(t); {
		case l.writer == t:
			if c.write(l.free()); c.commits() {
				l.writer = nil
			}
		case r != nil && r.depth > 0:
			if r.depth == 1 {
				c.write(l.left(r))
			}
			if c.commits() {
				r.depth--
			}
		case c.commits():
			t.Fail(scheduler.Crash, "unlock of "+c.objectName(l.number)+" by a thread that does not hold it")
		}
		return 0, 0
	})
}

// Destroy posts a step that is ordered with every use, so that the caller can
// catch one that comes after it. As in glibc, the lock may be held.
func (l *RWLock) Destroy(t *Thread) {
	t.callOn(&l.object, "destroy", func(c *call) (int64, Errno) {
		c.until(0)
		l.isHeld(c)
		return 0, 0
	})
}

// A sharedLock is an RWLock or an RWMutex.
type sharedLock interface {
	holders() []*Thread
	purpose() string
}

func (t *Thread) heldRWLocks() (names []string) {
	for _, o := range t.kernel.objects {
		if l, ok := o.self.(sharedLock); ok && slices.Contains(l.holders(), t) {
			names = append(names, t.kernel.objectName(o.number)+l.purpose())
		}
	}
	return names
}

func (l *RWLock) purpose() string {
	if l.writer != nil {
		return " for writing"
	}
	return " for reading"
}

func (l *RWLock) inspect(*Kernel, int32) (name, text string) {
	if holders := l.holders(); len(holders) > 0 {
		return "", "held" + l.purpose() + " by " + listSome(holders, (*Thread).Name)
	}
	return "", "free"
}

func (l *RWLock) keep(s *Snapshot) {
	Keep(s, l)
	KeepElements(s, l.queued)
	KeepElements(s, l.readers)
}
