package ipc

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// The types of file, as Linux has them in a mode.
const (
	TypeMask      = 0o170000
	TypePipe      = 0o010000
	TypeDevice    = 0o020000
	TypeDirectory = 0o040000
	TypeRegular   = 0o100000
	TypeLink      = 0o120000
	TypeSocket    = 0o140000
)

const (
	setUser  = 0o4000
	setGroup = 0o2000
	sticky   = 0o1000
)

// MaxFile is the limit on the size of a file.
const MaxFile = 64 << 20

// An inode is a file, a directory or a symbolic link.
type inode struct {
	object
	ownership
	fileTimes
	id     uint32
	links  int
	device device

	data     []byte  // of a file, or a link's target
	borrowed bool    // the data outlive the execution, and must be copied before a change
	program  Program // that exec runs
	locks    []fileLock
	records  []recordLock
	fifo     *fifo // the latest
	sharing
	backing *backing

	entries map[string]*inode
	parent  *inode
	path    string // from the real root; a file's latest name
}

const (
	inodeAttributes = iota // the ownership and the count of links
	inodeData
	inodeLocks
	inodeRecords
	inodeTimes
	inodeOpens // of a FIFO
	inodeEntry // by the hash of its name
	// The listing is written by those who look at all the entries, and read by
	// those who change one. So changes of different names commute.
	inodeListing
)

// treeResource is read by every use of a path, and written by what moves directories.
var treeResource = scheduler.Resource{Part: directoryTree}

// A fileSystem is shared by all hosts.
type fileSystem struct {
	root, work *inode
	unfilled   *inode // /dev, until a path leads there
	err        error  // why one of Config.Files has no place

	// The initial inodes are made when something first looks, which may be an
	// offer that a replay skips. So they are numbered apart from other objects.
	initial []*inode
	hosted  []*inode
	next    int // the index of the next one, while they are being made; otherwise -1
}

const firstInitial = 2 * maxObjects

const workFolder = "/work"

var (
	initialPasswd = []byte("root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n")
	initialGroup  = []byte("root:x:0:\nnogroup:x:65534:\n")
)

// InitialAccounts returns what /etc/passwd and /etc/group hold unless a harness replaces them.
func InitialAccounts() (passwd, group string) { return string(initialPasswd), string(initialGroup) }

func (k *Kernel) fs() *fileSystem {
	if k.files != nil {
		return k.files
	}
	k.files = &fileSystem{initial: make([]*inode, deviceInodes, 2*deviceInodes), next: deviceInodes}
	defer func() { k.files.next = -1 }()
	root := k.newInode(ownership{mode: TypeDirectory | 0o755}, 2)
	root.parent, root.path, k.files.root = root, "/", root
	if k.host != nil {
		k.mountHost(root)
	} else {
		k.files.work, _ = k.plant(workFolder, TypeDirectory|0o755, nil)
		k.plant("/tmp", TypeDirectory|sticky|0o777, nil)
		k.files.unfilled, _ = k.plant("/dev", TypeDirectory|0o755, nil)
		k.plant("/etc/passwd", TypeRegular|0o644, initialPasswd)
		k.plant("/etc/group", TypeRegular|0o644, initialGroup)
	}
	if len(k.config.Files) > 0 {
		for _, name := range slices.Sorted(maps.Keys(k.config.Files)) {
			if _, err := k.plant(name, TypeRegular|0o644, k.config.Files[name]); err != nil {
				k.files.err = err
			}
		}
	}
	return k.files
}

// CheckFiles reports why a value for [Config.Files] cannot be put into the model.
func CheckFiles(files map[string][]byte) error {
	return (&Kernel{config: Config{Files: files}}).fs().err
}

func (k *Kernel) newInode(o ownership, id uint32) *inode {
	n := &inode{ownership: o, id: id, links: 1}
	if n.is(TypeDirectory) {
		n.entries = map[string]*inode{}
	}
	if fs := k.files; fs.next < 0 {
		k.register(&n.object, "file", Name{})
	} else {
		if fs.next == len(fs.initial) {
			fs.initial = append(fs.initial, nil)
		}
		n.object, fs.initial[fs.next] = object{number: firstInitial + int32(fs.next), kind: "file"}, n
		fs.next++
	}
	n.self = n
	return n
}

// plant puts a file of root's at a path, in place of any other, with the folders above it.
func (k *Kernel) plant(name string, mode uint32, data []byte) (*inode, error) {
	switch {
	case path.IsAbs(name):
	case k.host != nil:
		name = k.host.Folder + "/" + name
	default:
		name = workFolder + "/" + name
	}
	name = path.Clean(name)
	if k.files.unfilled != nil && strings.HasPrefix(name, "/dev/") {
		k.plantDevices()
	}
	dir := k.files.root
	for rest := name[1:]; ; {
		part, after, more := strings.Cut(rest, "/")
		n := k.entryOf(dir, part)
		switch {
		case part == "" || n != nil && n.is(TypeDirectory) != more:
			return nil, fmt.Errorf("cannot put a file at %s in the model: %s is in the way", name, path.Join(dir.path, part))
		case !more:
			n = k.newInode(ownership{mode: mode}, hashText(name))
			n.data, n.borrowed = data, true
			k.flipped.notePlanted(n)
			dir.attach(part, n)
			return n, nil
		case n == nil:
			n = k.newInode(ownership{mode: TypeDirectory | 0o755}, hashText(name[:len(name)-len(after)]))
			dir.attach(part, n)
		}
		dir, rest = n, after
	}
}

// is reports whether the inode has this type, which never changes.
func (n *inode) is(kind uint32) bool { return n.mode&TypeMask == kind }

func (n *inode) attributes() scheduler.Resource { return n.resource(inodeAttributes, 0) }
func (n *inode) contents() scheduler.Resource   { return n.resource(inodeData, 0) }
func (n *inode) listing() scheduler.Resource    { return n.resource(inodeListing, 0) }

func (n *inode) entry(name string) scheduler.Resource {
	return n.resource(inodeEntry, int(hashText(name)>>1))
}

func (n *inode) pathOf(name string) string {
	if n.path == "/" {
		return "/" + name
	}
	return n.path + "/" + name
}

// attach enters a child in the directory.
func (n *inode) attach(name string, child *inode) {
	if n.entries[name], child.path = child, n.pathOf(name); child.is(TypeDirectory) {
		child.parent = n
		for name, below := range child.entries {
			child.attach(name, below)
		}
	}
}

// may reports whether the caller has these rights to an inode.
func (c *call) may(n *inode, rights uint32) bool {
	if !c.process.privileged() || !n.is(TypeDirectory) && rights&mayExecute != 0 {
		c.read(n.attributes())
	}
	return c.process.permits(n.ownership, rights)
}
