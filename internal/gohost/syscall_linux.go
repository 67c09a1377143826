//go:build amd64 || arm64

package gohost

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// Packages os and net run as they are. Each system call that a thread makes, through
// package syscall or golang.org/x/sys/unix, comes here, and is modelled or refused.

// A trap is a system call under way. It and what it points to may be on the
// stack, so it is passed by value, and the kernel is given only copies.
type trap struct {
	hook.SystemCall
	*ipc.Thread
}

var systemCalls [len(hook.Addresses)]func(trap) (int, ipc.Errno)

// model adds a system call. Its signature has a letter for each argument: p for an address, or else n.
func model(number int, signature string, f func(trap) (int, ipc.Errno)) {
	systemCalls[number] = f
	for i, kind := range signature {
		if kind == 'p' {
			hook.Addresses[number] |= 1 << i
		}
	}
}

// byMachine chooses a number that amd64 and arm64 have differently.
func byMachine(amd64, arm64 int) int {
	if runtime.GOARCH == "amd64" {
		return amd64
	}
	return arm64
}

var host = ipc.Host{
	Files: os.DirFS("/"),
	Owner: func(info fs.FileInfo) (user, group int) {
		status := info.Sys().(*syscall.Stat_t)
		return int(status.Uid), int(status.Gid)
	},
	User:  os.Geteuid(),
	Group: os.Getegid(),
}

func init() {
	host.Folder, _ = syscall.Getwd()
	host.Groups, _ = os.Getgroups()
	beginnings = append(beginnings, func() { ipc.Current().Inhabit(&host) })
	hook.System = system{}

	// These enter the kernel by other ways.
	hook.DivertSettled("internal/syscall/unix.Fcntl", func(fd, command, argument int) (int, error) {
		result, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), uintptr(command), uintptr(argument))
		if errno != 0 {
			return -1, errno
		}
		return int(result), nil
	})
	hook.Divert("syscall.Gettid", func() int { return ipc.Current().TID() })
	hook.Divert("syscall.Umask", func(mask int) int {
		t := ipc.Current()
		t.Umask(uint32(mask))
		old, _ := trap{Thread: t}.step()
		return old
	})

	model(syscall.SYS_UNAME, "p", func(c trap) (int, ipc.Errno) {
		defer hook.Consult()()
		syscall.Uname((*syscall.Utsname)(c.Pointers[0]))
		return 0, 0
	})
	model(byMachine(318, 278), "pnn", func(c trap) (int, ipc.Errno) { // getrandom
		fillRandomly(c.buffer(0))
		return c.int(1), 0
	})
}

type system struct{}

// failure is the last call's error, if Go has one of its own for that.
var failure error

func (system) Call(call hook.SystemCall) (result, errno uintptr) {
	c := trap{call, ipc.Current()}
	if c.Number >= uintptr(len(systemCalls)) || systemCalls[c.Number] == nil {
		refuse(fmt.Sprintf("%s is not modelled (system call %d)", trapper(), c.Number))
	}
	failure = nil
	value, e := systemCalls[c.Number](c)
	if e != 0 {
		return ^uintptr(0), uintptr(e)
	}
	return uintptr(value), 0
}

func (system) Failure() (err error) {
	err, failure = failure, nil
	return err
}

// trapper names the function that has made the system call.
func trapper() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		frame, more := frames.Next()
		name := path.Base(frame.Function)
		if !more || !strings.HasPrefix(name, "gohost.") && !strings.HasPrefix(name, "hook.") && !strings.Contains(name, "Syscall") {
			return name
		}
	}
}

// int returns an argument that is as wide as an address, and small one that is C's int.
func (c trap) int(i int) int   { return int(c.Arguments[i]) }
func (c trap) small(i int) int { return int(int32(c.Arguments[i])) }

// buffer returns the memory at an address that is followed by its length.
func (c trap) buffer(i int) []byte { return memory(c.Pointers[i], c.int(i+1)) }

func memory(address unsafe.Pointer, length int) []byte {
	if address == nil || length <= 0 {
		return nil
	}
	return unsafe.Slice((*byte)(address), length)
}

// text returns a copy of a C string.
func (c trap) text(i int) string {
	length := 0
	for c.Pointers[i] != nil && *(*byte)(unsafe.Add(c.Pointers[i], length)) != 0 {
		length++
	}
	return string(memory(c.Pointers[i], length))
}

// payload returns a copy of a buffer.
func (c trap) payload(i int) []byte { return bytes.Clone(c.buffer(i)) }

// step waits for the operation that has been posted.
func (c trap) step() (int, ipc.Errno) {
	c.Park()
	failure = nil // another thread's
	return c.result()
}

func (c trap) result() (int, ipc.Errno) {
	value, errno := c.Result()
	return int(value), errno
}

// only refuses the flags that are not among those known.
func (c trap) only(flags, known int) int {
	if flags&^known != 0 {
		refuse(fmt.Sprintf("%s with the flags %#x is not modelled", trapper(), flags&^known))
	}
	return flags
}
