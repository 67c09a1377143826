package ipc

import (
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// The bytes that a stream holds before a writer must wait, and the most that are written all or not at all.
const (
	pipeCapacity   = 64 << 10
	socketCapacity = 256 << 10
	atomicWrite    = 4096
)

// firstSegment is how much of a longer write to a socket arrives ahead of the rest.
const firstSegment = 32 << 10

const (
	assumeSocketCapacity = "a socket buffers 256 KiB in each direction"
	assumeFewSplits      = "a long write is split only after a socket's first 32 KiB, at the buffer's size, and once where it fills a buffer that has several writers"
)

// A stream carries bytes one way, and keeps no boundaries between writes. A
// read depends on the writes whose bytes it takes, and on the next only if it
// has room for more. So reading a byte at a time races with nothing.
type stream struct {
	object
	capacity       int
	reader, writer *description
	data           []byte // not yet read
	writes, reads  totals
	shut           bool // by the writer
	cut            bool // by a reset: see fault_reset.go
	records        bool // it does keep boundaries
	parcels        []parcel

	deaf     bool // the reader has shut its end, and no longer waits; under the head
	refusing bool // nor does it take any more; under the tail
	stalls   int  // the writes that found no room and did not wait; under the tail

	lastWriter *Thread // under the tail
	contended  bool    // more than one thread has written; under the tail
}

const (
	streamHead    = iota // written by readers
	streamTail           // written by writers
	streamWritten        // token n is written by the n-th write
	streamRead           // and this by the n-th read
	streamShut
	streamCut
)

// totals holds the running total after each of a series of amounts.
type totals []int

func (t totals) sum() int {
	if len(t) == 0 {
		return 0
	}
	return t[len(t)-1]
}

// reaching returns the index of the amount that brings the total to n, or else that of the next.
func (t totals) reaching(n int) int {
	i, _ := slices.BinarySearch(t, n)
	return i
}

func (k *Kernel) newStream(kind string, capacity int, from, to *description) *stream {
	s := &stream{capacity: capacity, writer: from, reader: to}
	k.register(&s.object, kind, Name{})
	s.self = s
	return s
}

func (s *stream) head() scheduler.Resource      { return s.resource(streamHead, 0) }
func (s *stream) tail() scheduler.Resource      { return s.resource(streamTail, 0) }
func (s *stream) shutToken() scheduler.Resource { return s.resource(streamShut, 0) }

// nextByte is the token of the write that holds, or will hold, the first unread byte.
func (s *stream) nextByte() scheduler.Resource {
	return s.resource(streamWritten, s.writes.reaching(s.reads.sum()+1))
}

// ended reports whether an empty stream will stay so.
func (s *stream) ended(c *call) bool {
	c.need(s.shutToken())
	return s.shut || s.writer.closed(c, true)
}

func (s *stream) holdsData(c *call) bool {
	c.read(s.head())
	c.need(s.nextByte())
	return len(s.data) > 0
}

func (s *stream) readable(c *call) bool {
	if s.deaf {
		c.read(s.head())
		c.read(s.nextByte())
		return true
	}
	return s.holdsData(c) || s.ended(c)
}

// readWrites makes the call depend on how many writes there have been.
func (s *stream) readWrites(c *call) {
	if c.read(s.resource(streamWritten, len(s.writes))); len(s.writes) > 0 {
		c.read(s.resource(streamWritten, len(s.writes)-1))
	}
}

// read returns no bytes and no error at the end.
func (s *stream) read(c *call, size int) ([]byte, Errno) {
	got, errno := s.take(c, size, false)
	return got.bytesOnly(c), errno
}

// take is read that can leave the bytes where they are, and tells what came with them.
func (s *stream) take(c *call, size int, peek bool) (got delivery, errno Errno) {
	if !s.readable(c) {
		c.use(s.head(), c.waits && !peek)
		return got, c.block()
	}
	n, taken := min(size, len(s.data)), s.reads.sum()
	if n == 0 {
		return got, 0
	}
	switch {
	case s.records:
		size = s.writes[s.writes.reaching(taken+1)] - taken
		n = size
	case len(s.parcels) > 0 && s.parcels[0].from < taken+n:
		size = min(size, s.parcels[0].to-taken)
		n = size
	}
	if last := s.writes.reaching(taken + n); last != s.writes.reaching(taken+1) {
		c.read(s.resource(streamWritten, last))
	}
	if n < size {
		c.read(s.resource(streamWritten, len(s.writes)))
	}
	if !s.records {
		n = c.shorten(faultShortRead, n)
	}
	got.data = s.data[:n:n]
	if len(s.parcels) > 0 && s.parcels[0].from < taken+n {
		got.rights = s.parcels[0].rights
	}
	if peek {
		return got, 0
	}
	c.write(s.head())
	if c.write(s.resource(streamRead, len(s.reads))); c.commits() {
		if s.data, s.reads = s.data[n:], append(s.reads, taken+n); got.rights != nil {
			s.parcels = s.parcels[1:]
		}
	}
	return got, 0
}

// hasRoom reports whether n more bytes fit.
func (s *stream) hasRoom(c *call, n int) bool {
	c.read(s.tail())
	if mustLeave := s.writes.sum() + n - s.capacity; mustLeave > 0 {
		c.need(s.resource(streamRead, s.reads.reaching(mustLeave)))
	}
	fits := len(s.data)+n <= s.capacity
	if !fits && !c.waits {
		c.read(s.head()) // that no read so far was enough
	}
	return fits
}

func (s *stream) writable(c *call) bool {
	if c.read(s.shutToken()); s.shut {
		return true
	}
	c.read(s.tail())
	return s.refusing || s.hasRoom(c, atomicWrite) || s.reader.closed(c, true)
}

// write adds to a stream that is not shut, and whose reader is open.
func (s *stream) write(c *call, data []byte) (int, Errno) {
	n, contended := min(len(data), s.capacity), s.contended || s.lastWriter != nil && s.lastWriter != c.thread
	if len(data) > atomicWrite && !s.records && !c.resumes {
		n = s.firstPart(c, n, contended)
	}
	if !s.records && (s.capacity == socketCapacity || len(data) > atomicWrite) {
		n = min(n, c.shorten(faultShortWrite, len(data)))
	}
	if !s.hasRoom(c, n) {
		if s.capacity == socketCapacity {
			c.Assume(assumeSocketCapacity)
		}
		// A write that must not wait takes what fits, unless it is indivisible.
		if n = s.capacity - len(s.data); n == 0 || !c.impatient() || s.records || len(data) <= atomicWrite {
			return 0, s.stall(c)
		}
	}
	c.write(s.tail())
	c.write(s.resource(streamWritten, len(s.writes)))
	if c.commits() {
		s.data, s.writes = append(s.data, data[:n]...), append(s.writes, s.writes.sum()+n)
		s.lastWriter, s.contended = c.thread, contended
	}
	return n, 0
}

// firstPart returns how many of n bytes a write that need not be atomic begins with. One split shows a reader
// a short count, and lets another writer in. Every split that Linux can make would be too many to search.
func (s *stream) firstPart(c *call, n int, contended bool) int {
	if s.capacity == socketCapacity && n > firstSegment {
		n = firstSegment
		c.Assume(assumeFewSplits)
	}
	if !contended || s.writes.sum()+n <= s.capacity {
		return n
	}
	c.Assume(assumeFewSplits)
	if !s.hasRoom(c, 1) {
		return 1 // for which it waits
	}
	waits := c.waits
	if c.waits = false; !s.hasRoom(c, n) {
		n = s.capacity - len(s.data)
	}
	c.waits = waits
	return n
}

// impatient reports whether the call is in non-blocking mode.
func (c *call) impatient() bool { return !c.waits && c.deadline == Never }

func (s *stream) stall(c *call) Errno {
	if c.use(s.tail(), c.waits || c.impatient()); c.mode == describing {
		s.reader.first.listHolders(c)
	}
	if c.impatient() && c.commits() {
		s.stalls++
	}
	return c.block()
}
