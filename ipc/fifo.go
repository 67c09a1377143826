package ipc

import "slices"

// A fifo is the pipe that the ends of a FIFO share. It lasts while any of them is open.
type fifo struct {
	node  *inode
	pipe  *stream
	sides [2][]*fifoEnd // those that have read and written it, in the order of their opening
}

type fifoEnd struct {
	*fifo
	description *description
	path        string
	flags       int
	// A reader that did not wait for a writer sees no hang-up until there have been more than these.
	missed int
}

// Mkfifo posts mkfifoat.
func (t *Thread) Mkfifo(path Path, mode uint32) {
	id := t.draw()
	t.syscallOn("mkfifo", path.Name, func(c *call) (int64, Errno) {
		p, errno := c.vacant(path, false)
		if errno == 0 {
			c.create(p, TypePipe|mode&0o7777&^c.process.umask, id)
		}
		return 0, errno
	})
}

// deserted reports whether every end on one side is closed. With awaited, the call can go on only then.
func (f *fifo) deserted(c *call, side int, awaited bool) bool {
	c.read(f.node.resource(inodeOpens, 0))
	return !slices.ContainsFunc(f.sides[side], func(e *fifoEnd) bool { return !e.description.closed(c, awaited) })
}

// openFIFO opens a FIFO as a free number, and then waits for the other side in a further step.
func (c *call) openFIFO(p place, number int32, flags int) (int64, Errno) {
	n, waits := p.node, flags&StatusNonblocking == 0
	c.write(n.resource(inodeOpens, 0))
	f, alone := n.fifo, [2]bool{true, true}
	if f != nil {
		alone = [2]bool{f.deserted(c, inward, false), f.deserted(c, outward, false)}
	}
	own, other := inward, outward
	if !readsWith(flags) {
		own, other = outward, inward
	}
	if own == outward && alone[other] && !waits {
		return 0, ENXIO
	}
	if alone[inward] && alone[outward] {
		f = nil
	}
	for side, joins := range [...]bool{readsWith(flags), writesWith(flags)} {
		if joins && f != nil {
			c.write(f.pipe.resource(fifoJoined+int32(side), len(f.sides[side])))
		}
	}
	if !c.commits() {
		return 0, 0
	}
	e := &fifoEnd{path: p.path(), flags: flags}
	if e.description = c.newDescription(e); f == nil {
		f = &fifo{node: n, pipe: c.newStream("pipe", pipeCapacity, e.description, e.description)}
	}
	if n.fifo, e.fifo = f, f; readsWith(flags) {
		f.sides[inward], f.pipe.reader = append(f.sides[inward], e), e.description
	}
	if writesWith(flags) {
		f.sides[outward] = append(f.sides[outward], e)
	}
	c.recordOrigin(e.description)
	fd := c.install(number, e.description, Mode{flags&OpenCloseOnExec != 0, !waits})
	if e.missed = -1; alone[other] && flags&openAccess != OpenReadWrite {
		if e.missed = len(f.sides[other]); waits {
			c.thread.awaitPartner(e, other, fd)
		}
	}
	return fd.result(), 0
}

// Token n of this part of a fifo's pipe is written by its n-th reader's open, and of the next part by its n-th writer's.
const fifoJoined = 100

// If this fails, with EINTR, the answer is the [FD] that the caller must close.
func (t *Thread) awaitPartner(e *fifoEnd, side int, fd FD) {
	t.syscallOn("open", e.path, func(c *call) (int64, Errno) {
		c.about(e.path)
		c.show("with a %s", [...]string{"reader", "writer"}[side])
		if c.need(e.pipe.resource(fifoJoined+int32(side), e.missed)); len(e.sides[side]) == e.missed {
			return 0, c.block()
		}
		return fd.result(), 0
	})
	t.answer = fd
}

func (e *fifoEnd) holdsData(c *call) bool {
	c.read(e.node.resource(inodeOpens, 0))
	return e.pipe.holdsData(c)
}

func (e *fifoEnd) read(c *call, size int) ([]byte, Errno) {
	switch {
	case !readsWith(e.flags):
		return nil, EBADF
	case size == 0:
		return nil, 0
	case e.holdsData(c):
		return e.pipe.read(c, size)
	case e.deserted(c, outward, true):
		return nil, 0
	}
	c.use(e.pipe.head(), c.waits)
	return nil, c.block()
}

func (e *fifoEnd) write(c *call, data []byte) (int, Errno) {
	switch {
	case !writesWith(e.flags):
		return 0, EBADF
	case len(data) == 0:
		return 0, 0
	case e.deserted(c, inward, false):
		return 0, EPIPE
	}
	return e.pipe.write(c, data)
}

func (e *fifoEnd) shows(c *call, one Events) bool {
	switch one {
	case Readable:
		return readsWith(e.flags) && e.holdsData(c)
	case Writable:
		return writesWith(e.flags) && e.pipe.hasRoom(c, atomicWrite)
	case HungUp:
		return !writesWith(e.flags) && e.deserted(c, outward, true) && len(e.sides[outward]) > e.missed
	}
	return one == Failed && !readsWith(e.flags) && e.deserted(c, inward, true)
}

func (e *fifoEnd) ready(c *call, writing bool) bool {
	if writing {
		return e.shows(c, Writable) || e.shows(c, Failed)
	}
	return e.shows(c, Readable) || e.shows(c, HungUp) || e.shows(c, Failed)
}

func (e *fifoEnd) edges(c *call, writing bool) int {
	if writing {
		c.read(e.pipe.tail())
		return e.pipe.stalls
	}
	e.pipe.readWrites(c)
	edges := len(e.pipe.writes) + len(e.sides[outward])
	if !e.deserted(c, outward, true) {
		edges--
	}
	return edges
}

func (e *fifoEnd) unread(c *call) (int, Errno) {
	c.read(e.pipe.head())
	e.pipe.readWrites(c)
	return len(e.pipe.data), 0
}

func (e *fifoEnd) openFlags() int            { return e.flags & openAccess }
func (e *fifoEnd) status(c *call) FileStatus { return e.node.status(c) }
func (e *fifoEnd) label(*Kernel) string      { return e.path }
func (e *fifoEnd) locate(event *Event)       { event.Object = e.path }
