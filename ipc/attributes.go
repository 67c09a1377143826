package ipc

import "time"

// A FileStatus is what stat gives. A directory has one link.
type FileStatus struct {
	Mode        uint32
	User, Group int
	Size, Links int
	Inode       uint32
	Device      int // as st_rdev

	Accessed, Modified, Changed time.Duration // since [Epoch]
}

func (n *inode) status(c *call) FileStatus {
	c.read(n.attributes())
	c.read(n.contents())
	c.read(n.times())
	return FileStatus{n.mode, n.user, n.group, n.size(), n.links, n.id, int(n.device), n.accessed, n.modified, n.changed}
}

// A Target is the file that a call is about: a descriptor's, if there is no path.
type Target struct {
	FD       FD
	Path     *string
	NoFollow bool // a symbolic link at the end of the path
	Relative bool // the path starts from the descriptor's directory
}

func (target Target) path() Path {
	if target.Relative {
		return Path{target.FD, *target.Path}
	}
	return Path{WorkingFolder, *target.Path}
}

func (t *Thread) onInode(verb string, target Target, run func(c *call, n *inode) Errno) {
	if target.Path == nil {
		t.onDescriptor(verb, target.FD, func(c *call, s *slot) (int64, Errno) {
			switch ch := s.description.channel.(type) {
			case *openFile:
				return 0, run(c, ch.node)
			case *fifoEnd:
				return 0, run(c, ch.node)
			}
			return 0, c.reject("%s on a pipe, a socket or a terminal is not modelled", verb)
		})
		return
	}
	t.syscallOn(verb, *target.Path, func(c *call) (int64, Errno) {
		p, errno := c.existingAt(target.path(), !target.NoFollow)
		if errno != 0 {
			return 0, errno
		}
		return 0, run(c, p.node)
	})
}

// Stat posts stat, lstat or fstat. The answer is a [FileStatus].
func (t *Thread) Stat(target Target) {
	answer := func(c *call, s FileStatus) Errno {
		if c.show("mode %#o, owner %d:%d, %d bytes", s.Mode, s.User, s.Group, s.Size); c.commits() {
			t.answer = s
		}
		return 0
	}
	if target.Path != nil {
		t.onInode("stat", target, func(c *call, n *inode) Errno { return answer(c, n.status(c)) })
		return
	}
	t.syscall("stat", int(target.FD.Number), func(c *call) (int64, Errno) {
		if s := c.slot(target.FD); s != nil {
			return 0, answer(c, s.description.channel.status(c))
		}
		return 0, EBADF
	})
}

// Chmod posts chmod or fchmod.
func (t *Thread) Chmod(target Target, mode uint32) {
	t.onInode("chmod", target, func(c *call, n *inode) Errno {
		p, bits := c.process, mode&0o7777
		allowed := p.privileged() || p.users.Effective == n.user
		if c.use(n.attributes(), allowed); !allowed {
			return EPERM
		}
		if !p.privileged() && !p.inGroup(n.group) {
			bits &^= setGroup
		}
		c.stamp(n, false)
		if c.show("%#o", bits); c.commits() {
			c.setOwnership(n, ownership{n.user, n.group, n.mode&TypeMask | bits})
		}
		return 0
	})
}

// Chown posts chown, lchown or fchown. Either number may be [Unchanged].
func (t *Thread) Chown(target Target, user, group int) {
	t.onInode("chown", target, func(c *call, n *inode) Errno {
		p, changed := c.process, n.ownership
		if user != Unchanged {
			changed.user = user
		}
		if group != Unchanged {
			changed.group = group
		}
		if !n.is(TypeDirectory) {
			changed.mode &^= n.privileges()
		}
		owner := p.users.Effective == n.user && changed.user == n.user && (changed.group == n.group || p.inGroup(group))
		allowed := p.privileged() || owner || user == Unchanged && group == Unchanged && changed == n.ownership
		if c.use(n.attributes(), allowed); !allowed {
			return EPERM
		}
		c.stamp(n, false)
		if c.show("%d:%d", changed.user, changed.group); c.commits() {
			c.setOwnership(n, changed)
		}
		return 0
	})
}

// CheckAccess posts access, which judges by the real user and group unless it is told to use the effective ones.
func (t *Thread) CheckAccess(target Target, rights uint32, effective bool) {
	t.syscallOn("access", *target.Path, func(c *call) (int64, Errno) {
		if c.trail != nil {
			c.trail.rights = rights
		}
		if p := c.process; !effective {
			defer func(own credentials) { p.credentials = own }(p.credentials)
			p.users.Effective, p.groups.Effective = p.users.Real, p.groups.Real
		}
		p, errno := c.existingAt(target.path(), !target.NoFollow)
		if errno == 0 && rights != 0 && !c.may(p.node, rights) {
			errno = EACCES
		}
		return 0, errno
	})
}

// ReadLink posts readlink. The answer is a string.
func (t *Thread) ReadLink(path string) { t.ReadLinkAt(Path{WorkingFolder, path}) }

// ReadLinkAt posts readlinkat.
func (t *Thread) ReadLinkAt(path Path) {
	t.onInode("readlink", Target{FD: path.From, Path: &path.Name, NoFollow: true, Relative: true}, func(c *call, n *inode) Errno {
		if !n.is(TypeLink) {
			return EINVAL
		}
		if c.showBytes(n.data); c.commits() {
			t.answer = string(n.data)
		}
		return 0
	})
}
