package syscall

import (
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/internal/sys"
)

// Chroot is chroot(2).
func Chroot(path string) error {
	if t := ipc.Current(); t != nil {
		t.Chroot(path)
		return sys.Done(t)
	}
	return host().chroot(path)
}

// Chdir is chdir(2).
func Chdir(path string) error {
	if t := ipc.Current(); t != nil {
		t.Chdir(path)
		return sys.Done(t)
	}
	return host().chdir(path)
}

// Fchdir is fchdir(2).
func Fchdir(fd int) error {
	if t := ipc.Current(); t != nil {
		t.ChdirOpen(descriptor(fd))
		return sys.Done(t)
	}
	return host().fchdir(fd)
}

// Setuid is setuid(2).
func Setuid(uid int) error {
	if t := ipc.Current(); t != nil {
		t.SetID(false, uid)
		return sys.Done(t)
	}
	return host().setuid(uid)
}

// Setgid is setgid(2).
func Setgid(gid int) error {
	if t := ipc.Current(); t != nil {
		t.SetID(true, gid)
		return sys.Done(t)
	}
	return host().setgid(gid)
}

// Seteuid is seteuid(2).
func Seteuid(euid int) error {
	if t := ipc.Current(); t != nil {
		t.SetIDs(false, ipc.IDs{Real: ipc.Unchanged, Effective: euid, Saved: ipc.Unchanged})
		return sys.Done(t)
	}
	return host().seteuid(euid)
}

// Setegid is setegid(2).
func Setegid(egid int) error {
	if t := ipc.Current(); t != nil {
		t.SetIDs(true, ipc.IDs{Real: ipc.Unchanged, Effective: egid, Saved: ipc.Unchanged})
		return sys.Done(t)
	}
	return host().setegid(egid)
}

// Setreuid is setreuid(2).
func Setreuid(ruid, euid int) error {
	if t := ipc.Current(); t != nil {
		t.SetRealAndEffective(false, ruid, euid)
		return sys.Done(t)
	}
	return host().setreuid(ruid, euid)
}

// Setresuid is setresuid(2).
func Setresuid(ruid, euid, suid int) error {
	if t := ipc.Current(); t != nil {
		t.SetIDs(false, ipc.IDs{Real: ruid, Effective: euid, Saved: suid})
		return sys.Done(t)
	}
	return host().setresuid(ruid, euid, suid)
}

// Setregid is setregid(2).
func Setregid(rgid, egid int) error {
	if t := ipc.Current(); t != nil {
		t.SetRealAndEffective(true, rgid, egid)
		return sys.Done(t)
	}
	return host().setregid(rgid, egid)
}

// Setresgid is setresgid(2).
func Setresgid(rgid, egid, sgid int) error {
	if t := ipc.Current(); t != nil {
		t.SetIDs(true, ipc.IDs{Real: rgid, Effective: egid, Saved: sgid})
		return sys.Done(t)
	}
	return host().setresgid(rgid, egid, sgid)
}

// Setgroups is setgroups(2).
func Setgroups(gids []int) error {
	if t := ipc.Current(); t != nil {
		t.SetGroups(gids)
		return sys.Done(t)
	}
	return host().setgroups(gids)
}

// Umask is umask(2).
func Umask(mask int) (oldmask int) {
	if t := ipc.Current(); t != nil {
		t.Umask(uint32(mask))
		oldmask, _ = count(t)
		return oldmask
	}
	return host().umask(mask)
}

// Exec is execve(2). In a check it runs what vs.Install has put at the path.
func Exec(argv0 string, argv, envv []string) error {
	if t := ipc.Current(); t != nil {
		t.Exec(argv0, argv, envv)
		return sys.Done(t)
	}
	return host().exec(argv0, argv, envv)
}

// A WaitStatus tells how a child ended.
type WaitStatus uint32

// Exited reports whether the child called exit.
func (w WaitStatus) Exited() bool { return w&0x7f == 0 }

// ExitStatus is what it passed to exit, or else -1.
func (w WaitStatus) ExitStatus() int {
	if !w.Exited() {
		return -1
	}
	return int(w >> 8 & 0xff)
}

// Rusage has no fields: the model does not count the use of resources.
type Rusage struct{}

// Wait4 is wait4(2).
func Wait4(pid int, wstatus *WaitStatus, options int, _ *Rusage) (int, error) {
	t := ipc.Current()
	if t == nil {
		return host().wait4(pid, wstatus, options)
	}
	if options&^WNOHANG != 0 {
		sys.Refuse(t, "wait4 with the option %#x is not modelled", options&^WNOHANG)
	}
	t.Wait(pid, options == WNOHANG)
	t.MayFail()
	reaped, err := count(t)
	if reaped > 0 && wstatus != nil {
		*wstatus = WaitStatus(t.Child().Process().WaitStatus())
	}
	return reaped, err
}
