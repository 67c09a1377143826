package ipc

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// A Host is the machine on which an ordinary Go test believes that it runs. Its files
// are in the model from the start, and each is read when an execution first needs it. None is written.
//
// A process there has no use for the lowest free descriptor. Each number is
// given once, so that opening and closing do not order its threads.
type Host struct {
	Files       fs.FS // from the root
	Owner       func(fs.FileInfo) (user, group int)
	Folder      string // the working directory, with no link in it
	User, Group int
	Groups      []int

	root *hostFile
}

// A hostFile is what has been read of one of the host's files. It outlives an execution.
type hostFile struct {
	path string
	ownership
	size    int
	data    []byte
	entries map[string]*hostFile // nil for a name that is known to be free
	whole   bool                 // the data, or all the entries, have been read
}

// A backing ties an inode to the host's file, for as long as some of that is not yet in it.
type backing struct {
	*hostFile
	asked map[string]bool // the names for which the directory's own entries are the truth
}

// firstHosted is where the numbers of these inodes begin. They are made when something first looks, so each comes from a path.
const firstHosted = 1 << 30

// Inhabit puts the execution on a host. The first thread calls it before its first step.
func (t *Thread) Inhabit(h *Host) {
	t.kernel.host = h
	t.process.credentials = credentials{IDs{h.User, h.User, h.User}, IDs{h.Group, h.Group, h.Group}, h.Groups}
}

func (f *hostFile) name() string { return path.Join(".", f.path) }

// child returns nil if the host has no such entry.
func (h *Host) child(dir *hostFile, name string) *hostFile {
	f, known := dir.entries[name]
	if known || dir.whole {
		return f
	}
	f = &hostFile{path: path.Join(dir.path, name)}
	info, err := fs.Lstat(h.Files, f.name())
	if err != nil {
		dir.entries[name] = nil
		return nil
	}
	f.user, f.group = h.Owner(info)
	f.mode, dir.entries[name] = uint32(info.Mode().Perm()), f
	for from, to := range map[fs.FileMode]uint32{fs.ModeSetuid: setUser, fs.ModeSetgid: setGroup, fs.ModeSticky: sticky} {
		if info.Mode()&from != 0 {
			f.mode |= to
		}
	}
	switch info.Mode().Type() {
	case 0:
		f.mode, f.size = f.mode|TypeRegular, int(info.Size())
	case fs.ModeDir:
		f.mode, f.entries = f.mode|TypeDirectory, map[string]*hostFile{}
	case fs.ModeSymlink:
		target, _ := fs.ReadLink(h.Files, f.name())
		f.mode, f.data, f.whole = f.mode|TypeLink, []byte(target), true
	case fs.ModeSocket:
		f.mode |= TypeSocket
	case fs.ModeNamedPipe:
		f.mode |= TypePipe
	default:
		f.mode |= TypeDevice
	}
	return f
}

// load reads a file's data, or all of a directory's entries.
func (h *Host) load(f *hostFile) (err error) {
	switch {
	case f.whole:
	case f.entries != nil:
		var entries []fs.DirEntry
		entries, err = fs.ReadDir(h.Files, f.name())
		for _, entry := range entries {
			h.child(f, entry.Name())
		}
	case f.mode&TypeMask != TypeRegular:
		return errors.New("it is not a regular file")
	case f.size > MaxFile:
		return errors.New("it is past the limit on a file's size")
	default:
		f.data, err = fs.ReadFile(h.Files, f.name())
		f.size = len(f.data)
	}
	f.whole = err == nil
	return err
}

// mountHost makes the root and the working directory. Only /dev is the model's own.
func (k *Kernel) mountHost(root *inode) {
	h := k.host
	if h.root == nil {
		h.root = &hostFile{path: "/", entries: map[string]*hostFile{"dev": nil}}
	}
	root.backing = &backing{h.root, map[string]bool{}}
	k.files.unfilled, _ = k.plant("/dev", TypeDirectory|0o755, nil)
	k.files.work = root
	for name := range strings.SplitSeq(strings.Trim(h.Folder, "/"), "/") {
		if n := k.entryOf(k.files.work, name); n != nil && n.is(TypeDirectory) {
			k.files.work = n
		}
	}
}

// entryOf returns what has a name in a directory, or nil.
func (k *Kernel) entryOf(dir *inode, name string) *inode {
	if b := dir.backing; b != nil && !b.asked[name] {
		b.asked[name] = true
		if f := k.host.child(b.hostFile, name); f != nil {
			dir.attach(name, k.newHostedInode(f))
		}
	}
	return dir.entries[name]
}

func (k *Kernel) newHostedInode(f *hostFile) *inode {
	n := &inode{ownership: f.ownership, id: hashText(f.path), links: 1, borrowed: true}
	n.object = object{number: firstHosted | int32(n.id>>2), kind: "file", self: n}
	switch {
	case n.is(TypeLink):
		n.data = f.data
	case n.is(TypeDirectory):
		n.entries, n.backing = map[string]*inode{}, &backing{f, map[string]bool{}}
	default:
		n.backing = &backing{hostFile: f}
	}
	k.files.hosted = append(k.files.hosted, n)
	return n
}

// complete gives an inode the rest of what the host has in it. No step can tell that this has been done.
func (c *call) complete(n *inode) Errno {
	b := n.backing
	if b == nil {
		return 0
	}
	if errno := c.admitsHosted(n); errno != 0 {
		return errno
	}
	if err := c.host.load(b.hostFile); err != nil {
		return c.reject("the host's %s cannot be had in the model: %v", b.path, err)
	}
	for name := range b.entries {
		c.entryOf(n, name)
	}
	n.data, n.backing = b.data, nil
	return 0
}

// admitsHosted refuses the folders in which the host's kernel tells of itself.
func (c *call) admitsHosted(dir *inode) Errno {
	if b := dir.backing; b != nil && (b.path == "/proc" || b.path == "/sys") {
		return c.reject("the files under %s are not modelled", b.path)
	}
	return 0
}

func (n *inode) size() int {
	if n.backing != nil {
		return n.backing.size
	}
	return len(n.data)
}
