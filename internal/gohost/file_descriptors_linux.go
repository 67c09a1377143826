//go:build amd64 || arm64

package gohost

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// firstNumber is added to the model's descriptors. No real one is so high, so
// the two are told apart, and a finalizer that closes one of the model's does no harm.
const firstNumber = 1 << 30

// A descriptor is one of the model's, with what Go's poller knows of it.
type descriptor struct {
	fd     ipc.FD
	closed error // what Go gives for a use after Close; nil unless it is a file or a connection
	polled bool

	// Until its opener has taken a step that is not about it, no other thread knows of it.
	opener *ipc.Thread
	steps  int

	controllers []*ipc.Thread // those that use it through a RawConn
	listing     []ipc.DirectoryEntry
	listed      bool
}

// descriptors has the execution's, by the model's number.
var descriptors []*descriptor

func init() {
	standard := make([]descriptor, 3)
	beginnings = append(beginnings, func() {
		descriptors = descriptors[:0]
		for i := range standard {
			standard[i] = descriptor{fd: ipc.FD{Number: int32(i), Serial: int32(i + 1)}, closed: os.ErrClosed}
			descriptors = append(descriptors, &standard[i])
		}
	})
	hook.Divert("os.NewFile", func(number uintptr, name string) *os.File {
		if number < uintptr(len(standard)) {
			number += firstNumber
		}
		hook.Bypass()
		return os.NewFile(number, name)
	})

	model(syscall.SYS_READ, "npn", func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		c.Read(c.on(d), c.int(2))
		return c.deliver(d, c.buffer(1))
	})
	model(syscall.SYS_WRITE, "npn", func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		if c.WriteConsole(d.fd, c.buffer(1)) {
			return c.int(2), 0
		}
		c.Write(c.on(d), c.payload(1))
		return c.stepOn(d)
	})
	modelOn(syscall.SYS_CLOSE, "n", func(c trap, fd ipc.FD) { c.Close(fd) })
	model(syscall.SYS_DUP, "n", func(c trap) (int, ipc.Errno) { return c.duplicate(descriptorOf(c.small(0)), false) })
	model(syscall.SYS_FCNTL, "nnn", fcntl)
	model(syscall.SYS_IOCTL, "nnn", func(c trap) (int, ipc.Errno) {
		if request := c.small(1); request != syscall.TCGETS && request != syscall.TIOCGWINSZ {
			refuse(fmt.Sprintf("the ioctl %#x is not modelled", request))
		}
		return 0, ipc.ENOTTY
	})
	model(syscall.SYS_PIPE2, "pn", func(c trap) (int, ipc.Errno) {
		c.PipeWith(c.mode(c.small(1)))
		return c.openedPair(0)
	})
}

// modelOn adds a system call that is one step, on the descriptor that is its first argument.
func modelOn(number int, signature string, post func(trap, ipc.FD)) {
	model(number, signature, func(c trap) (int, ipc.Errno) {
		d := descriptorOf(c.small(0))
		post(c, c.on(d))
		return c.stepOn(d)
	})
}

func descriptorOf(number int) *descriptor {
	switch index := number - firstNumber; {
	case number < 0 || index >= len(descriptors):
		return &descriptor{fd: ipc.FD{Number: -1}}
	case index >= 0:
		return descriptors[index]
	case number > syscall.Stderr:
		refuse("a file or a connection that was opened for real, before the check, is not under the checker's control")
	}
	return descriptors[number]
}

// on returns the descriptor as the kernel is to see it: Go's waits, whatever its mode, and a bare one is as in C.
func (c trap) on(d *descriptor) ipc.FD {
	if d.closed == nil || slices.Contains(d.controllers, c.Thread) {
		return ipc.FD{Number: d.fd.Number}
	}
	return d.fd
}

// opened returns the number of a descriptor that the thread has just got.
func (c trap) opened(fd ipc.FD) int {
	for int(fd.Number) >= len(descriptors) {
		descriptors = append(descriptors, &descriptor{})
	}
	*descriptors[fd.Number] = descriptor{fd: fd, opener: c.Thread, steps: c.Steps()}
	return firstNumber + int(fd.Number)
}

// opening concludes a call whose result is a descriptor.
func (c trap) opening(result int, errno ipc.Errno) (int, ipc.Errno) {
	if errno != 0 {
		return 0, errno
	}
	return c.opened(ipc.FDOf(int64(result))), 0
}

// openedPair concludes a call that only opens two descriptors, and stores them at an argument.
func (c trap) openedPair(i int) (int, ipc.Errno) {
	c.TakeAtOnce()
	for n, fd := range c.Answer().([2]ipc.FD) {
		(*[2]int32)(c.Pointers[i])[n] = int32(c.opened(fd))
	}
	return 0, 0
}

func (c trap) mode(flags int) ipc.Mode {
	c.only(flags, syscall.O_CLOEXEC|syscall.O_NONBLOCK)
	return ipc.Mode{CloseOnExec: flags&syscall.O_CLOEXEC != 0, Nonblocking: flags&syscall.O_NONBLOCK != 0}
}

func (c trap) isAloneWith(d *descriptor) bool { return d.opener == c.Thread && d.steps == c.Steps() }

// stepOn is step for an operation on a descriptor.
func (c trap) stepOn(d *descriptor) (int, ipc.Errno) {
	if d.closed == nil {
		c.MayFail()
	}
	value, errno := c.step()
	switch {
	case errno == ipc.ETIMEDOUT && d.polled:
		failure = os.ErrDeadlineExceeded
	case errno == ipc.EBADF && !c.Process().IsOpen(d.fd):
		failure = d.closed
	}
	return value, errno
}

// setUp is stepOn for an operation that only sets or asks how a descriptor is. On a new one that is no step.
func (c trap) setUp(d *descriptor) (int, ipc.Errno) {
	if !c.isAloneWith(d) {
		return c.stepOn(d)
	}
	c.TakeAtOnce()
	return c.result()
}

// deliver concludes a read.
func (c trap) deliver(d *descriptor, buffer []byte) (int, ipc.Errno) {
	if _, errno := c.stepOn(d); errno != 0 {
		return 0, errno
	}
	return copy(buffer, c.Data()), 0
}

func (c trap) duplicate(d *descriptor, closeOnExec bool) (int, ipc.Errno) {
	c.Dup(c.on(d), 0, closeOnExec)
	number, errno := c.opening(c.stepOn(d))
	if errno == 0 {
		descriptorOf(number).opener = nil // others know what it is open on
	}
	return number, errno
}

const assumeStillPolled = "Close and deadlines wake a call on a file that is in blocking mode, as it is after Fd"

func fcntl(c trap) (int, ipc.Errno) {
	d, argument := descriptorOf(c.small(0)), c.small(2)
	switch command := c.small(1); command {
	case syscall.F_DUPFD, syscall.F_DUPFD_CLOEXEC:
		return c.duplicate(d, command == syscall.F_DUPFD_CLOEXEC)
	case syscall.F_GETFD:
		c.CloseOnExec(d.fd)
	case syscall.F_SETFD:
		c.SetCloseOnExec(d.fd, argument&syscall.FD_CLOEXEC != 0)
	case syscall.F_GETFL:
		c.StatusFlags(d.fd)
	case syscall.F_SETFL:
		if d.polled && argument&syscall.O_NONBLOCK == 0 {
			c.Kernel().Assume(assumeStillPolled)
		}
		c.SetStatusFlags(d.fd, argument, ipc.StatusAppend|ipc.StatusNonblocking)
	default:
		refuse(fmt.Sprintf("fcntl with the command %d is not modelled", command))
	}
	return c.setUp(d)
}

// use posts an operation of the poller's, and returns Go's error.
func use(number int, post func(*ipc.Thread, ipc.FD)) error {
	c, d := trap{Thread: ipc.Current()}, descriptorOf(number)
	post(c.Thread, d.fd)
	if _, errno := c.stepOn(d); errno != 0 && failure == nil {
		return syscall.Errno(errno)
	}
	return system{}.Failure()
}

func (system) Adopt(number int, pollable bool, closed error) error {
	t, d := ipc.Current(), descriptorOf(number)
	waits := t.Process().Pollable(d.fd)
	d.closed, d.polled = closed, pollable && waits
	switch {
	case pollable && !waits:
		return syscall.EPERM
	case waits && !pollable:
		t.Kernel().Assume(assumeStillPolled)
	}
	return nil
}

func (system) Close(number int) error { return use(number, (*ipc.Thread).Close) }

func (system) SetDeadline(number int, at any, reads, writes bool) error {
	deadline := ipc.Never
	if at := at.(time.Time); !at.IsZero() {
		reading, clock := readClock()
		if deadline = 0; at.After(reading) {
			deadline = ipc.Later(clock, at.Sub(reading))
		}
	}
	if descriptorOf(number).polled {
		return use(number, func(t *ipc.Thread, fd ipc.FD) { t.SetDeadline(fd, deadline, reads, writes) })
	}
	if err := use(number, (*ipc.Thread).CloseOnExec); err != nil {
		return err
	}
	return os.ErrNoDeadline
}

func (system) Control(number int, f func(uintptr)) error {
	t, d := ipc.Current(), descriptorOf(number)
	if !(trap{Thread: t}).isAloneWith(d) {
		if err := use(number, (*ipc.Thread).CloseOnExec); err != nil {
			return err
		}
	}
	d.controllers = append(d.controllers, t)
	defer func() {
		i := slices.Index(d.controllers, t)
		d.controllers = slices.Delete(d.controllers, i, i+1)
	}()
	f(uintptr(number))
	return nil
}

func (s system) Retry(number int, writing bool, f func(uintptr) bool) error {
	for done := false; ; {
		if err := s.Control(number, func(fd uintptr) { done = f(fd) }); done || err != nil {
			return err
		}
		if err := use(number, func(t *ipc.Thread, fd ipc.FD) { t.AwaitTransfer(fd, writing) }); err != nil {
			return err
		}
	}
}
