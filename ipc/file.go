package ipc

import (
	"io"
	"slices"
)

// The flags of open, with Linux's values.
const (
	OpenRead      = 0
	OpenWrite     = 1
	OpenReadWrite = 2

	OpenCreate      = 0o100
	OpenExclusive   = 0o200
	OpenNoTerminal  = 0o400 // changes nothing: no process has a controlling terminal
	OpenTruncate    = 0o1000
	OpenAppend      = 0o2000
	OpenDirectory   = 0o200000
	OpenNoFollow    = 0o400000
	OpenCloseOnExec = 0o2000000
	OpenSync        = 0o4010000 // changes nothing: the model never loses power

	openAccess = 3
	openKnown  = openAccess | statusLargeFile | StatusNonblocking | OpenNoTerminal | OpenCreate | OpenExclusive | OpenTruncate | OpenAppend | OpenDirectory | OpenNoFollow | OpenCloseOnExec | OpenSync
)

// An openFile is a description of an inode.
type openFile struct {
	description *description
	node        *inode
	path        string // as it was opened
	flags       int
	offset      int
	filled      bool // its last write was cut short by a full disk; under the file's contents
}

func readsWith(flags int) bool  { return flags&openAccess != OpenWrite }
func writesWith(flags int) bool { return flags&openAccess != OpenRead }

// Open posts open. See [FDOf].
func (t *Thread) Open(path string, flags int, mode uint32) {
	t.OpenAt(Path{WorkingFolder, path}, flags, mode)
}

// OpenAt posts openat.
func (t *Thread) OpenAt(path Path, flags int, mode uint32) {
	if t.refuseFlags("open", flags, openKnown) {
		return
	}
	id := t.draw()
	t.syscallOn("open", path.Name, func(c *call) (int64, Errno) {
		if c.trail != nil {
			c.trail.flags = flags
		}
		follow := followAll
		switch {
		case flags&(OpenCreate|OpenExclusive) == OpenCreate|OpenExclusive, flags&(OpenCreate|OpenNoFollow) == OpenCreate|OpenNoFollow:
			follow = followNone
		case flags&OpenNoFollow != 0:
			follow = followSlashed
		case flags&OpenCreate != 0:
			follow = followBare
		}
		p, errno := c.locateAt(path, follow)
		if errno == 0 {
			errno = c.mayOpen(p, flags)
		}
		if errno == 0 && p.node != nil && !p.node.is(TypeDirectory) {
			errno = c.complete(p.node)
		}
		if errno != 0 {
			return 0, errno
		}
		number, errno := c.free(0)
		if errno != 0 {
			return 0, errno
		}
		if p.node == nil && c.suffers(faultFullDisk) {
			return 0, ENOSPC
		}
		if c.show("as %d", number); c.watched(OpenEvent) {
			c.announce(Event{Kind: OpenEvent, Object: p.path()})
		}
		if p.node != nil && p.node.device.isStandard() {
			return c.reopenStandard(p.node.device, number, flags)
		}
		if p.node != nil && p.node.is(TypePipe) {
			return c.openFIFO(p, number, flags)
		}
		if p.node == nil {
			p.node = c.create(p, TypeRegular|mode&0o7777&^c.process.umask, id)
		} else if flags&OpenTruncate != 0 && p.node.is(TypeRegular) {
			c.resize(p.node, 0)
		}
		if !c.commits() {
			return 0, 0
		}
		f := &openFile{node: p.node, path: p.path(), flags: flags &^ OpenNoTerminal}
		f.description = c.newDescription(f)
		f.description.self = f
		c.recordOrigin(f.description)
		return c.install(number, f.description, Mode{flags&OpenCloseOnExec != 0, flags&StatusNonblocking != 0}).result(), 0
	})
}

func (c *call) mayOpen(p place, flags int) Errno {
	creates, rights := flags&OpenCreate != 0, uint32(0)
	if readsWith(flags) {
		rights |= mayRead
	}
	if writesWith(flags) || flags&OpenTruncate != 0 {
		rights |= mayWrite
	}
	switch {
	case creates && p.slash:
		return EISDIR
	case creates && p.node == nil:
		return c.mayChange(p.dir)
	case p.check() != 0:
		return p.check()
	case creates && flags&OpenExclusive != 0:
		return EEXIST
	case flags&OpenDirectory != 0 && !p.node.is(TypeDirectory):
		return ENOTDIR
	case p.node.is(TypeLink):
		return ELOOP
	case p.node.is(TypeDirectory) && (creates || rights&mayWrite != 0):
		return EISDIR
	case !c.may(p.node, rights):
		return EACCES
	case p.node.is(TypeSocket), p.node.device == terminalDevice:
		return ENXIO
	}
	return 0
}

// change prepares a file's data for a change, which costs it its set-user and set-group bits.
func (c *call) change(n *inode) {
	c.stamp(n, true)
	if c.write(n.contents()); !c.process.privileged() {
		c.use(n.attributes(), n.privileges() != 0)
		if c.commits() {
			n.mode &^= n.privileges()
		}
	}
	if c.commits() {
		if n.program = nil; n.borrowed {
			n.data, n.borrowed = slices.Clone(n.data), false
		}
	}
}

// privileges are the bits of the mode that exec acts on.
func (o ownership) privileges() uint32 {
	if o.mode&0o010 == 0 {
		return o.mode & setUser
	}
	return o.mode & (setUser | setGroup)
}

func (c *call) resize(n *inode, size int) Errno {
	if errno := c.complete(n); errno != 0 {
		return errno
	}
	if c.change(n); size > MaxFile || size < 0 {
		return c.reject("a file is past the limit of %d MiB", MaxFile>>20)
	}
	if c.commits() {
		n.data = append(n.data[:min(size, len(n.data))], make([]byte, max(0, size-len(n.data)))...)
		n.clearLastPage()
		c.noteResized(n, size)
	}
	return 0
}

func (f *openFile) read(c *call, size int) ([]byte, Errno) {
	data, errno := f.readAt(c, size, f.offset)
	if f.node.is(TypeDevice) {
		return data, errno
	}
	if c.use(f.description.state(), len(data) > 0); c.commits() {
		f.offset += len(data)
	}
	return data, errno
}

func (f *openFile) readAt(c *call, size, offset int) ([]byte, Errno) {
	switch {
	case !readsWith(f.flags):
		return nil, EBADF
	case f.node.is(TypeDirectory):
		return nil, EISDIR
	case f.node.is(TypeDevice):
		return f.readDevice(c, size), 0
	}
	c.readData(f.node)
	c.noteRead(f.node, offset, size)
	rest := f.node.data[min(offset, len(f.node.data)):]
	return rest[:c.shorten(faultShortRead, min(size, len(rest)))], 0
}

func (f *openFile) write(c *call, data []byte) (int, Errno) {
	data, errno := f.fit(c, data, f.offset)
	if errno != 0 {
		return 0, errno
	}
	end, errno := f.writeAt(c, data, f.offset)
	if errno != 0 {
		return 0, errno
	}
	if c.use(f.description.state(), f.node.is(TypeRegular)); c.commits() {
		f.offset = end
	}
	return len(data), 0
}

// writeAt returns the offset after the bytes.
func (f *openFile) writeAt(c *call, data []byte, offset int) (int, Errno) {
	n := f.node
	switch {
	case !writesWith(f.flags):
		return 0, EBADF
	case n.device == fullDevice:
		return 0, ENOSPC
	case n.is(TypeDevice) || len(data) == 0:
		return offset, 0
	case f.flags&OpenAppend != 0:
		offset = len(n.data)
	}
	errno := c.resize(n, max(len(n.data), min(offset, MaxFile)+len(data)))
	if errno == 0 && c.commits() {
		copy(n.data[offset:], data)
		c.noteWritten(n, offset, len(data))
	}
	return offset + len(data), errno
}

func (*openFile) ready(*call, bool) bool      { return true }
func (f *openFile) status(c *call) FileStatus { return f.node.status(c) }
func (f *openFile) label(*Kernel) string      { return f.path }
func (f *openFile) locate(e *Event)           { e.Object = f.path }

// onFile posts a call on a descriptor of a file. Any other gives the error
// otherwise, or is refused if that is 0.
func (t *Thread) onFile(verb string, fd FD, otherwise Errno, run func(c *call, f *openFile) (int64, Errno)) {
	t.syscall(verb, int(fd.Number), func(c *call) (int64, Errno) {
		s := c.slot(fd)
		if s == nil {
			return 0, EBADF
		}
		if f, ok := s.description.channel.(*openFile); ok {
			return run(c, f)
		}
		if otherwise == 0 {
			return 0, c.reject("%s on a pipe, a socket or a terminal is not modelled", verb)
		}
		return 0, otherwise
	})
}

// ReadAt posts pread, at an offset that is not negative. [Thread.Data] returns the bytes.
func (t *Thread) ReadAt(fd FD, size, offset int) {
	t.onFile("pread", fd, ESPIPE, func(c *call, f *openFile) (int64, Errno) {
		data, errno := f.readAt(c, size, offset)
		return c.gave(f, data, errno)
	})
}

// WriteAt posts pwrite, at an offset that is not negative.
func (t *Thread) WriteAt(fd FD, data []byte, offset int) {
	t.onFile("pwrite", fd, ESPIPE, func(c *call, f *openFile) (int64, Errno) {
		data, errno := f.fit(c, data, offset)
		if errno == 0 {
			_, errno = f.writeAt(c, data, offset)
		}
		if errno == 0 && len(data) > 0 {
			if c.moved(WriteEvent, f, data); c.tracksStale() {
				c.trackWrite(f, data, nil)
			}
		}
		return int64(len(data)), errno
	})
}

const seekData, seekHole = 3, 4

// SetOffset posts lseek.
func (t *Thread) SetOffset(fd FD, offset, whence int) {
	t.onFile("lseek", fd, ESPIPE, func(c *call, f *openFile) (int64, Errno) {
		if f.node.is(TypeDevice) {
			return 0, 0
		}
		c.write(f.description.state())
		to := offset
		switch whence {
		case io.SeekStart:
		case io.SeekCurrent:
			to += f.offset
		case io.SeekEnd:
			c.read(f.node.contents())
			to += len(f.node.data)
		case seekData, seekHole:
			return 0, c.reject("lseek with SEEK_DATA or SEEK_HOLE is not modelled")
		default:
			return 0, EINVAL
		}
		if to < 0 {
			return 0, EINVAL
		}
		if c.show("to %d", to); c.commits() {
			f.offset = to
		}
		return int64(to), 0
	})
}

// Truncate posts ftruncate.
func (t *Thread) Truncate(fd FD, size int) {
	t.onFile("ftruncate", fd, EINVAL, func(c *call, f *openFile) (int64, Errno) {
		if size < 0 || !writesWith(f.flags) || !f.node.is(TypeRegular) {
			return 0, EINVAL
		}
		c.show("to %d", size)
		return 0, c.resize(f.node, size)
	})
}

// TruncatePath posts truncate.
func (t *Thread) TruncatePath(path string, size int) {
	t.onInode("truncate", Target{Path: &path}, func(c *call, n *inode) Errno {
		switch {
		case n.is(TypeDirectory):
			return EISDIR
		case size < 0 || !n.is(TypeRegular):
			return EINVAL
		case !c.may(n, mayWrite):
			return EACCES
		}
		c.show("to %d", size)
		return c.resize(n, size)
	})
}

// Allocate posts posix_fallocate, which makes a file at least so long.
func (t *Thread) Allocate(fd FD, size int) {
	t.onFile("fallocate", fd, ESPIPE, func(c *call, f *openFile) (int64, Errno) {
		switch {
		case !writesWith(f.flags):
			return 0, EBADF
		case !f.node.is(TypeRegular):
			return 0, ENODEV
		case c.faults&faultFullDisk != 0 && f.grows(c, size) && c.suffers(faultFullDisk):
			return 0, ENOSPC
		}
		c.show("to %d", size)
		return 0, c.resize(f.node, max(size, len(f.node.data)))
	})
}

// Sync posts fsync, which has nothing to do.
func (t *Thread) Sync(fd FD) {
	t.onFile("fsync", fd, EINVAL, (*call).syncFile)
}
