package ipc

import "github.com/vscheck/vscheck/scheduler"

// An RWMutex is Go's. A writer first bars new readers, and then waits for those that
// are inside. Any thread may unlock it. Readers do not depend on each other.
type RWMutex struct {
	object
	writer  *Thread // that holds it, or has barred new readers
	entered bool    // the writer holds it
	adopted bool    // it was made locked, and has not been unlocked since
	writes  int     // how many writers there have been
	readers []reader
	inside  int // those of them that a writer has to wait for
}

const (
	rwmutexHead    = iota // written by writers' locks, and read by readers'
	rwmutexFree           // token n is written by the n-th writer's unlock
	rwmutexEntered        // written by a writer that has waited for readers
	rwmutexDepth          // one for each reader
	rwmutexLeft           // has a token for each turn of each reader, which its last unlock writes
)

// NewRWMutex returns a mutex that is locked for writing, or else so often for reading.
func (k *Kernel) NewRWMutex(name Name, written bool, readers int) *RWMutex {
	m := &RWMutex{adopted: written || readers > 0}
	k.register(&m.object, "rwmutex", name)
	m.self = m
	if first := k.threads.all[0]; written {
		m.writer, m.entered = first, true
	} else if readers > 0 {
		m.admit(first).depth = readers
	}
	return m
}

func (m *RWMutex) head() scheduler.Resource { return m.resource(rwmutexHead, 0) }
func (m *RWMutex) free() scheduler.Resource { return m.resource(rwmutexFree, m.writes) }

func (m *RWMutex) depth(t *Thread) scheduler.Resource { return m.resource(rwmutexDepth, int(t.number)) }

func (m *RWMutex) left(r *reader) scheduler.Resource {
	return m.resource(rwmutexLeft, r.turns*2*maxThreads+int(r.thread.number))
}

func (m *RWMutex) reader(t *Thread) *reader {
	for i := range m.readers {
		if m.readers[i].thread == t {
			return &m.readers[i]
		}
	}
	return nil
}

// admit makes the thread one of those inside. Its lock is yet to be counted.
func (m *RWMutex) admit(t *Thread) *reader {
	r := m.reader(t)
	if r == nil {
		m.readers = append(m.readers, reader{thread: t})
		r = &m.readers[len(m.readers)-1]
	}
	if r.depth == 0 {
		r.turns, r.recent, m.inside = r.turns+1, true, m.inside+1
	}
	return r
}

// needReaders makes the step depend on the unlocks since the last writer.
func (m *RWMutex) needReaders(o offer, waits bool) {
	for i := range m.readers {
		if r := &m.readers[i]; r.recent {
			o.need(m.left(r), waits)
		}
	}
}

func (m *RWMutex) enter() {
	m.entered = true
	for i := range m.readers {
		m.readers[i].recent = false
	}
}

// ReadLock posts a lock for reading.
func (m *RWMutex) ReadLock(t *Thread) { t.post((*readLockOp)(m), "read-lock", &m.object, 0) }

// TryReadLock posts a ReadLock that gives EBUSY where that would wait.
func (m *RWMutex) TryReadLock(t *Thread) { t.post((*tryReadLockOp)(m), "try-read-lock", &m.object, 0) }

// ReadUnlock posts the end of one of the thread's locks for reading, or else of another's. If there is none, it is a crash.
func (m *RWMutex) ReadUnlock(t *Thread) { t.post((*readUnlockOp)(m), "read-unlock", &m.object, 0) }

// Lock posts a lock for writing. If there have been readers since the last, the wait for them is a second step.
func (m *RWMutex) Lock(t *Thread) { t.post((*barReadersOp)(m), "lock", &m.object, 0) }

// TryLock posts a Lock that gives EBUSY where that would wait.
func (m *RWMutex) TryLock(t *Thread) { t.post((*tryWriteLockOp)(m), "try-lock", &m.object, 0) }

// Unlock posts the end of a lock for writing. If there is none, it is a crash.
func (m *RWMutex) Unlock(t *Thread) { t.post((*writeUnlockOp)(m), "unlock", &m.object, 0) }

type (
	readLockOp     RWMutex
	tryReadLockOp  RWMutex
	readUnlockOp   RWMutex
	barReadersOp   RWMutex
	awaitReadersOp RWMutex
	tryWriteLockOp RWMutex
	writeUnlockOp  RWMutex
)

// isQueued reports whether the thread is known to wait as a reader: idle time has passed since it came
// to its lock. Go lets it in ahead of the next writer. Any other reader may just not have got there yet.
func (m *RWMutex) isQueued(t *Thread) bool {
	return t.pending == (*readLockOp)(m) && m.writer != nil && t.ticks != t.kernel.clock.ticks && !t.kernel.config.AnyTimers
}

func (op *readLockOp) offer(t *Thread, o offer) {
	m := (*RWMutex)(op)
	if o.add(0, m.writer == nil); !m.isQueued(t) {
		o.Claim(m.head(), false)
		o.Write(m.depth(t))
	}
	o.Await(m.free())
}

func (op *readLockOp) take(t *Thread, _ int) { (*RWMutex)(op).admit(t).depth++ }

// An admittedOp is what is left of a queued reader's lock, after the writer's unlock.
type admittedOp struct {
	mutex *RWMutex
	free  scheduler.Resource
}

func (op admittedOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Await(op.free)
	o.Write(op.mutex.depth(t))
}

func (op admittedOp) take(t *Thread, _ int) { op.mutex.reader(t).depth++ }

func (op *tryReadLockOp) offer(t *Thread, o offer) {
	m := (*RWMutex)(op)
	o.add(0, true)
	o.Read(m.head())
	o.Read(m.free())
	o.Write(m.depth(t))
}

func (op *tryReadLockOp) fails() bool { return op.writer != nil }

func (op *tryReadLockOp) take(t *Thread, _ int) {
	if op.fails() {
		t.errno = EBUSY
	} else {
		(*readLockOp)(op).take(t, 0)
	}
}

// holder returns the reader whose lock an unlock ends, or nil.
func (op *readUnlockOp) holder(t *Thread) (holder *reader) {
	if own := (*RWMutex)(op).reader(t); own != nil && own.depth > 0 {
		return own
	}
	for i := range op.readers {
		if r := &op.readers[i]; r.depth > 0 && (holder == nil || r.thread.lineage < holder.thread.lineage) {
			holder = r
		}
	}
	return holder
}

func (op *readUnlockOp) offer(t *Thread, o offer) {
	m, holder := (*RWMutex)(op), op.holder(t)
	if o.add(0, true); holder == nil || holder.thread != t {
		o.Write(m.head())
		o.Read(m.free())
		for _, r := range m.readers {
			o.Read(m.depth(r.thread))
		}
	}
	if holder != nil {
		if o.Write(m.depth(holder.thread)); holder.depth == 1 {
			o.Write(m.left(holder))
		}
	}
}

func (op *readUnlockOp) take(t *Thread, _ int) {
	holder := op.holder(t)
	if holder == nil {
		t.Fail(scheduler.Crash, "read-unlock of "+t.kernel.objectName(op.number)+", which is not locked for reading")
	} else if holder.depth--; holder.depth == 0 {
		op.inside, op.adopted = op.inside-1, op.adopted && holder != &op.readers[0]
	}
}

func (op *barReadersOp) offer(_ *Thread, o offer) {
	m := (*RWMutex)(op)
	o.add(0, m.writer == nil)
	o.Claim(m.head(), true)
	o.Await(m.free())
}

func (op *barReadersOp) hadReaders() bool {
	for _, r := range op.readers {
		if r.recent {
			return true
		}
	}
	return false
}

func (op *barReadersOp) take(t *Thread, _ int) {
	op.writer, op.writes = t, op.writes+1
	if op.entered = !op.hadReaders(); !op.entered {
		t.post((*awaitReadersOp)(op), "lock", &op.object, 0)
	}
}

func (op *awaitReadersOp) offer(_ *Thread, o offer) {
	o.add(0, op.inside == 0)
	o.Write(op.resource(rwmutexEntered, 0))
	(*RWMutex)(op).needReaders(o, true)
}

func (op *awaitReadersOp) take(*Thread, int) { (*RWMutex)(op).enter() }

func (op *tryWriteLockOp) offer(_ *Thread, o offer) {
	m := (*RWMutex)(op)
	o.add(0, true)
	if o.Read(m.free()); m.writer != nil {
		o.Read(m.head())
		return
	}
	o.Write(m.head())
	m.needReaders(o, false)
}

func (op *tryWriteLockOp) fails() bool { return op.writer != nil || op.inside > 0 }

func (op *tryWriteLockOp) take(t *Thread, _ int) {
	if op.fails() {
		t.errno = EBUSY
		return
	}
	op.writer, op.writes = t, op.writes+1
	(*RWMutex)(op).enter()
}

func (op *writeUnlockOp) offer(t *Thread, o offer) {
	m := (*RWMutex)(op)
	if o.add(0, true); m.writer != t {
		o.Write(m.head())
		o.Read(m.resource(rwmutexEntered, 0))
	}
	if m.entered {
		o.Write(m.free())
	} else {
		o.Read(m.free())
	}
}

func (op *writeUnlockOp) take(t *Thread, _ int) {
	m := (*RWMutex)(op)
	if !m.entered {
		t.Fail(scheduler.Crash, "unlock of "+t.kernel.objectName(m.number)+", which is not locked for writing")
		return
	}
	if t.kernel.clock.ticks > 0 {
		for _, other := range t.kernel.threads.inUse() {
			if m.isQueued(other) {
				m.admit(other)
				other.pending = admittedOp{m, m.free()}
			}
		}
	}
	m.writer, m.entered, m.adopted = nil, false, false
}

func (m *RWMutex) holders() (threads []*Thread) {
	switch {
	case m.adopted:
		return nil
	case m.entered:
		return []*Thread{m.writer}
	}
	for _, r := range m.readers {
		if r.depth > 0 {
			threads = append(threads, r.thread)
		}
	}
	return threads
}

func (m *RWMutex) purpose() string {
	if m.entered {
		return " for writing"
	}
	return " for reading"
}

// ahead is the writer that a lock has to wait for.
func (m *RWMutex) ahead() []*Thread {
	if m.adopted && m.entered {
		return nil
	}
	return []*Thread{m.writer}
}

func (op *readLockOp) blockedBy(*Thread) []*Thread     { return (*RWMutex)(op).ahead() }
func (op *barReadersOp) blockedBy(*Thread) []*Thread   { return (*RWMutex)(op).ahead() }
func (op *awaitReadersOp) blockedBy(*Thread) []*Thread { return (*RWMutex)(op).holders() }

func (op *readLockOp) describe(t *Thread, alternative int, step *scheduler.Step) {
	switch {
	case alternative >= 0 || op.writer == nil:
	case op.adopted:
		step.Object += cameLocked
	case !op.entered:
		step.Object += ", behind a waiting writer"
	}
}

func (op *barReadersOp) describe(t *Thread, alternative int, step *scheduler.Step) {
	if (*readLockOp)(op).describe(t, alternative, step); alternative >= 0 && op.hadReaders() {
		step.Value = "bars new readers"
	}
}

func (op *awaitReadersOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	if alternative < 0 && op.adopted {
		step.Object += cameLocked
	}
}

func (op *tryReadLockOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = describeTry(op.fails())
}

func (op *tryWriteLockOp) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Value = describeTry(op.fails())
}

func describeTry(fails bool) string {
	if fails {
		return "busy"
	}
	return "taken"
}

func (m *RWMutex) inspect(*Kernel, int32) (name, text string) {
	switch {
	case m.adopted:
		return "", "held" + m.purpose()
	case m.entered || m.inside > 0:
		return "", "held" + m.purpose() + " by " + listSome(m.holders(), (*Thread).Name)
	}
	return "", "free"
}
