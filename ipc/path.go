package ipc

import (
	"cmp"
	"strings"
)

// A place is where a path leads: a name in a directory, which may be free.
type place struct {
	dir   *inode
	name  string // "." or ".." if the path does not end in an entry's name
	node  *inode
	slash bool // the path ends in one, so it must be a directory
}

func (p place) named() bool { return p.name != "." && p.name != ".." }

// path is the place's path from the real root, with no link in it.
func (p place) path() string {
	if !p.named() {
		return p.node.path
	}
	return p.dir.pathOf(p.name)
}

// A Path is a name and, if that is relative, the open directory from which it starts.
type Path struct {
	From FD
	Name string
}

// WorkingFolder is Linux's AT_FDCWD.
var WorkingFolder = FD{Number: -100}

// Linux's limits.
const maxPath, maxName, maxLinks = 4095, 255, 40

func (c *call) root() *inode   { return cmp.Or(c.process.root, c.fs().root) }
func (c *call) folder() *inode { return cmp.Or(c.process.folder, c.fs().work) }

// A following says which symbolic links at the end of a path are followed.
type following uint8

const (
	followNone    following = iota
	followSlashed           // those with a slash after them
	followBare              // those without
	followAll
)

// locate resolves a path.
func (c *call) locate(path string, follow following) (place, Errno) {
	return c.locateAt(Path{WorkingFolder, path}, follow)
}

func (c *call) locateAt(at Path, follow following) (place, Errno) {
	path := at.Name
	c.about(path)
	switch {
	case c.fs().err != nil:
		return place{}, c.reject("%v", c.files.err)
	case path == "":
		return place{}, ENOENT
	case len(path) > maxPath:
		return place{}, ENAMETOOLONG
	case strings.IndexByte(path, 0) >= 0:
		return place{}, EINVAL
	}
	c.read(treeResource)
	c.trail.begin(at, follow)
	dir, links := c.folder(), 0
	if at.From != WorkingFolder && path[0] != '/' {
		var errno Errno
		if dir, errno = c.openFolder(at.From); errno != 0 {
			return place{}, errno
		}
		c.about(dir.pathOf(path))
	}
	if c.process.residue != nil && path[0] != '/' {
		c.judgeStart(at, dir)
	}
	for {
		if path[0] == '/' {
			if dir, path = c.root(), strings.TrimLeft(path, "/"); path == "" {
				return c.trail.arrive(place{dir, ".", dir, true}), 0
			}
		}
		name, rest, slash := strings.Cut(path, "/")
		rest = strings.TrimLeft(rest, "/")
		node, errno := c.child(dir, name)
		if c.trail != nil && errno == 0 {
			c.noteHop(place{dir: dir, name: name, node: node}, rest)
		}
		switch {
		case errno != 0:
			return place{}, errno
		case node != nil && node.is(TypeLink) && (rest != "" || slash && follow&followSlashed != 0 || !slash && follow&followBare != 0):
			if links++; links > maxLinks {
				return place{}, ELOOP
			}
			path = string(node.data) + path[len(name):]
		case rest == "":
			return c.trail.arrive(place{dir, name, node, slash}), 0
		case node == nil:
			return place{}, ENOENT
		case !node.is(TypeDirectory):
			return place{}, ENOTDIR
		default:
			dir, path = node, rest
		}
	}
}

func (c *call) openFolder(fd FD) (*inode, Errno) {
	s := c.slot(fd)
	if s == nil {
		return nil, EBADF
	}
	if f, ok := s.description.channel.(*openFile); ok && f.node.is(TypeDirectory) {
		return f.node, 0
	}
	return nil, ENOTDIR
}

func (c *call) child(dir *inode, name string) (*inode, Errno) {
	switch {
	case !c.may(dir, mayExecute):
		return nil, EACCES
	case len(name) > maxName:
		return nil, ENAMETOOLONG
	case name == "." || name == ".." && dir == c.root():
		return dir, 0
	case name == "..":
		return dir.parent, 0
	}
	c.read(dir.entry(name))
	if errno := c.admitsHosted(dir); errno != 0 {
		return nil, errno
	}
	node := c.entryOf(dir, name)
	if node != nil && node == c.files.unfilled {
		c.plantDevices()
	}
	return node, 0
}

// existing is locate for a path that must lead to something.
func (c *call) existing(path string, follow bool) (place, Errno) {
	return c.existingAt(Path{WorkingFolder, path}, follow)
}

func (c *call) existingAt(path Path, follow bool) (place, Errno) {
	links := followSlashed
	if follow {
		links = followAll
	}
	p, errno := c.locateAt(path, links)
	if errno != 0 {
		return p, errno
	}
	return p, p.check()
}

func (p place) check() Errno {
	switch {
	case p.node == nil:
		return ENOENT
	case p.slash && !p.node.is(TypeDirectory):
		return ENOTDIR
	}
	return 0
}

// Chdir posts chdir.
func (t *Thread) Chdir(path string) {
	t.syscallOn("chdir", path, func(c *call) (int64, Errno) {
		dir, errno := c.enterable(path)
		return 0, c.moveTo(dir, errno)
	})
}

// ChdirOpen posts fchdir.
func (t *Thread) ChdirOpen(fd FD) {
	t.syscall("chdir", int(fd.Number), func(c *call) (int64, Errno) {
		dir, errno := c.openFolder(fd)
		if errno == 0 && !c.may(dir, mayExecute) {
			errno = EACCES
		}
		return 0, c.moveTo(dir, errno)
	})
}

func (c *call) moveTo(dir *inode, errno Errno) Errno {
	if c.use(c.process.alive(), errno == 0); errno == 0 && c.commits() {
		c.process.folder = dir
	}
	return errno
}

// Chroot posts chroot, which leaves the working directory where it is.
func (t *Thread) Chroot(path string) {
	t.syscallOn("chroot", path, func(c *call) (int64, Errno) {
		dir, errno := c.enterable(path)
		if errno != 0 {
			return 0, errno
		}
		if !c.process.privileged() {
			c.recordDeniedChroot(dir)
			return 0, EPERM
		}
		c.announce(Event{Kind: ChrootEvent, Object: dir.path})
		if c.write(c.process.alive()); c.commits() {
			c.process.root = dir
			c.recordChroot()
		}
		return 0, 0
	})
}

func (c *call) enterable(path string) (*inode, Errno) {
	p, errno := c.existing(path, true)
	switch {
	case errno != 0:
		return nil, errno
	case !p.node.is(TypeDirectory):
		return nil, ENOTDIR
	case !c.may(p.node, mayExecute):
		return nil, EACCES
	}
	return p.node, 0
}

// WorkingDirectory posts getcwd. The answer is a string.
func (t *Thread) WorkingDirectory() {
	t.syscall("getcwd", 0, func(c *call) (int64, Errno) {
		dir, root := c.folder(), c.root()
		c.read(treeResource)
		if c.read(dir.attributes()); dir.links == 0 || !dir.within(root) {
			return 0, ENOENT
		}
		return 0, c.answerPath(dir.path)
	})
}

// RealPath posts realpath, as one step. The answer is a string.
func (t *Thread) RealPath(path string) {
	t.syscallOn("realpath", path, func(c *call) (int64, Errno) {
		p, errno := c.existing(path, true)
		if errno != 0 {
			return 0, errno
		}
		if c.read(p.dir.attributes()); p.dir.links == 0 || !p.dir.within(c.root()) {
			return 0, ENOENT
		}
		if c.trail != nil { // it is the answer that the program goes on to use
			c.existing(c.rooted(p.path()), true)
		}
		return 0, c.answerPath(p.path())
	})
}

// rooted gives a path below the caller's root, as the caller sees it.
func (c *call) rooted(real string) string {
	return "/" + strings.TrimPrefix(real[len(c.root().path):], "/")
}

func (c *call) answerPath(real string) Errno {
	path := c.rooted(real)
	if c.show("%s", path); c.commits() {
		c.thread.answer = path
	}
	return 0
}

// within reports whether a directory is the other, or below it.
func (n *inode) within(other *inode) bool {
	for ; n != other; n = n.parent {
		if n == n.parent {
			return false
		}
	}
	return true
}
