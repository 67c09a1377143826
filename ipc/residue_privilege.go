package ipc

import (
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// Privileges that a process has dropped, and can regain.

const (
	cweLoweringError = 271 // only the effective ID was dropped
	cweUncheckedDrop = 273 // the program asked for more than it got
)

// A drop is the giving up of a privileged user or group: root's, or an effective
// one that is not the real one, such as a set-user-ID file gives.
type drop struct {
	deed    // zero unless the process still holds the ID, though not as its effective one
	id      int
	forGood bool       // the call named the real ID too
	failure failedDrop // a try since then, or in place of that
}

type failedDrop struct {
	deed
	errno Errno
}

// settle forgets a drop that is complete, or undone.
func (d *drop) settle(ids IDs) {
	held := ids.Real == d.id || ids.Saved == d.id
	if d.done() && (ids.Effective == d.id || !held) || !d.done() && ids.Effective != d.id {
		*d = drop{}
	}
}

func (ids IDs) isPrivileged() bool { return ids.Effective == 0 || ids.Effective != ids.Real }

// recordIDs follows a call that wants to set the users or the groups, and gives these if it succeeds.
func (c *call) recordIDs(group bool, wanted, next IDs, errno Errno) {
	p := c.process
	if c.write(p.alive()); !c.commits() {
		return
	}
	r := c.amendResidue()
	d, old := &r.user, p.users
	if group {
		d, old = &r.group, p.groups
	}
	if errno != 0 {
		d.fail(c, group, old, wanted, errno)
		return
	}
	if next.Effective != old.Effective {
		r.lowered, r.wasRoot = c.deed(), r.wasRoot || p.privileged()
	}
	// Root may take on any group.
	regains := d.done() && next.Effective == d.id
	if regains && d.forGood && !(group && p.privileged()) {
		c.report(d.undone(group), occasion{role: "regain", phrase: fmt.Sprintf("becomes %s %d again", idKind(group), d.id)})
	}
	if regains && !d.forGood && !group {
		c.endLoan(d)
	}
	if !group && next.Effective == 0 && old.Effective != 0 {
		r.group.failure, r.leftOver = failedDrop{}, failedDrop{} // it is free to try again
	}
	d.settle(next)
	switch {
	case next.Effective == 0 && old.Effective != 0:
		*d = drop{}
	case regains:
	case d.done():
		if !d.forGood && isForGood(d.id, old, wanted, next) {
			*d = drop{deed: c.sitedDeed(), id: d.id, forGood: true}
		}
	case old.isPrivileged() && next.Effective != old.Effective && (next.Real == old.Effective || next.Saved == old.Effective):
		*d = drop{deed: c.sitedDeed(), id: old.Effective, forGood: isForGood(old.Effective, old, wanted, next)}
	}
}

// endLoan is for a call that takes back a user whom the process has only lent away. A setuid
// straight after the drop ends no loan: it is the usual proof that the privilege is gone, and it has succeeded.
func (c *call) endLoan(d *drop) {
	if now := c.thread.now(); c.thread.call.Op == "setuid" && d.moment == (moment{now.thread, now.turn - 1}) {
		c.report(&remnant{cwe: cweLoweringError, marks: []scheduler.Mark{d.as("drop")},
			message: ", since it gave up only the effective ID: " + mendByDrop(false)},
			occasion{role: "regain", phrase: fmt.Sprintf("becomes user %d again", d.id)})
		return
	}
	c.Note(fmt.Sprintf("%s gives up user %d and takes it back, which is taken to be meant: any code in between could do the same",
		c.process.main.plainName(), d.id))
}

// isForGood tells setuid, and the like with a real ID, from the ways of lending an ID
// away: seteuid, a swap of the real and the effective ID, and saving it by name.
func isForGood(id int, old, wanted, next IDs) bool {
	return wanted.Real == next.Effective && (old.Real != next.Real || wanted.Saved != id)
}

// fail records a call that was to drop a privilege. One that asks for it back is
// the usual proof that it is gone; and a loan that fails may well have been called off.
func (d *drop) fail(c *call, group bool, old, wanted IDs, errno Errno) {
	id, isLoan := old.Effective, wanted.Real == Unchanged
	if d.done() {
		id = d.id
	}
	switch {
	case !d.done() && !old.isPrivileged(), wanted.Effective == Unchanged, wanted.Effective == 0, wanted.Effective == id:
	case isLoan && (!group || c.process.privileged()):
	default:
		d.id, d.failure = id, failedDrop{c.sitedDeed(), errno}
	}
}

// recordGroups follows a setgroups, which matters if it fails to shed a group that the program had as root.
func (c *call) recordGroups(wanted []int, errno Errno) {
	p := c.process
	if c.write(p.alive()); !c.commits() {
		return
	}
	r := c.amendResidue()
	r.leftOver = failedDrop{}
	r.spare = slices.DeleteFunc(slices.Clone(p.supplementary), func(g int) bool { return slices.Contains(wanted, g) })
	if errno != 0 && len(r.spare) > 0 && (p.privileged() || r.wasRoot) {
		r.leftOver = failedDrop{c.sitedDeed(), errno}
	}
}

func idKind(group bool) string {
	if group {
		return "group"
	}
	return "user"
}

func mendByDrop(group bool) string {
	if group {
		return "set all three IDs with setresgid, before giving up the user"
	}
	return "set all three IDs with setresuid"
}

func (d *drop) undone(group bool) *remnant {
	return &remnant{cwe: cweUncheckedDrop, marks: []scheduler.Mark{d.as("drop")},
		message: fmt.Sprintf(", though its %s was to give that up for good: %s, or change only the effective ID if the drop is for a while", d.verb, mendByDrop(group))}
}

// regainable looks for a privilege that has been dropped, and that these credentials still hold.
func (r *residue) regainable(with *credentials, at occasion) *remnant {
	if m := r.user.remnant(false, with.users, at); m != nil || with.privileged() {
		return m
	}
	// While the user is only lent away, so is the group.
	if r.user.done() && !r.user.forGood && at.excusesLoan {
		return nil
	}
	m := r.group.remnant(true, with.groups, at)
	if f := r.leftOver; m == nil && f.done() {
		m = f.remnant(fmt.Sprintf(" while it is still in the groups %v", r.spare), "call it before giving up the user, and check the result")
	}
	return m
}

func (d drop) remnant(group bool, ids IDs, at occasion) *remnant {
	d.settle(ids)
	kind, where := idKind(group), "saved"
	if ids.Real == d.id {
		where = "real"
	}
	state := fmt.Sprintf(" as %s %d, and can become %[1]s %[3]d again, which is still its %s ID", kind, ids.Effective, d.id, where)
	if !d.done() {
		state = fmt.Sprintf(" while it is still %s %d", kind, d.id)
	}
	switch {
	case d.failure.done() && d.failure.errno == EPERM:
		return d.failure.remnant(state, "call it while the effective user is root, and check the result")
	case d.failure.done():
		return d.failure.remnant(state, "check the result")
	case !d.done(), !d.forGood && at.excusesLoan:
		return nil
	}
	cwe := cweLoweringError
	if d.forGood {
		cwe = cweUncheckedDrop
	}
	return &remnant{cwe, state + ": " + mendByDrop(group), []scheduler.Mark{d.as("drop")}, d.site}
}

func (f failedDrop) remnant(state, mend string) *remnant {
	return &remnant{cweUncheckedDrop, fmt.Sprintf("%s, since its %s failed (%v): %s", state, f.verb, f.errno, mend), []scheduler.Mark{f.as("drop")}, f.site}
}

// noteUndropped tells of a privilege that the program never tried to drop.
func (c *call) noteUndropped(with *credentials, at occasion) {
	r, name := c.process.residue, c.process.main.plainName
	switch {
	case with.privileged():
		if r.jailed.done() && !at.isLast {
			c.Note(fmt.Sprintf("%s is still root after its chroot, and so can leave %s: give up root there", name(), c.process.root.path))
		}
	case !r.wasRoot || r.user.done() || r.group.failure.done() || r.leftOver.done():
	case with.inGroup(0):
		c.Note(fmt.Sprintf("%s gives up root for user %d, and stays in group 0: call setgroups and setgid first", name(), with.users.Effective))
	}
}
