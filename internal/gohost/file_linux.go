//go:build amd64 || arm64

package gohost

import (
	"encoding/binary"
	"io"
	"syscall"
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/ipc"
)

// The system calls on files and directories.

// The flags of the calls that take a directory and a path.
const (
	atNoFollow  = 0x100
	atDirectory = 0x200
	atEffective = 0x200
	atFollow    = 0x400
)

func init() {
	model(syscall.SYS_OPENAT, "npnn", open)
	model(syscall.SYS_PREAD64, "npnn", func(c trap) (int, ipc.Errno) {
		if c.int(3) < 0 {
			return 0, ipc.EINVAL
		}
		d := descriptorOf(c.small(0))
		c.ReadAt(d.fd, c.int(2), c.int(3))
		return c.deliver(d, c.buffer(1))
	})
	model(syscall.SYS_PWRITE64, "npnn", func(c trap) (int, ipc.Errno) {
		if c.int(3) < 0 {
			return 0, ipc.EINVAL
		}
		d := descriptorOf(c.small(0))
		c.WriteAt(d.fd, c.payload(1), c.int(3))
		return c.stepOn(d)
	})
	modelOn(syscall.SYS_LSEEK, "nnn", func(c trap, fd ipc.FD) {
		if c.int(1) == 0 && c.small(2) == io.SeekStart {
			descriptorOf(c.small(0)).listed = false
		}
		c.SetOffset(fd, c.int(1), c.small(2))
	})
	modelOn(syscall.SYS_FSYNC, "n", trap.Sync)
	modelOn(syscall.SYS_FDATASYNC, "n", trap.Sync)
	modelOn(syscall.SYS_FCHDIR, "n", trap.ChdirOpen)
	modelOn(syscall.SYS_FTRUNCATE, "nn", func(c trap, fd ipc.FD) { c.Truncate(fd, c.int(1)) })
	modelOn(syscall.SYS_FLOCK, "nn", func(c trap, fd ipc.FD) { c.Flock(fd, c.small(1)); c.MayFail() })
	modelOn(syscall.SYS_FCHMOD, "nn", func(c trap, fd ipc.FD) { c.Chmod(ipc.Target{FD: fd}, uint32(c.int(1))) })
	modelOn(syscall.SYS_FCHOWN, "nnn", func(c trap, fd ipc.FD) { c.Chown(ipc.Target{FD: fd}, c.small(1), c.small(2)) })
	model(syscall.SYS_GETDENTS64, "npn", readDirectory)

	model(syscall.SYS_FSTAT, "np", func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		c.Stat(ipc.Target{FD: d.fd})
		_, errno := c.stepOn(d)
		return c.giveStatus(1, errno)
	})
	model(byMachine(262, 79), "nppn", func(c trap) (int, ipc.Errno) { // fstatat
		c.Stat(c.target(c.small(3)))
		_, errno := c.step()
		return c.giveStatus(2, errno)
	})
	model(syscall.SYS_READLINKAT, "nppn", func(c trap) (int, ipc.Errno) {
		c.ReadLinkAt(c.path(0))
		if _, errno := c.step(); errno != 0 {
			return 0, errno
		}
		return copy(c.buffer(2), c.Answer().(string)), 0
	})
	model(syscall.SYS_GETCWD, "pn", func(c trap) (int, ipc.Errno) {
		c.WorkingDirectory()
		if _, errno := c.step(); errno != 0 {
			return 0, errno
		}
		if folder := c.Answer().(string); len(folder) < c.int(1) {
			return copy(c.buffer(0), folder+"\x00"), 0
		}
		return 0, ipc.ERANGE
	})

	const fchmodat2, faccessat2 = 452, 439
	modelStep(syscall.SYS_CHDIR, "p", func(c trap) { c.Chdir(c.text(0)) })
	modelStep(syscall.SYS_TRUNCATE, "pn", func(c trap) { c.TruncatePath(c.text(0), c.int(1)) })
	modelStep(syscall.SYS_MKDIRAT, "npn", func(c trap) { c.MkdirAt(c.path(0), uint32(c.int(2))) })
	modelStep(syscall.SYS_UNLINKAT, "npn", func(c trap) { c.RemoveAt(c.path(0), c.only(c.small(2), atDirectory) != 0) })
	modelStep(syscall.SYS_RENAMEAT, "npnp", func(c trap) { c.RenameAt(c.path(0), c.path(2), true) })
	modelStep(syscall.SYS_LINKAT, "npnpn", func(c trap) { c.LinkAt(c.path(0), c.path(2), c.only(c.small(4), atFollow) != 0) })
	modelStep(syscall.SYS_SYMLINKAT, "pnp", func(c trap) { c.SymlinkAt(c.text(0), c.path(1)) })
	modelStep(syscall.SYS_FCHMODAT, "npn", func(c trap) { c.Chmod(c.target(0), uint32(c.int(2))) })
	modelStep(fchmodat2, "npnn", func(c trap) { c.Chmod(c.target(c.small(3)), uint32(c.int(2))) })
	modelStep(syscall.SYS_FCHOWNAT, "npnnn", func(c trap) { c.Chown(c.target(c.small(4)), c.small(2), c.small(3)) })
	modelStep(syscall.SYS_FACCESSAT, "npn", func(c trap) { c.CheckAccess(c.target(0), uint32(c.int(2)), false) })
	modelStep(faccessat2, "npnn", func(c trap) {
		c.CheckAccess(c.target(c.small(3)&^atEffective), uint32(c.int(2)), c.small(3)&atEffective != 0)
	})
	modelStep(syscall.SYS_UTIMENSAT, "nppn", func(c trap) {
		accessed, modified := ipc.TimeNow, ipc.TimeNow
		if times := (*[2]syscall.Timespec)(c.Pointers[2]); times != nil {
			accessed, modified = fileTime(times[0]), fileTime(times[1])
		}
		c.SetTimes(c.target(c.small(3)), accessed, modified)
	})
	modelStep(syscall.SYS_MKNODAT, "npnn", func(c trap) {
		if c.int(2)&ipc.TypeMask != ipc.TypePipe {
			refuse("mknod of anything but a FIFO is not modelled")
		}
		c.Mkfifo(c.path(0), uint32(c.int(2))&^ipc.TypeMask)
	})
}

// modelStep adds a system call that is one step, and has only a number for its result.
func modelStep(number int, signature string, post func(trap)) {
	model(number, signature, func(c trap) (int, ipc.Errno) {
		post(c)
		return c.step()
	})
}

// path returns the arguments that are a directory and a name in it.
func (c trap) path(i int) ipc.Path {
	if c.small(i) == int(ipc.WorkingFolder.Number) {
		return ipc.Path{From: ipc.WorkingFolder, Name: c.text(i + 1)}
	}
	return ipc.Path{From: descriptorOf(c.small(i)).fd, Name: c.text(i + 1)}
}

func (c trap) target(flags int) ipc.Target {
	path := c.path(0)
	if c.Pointers[1] == nil {
		return ipc.Target{FD: path.From}
	}
	return ipc.Target{FD: path.From, Path: &path.Name, Relative: true, NoFollow: c.only(flags, atNoFollow) != 0}
}

func open(c trap) (int, ipc.Errno) {
	given := c.small(2)
	flags := given &^ (syscall.O_DIRECTORY | syscall.O_NOFOLLOW | syscall.O_LARGEFILE) // which arm64 has elsewhere
	if given&syscall.O_DIRECTORY != 0 {
		flags |= ipc.OpenDirectory
	}
	if given&syscall.O_NOFOLLOW != 0 {
		flags |= ipc.OpenNoFollow
	}
	c.OpenAt(c.path(0), flags, uint32(c.int(3)))
	return c.opening(c.step())
}

func fileTime(at syscall.Timespec) time.Duration {
	const now, omitted = 1<<30 - 1, 1<<30 - 2
	switch at.Nsec {
	case now:
		return ipc.TimeNow
	case omitted:
		return ipc.TimeOmitted
	}
	return min(time.Unix(at.Unix()).Sub(ipc.Epoch), ipc.TimeOmitted-1)
}

// giveStatus concludes a stat.
func (c trap) giveStatus(i int, errno ipc.Errno) (int, ipc.Errno) {
	if errno != 0 {
		return 0, errno
	}
	s := c.Answer().(ipc.FileStatus)
	at := func(since time.Duration) syscall.Timespec {
		return syscall.NsecToTimespec(ipc.Epoch.Add(since).UnixNano())
	}
	status := syscall.Stat_t{
		Dev: 1, Ino: uint64(s.Inode), Mode: s.Mode, Uid: uint32(s.User), Gid: uint32(s.Group), Rdev: uint64(s.Device),
		Size: int64(s.Size), Blksize: 4096, Blocks: int64(s.Size+511) / 512, Atim: at(s.Accessed), Mtim: at(s.Modified), Ctim: at(s.Changed),
	}
	setCount(&status.Nlink, s.Links)
	*(*syscall.Stat_t)(c.Pointers[i]) = status
	return 0, 0
}

func setCount[T uint32 | uint64](field *T, count int) { *field = T(count) }

// readDirectory hands out a listing that the first call has made.
func readDirectory(c trap) (int, ipc.Errno) {
	d := descriptorOf(c.small(0))
	if !d.listed || !c.Process().IsOpen(d.fd) {
		c.ListOpen(d.fd)
		if _, errno := c.stepOn(d); errno != 0 {
			return 0, errno
		}
		d.listing, d.listed = c.Answer().([]ipc.DirectoryEntry), true
	}
	var layout syscall.Dirent
	buffer, used := c.buffer(1), 0
	for ; len(d.listing) > 0; d.listing = d.listing[1:] {
		entry := d.listing[0]
		length := (int(unsafe.Offsetof(layout.Name)) + len(entry.Name) + 8) &^ 7
		if used+length > len(buffer) {
			break
		}
		record := buffer[used : used+length]
		clear(record)
		binary.NativeEndian.PutUint64(record, uint64(max(entry.Inode, 1)))
		binary.NativeEndian.PutUint16(record[unsafe.Offsetof(layout.Reclen):], uint16(length))
		record[unsafe.Offsetof(layout.Type)] = byte(entry.Type >> 12)
		copy(record[unsafe.Offsetof(layout.Name):], entry.Name)
		used += length
	}
	if used == 0 && len(d.listing) > 0 {
		return 0, ipc.EINVAL
	}
	return used, 0
}
