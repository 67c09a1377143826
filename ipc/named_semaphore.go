package ipc

// OpenSemaphore posts sem_open. A named semaphore is a file that is mapped, and the result
// is its address. A new file has the image as its bytes; if that is nil, creating gives EINVAL.
func (t *Thread) OpenSemaphore(path string, flags int, mode uint32, image []byte, pages Pages) {
	id := t.draw()
	t.syscallOn("sem_open", path, func(c *call) (int64, Errno) {
		p, errno := c.locate(path, followNone)
		n := p.node
		switch {
		case errno != 0:
		case n == nil && flags&OpenCreate == 0:
			errno = ENOENT
		case image == nil && (n == nil || flags == OpenCreate|OpenExclusive):
			errno = EINVAL
		case n == nil:
			errno = c.mayChange(p.dir)
		case flags == OpenCreate|OpenExclusive:
			errno = EEXIST
		case n.is(TypeLink):
			errno = ELOOP
		case !n.is(TypeRegular):
			errno = c.reject("sem_open of what is not a regular file is not modelled")
		case !c.may(n, mayRead|mayWrite):
			errno = EACCES
		}
		if errno != 0 {
			return 0, errno
		}
		if n == nil {
			c.show("created")
			if n = c.create(p, TypeRegular|mode&0o777&^c.process.umask, id); n == nil {
				c.write(c.process.view(id))
				return 0, 0
			}
			n.data = image
		}
		return c.mapFile(n, 0, pageSize, mapping{protection: ProtectRead | ProtectWrite, semaphore: true}, pages), 0
	})
}

// CloseSemaphore posts sem_close.
func (t *Thread) CloseSemaphore(address uint64) {
	t.onPages("sem_close", address&^(pageSize-1), pageSize, true, func(c *call, end uint64) Errno {
		p := c.process
		if m := p.mappings.at(address, -1); m == nil || !m.semaphore || m.start != address {
			return EINVAL
		}
		if c.commits() {
			p.mappings = p.mappings.without(address, end)
		}
		return 0
	})
}
