package syscall

import (
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/internal/sys"
)

// An FdSet has a bit for each descriptor.
type FdSet struct{ Bits [16]int64 }

func (s *FdSet) has(fd int) bool { return s != nil && s.Bits[fd/64]>>(fd%64)&1 != 0 }

// A Timeval is a length of time.
type Timeval struct{ Sec, Usec int64 }

// NsecToTimeval rounds nanoseconds up to a Timeval.
func NsecToTimeval(nsec int64) Timeval {
	usec := (nsec + 999) / 1000
	return Timeval{usec / 1e6, usec % 1e6}
}

// Nano returns the time in nanoseconds.
func (tv *Timeval) Nano() int64 { return tv.Sec*1e9 + tv.Usec*1e3 }

// Select is select(2). As on Linux, it leaves in timeout the time that was left.
// The model has no urgent data, so no descriptor is ever exceptional.
func Select(nfd int, r, w, e *FdSet, timeout *Timeval) (int, error) {
	t := ipc.Current()
	switch {
	case t == nil:
		return host().selects(nfd, r, w, e, timeout)
	case nfd < 0 || timeout != nil && (timeout.Sec < 0 || timeout.Usec < 0):
		return -1, EINVAL
	}
	var watches []ipc.Watch
	for fd := range min(nfd, ipc.MaxDescriptors) {
		for i, set := range [...]*FdSet{r, w} {
			if set.has(fd) {
				watches = append(watches, ipc.Watch{Number: fd, Writing: i == 1})
			}
		}
	}
	deadline := ipc.Never
	if timeout != nil && timeout.Sec < 1<<32 {
		deadline = sys.After(t, time.Duration(timeout.Nano()))
	}
	t.AwaitReady(watches, deadline)
	t.MayFail()
	met, err := sys.Answer[[]ipc.Watch](t)
	if err != nil {
		return -1, err
	}
	for _, set := range [...]*FdSet{r, w, e} {
		if set != nil {
			*set = FdSet{}
		}
	}
	for _, watch := range met {
		set := r
		if watch.Writing {
			set = w
		}
		set.Bits[watch.Number/64] |= 1 << (watch.Number % 64)
	}
	if deadline != ipc.Never {
		*timeout = NsecToTimeval(int64(max(0, deadline-t.Kernel().LastTime())))
	}
	return len(met), nil
}
