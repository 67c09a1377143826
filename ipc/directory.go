package ipc

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// mayChange checks that the caller may add an entry to a directory, or remove one.
func (c *call) mayChange(dir *inode) Errno {
	c.read(dir.attributes())
	switch {
	case dir.links == 0:
		return ENOENT
	case !c.may(dir, mayWrite|mayExecute):
		return EACCES
	}
	return 0
}

// mayRemove is mayChange with the rule of sticky directories.
func (c *call) mayRemove(p place) Errno {
	if errno := c.mayChange(p.dir); errno != 0 {
		return errno
	}
	if user := c.process.users.Effective; p.dir.mode&sticky != 0 && user != 0 && user != p.dir.user {
		if c.read(p.node.attributes()); user != p.node.user {
			return EPERM
		}
	}
	return 0
}

// enter makes a place lead to a node, or to nothing if that is nil.
func (c *call) enter(p place, node *inode) {
	c.write(p.dir.entry(p.name))
	c.read(p.dir.listing())
	c.stamp(p.dir, true)
	c.noteRebinding(p)
	switch {
	case !c.commits():
	case node == nil:
		delete(p.dir.entries, p.name)
	default:
		p.dir.attach(p.name, node)
	}
}

func (c *call) countLinks(n *inode, change int) {
	c.stamp(n, false)
	if c.write(n.attributes()); c.commits() {
		n.links += change
	}
}

// create makes an inode at a free place. It returns nil unless the call commits.
func (c *call) create(p place, mode, id uint32) (n *inode) {
	if c.commits() {
		if n = c.newInode(c.process.owns(mode), id); p.dir.mode&setGroup != 0 {
			if n.group = p.dir.group; n.is(TypeDirectory) {
				n.mode |= setGroup
			}
		}
		n.fileTimes = fileTimes{c.clock.now, c.clock.now, c.clock.now}
	}
	if n != nil {
		n.mappable = p.dir.mappable
	}
	c.enter(p, n)
	return n
}

// vacant resolves a path at which the caller can make something.
func (c *call) vacant(path Path, directory bool) (place, Errno) {
	p, errno := c.locateAt(path, followNone)
	switch {
	case errno != 0:
		return p, errno
	case p.node != nil:
		return p, EEXIST
	case p.slash && !directory:
		return p, ENOENT
	}
	if errno = c.mayChange(p.dir); errno == 0 && c.suffers(faultFullDisk) {
		errno = ENOSPC
	}
	return p, errno
}

// Mkdir posts mkdir.
func (t *Thread) Mkdir(path string, mode uint32) { t.MkdirAt(Path{WorkingFolder, path}, mode) }

// MkdirAt posts mkdirat.
func (t *Thread) MkdirAt(path Path, mode uint32) {
	id := t.draw()
	t.syscallOn("mkdir", path.Name, func(c *call) (int64, Errno) {
		p, errno := c.vacant(path, true)
		if errno == 0 {
			c.create(p, TypeDirectory|mode&0o1777&^c.process.umask, id)
		}
		return 0, errno
	})
}

// Symlink posts symlink.
func (t *Thread) Symlink(target, path string) { t.SymlinkAt(target, Path{WorkingFolder, path}) }

// SymlinkAt posts symlinkat.
func (t *Thread) SymlinkAt(target string, path Path) {
	id := t.draw()
	t.syscallOn("symlink", path.Name, func(c *call) (int64, Errno) {
		if target == "" {
			return 0, ENOENT
		}
		p, errno := c.vacant(path, false)
		if c.show("to %s", target); errno != 0 {
			return 0, errno
		}
		if n := c.create(p, TypeLink|0o777, id); n != nil {
			n.data = []byte(target)
		}
		return 0, 0
	})
}

// Link posts link, as it is without Linux's protected_hardlinks.
func (t *Thread) Link(old, path string) {
	t.LinkAt(Path{WorkingFolder, old}, Path{WorkingFolder, path}, false)
}

// LinkAt posts linkat.
func (t *Thread) LinkAt(old, path Path, follow bool) {
	t.syscallOn("link", path.Name, func(c *call) (int64, Errno) {
		from, errno := c.existingAt(old, follow)
		if errno != 0 {
			return 0, errno
		}
		to, errno := c.vacant(path, false)
		if errno == 0 && from.node.is(TypeDirectory) {
			errno = EPERM
		}
		if c.show("to %s", old.Name); errno == 0 {
			c.countLinks(from.node, 1)
			c.enter(to, from.node)
		}
		return 0, errno
	})
}

// Remove posts unlink, or with directory rmdir.
func (t *Thread) Remove(path string, directory bool) {
	t.RemoveAt(Path{WorkingFolder, path}, directory)
}

// RemoveAt posts unlinkat.
func (t *Thread) RemoveAt(path Path, directory bool) {
	verb := "unlink"
	if directory {
		verb = "rmdir"
	}
	t.syscallOn(verb, path.Name, func(c *call) (int64, Errno) {
		p, errno := c.locateAt(path, followNone)
		switch {
		case errno != 0:
			return 0, errno
		case !p.named() && !directory:
			return 0, EISDIR
		case p.name == "..":
			return 0, ENOTEMPTY
		case p.name == "." && strings.Trim(path.Name, "/") == "":
			return 0, EBUSY
		case p.name == ".":
			return 0, EINVAL
		case p.node == nil:
			return 0, ENOENT
		case p.slash && !directory:
			return 0, cmp.Or(p.check(), EISDIR)
		}
		if errno = c.mayReplace(p, directory); errno == 0 {
			c.countLinks(p.node, -1)
			c.enter(p, nil)
		}
		return 0, errno
	})
}

// mayReplace checks that what is at a place can go, and is a directory or is not.
func (c *call) mayReplace(p place, directory bool) Errno {
	switch errno := c.mayRemove(p); {
	case errno != 0:
		return errno
	case directory && !p.node.is(TypeDirectory):
		return ENOTDIR
	case !directory && p.node.is(TypeDirectory):
		return EISDIR
	case directory:
		if errno := c.complete(p.node); errno != 0 {
			return errno
		}
		if c.write(p.node.listing()); len(p.node.entries) > 0 {
			return ENOTEMPTY
		}
	}
	return 0
}

// Rename posts rename.
func (t *Thread) Rename(old, path string) {
	t.RenameAt(Path{WorkingFolder, old}, Path{WorkingFolder, path}, true)
}

// RenameAt posts renameat. Unless it replaces, a name that is taken gives EEXIST.
func (t *Thread) RenameAt(old, path Path, replaces bool) {
	t.syscallOn("rename", old.Name, func(c *call) (int64, Errno) {
		to, toErrno := c.locateAt(path, followNone)
		from, fromErrno := c.locateAt(old, followNone)
		c.show("to %s", path.Name)
		errno := cmp.Or(fromErrno, toErrno)
		if errno == 0 && !replaces && from.node != nil && to.node != nil {
			errno = EEXIST
		}
		if errno == 0 {
			errno = c.mayRename(from, to)
		}
		if errno == 0 && to.node == nil && c.suffers(faultFullDisk) {
			errno = ENOSPC
		}
		if errno != 0 || from.node == to.node {
			return 0, errno
		}
		if from.node.is(TypeDirectory) {
			c.write(treeResource)
		}
		if to.node != nil {
			c.countLinks(to.node, -1)
		}
		c.stamp(from.node, false)
		c.recordRename(from.node)
		c.enter(from, nil)
		c.enter(to, from.node)
		return 0, 0
	})
}

func (c *call) mayRename(from, to place) Errno {
	if !from.named() || !to.named() {
		return EBUSY
	}
	if from.slash = from.slash || to.slash; from.check() != 0 {
		return from.check()
	}
	directory := from.node.is(TypeDirectory)
	switch {
	case to.dir.within(from.node):
		return EINVAL
	case to.node != nil && from.dir.within(to.node):
		return ENOTEMPTY
	case from.node == to.node:
		return 0
	}
	errno := c.mayRemove(from)
	switch {
	case errno != 0:
	case to.node == nil:
		errno = c.mayChange(to.dir)
	default:
		errno = c.mayReplace(to, directory)
	}
	if errno == 0 && directory && from.dir != to.dir && !c.may(from.node, mayWrite) {
		return EACCES
	}
	return errno
}

// A DirectoryEntry is a name, and the type of file that has it.
type DirectoryEntry struct {
	Name  string
	Type  uint32
	Inode uint32
}

// List posts the reading of a whole directory at once. The answer is a []DirectoryEntry, by name.
func (t *Thread) List(path string) {
	t.onInode("list", Target{Path: &path}, func(c *call, n *inode) Errno {
		switch {
		case !n.is(TypeDirectory):
			return ENOTDIR
		case !c.may(n, mayRead):
			return EACCES
		}
		return c.list(n, nil)
	})
}

const assumeListingOrder = "a directory is listed in one step, in the order of its names"

// ListOpen is List for an open directory, with "." and ".." first.
func (t *Thread) ListOpen(fd FD) {
	t.syscall("list", int(fd.Number), func(c *call) (int64, Errno) {
		n, errno := c.openFolder(fd)
		if errno != 0 {
			return 0, errno
		}
		c.read(treeResource)
		if c.read(n.attributes()); n.links == 0 {
			return 0, ENOENT
		}
		if c.commits() {
			c.Assume(assumeListingOrder)
		}
		return 0, c.list(n, []DirectoryEntry{{".", TypeDirectory, n.id}, {"..", TypeDirectory, n.parent.id}})
	})
}

// list answers with the directory's entries, after those given.
func (c *call) list(n *inode, entries []DirectoryEntry) Errno {
	if errno := c.complete(n); errno != 0 {
		return errno
	}
	c.write(n.listing())
	if c.show("%d entries", len(n.entries)); c.commits() {
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			entries = append(entries, DirectoryEntry{name, n.entries[name].mode & TypeMask, n.entries[name].id})
		}
		c.thread.answer = entries
	}
	return 0
}

// TemporaryName returns a number for the name of a temporary file. It depends on the thread's own past, and is no step.
func (t *Thread) TemporaryName() uint32 { return t.draw() }
