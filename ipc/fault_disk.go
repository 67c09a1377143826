package ipc

// The faults of writes to files. A disk is full for one call, or else for a write that
// falls short and for the next, which tells why.

// fit returns those of the bytes that a write at this offset takes.
func (f *openFile) fit(c *call, data []byte, offset int) ([]byte, Errno) {
	if c.faults&(faultShortWrite|faultFullDisk) == 0 || !writesWith(f.flags) || !f.node.is(TypeRegular) || len(data) == 0 {
		return data, 0
	}
	if c.read(f.description.state()); f.flags&OpenAppend != 0 {
		offset = f.node.size()
	}
	switch {
	case !f.grows(c, min(offset, MaxFile)+len(data)):
	case f.filled:
		f.setFilled(c, false)
		return nil, ENOSPC
	case c.suffersIn(faultFullDisk, 0):
		return nil, ENOSPC
	case len(data) > 1 && c.suffersIn(faultFullDisk, 1):
		f.setFilled(c, true)
		return data[:len(data)-1], 0
	}
	return data[:c.shorten(faultShortWrite, len(data))], 0
}

// grows reports whether the file is shorter than this.
func (f *openFile) grows(c *call, size int) bool {
	c.read(f.node.contents())
	return size > f.node.size()
}

func (f *openFile) setFilled(c *call, filled bool) {
	if c.write(f.node.contents()); c.commits() {
		f.filled = filled
	}
}

// syncFile is fsync, at which a file system that allocates late finds that it has no room.
func (c *call) syncFile(f *openFile) (int64, Errno) {
	if writesWith(f.flags) && f.node.is(TypeRegular) && c.suffers(faultFullDisk) {
		return 0, ENOSPC
	}
	return 0, 0
}
