package ipc

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// The detector of toctou on paths. A process remembers what each of its checks
// saw at every look-up on the way, and a use is held against that.

const cweCheckThenUse = 367

// A pathCall is one run of a watched call, after it has had its effect.
type pathCall struct {
	*call
	trail  trail
	ledger *pathLedger
	verb   string
	role   pathRole
	site   string // if the body can no longer tell
	value  int64
	errno  Errno
}

// A pathSighting is what a process last saw at one look-up of a name.
type pathSighting struct {
	pathFacts
	when    moment
	suspect *suspicion // of the open that saw it
}

// pathFacts are the part of a sighting on which findings depend.
type pathFacts struct {
	node    *inode
	rebound *change
	check   pathCheck
}

// A pathCheck is a call that has told a process what a name leads to.
type pathCheck struct {
	kind     checkKind
	verb     string
	process  *Process
	user     int // the effective one
	follows  bool
	rights   uint32
	target   *inode // nil if there was none
	owner    ownership
	links    int
	modified *change
}

type checkKind uint8

const (
	checkOfStatus checkKind = iota
	checkOfRights
	checkOfRoute // readlink and realpath
	checkByOpening
	checkByOwning // the file was created with O_EXCL
)

func (k checkKind) isImplied() bool { return k >= checkByOpening }

var sightingPart = newPart()

func (p *Process) sightingOf(name pathName) scheduler.Resource {
	hash := mix(mix(name.dir.id, int64(hashText(name.name))), int64(hashText(name.rest)))
	return scheduler.Resource{Part: sightingPart, Index: int64(p.main.number)<<32 | int64(hash)}
}

// inheritChecks gives a new process what its parent has checked.
func (k *Kernel) inheritChecks(parent, child *Process) {
	if k.detectors&detectsToctou == 0 || k.files == nil {
		return
	}
	l := k.pathLedger()
	l.sightings[child], l.entered[child] = maps.Clone(l.sightings[parent]), l.entered[parent]
	l.atFork[child] = maps.Clone(l.sightings[parent])
	maps.DeleteFunc(l.sightings[child], func(_ pathName, s pathSighting) bool { return s.check.kind.isImplied() })
}

func (u *pathCall) judgeNames() {
	switch walks := u.trail.walks; {
	case len(walks) == 0:
	case u.role&checksName != 0:
		for i := range walks {
			u.noteCheck(&walks[i])
		}
	case u.errno == 0:
		u.judgeUse()
	case slices.Contains([]Errno{ELOOP, EEXIST, ENOENT}, u.errno) && len(walks) == 1,
		u.errno == ENOTDIR && u.role&opensFile != 0:
		u.forget(&walks[0]) // the error has told the process that things are not as it saw them
	}
}

func (u *pathCall) noteCheck(w *walk) {
	if u.errno != 0 && u.errno != ENOENT && (u.errno != EINVAL || u.verb != "readlink") {
		u.forget(w)
		return
	}
	check := u.newCheck(checkOfRoute, w, w.end.node)
	switch {
	case u.verb == "access" && u.trail.rights != 0:
		check.kind, check.rights = checkOfRights, u.trail.rights
	case u.verb == "access":
	case u.verb == "stat":
		if check.kind = checkOfStatus; !w.follows() {
			check.verb = "lstat"
		}
	}
	if n := check.target; n != nil && check.kind != checkOfRoute {
		u.read(n.attributes())
		check.owner, check.links, check.modified = n.ownership, n.links, u.ledger.modified[n]
	}
	for _, h := range w.hops {
		if old, ok := u.recall(h.pathName); ok && old.suspect != nil {
			u.learn(old.suspect, lookedAgain)
		}
		u.remember(h.pathName, pathSighting{pathFacts: pathFacts{h.node, h.rebound, check}}, false)
	}
}

func (u *pathCall) newCheck(kind checkKind, w *walk, target *inode) pathCheck {
	return pathCheck{kind: kind, verb: u.verb, process: u.process, user: u.process.users.Effective, follows: w.follows(), target: target}
}

func (u *pathCall) recall(name pathName) (pathSighting, bool) {
	u.read(u.process.sightingOf(name))
	s, ok := u.ledger.sightings[u.process][name]
	return s, ok
}

// remember keeps a sighting. One that tells nothing new is no write, so that threads which look at one name commute.
func (u *pathCall) remember(name pathName, s pathSighting, isNew bool) {
	old, ok := u.recall(name)
	if u.use(u.process.sightingOf(name), isNew || !ok || old.pathFacts != s.pathFacts || old.suspect != nil); !u.commits() {
		return
	}
	if s.when = u.thread.now(); u.ledger.sightings[u.process] == nil {
		u.ledger.sightings[u.process] = map[pathName]pathSighting{}
	}
	u.ledger.sightings[u.process][name] = s
}

func (u *pathCall) forget(w *walk) {
	for _, h := range w.hops {
		_, ok := u.recall(h.pathName)
		if u.use(u.process.sightingOf(h.pathName), ok); u.commits() {
			delete(u.ledger.sightings[u.process], h.pathName)
		}
	}
}

// judgeUse deals with a call that has succeeded on its names.
func (u *pathCall) judgeUse() {
	var found *suspicion
	for i := range u.trail.walks {
		found = cmp.Or(found, u.findRace(&u.trail.walks[i]))
	}
	w := u.trail.last()
	if found = u.judgeTrespass(found); found != nil && u.commits() {
		found.site = cmp.Or(u.site, u.thread.body.Site())
	}
	switch {
	case found == nil:
	case u.role&opensFile != 0 && !u.openHasEffect(w):
		u.suspect(found)
	case u.verb == "chdir":
		u.suspectFolder(found)
	default:
		u.report(found, "")
	}
	switch {
	case u.role&(opensFile|makesFile) != 0:
		u.noteOpening(w, found)
	case u.verb == "link":
		u.forget(w)
	case u.role&rebindsName != 0:
		for i := range u.trail.walks {
			u.noteSibling(&u.trail.walks[i])
			u.forget(&u.trail.walks[i])
		}
	}
}

// noteSibling tells of a name that is rebound after another thread of the same process has checked it, which is no finding.
func (u *pathCall) noteSibling(w *walk) {
	if len(w.hops) == 0 || !u.commits() {
		return
	}
	seen, ok := u.ledger.sightings[u.process][w.hops[len(w.hops)-1].pathName]
	if checker := seen.when.thread; ok && !seen.check.kind.isImplied() && checker != u.thread && checker.process == u.process {
		u.Note("a thread changes a path that another thread of its process has checked: toctou reports only changes by other processes, such as that of --adversary")
	}
}

// openHasEffect reports whether closing the descriptor would not undo the open.
func (u *pathCall) openHasEffect(w *walk) bool {
	n := w.end.node
	return n == nil || n.device.isStandard() || n.is(TypeRegular) && u.trail.flags&OpenTruncate != 0
}

func (u *pathCall) noteOpening(w *walk, found *suspicion) {
	kind, target, made := checkByOpening, w.end.node, w.end.node == nil
	if made && u.commits() {
		target = w.end.dir.entries[w.end.name]
	}
	if made && u.trail.flags&OpenExclusive != 0 {
		kind = checkByOwning
	}
	for _, h := range w.hops {
		if h.node == nil {
			h.node, h.rebound = target, u.ledger.rebound[h.entryName]
		}
		u.remember(h.pathName, pathSighting{pathFacts: pathFacts{h.node, h.rebound, u.newCheck(kind, w, target)}, suspect: found}, made || found != nil)
	}
}

// prefixes yields the name itself, and then the names of the directories that it is in, down to its entry.
func (n pathName) prefixes() iter.Seq[pathName] {
	return func(yield func(pathName) bool) {
		for end := len(n.rest); end >= 0; end-- {
			if (end == 0 || end == len(n.rest) || n.rest[end] == '/') && !yield(pathName{n.entryName, n.rest[:end]}) {
				return
			}
		}
	}
}

// findRace holds a walk against the process's checks. Of several races it returns one that nothing excuses, if there is one.
func (u *pathCall) findRace(w *walk) (found *suspicion) {
	for _, h := range w.hops {
		for name := range h.prefixes() {
			seen, ok := u.recall(name)
			exact := name == h.pathName
			if !ok || !u.reliesOn(seen.check, w, exact) {
				continue
			}
			if s := u.compare(seen, name, w, h); s != nil && (found == nil || found.excuses&examined != 0 && s.excuses&examined == 0) {
				found = s
			}
		}
	}
	return found
}

// reliesOn reports whether the call leans on a check of its name, or else of a directory above it.
func (u *pathCall) reliesOn(check pathCheck, w *walk, exact bool) bool {
	users, end := u.process.users, w.end.node
	switch {
	case exact && u.role&altersFile != 0 && end != nil && end.is(TypeLink):
		return false // lchown has touched nothing but the link
	case exact && end != nil && end.is(TypeLink) && u.discards(w) && (check.target == nil || !check.target.is(TypeLink)):
		return false // a link that was slipped in is gone again, and what it led to is untouched
	case check.kind.isImplied():
		return exact && (u.role&meansSameFile != 0 || check.kind == checkByOwning && u.role&opensFile != 0)
	case check.target == nil: // whoever does not create the file expects another to have done so
		return exact && (end == nil || u.trail.flags&OpenCreate != 0 || u.verb == "rename" && u.discards(w))
	case check.kind == checkOfRights: // once the real user's rights are taken on, the call makes its own check
		return users.Effective == check.user || users.Effective != users.Real
	}
	return true
}

// discards reports whether the call takes away what is at the end of this walk. Rename walks to its destination first.
func (u *pathCall) discards(w *walk) bool {
	return u.verb == "unlink" || u.verb == "rename" && w == &u.trail.walks[0]
}

// commissioned reports whether a change is the work of a helper, as make has: a
// child of the same user that the process has started since its check, and has waited for.
func (u *pathCall) commissioned(made *change, name pathName, seen pathSighting) bool {
	helper := made.thread.process
	for helper != nil && helper.parent != u.process {
		helper = helper.parent
	}
	if helper == nil || made.user != seen.check.user || u.ledger.atFork[helper][name].pathFacts != seen.pathFacts {
		return false
	}
	u.read(u.process.resource(processChildren))
	u.read(helper.resource(processExited))
	return helper.reaped
}

func (u *pathCall) compare(seen pathSighting, name pathName, w *walk, h hop) *suspicion {
	check, exact := seen.check, name == h.pathName
	foreign := func(now, then *change) bool {
		return now != nil && now != then && now.thread.process != u.process && now.thread.process != check.process && !u.commissioned(now, name, seen)
	}
	switch {
	case h.node == nil || seen.node == nil && h.rest != "":
	case h.node != seen.node:
		if foreign(h.rebound, seen.rebound) && !w.passes(check.target) {
			s := u.newRace(seen, w, h, h.rebound)
			s.excuses = u.excusesFor(check, w, h, exact)
			return s
		}
	case h.node == check.target && (check.kind == checkOfStatus || check.kind == checkOfRights):
		u.read(h.node.attributes())
		real := u.process.credentials
		real.users.Effective, real.groups.Effective = real.users.Real, real.groups.Real
		if foreign(h.modified, check.modified) && h.owner != check.owner && (check.kind == checkOfStatus || !real.permits(h.owner, check.rights)) {
			s := u.newRace(seen, w, h, h.modified)
			if exact && check.kind == checkOfStatus {
				s.excuses = examined
			}
			return s
		}
	}
	return nil
}

// excusesFor tells what would make up for an open of another file than was checked.
func (u *pathCall) excusesFor(check pathCheck, w *walk, h hop, exact bool) (excuses scrutiny) {
	end := w.end.node
	if !exact || end == nil || check.kind == checkOfRights {
		return 0
	}
	if check.target == nil && h.node == end {
		excuses = locked
	}
	answer := end // what the check would now be about
	if !check.follows {
		answer = w.hops[slices.IndexFunc(w.hops, func(h hop) bool { return h.rest == "" || h.node == end })].node
	}
	switch u.read(answer.attributes()); {
	case check.kind.isImplied(), u.trail.flags&OpenNoFollow != 0 && h.node == end:
	case check.target == nil:
		return excuses
	case check.kind == checkOfRoute && (h.node == end || check.verb == "access"):
	case answer.ownership != check.owner || answer.links != check.links:
		return excuses
	}
	return excuses | examined
}

func (u *pathCall) newRace(seen pathSighting, w *walk, h hop, by *change) *suspicion {
	s := &suspicion{cwe: cweCheckThenUse}
	if !u.commits() {
		return s
	}
	was, is := describeFile(seen.node, ownership{}), describeFile(h.node, ownership{})
	if seen.node == h.node || was == is && seen.node == seen.check.target && seen.check.owner.mode != 0 {
		was, is = describeFile(seen.node, seen.check.owner), describeFile(h.node, h.owner)
	}
	if was == is {
		is = "another" + is[1:]
	}
	s.message = fmt.Sprintf("%s of %q succeeds after a change since its %s: %s was %s, and %s by %s has made it %s",
		u.verb, w.path.Name, seen.check.verb, h.path(), was, by.verb, by.thread.Name(), is)
	s.marks = []scheduler.Mark{seen.when.as("check"), by.as("change"), u.thread.now().as("use")}
	return s
}

var fileKinds = map[uint32]string{TypeRegular: "a file", TypeDirectory: "a directory", TypePipe: "a FIFO", TypeSocket: "a socket", TypeDevice: "a device"}

// describeFile gives the owner and the mode too, unless they are zero.
func describeFile(n *inode, o ownership) string {
	switch {
	case n == nil:
		return "absent"
	case n.is(TypeLink):
		return fmt.Sprintf("a symbolic link to %q", n.data)
	case o.mode == 0:
		return fileKinds[n.mode&TypeMask]
	}
	return fmt.Sprintf("%s of %d:%d with mode %#o", fileKinds[n.mode&TypeMask], o.user, o.group, o.mode&^TypeMask)
}
