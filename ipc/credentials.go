package ipc

import "slices"

// IDs are a process's user or group numbers.
type IDs struct{ Real, Effective, Saved int }

type credentials struct {
	users, groups IDs
	supplementary []int
}

// An ownership says who may do what with an object.
type ownership struct {
	user, group int
	mode        uint32 // with a file's type
}

const (
	mayExecute = 1 << iota
	mayWrite
	mayRead
)

// Users returns the process's user numbers.
func (p *Process) Users() IDs { return p.users }

// Groups returns the process's group numbers.
func (p *Process) Groups() IDs { return p.groups }

// SupplementaryGroups returns the other groups that the process is in.
func (p *Process) SupplementaryGroups() []int { return slices.Clone(p.supplementary) }

func (c *credentials) privileged() bool { return c.users.Effective == 0 }

func (c *credentials) inGroup(group int) bool {
	return c.groups.Effective == group || slices.Contains(c.supplementary, group)
}

// owns returns the ownership of something that the process creates.
func (c *credentials) owns(mode uint32) ownership {
	return ownership{c.users.Effective, c.groups.Effective, mode}
}

func (c *credentials) permits(o ownership, rights uint32) bool {
	switch {
	case c.privileged():
		return rights&mayExecute == 0 || o.mode&0o111 != 0 || o.mode&TypeMask == TypeDirectory
	case o.user == c.users.Effective:
		o.mode >>= 6
	case c.inGroup(o.group):
		o.mode >>= 3
	}
	return o.mode&rights == rights
}

// Unchanged stands for a user or a group that a call is to leave as it is.
const Unchanged = -1

// SetID posts setuid, or with group setgid.
func (t *Thread) SetID(group bool, id int) {
	t.setIDs(group, "setuid", "setgid", IDs{id, id, id}, func(c *call, old IDs) (IDs, Errno) {
		c.show("%d", id)
		switch {
		case id < 0:
			return old, EINVAL
		case c.process.privileged():
			return IDs{id, id, id}, 0
		case id != old.Real && id != old.Saved:
			return old, EPERM
		}
		return IDs{old.Real, id, old.Saved}, 0
	})
}

// SetIDs posts setresuid, or with group setresgid.
func (t *Thread) SetIDs(group bool, wanted IDs) {
	t.setIDs(group, "setresuid", "setresgid", wanted, func(c *call, old IDs) (ids IDs, errno Errno) {
		c.show("%d, %d, %d", wanted.Real, wanted.Effective, wanted.Saved)
		choose := func(id, before int) int {
			if id == Unchanged {
				return before
			}
			if !c.process.privileged() && id != old.Real && id != old.Effective && id != old.Saved {
				errno = EPERM
			}
			return id
		}
		ids = IDs{choose(wanted.Real, old.Real), choose(wanted.Effective, old.Effective), choose(wanted.Saved, old.Saved)}
		return ids, errno
	})
}

// SetRealAndEffective posts setreuid, or with group setregid.
func (t *Thread) SetRealAndEffective(group bool, real, effective int) {
	t.setIDs(group, "setreuid", "setregid", IDs{real, effective, Unchanged}, func(c *call, old IDs) (IDs, Errno) {
		c.show("%d, %d", real, effective)
		allowed := []int{Unchanged, old.Real, old.Effective, old.Saved}
		if !c.process.privileged() && !(slices.Contains(allowed[:3], real) && slices.Contains(allowed, effective)) {
			return old, EPERM
		}
		ids := old
		if effective != Unchanged {
			ids.Effective = effective
		}
		if real != Unchanged {
			ids.Real = real
		}
		if real != Unchanged || effective != Unchanged && effective != old.Real {
			ids.Saved = ids.Effective
		}
		return ids, 0
	})
}

func (t *Thread) setIDs(group bool, userVerb, groupVerb string, wanted IDs, change func(c *call, old IDs) (IDs, Errno)) {
	verb, ids := userVerb, &t.process.users
	if group {
		verb, ids = groupVerb, &t.process.groups
	}
	t.syscall(verb, 0, func(c *call) (int64, Errno) {
		changed, errno := change(c, *ids)
		if errno == 0 && c.suffers(faultSetuid) {
			if changed, errno = *ids, EAGAIN; group { // EAGAIN is for a change of user
				errno = EPERM
			}
		}
		if c.tracksResidue() {
			c.recordIDs(group, wanted, changed, errno)
		}
		if c.use(c.process.alive(), errno == 0); errno == 0 && c.commits() {
			*ids = changed
		}
		return 0, errno
	})
}

// SetGroups posts setgroups.
func (t *Thread) SetGroups(groups []int) {
	groups = slices.Sorted(slices.Values(groups))
	t.syscall("setgroups", len(groups), func(c *call) (int64, Errno) {
		var errno Errno
		if !c.process.privileged() {
			errno = EPERM
		} else if c.suffers(faultSetuid) {
			errno = ENOMEM
		}
		if c.tracksResidue() {
			c.recordGroups(groups, errno)
		}
		if errno != 0 {
			return 0, errno
		}
		c.show("%v", groups)
		if c.write(c.process.alive()); c.commits() {
			c.process.supplementary = groups
		}
		return 0, 0
	})
}

// Umask posts umask. The result is the old mask.
func (t *Thread) Umask(mask uint32) {
	t.syscall("umask", int(mask), func(c *call) (int64, Errno) {
		old := c.process.umask
		c.show("%#o", mask)
		if c.write(c.process.alive()); c.commits() {
			c.process.umask = mask & 0o777
		}
		return int64(old), 0
	})
}
