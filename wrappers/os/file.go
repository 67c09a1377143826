package os

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/internal/sys"
)

// A File is an [os.File], and has its methods' meaning.
type File struct {
	real    *os.File
	model   sys.Handle
	name    string
	appends bool
	polled  bool // Go's poller has it, so deadlines work
	blocked bool // Fd has put an end to that
}

// The standard descriptors of whichever process uses them.
var (
	Stdin  = standard(0, os.Stdin)
	Stdout = standard(1, os.Stdout)
	Stderr = standard(2, os.Stderr)
)

func standard(number int32, real *os.File) *File {
	return &File{real: real, name: real.Name(), model: sys.Handle{FD: ipc.FD{Number: number}, Closed: ErrClosed}}
}

func init() {
	sys.NewFile = func(h sys.Handle, name string, real *os.File) any {
		if real != nil {
			return wrap(real)
		}
		h.Closed = ErrClosed
		return &File{model: h, name: name, polled: true}
	}
	sys.OfFile = func(file any) (*os.File, *sys.Handle) { return file.(*File).host(), &file.(*File).model }
}

func wrap(real *os.File) *File {
	if real == nil {
		return nil
	}
	return &File{real: real, name: real.Name()}
}

func newFile(t *ipc.Thread, fd ipc.FD, name string) *File {
	return &File{model: sys.NewHandle(t, fd, ErrClosed), name: name}
}

// host returns the host's file, or nil if the model's is meant.
func (f *File) host() *os.File {
	if f.real == nil || f.model.Closed != nil && ipc.Current() != nil {
		return nil
	}
	sys.Real()
	return f.real
}

// NewFile is [os.NewFile].
func NewFile(fd uintptr, name string) *File {
	if t := ipc.Current(); t != nil && int(fd) >= 0 {
		return newFile(t, ipc.FD{Number: int32(fd)}, name)
	}
	return wrap(os.NewFile(fd, name))
}

func (f *File) fail(op string, err error) error {
	if err == io.EOF {
		return err
	}
	return pathError(op, f.name, err)
}

// do makes a call that has no value: on the host's file, or else on the model's.
func (f *File) do(op string, real func(*os.File) error, post func(*ipc.Thread, ipc.FD)) error {
	if f == nil {
		return ErrInvalid
	}
	if host := f.host(); host != nil {
		return real(host)
	}
	t := f.model.Thread()
	post(t, f.model.FD)
	return f.fail(op, f.model.Done(t))
}

func (f *File) Name() string { return f.name }

func (f *File) Fd() uintptr {
	if f == nil {
		return ^uintptr(0)
	}
	if host := f.host(); host != nil {
		return host.Fd()
	}
	f.blocked = f.polled
	return uintptr(f.model.Number)
}

func (f *File) Read(b []byte) (int, error) {
	if f == nil {
		return 0, ErrInvalid
	}
	if host := f.host(); host != nil {
		return host.Read(b)
	}
	n, err := f.model.Read(b)
	return n, f.fail("read", err)
}

func (f *File) Write(b []byte) (int, error) {
	if f == nil {
		return 0, ErrInvalid
	}
	if host := f.host(); host != nil {
		return host.Write(b)
	}
	n, err := f.model.Write(b)
	if number := f.model.Number; err == syscall.EPIPE && f.model.Serial == 0 && (number == 1 || number == 2) {
		const brokenPipe = 13 // Go lets SIGPIPE kill a program only here
		Exit(128 + brokenPipe)
	}
	return n, f.fail("write", err)
}

func (f *File) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

var errNegativeOffset = errors.New("negative offset")

func (f *File) ReadAt(b []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, f.fail("readat", errNegativeOffset)
	}
	if f == nil {
		return 0, ErrInvalid
	}
	if host := f.host(); host != nil {
		return host.ReadAt(b, off)
	}
	t := f.model.Thread()
	t.ReadAt(f.model.FD, len(b), int(off))
	spared := t.Spare(true) // the real one goes on after a short read
	err = f.model.Done(t)
	if t.Spare(spared); err != nil {
		return 0, f.fail("read", err)
	}
	if n = copy(b, t.Data()); n < len(b) {
		err = io.EOF
	}
	return n, err
}

func (f *File) WriteAt(b []byte, off int64) (n int, err error) {
	switch {
	case f != nil && f.appends:
		return 0, errors.New("os: invalid use of WriteAt on file opened with O_APPEND")
	case off < 0:
		return 0, f.fail("writeat", errNegativeOffset)
	}
	if f == nil {
		return 0, ErrInvalid
	}
	if host := f.host(); host != nil {
		return host.WriteAt(b, off)
	}
	for t := f.model.Thread(); ; {
		t.WriteAt(f.model.FD, b[n:], int(off)+n)
		part, err := f.model.Step(t)
		if n += part; err != nil || n == len(b) {
			return n, f.fail("write", err)
		}
	}
}

func (f *File) Seek(offset int64, whence int) (at int64, err error) {
	var t *ipc.Thread
	err = f.do("seek", func(host *os.File) (err error) { at, err = host.Seek(offset, whence); return err },
		func(caller *ipc.Thread, fd ipc.FD) { t = caller; t.SetOffset(fd, int(offset), whence) })
	if t != nil {
		at, _ = t.Result()
	}
	return at, err
}

func (f *File) Stat() (info FileInfo, err error) {
	var t *ipc.Thread
	err = f.do("stat", func(host *os.File) (err error) { info, err = host.Stat(); return err },
		func(caller *ipc.Thread, fd ipc.FD) { t = caller; t.Stat(ipc.Target{FD: fd}) })
	if t != nil && err == nil {
		info = newInfo(f.name, t.Answer().(ipc.FileStatus))
	}
	return info, err
}

func (f *File) Close() error { return f.do("close", (*os.File).Close, (*ipc.Thread).Close) }
func (f *File) Sync() error  { return f.do("sync", (*os.File).Sync, (*ipc.Thread).Sync) }

func (f *File) Truncate(size int64) error {
	return f.do("truncate", func(host *os.File) error { return host.Truncate(size) },
		func(t *ipc.Thread, fd ipc.FD) { t.Truncate(fd, int(size)) })
}

func (f *File) Chmod(mode FileMode) error {
	return f.do("chmod", func(host *os.File) error { return host.Chmod(mode) },
		func(t *ipc.Thread, fd ipc.FD) { t.Chmod(ipc.Target{FD: fd}, modeBits(mode)) })
}

func (f *File) Chown(uid, gid int) error {
	return f.do("chown", func(host *os.File) error { return host.Chown(uid, gid) },
		func(t *ipc.Thread, fd ipc.FD) { t.Chown(ipc.Target{FD: fd}, uid, gid) })
}

func (f *File) SetDeadline(t time.Time) error {
	return f.setDeadline((*os.File).SetDeadline, t, true, true)
}

func (f *File) SetReadDeadline(t time.Time) error {
	return f.setDeadline((*os.File).SetReadDeadline, t, true, false)
}

func (f *File) SetWriteDeadline(t time.Time) error {
	return f.setDeadline((*os.File).SetWriteDeadline, t, false, true)
}

func (f *File) setDeadline(real func(*os.File, time.Time) error, t time.Time, reads, writes bool) error {
	if f == nil {
		return ErrInvalid
	}
	if host := f.host(); host != nil {
		return real(host, t)
	}
	if f.blocked {
		sys.Refuse(f.model.Thread(), "a deadline on a file whose Fd has been taken does not work, and is not modelled")
	}
	if !f.polled {
		return ErrNoDeadline
	}
	return f.model.SetDeadline(t, reads, writes)
}
