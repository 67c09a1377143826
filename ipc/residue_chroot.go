package ipc

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// The ways out of a changed root: the working directory, and open directories.

const cweChrootWithoutChdir = 243

// recordChroot is for a chroot that commits.
func (c *call) recordChroot() {
	if c.tracksResidue() {
		r := c.amendResidue()
		r.jailed, r.unjailed = c.sitedDeed(), failedDrop{}
	}
}

// recordDeniedChroot is for a chroot that fails for want of privilege. That matters
// if the process had the privilege once, and is not proving that it cannot leave a jail.
func (c *call) recordDeniedChroot(dir *inode) {
	p := c.process
	if r := p.residue; r == nil || !r.wasRoot || r.jailed.done() || dir == p.root {
		return
	}
	if c.write(p.alive()); c.commits() {
		c.amendResidue().unjailed = failedDrop{c.sitedDeed(), EPERM}
	}
}

// wayOut looks for a directory outside the process's root from which a path could start.
func (c *call) wayOut(at occasion) *remnant {
	p := c.process
	if f := p.residue.unjailed; f.done() && !at.isLast {
		return f.remnant(" with its root unchanged", "call it before giving up root, and check the result")
	}
	if !p.residue.jailed.done() {
		return nil
	}
	if c.read(treeResource); !c.folder().within(p.root) {
		return c.outside(fmt.Sprintf(" while its working directory, %s, is", c.folder().path), mendByChdir)
	}
	c.read(p.resource(processTable))
	slots := p.descriptors().slots
	for number := range slots {
		s := &slots[number]
		if c.host != nil { // where a close does not write the table
			c.read(p.slotResource(int32(number)))
		}
		if s.reference == nil || at.execs && s.closeOnExec {
			continue
		}
		if f, ok := s.description.channel.(*openFile); ok && f.node.is(TypeDirectory) && !f.node.within(p.root) && f.description.origin != nil {
			return c.outside(fmt.Sprintf(" while descriptor %d is open on the directory %s,", number, f.node.path), mendByClose, f.description.origin.mark())
		}
	}
	return nil
}

const (
	mendByChdir = `call chdir("/") after chroot`
	mendByClose = "close the directory as the root changes"
)

func (c *call) outside(what, mend string, marks ...scheduler.Mark) *remnant {
	jailed := c.process.residue.jailed
	return &remnant{cweChrootWithoutChdir, fmt.Sprintf("%s outside its root, %s: %s", what, c.process.root.path, mend),
		append(marks, jailed.as("chroot")), jailed.site}
}

// judgeStart is for a relative path that starts from a directory. A chdir
// may be on its way into the jail, and is judged by where it leaves the process.
func (c *call) judgeStart(path Path, dir *inode) {
	p := c.process
	if !c.commits() || !p.residue.jailed.done() || c.thread.call.Op == "chdir" || dir.within(p.root) {
		return
	}
	at := occasion{role: "use", phrase: fmt.Sprintf("resolves %q", path.Name)}
	if path.From == WorkingFolder {
		c.report(c.outside(fmt.Sprintf(" from its working directory, %s, which is", dir.path), mendByChdir), at)
		return
	}
	var marks []scheduler.Mark
	if o := c.slot(path.From).description.origin; o != nil {
		marks = append(marks, o.mark())
	}
	c.report(c.outside(fmt.Sprintf(" from descriptor %d, open on %s, which is", path.From.Number, dir.path), mendByClose, marks...), at)
}
