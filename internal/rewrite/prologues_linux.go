//go:build amd64 || arm64

package rewrite

import "fmt"

func init() {
	const trap = "if HOOK.Traps() { _vsr, _vse := HOOK.Trap(trap, a1, a2, a3, %s); return _vsr, 0, Errno(_vse) }"
	beginWith(fmt.Sprintf(trap, "0, 0, 0"), "syscall.Syscall")
	beginWith(fmt.Sprintf(trap, "a4, a5, a6"), "syscall.Syscall6", "syscall.RawSyscall6")

	// What these make or change for real is not in the model. Active stops a goroutine of the user's that is no thread.
	beginWith("HOOK.Unsettle(); HOOK.Active()", "syscall.openat", "syscall.socket", "syscall.socketpair", "syscall.pipe2", "syscall.Chdir",
		"syscall.Mkdirat", "syscall.unlinkat", "syscall.Renameat", "syscall.linkat", "syscall.symlinkat", "syscall.Truncate", "syscall.fchmodat")

	// These lead out by other ways.
	forbid("starting a process is not modelled", "syscall.ForkExec", "syscall.Exec")
	forbid("a system call on all threads is not modelled", "syscall.AllThreadsSyscall", "syscall.AllThreadsSyscall6")
	for _, name := range []string{"Setuid", "Seteuid", "Setreuid", "Setresuid", "Setgid", "Setegid", "Setregid", "Setresgid", "Setgroups"} {
		forbid("syscall."+name+" is not modelled", "syscall."+name)
	}
	forbid("reading the host's clock is not modelled: use package time", "syscall.Gettimeofday", "syscall.Time")
	const unix = "golang.org/x/sys/unix."
	forbid("ending a thread or flushing the disks is not modelled", unix+"Exit", unix+"Sync")
	for name, call := range map[string]string{"Getpid": "Getpid()", "Getppid": "Getppid()", "Gettid": "Gettid()", "Umask": "Umask(mask)"} {
		prologues[unix+name] = "if HOOK.Unsettle() { return syscall." + call + " }"
	}

	beginWith("defer HOOK.Consult()()", "time.initLocal")

	// The model does the poller's work: its calls wait, and know of deadlines and of Close.
	const fd, mutex = "internal/poll.FD.", "internal/poll.fdMutex."
	for name, body := range map[string]string{
		"syscall.errnoErr":      "if err := HOOK.System.Failure(); err != nil { return err }",
		fd + "Init":             `return HOOK.System.Adopt(fd.Sysfd, pollable, errClosing(net == "file"))`,
		fd + "Close":            "HOOK.Synchronise(&fd.fdmu); return HOOK.System.Close(fd.Sysfd)",
		fd + "SetDeadline":      "HOOK.Synchronise(&fd.fdmu); return HOOK.System.SetDeadline(fd.Sysfd, t, true, true)",
		fd + "SetReadDeadline":  "HOOK.Synchronise(&fd.fdmu); return HOOK.System.SetDeadline(fd.Sysfd, t, true, false)",
		fd + "SetWriteDeadline": "HOOK.Synchronise(&fd.fdmu); return HOOK.System.SetDeadline(fd.Sysfd, t, false, true)",
		fd + "RawControl":       "return HOOK.System.Control(fd.Sysfd, f)",
		fd + "RawRead":          "return HOOK.System.Retry(fd.Sysfd, false, f)",
		fd + "RawWrite":         "return HOOK.System.Retry(fd.Sysfd, true, f)",
		fd + "Writev":           "var all []byte; for _, b := range *v { all = append(all, b...) }; n, err := fd.Write(all); consume(v, int64(n)); return int64(n), err",
		mutex + "incref":        "return HOOK.Synchronise(mu)",
		mutex + "rwlock":        "return HOOK.Synchronise(mu)",
		mutex + "decref":        "return !HOOK.Synchronise(mu)",
		mutex + "rwunlock":      "return !HOOK.Synchronise(mu)",

		// The callers fall back on read and write.
		"internal/poll.Splice":        "return 0, false, nil",
		"internal/poll.CopyFileRange": "return 0, false, nil",
		"internal/poll.SendFile":      "return 0, nil, false",

		// What the host's kernel can do is not asked.
		"os.pidfdWorks":            "return false",
		"net.supportsMultipathTCP": "return false",
		"net.supportsIPv4":         "return true",
		"net.supportsIPv6":         "return true",
		"net.supportsIPv4map":      "return true",
		"net.listenerBacklog":      "return 4096",
		// The addresses of a name are tried one after another.
		"net.Dialer.dualStack": "return false",
	} {
		prologues[name] = "if HOOK.IsThread() { " + body + " }"
	}
}
