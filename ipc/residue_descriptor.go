package ipc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// Descriptors that survive exec, and that the new program could not have opened.

const cweDescriptorLeak = 403

// An origin is the step that opened a file or a queue, bound a socket to a reserved
// port, or bound or connected one by a path, with the rights that it had.
type origin struct {
	deed
	credentials
	root *inode
	gate *inode // that it had to write: the directory of a Unix socket's name, or its peer's file
}

func (o *origin) mark() scheduler.Mark { return o.as("open") }

// recordOrigin is for a call that commits.
func (c *call) recordOrigin(d *description) {
	if c.tracksResidue() {
		d.origin = &origin{c.deed(), c.process.credentials, c.process.root, nil}
	}
}

// recordUnixOrigin is for a bind or a connect that commits. An abstract name has no gate.
func (c *call) recordUnixOrigin(s *socket, gate *inode) {
	if gate != nil && c.tracksResidue() {
		s.description.origin = &origin{c.deed(), c.process.credentials, c.process.root, gate}
	}
}

func (p *Process) descendsFrom(ancestor *Process) bool {
	for ; p != nil && p != ancestor; p = p.parent {
	}
	return p != nil
}

// inheritedDescriptor looks for a descriptor that gives a program with these credentials more than they do.
func (c *call) inheritedDescriptor(next *credentials) *remnant {
	p := c.process
	if p.table == nil || next.users.Effective == 0 || next.users.Real == 0 {
		return nil
	}
	for number, s := range p.table.slots {
		if s.reference == nil || s.closeOnExec {
			continue
		}
		d := s.description
		if _, isSocket := d.channel.(*socket); isSocket {
			c.read(d.state()) // another holder may bind it
		}
		if d.origin == nil || !p.descendsFrom(d.origin.thread.process) {
			continue
		}
		obstacle := c.obstacleToAll(d, next)
		if obstacle == "" {
			continue
		}
		m := &remnant{cwe: cweDescriptorLeak, marks: []scheduler.Mark{d.origin.mark()}}
		if r := p.residue; r != nil {
			if r.jailed.done() && p.root != d.origin.root {
				m.marks = append(m.marks, r.jailed.as("chroot"))
			}
			if r.lowered.done() {
				m.marks = append(m.marks, r.lowered.as("drop"))
			}
		}
		m.message = fmt.Sprintf(" as user %d with descriptor %d still %s: close it first, or make it close-on-exec", next.users.Effective, number, obstacle)
		return m
	}
	return nil
}

// obstacleToAll says what a description is, and why none of the IDs that a
// process can switch between could open it. It returns "" if one could.
func (c *call) obstacleToAll(d *description, held *credentials) (first string) {
	for _, user := range slices.Compact([]int{held.users.Effective, held.users.Real}) {
		for _, group := range slices.Compact([]int{held.groups.Effective, held.groups.Real}) {
			who := credentials{IDs{Effective: user}, IDs{Effective: group}, held.supplementary}
			if d.origin.actsAs(&who) && d.origin.root == c.process.root {
				return "" // whatever has become of the file, no right has been given up
			}
			obstacle := c.obstacle(d, &who)
			if obstacle == "" {
				return ""
			}
			first = cmp.Or(first, obstacle)
		}
	}
	return first
}

func (c *credentials) actsAs(other *credentials) bool {
	return c.users.Effective == other.users.Effective && c.groups.Effective == other.groups.Effective && slices.Equal(c.supplementary, other.supplementary)
}

func (c *call) obstacle(d *description, who *credentials) string {
	var flags int
	var reason string
	switch ch := d.channel.(type) {
	case *socket:
		return c.socketObstacle(ch, who)
	case *openFile:
		flags, reason = ch.flags, c.fileObstacle(ch.node, ch.flags, who)
	case *fifoEnd:
		flags, reason = ch.flags, c.fileObstacle(ch.node, ch.flags, who)
	case *openQueue:
		flags, reason = ch.flags, who.modeObstacle(ch.ownership, ch.flags)
	}
	if reason == "" {
		return ""
	}
	access := [...]string{"reading", "writing", "reading and writing"}[min(flags&openAccess, OpenReadWrite)]
	return fmt.Sprintf("open for %s on %s, %s", access, d.channel.label(c.Kernel), reason)
}

func (c *call) socketObstacle(s *socket, who *credentials) string {
	gate := s.description.origin.gate
	switch {
	case gate == nil && s.in != nil: // a connection
		return ""
	case gate == nil:
		return fmt.Sprintf("bound to port %d, which only root can bind", s.Local.Port())
	}
	reason := c.fileObstacle(gate, OpenWrite, who)
	switch {
	case reason == "":
		return ""
	case gate.is(TypeDirectory):
		return fmt.Sprintf("bound to %q in %s, %s", s.LocalPath, gate.path, reason)
	}
	return fmt.Sprintf("connected to %s, %s", gate.path, reason)
}

func (c *credentials) modeObstacle(o ownership, flags int) string {
	if c.permits(o, [...]uint32{mayRead, mayWrite, mayRead | mayWrite}[min(flags&openAccess, OpenReadWrite)]) {
		return ""
	}
	return fmt.Sprintf("which has owner %d, group %d and mode %04o", o.user, o.group, o.mode&^TypeMask)
}

// fileObstacle judges a file with no name by its mode alone. So it does a
// device, since the model's hold nothing that a jail could be meant to hide.
func (c *call) fileObstacle(n *inode, flags int, who *credentials) string {
	c.read(n.attributes())
	if reason := who.modeObstacle(n.ownership, flags); reason != "" || n.links == 0 || n.is(TypeDevice) {
		return reason
	}
	c.read(treeResource)
	if n.is(TypeDirectory) {
		if n == c.root() {
			return ""
		}
		return c.pathObstacle(n.parent, who)
	}
	reason := "which it cannot reach by any name"
	if dir := c.folderOfLatestName(n); dir != nil {
		if reason = c.pathObstacle(dir, who); n.links == 1 {
			return reason
		}
	}
	if c.finds(n, c.root(), who) || c.finds(n, c.folder(), who) {
		return ""
	}
	return reason
}

// pathObstacle says why a directory cannot be searched, from the root or from the working directory.
func (c *call) pathObstacle(dir *inode, who *credentials) string {
	if !dir.within(c.root()) {
		return "which is outside its root, " + c.root().path
	}
	for ; ; dir = dir.parent {
		if c.read(dir.attributes()); !who.permits(dir.ownership, mayExecute) {
			return fmt.Sprintf("which is below %s, a directory that it may not search", dir.path)
		}
		if dir == c.root() || c.folderLeadsTo(dir, who) {
			return ""
		}
	}
}

// folderLeadsTo reports whether a directory is the working one, or can be reached from there by "..".
func (c *call) folderLeadsTo(dir *inode, who *credentials) bool {
	for at := c.folder(); at != dir; at = at.parent {
		if c.read(at.attributes()); at == c.root() || at == at.parent || !who.permits(at.ownership, mayExecute) {
			return false
		}
	}
	return true
}

// latestName covers the path of a file, which one of several links can change.
func (n *inode) latestName() scheduler.Resource { return n.resource(inodeAttributes, 1) }

func (c *call) recordRename(n *inode) {
	if c.detectors&detectsResidual != 0 {
		c.write(n.latestName())
	}
}

// folderOfLatestName returns nil if the file has lost that name.
func (c *call) folderOfLatestName(n *inode) (dir *inode) {
	c.read(n.latestName())
	at := c.fs().root
	for name := range strings.SplitSeq(n.path[1:], "/") {
		c.read(at.entry(name))
		if dir, at = at, at.entries[name]; at == nil {
			return nil
		}
	}
	if at != n {
		return nil
	}
	return dir
}

// finds reports whether a file has a name that can be reached below a directory.
func (c *call) finds(n, dir *inode, who *credentials) bool {
	if c.read(dir.attributes()); !who.permits(dir.ownership, mayExecute) {
		return false
	}
	if c.write(dir.listing()); dir == c.files.unfilled {
		c.plantDevices()
	}
	return slices.ContainsFunc(slices.Sorted(maps.Keys(dir.entries)), func(name string) bool {
		child := dir.entries[name]
		return child == n || child.is(TypeDirectory) && c.finds(n, child, who)
	})
}
