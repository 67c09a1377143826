// Package sys holds what the Go stand-ins share: waiting for a step, errors as
// the standard library has them, descriptors and the clock.
package sys

import (
	"fmt"
	"syscall"
	"time"

	"github.com/vscheck/vscheck/ipc"
)

// Step waits for the operation that t has posted. The error is a [syscall.Errno].
func Step(t *ipc.Thread) (int64, error) {
	t.Park()
	value, errno := t.Result()
	if errno == 0 {
		return value, nil
	}
	if err, ok := errnos[errno]; ok {
		return 0, err
	}
	return 0, syscall.Errno(errno)
}

// Done is [Step] for an operation that has no value.
func Done(t *ipc.Thread) error {
	_, err := Step(t)
	return err
}

// Answer is [Step] for an operation that has an answer.
func Answer[T any](t *ipc.Thread) (answer T, err error) {
	if err = Done(t); err == nil {
		answer = t.Answer().(T)
	}
	return answer, err
}

// Refuse ends the search without a verdict. It does not return.
func Refuse(t *ipc.Thread, format string, args ...any) {
	t.Refuse(fmt.Sprintf(format, args...))
	t.Park()
}

// The model has Linux's numbers, and the host may not.
var errnos = map[ipc.Errno]error{
	ipc.EPERM: syscall.EPERM, ipc.ENOENT: syscall.ENOENT, ipc.EBADF: syscall.EBADF, ipc.ECHILD: syscall.ECHILD, ipc.EAGAIN: syscall.EAGAIN, ipc.EACCES: syscall.EACCES, ipc.EBUSY: syscall.EBUSY, ipc.EEXIST: syscall.EEXIST, ipc.ENOTDIR: syscall.ENOTDIR, ipc.EISDIR: syscall.EISDIR, ipc.EINVAL: syscall.EINVAL, ipc.EMFILE: syscall.EMFILE, ipc.ESPIPE: syscall.ESPIPE, ipc.EPIPE: syscall.EPIPE, ipc.ENAMETOOLONG: syscall.ENAMETOOLONG, ipc.ENOTEMPTY: syscall.ENOTEMPTY,
	ipc.ELOOP: syscall.ELOOP, ipc.ENOTSOCK: syscall.ENOTSOCK, ipc.EADDRINUSE: syscall.EADDRINUSE, ipc.EADDRNOTAVAIL: syscall.EADDRNOTAVAIL, ipc.ECONNRESET: syscall.ECONNRESET, ipc.EISCONN: syscall.EISCONN, ipc.ENOTCONN: syscall.ENOTCONN,
	ipc.ETIMEDOUT: syscall.ETIMEDOUT, ipc.ECONNREFUSED: syscall.ECONNREFUSED, ipc.EINTR: syscall.EINTR, ipc.ENOMEM: syscall.ENOMEM, ipc.ENOSPC: syscall.ENOSPC,
}

// Now returns the model's time.
func Now(t *ipc.Thread) time.Duration {
	if now, ok := t.PeekClock(); ok {
		return now
	}
	t.ReadClock()
	now, _ := Step(t)
	return time.Duration(now)
}

// After returns the deadline that is so far from now.
func After(t *ipc.Thread, d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	now := Now(t)
	return now + min(d, ipc.Never-now)
}
