// Package syscall stands in for the standard library's, as it is on Linux. In a
// check it runs on the modelled kernel, on any system; outside one it is the
// real thing, which needs Linux.
package syscall

import (
	"syscall"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/internal/sys"
)

type (
	Errno   = syscall.Errno
	RawConn = syscall.RawConn
	Conn    = syscall.Conn
)

const (
	EACCES       = syscall.EACCES
	EADDRINUSE   = syscall.EADDRINUSE
	EAGAIN       = syscall.EAGAIN
	EBADF        = syscall.EBADF
	ECHILD       = syscall.ECHILD
	ECONNABORTED = syscall.ECONNABORTED
	ECONNREFUSED = syscall.ECONNREFUSED
	ECONNRESET   = syscall.ECONNRESET
	EEXIST       = syscall.EEXIST
	EINTR        = syscall.EINTR
	EINVAL       = syscall.EINVAL
	EISDIR       = syscall.EISDIR
	ELOOP        = syscall.ELOOP
	EMFILE       = syscall.EMFILE
	ENOENT       = syscall.ENOENT
	ENOMEM       = syscall.ENOMEM
	ENOSPC       = syscall.ENOSPC
	ENOTCONN     = syscall.ENOTCONN
	ENOTDIR      = syscall.ENOTDIR
	ENOTEMPTY    = syscall.ENOTEMPTY
	ENOTSOCK     = syscall.ENOTSOCK
	EPERM        = syscall.EPERM
	EPIPE        = syscall.EPIPE
	ETIMEDOUT    = syscall.ETIMEDOUT
	EWOULDBLOCK  = syscall.EAGAIN

	LOCK_SH = ipc.LockShared
	LOCK_EX = ipc.LockExclusive
	LOCK_NB = ipc.LockNoWait
	LOCK_UN = ipc.Unlock

	SHUT_RD   = 0
	SHUT_WR   = 1
	SHUT_RDWR = 2

	O_RDONLY    = ipc.OpenRead
	O_WRONLY    = ipc.OpenWrite
	O_RDWR      = ipc.OpenReadWrite
	O_CREAT     = ipc.OpenCreate
	O_EXCL      = ipc.OpenExclusive
	O_TRUNC     = ipc.OpenTruncate
	O_APPEND    = ipc.OpenAppend
	O_DIRECTORY = ipc.OpenDirectory
	O_NOFOLLOW  = ipc.OpenNoFollow
	O_CLOEXEC   = ipc.OpenCloseOnExec

	WNOHANG = 1
)

// hostCalls are the real functions.
type hostCalls struct {
	read, write                      func(int, []byte) (int, error)
	close                            func(int) error
	dup                              func(int) (int, error)
	dup2, shutdown, flock            func(int, int) error
	chroot, chdir                    func(string) error
	setuid, setgid, seteuid, setegid func(int) error
	setreuid, setregid               func(int, int) error
	setresuid, setresgid             func(int, int, int) error
	open                             func(string, int, uint32) (int, error)
	fchdir                           func(int) error
	closeOnExec                      func(int)
	setgroups                        func([]int) error
	setNonblock                      func(int, bool) error
	umask                            func(int) int
	exec                             func(string, []string, []string) error
	wait4                            func(int, *WaitStatus, int) (int, error)
	selects                          func(int, *FdSet, *FdSet, *FdSet, *Timeval) (int, error)
}

func descriptor(fd int) ipc.FD { return ipc.FD{Number: int32(min(fd, ipc.MaxDescriptors))} }

// count is [sys.Step] for a call that gives -1 with its error.
func count(t *ipc.Thread) (int, error) {
	n, err := sys.Step(t)
	if err != nil {
		return -1, err
	}
	return int(int32(n)), nil
}

// Open is open(2). Unlike package os, it leaves the descriptor open across exec unless it is given O_CLOEXEC.
func Open(path string, mode int, perm uint32) (fd int, err error) {
	if t := ipc.Current(); t != nil {
		t.Open(path, mode, perm)
		return count(t)
	}
	return host().open(path, mode, perm)
}

// CloseOnExec marks a descriptor for exec to close.
func CloseOnExec(fd int) {
	if t := ipc.Current(); t != nil {
		t.SetCloseOnExec(descriptor(fd), true)
		t.Park()
		return
	}
	host().closeOnExec(fd)
}

// Read is read(2).
func Read(fd int, p []byte) (int, error) {
	t := ipc.Current()
	if t == nil {
		return host().read(fd, p)
	}
	t.Read(descriptor(fd), len(p))
	t.MayFail()
	if n, err := count(t); err != nil {
		return n, err
	}
	return copy(p, t.Data()), nil
}

// Write is write(2).
func Write(fd int, p []byte) (int, error) {
	t := ipc.Current()
	switch {
	case t == nil:
		return host().write(fd, p)
	case t.WriteConsole(descriptor(fd), p):
		return len(p), nil
	}
	t.Write(descriptor(fd), p)
	t.MayFail()
	return count(t)
}

// Close is close(2).
func Close(fd int) error {
	if t := ipc.Current(); t != nil {
		t.Close(descriptor(fd))
		return sys.Done(t)
	}
	return host().close(fd)
}

// Dup is dup(2).
func Dup(oldfd int) (int, error) {
	if t := ipc.Current(); t != nil {
		t.Dup(descriptor(oldfd), 0, false)
		return count(t)
	}
	return host().dup(oldfd)
}

// Dup2 is dup2(2).
func Dup2(oldfd, newfd int) error {
	if t := ipc.Current(); t != nil {
		t.Dup2(descriptor(oldfd), newfd)
		return sys.Done(t)
	}
	return host().dup2(oldfd, newfd)
}

// Shutdown is shutdown(2).
func Shutdown(fd, how int) error {
	t := ipc.Current()
	if t == nil {
		return host().shutdown(fd, how)
	}
	if how < SHUT_RD || how > SHUT_RDWR {
		return EINVAL
	}
	t.ShutDown(descriptor(fd), how != SHUT_WR, how != SHUT_RD)
	return sys.Done(t)
}

// Flock is flock(2).
func Flock(fd, how int) error {
	if t := ipc.Current(); t != nil {
		t.Flock(descriptor(fd), how)
		t.MayFail()
		return sys.Done(t)
	}
	return host().flock(fd, how)
}

// SetNonblock sets or clears O_NONBLOCK. Files and connections wait all the same, as Go's poller has them do.
func SetNonblock(fd int, nonblocking bool) error {
	t := ipc.Current()
	if t == nil {
		return host().setNonblock(fd, nonblocking)
	}
	flags := 0
	if nonblocking {
		flags = ipc.StatusNonblocking
	}
	t.SetStatusFlags(descriptor(fd), flags, ipc.StatusNonblocking)
	return sys.Done(t)
}
