package ipc

import (
	"runtime"
	"slices"
	"strings"
)

// This file gathers what one call does with names and descriptors, for the
// detector of toctou on paths and for the adversary.

// A trail is what one run of a call has resolved.
type trail struct {
	walks       []walk
	description *description // of the last descriptor that it has used
	flags       int          // of an open
	rights      uint32       // that an access asks for
}

// A walk is the resolution of one path.
type walk struct {
	path   Path
	follow following
	hops   []hop
	end    place // has no directory if the walk failed
}

// A hop is one look-up of a walk, with what was there before the call took effect.
type hop struct {
	pathName
	node     *inode
	owner    ownership
	rebound  *change // the entry's latest
	modified *change // the latest of the node's owner or mode
}

// A pathName is a name as seen from one of the directories on its way. Spellings of a name share their last ones.
type pathName struct {
	entryName
	rest string // the components that follow
}

type entryName struct {
	dir  *inode
	name string
}

func (e entryName) path() string { return e.dir.pathOf(e.name) }

// A change is a step that has rebound an entry, or given a file another owner or mode.
type change struct {
	moment
	verb string
	user int
}

func (c *call) newChange() *change {
	return &change{c.thread.now(), c.thread.call.Op, c.process.users.Effective}
}

// A pathLedger is the detector's memory. Each change is read and written with the entry or the attributes that it is about.
type pathLedger struct {
	rebound   map[entryName]*change
	modified  map[*inode]*change
	sightings map[*Process]map[pathName]pathSighting
	atFork    map[*Process]map[pathName]pathSighting // its parent's
	suspects  map[*description]*suspicion
	entered   map[*Process]*suspicion // of its working directory
}

func (k *Kernel) pathLedger() *pathLedger {
	l := tableOf[pathLedger](k)
	if l.rebound == nil {
		l.rebound, l.modified = map[entryName]*change{}, map[*inode]*change{}
		l.sightings, l.atFork = map[*Process]map[pathName]pathSighting{}, map[*Process]map[pathName]pathSighting{}
		l.suspects, l.entered = map[*description]*suspicion{}, map[*Process]*suspicion{}
	}
	return l
}

func (c *call) noteRebinding(p place) {
	if c.detectors&detectsToctou != 0 && c.commits() {
		c.pathLedger().rebound[entryName{p.dir, p.name}] = c.newChange()
	}
}

// setOwnership is how chmod and chown take effect.
func (c *call) setOwnership(n *inode, o ownership) {
	if c.detectors&detectsToctou != 0 && o != n.ownership {
		c.pathLedger().modified[n] = c.newChange()
	}
	n.ownership = o
}

func (tr *trail) begin(path Path, follow following) {
	if tr != nil {
		tr.walks = append(tr.walks, walk{path: path, follow: follow})
	}
}

func (tr *trail) last() *walk { return &tr.walks[len(tr.walks)-1] }

func (c *call) noteHop(p place, rest string) {
	if !p.named() {
		return
	}
	if rest == "." || strings.Contains(rest, "/") {
		rest = strings.Join(slices.DeleteFunc(strings.Split(rest, "/"), func(part string) bool { return part == "" || part == "." }), "/")
	}
	h, l := hop{pathName: pathName{entryName{p.dir, p.name}, rest}, node: p.node}, c.pathLedger()
	if h.rebound = l.rebound[h.entryName]; p.node != nil {
		h.owner, h.modified = p.node.ownership, l.modified[p.node]
	}
	c.trail.last().hops = append(c.trail.last().hops, h)
}

func (tr *trail) arrive(p place) place {
	if tr != nil {
		tr.last().end = p
	}
	return p
}

// follows reports whether the walk goes through a link at its end.
func (w *walk) follows() bool { return w.follow&followBare != 0 }

func (w *walk) passes(n *inode) bool {
	return n != nil && slices.ContainsFunc(w.hops, func(h hop) bool { return h.node == n })
}

// A pathRole is what a kind of call does with the name or the descriptor that it is given.
type pathRole uint16

const (
	checksName    pathRole = 1 << iota
	usesFile               // it acts on what the name or the descriptor leads to
	altersFile             // its data or its attributes
	meansSameFile          // as the process has opened or made under that name
	rebindsName
	makesFile
	opensFile
	locksFile
	closesFile
)

var pathRoles = map[string]pathRole{
	"stat": checksName, "access": checksName, "readlink": checksName, "realpath": checksName, "getcwd": checksName,
	"open": usesFile | opensFile, "exec": usesFile | meansSameFile,
	"chdir": usesFile, "chroot": usesFile, "list": usesFile, "connect": usesFile,
	"chmod": usesFile | altersFile | meansSameFile, "chown": usesFile | altersFile | meansSameFile,
	"truncate": usesFile | altersFile | meansSameFile, "utimes": usesFile | altersFile | meansSameFile,
	"unlink": usesFile | rebindsName, "rmdir": usesFile | rebindsName, "rename": usesFile | rebindsName,
	"link": usesFile | rebindsName, "symlink": usesFile | rebindsName,
	"mkdir": usesFile | makesFile, "mkfifo": usesFile | makesFile, "bind": usesFile | makesFile,
	"read": usesFile, "pread": usesFile, "mmap": usesFile,
	"write": usesFile | altersFile, "pwrite": usesFile | altersFile, "ftruncate": usesFile | altersFile, "fallocate": usesFile | altersFile,
	"flock": locksFile, "lock": locksFile, "close": closesFile, "exit": closesFile,
}

// watchPaths returns the call with the detector around it.
func (t *Thread) watchPaths(verb string, f systemCall) systemCall {
	role := pathRoles[verb]
	if t.isHarness() || verb == "stat" && t.isInLibraryCall() {
		role = 0
	}
	if role == 0 {
		return f
	}
	return func(c *call) (int64, Errno) {
		if c.mode != offering && c.mode != committing {
			return f(c)
		}
		u := &pathCall{call: c, verb: verb, role: role}
		if verb == "exec" && c.commits() {
			u.site = t.body.Site() // while it is the old program's
		}
		held := u.heldSuspects()
		c.trail = &u.trail
		value, errno := f(c)
		if c.trail = nil; c.files == nil {
			return value, errno
		}
		u.value, u.errno, u.ledger = value, errno, c.pathLedger()
		u.judgeDescriptors(held)
		u.judgeFolder()
		u.judgeNames()
		return value, errno
	}
}

func (t *Thread) isHarness() bool {
	_, ok := t.body.(interface{ IsHarness() })
	return ok
}

// incidentalStats are the functions of Go's library that call stat for ends of their own, and do not show the answer.
var incidentalStats = []string{"os.rename", "os.Rename", "os.MkdirAll", "os.RemoveAll", "os.Getwd", "os.ReadFile", "os.newFile", "os.(*File).ReadFrom", "os.(*File).WriteTo"}

// isInLibraryCall reports whether one of those is posting the thread's call.
func (t *Thread) isInLibraryCall() bool {
	if _, ok := t.body.(*goBody); !ok {
		return false
	}
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		frame, more := frames.Next()
		switch {
		case !more || isUsers(frame.Function, frame.File):
			return false
		case slices.Contains(incidentalStats, strings.TrimPrefix(frame.Function, module+"/wrappers/")):
			return true
		}
	}
}
