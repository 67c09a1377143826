package syscall

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func host() *hostCalls { return &linux }

var linux = hostCalls{
	read: syscall.Read, write: syscall.Write, close: syscall.Close, dup: syscall.Dup, dup2: unix.Dup2,
	shutdown: syscall.Shutdown, flock: syscall.Flock, chroot: syscall.Chroot, chdir: syscall.Chdir,
	setuid: syscall.Setuid, setgid: syscall.Setgid, seteuid: syscall.Seteuid, setegid: syscall.Setegid,
	setreuid: syscall.Setreuid, setregid: syscall.Setregid, setresuid: syscall.Setresuid, setresgid: syscall.Setresgid,
	open: open, fchdir: syscall.Fchdir, closeOnExec: syscall.CloseOnExec,
	setgroups: syscall.Setgroups, umask: syscall.Umask, setNonblock: syscall.SetNonblock, exec: syscall.Exec,
	wait4: func(pid int, status *WaitStatus, options int) (int, error) {
		return syscall.Wait4(pid, (*syscall.WaitStatus)(status), options, nil)
	},
	selects: func(nfd int, r, w, e *FdSet, timeout *Timeval) (int, error) {
		var left *syscall.Timeval
		if timeout != nil {
			left = new(syscall.NsecToTimeval(timeout.Nano()))
			defer func() { *timeout = NsecToTimeval(left.Nano()) }()
		}
		set := func(s *FdSet) *syscall.FdSet { return (*syscall.FdSet)(unsafe.Pointer(s)) }
		return syscall.Select(nfd, set(r), set(w), set(e), left)
	},
}

// open translates the two flags whose values differ between Linux's architectures.
func open(path string, mode int, perm uint32) (int, error) {
	flags := mode &^ (O_DIRECTORY | O_NOFOLLOW)
	if mode&O_DIRECTORY != 0 {
		flags |= syscall.O_DIRECTORY
	}
	if mode&O_NOFOLLOW != 0 {
		flags |= syscall.O_NOFOLLOW
	}
	return syscall.Open(path, flags, perm)
}
