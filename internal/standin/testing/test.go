package testing

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A T is a test. Its zero value records failures, and reports none.
type T struct {
	common
	filter *filter

	names    []usedName // of its subtests
	waiting  []*T       // its parallel subtests
	parallel bool
	serial   bool // it has changed what the whole process shares
	bubble   bool // it is the test inside synctest.Test
	aborted  bool // it has called FailNow or SkipNow on a parent
}

type usedName struct {
	name  string
	times int
}

// newT returns a test that the current thread is about to run.
func newT(parent *T, name string, f *filter) *T {
	t := &T{filter: f}
	t.name, t.parent, t.thread, t.judged = name, parent, ipc.Current(), parent == nil || parent.judged
	t.life, t.state = t.thread.NewSubject(name), t.thread.NewSubject(name)
	t.context, t.cancel = context.WithCancel(context.Background())
	return t
}

// nest runs the test on a goroutine of its own, until it ends or calls Parallel.
func (t *T) nest(f func(*T)) {
	hook.Release(unsafe.Pointer(&t.thread))
	thread := t.thread
	thread.Nest(t.name, func() {
		hook.Acquire(unsafe.Pointer(&t.thread))
		t.run(f)
	})
	thread.Park()
	hook.Acquire(unsafe.Pointer(&t.thread))
}

// run runs the test on this goroutine.
func (t *T) run(f func(*T)) {
	returned := false
	defer func() {
		// A panic is the finding, and cleanups could only get in its way.
		if returned || !ipc.Panicking() {
			t.finish()
		}
	}()
	f(t)
	returned, t.returned = true, true
}

// finish is what follows the test's function, whether that has returned or called Goexit.
func (t *T) finish() {
	if ipc.Current(); !t.returned { // Current does not return once the execution is over
		t.explainGoexit()
	}
	t.awaitSubtests()
	defer t.conclude()
	t.cleanUp()
}

func (t *T) explainGoexit() {
	for p := t.parent; p != nil && !t.parallel; p = p.parent {
		if p.returned {
			t.aborted = true
			t.Errorf("%s: subtest may have called FailNow on a parent test", unexpectedGoexit)
			return
		}
	}
	fail(scheduler.Crash, "panic: "+unexpectedGoexit, callers())
}

const unexpectedGoexit = "test executed panic(nil) or runtime.Goexit"

func (t *T) awaitSubtests() {
	if len(t.waiting) == 0 {
		return
	}
	hook.Release(unsafe.Pointer(&t.waiting))
	t.thread.OpenGate("release subtests of", t.life)
	t.thread.Park()
	// Several goroutines may have started them, in any order.
	slices.SortFunc(t.waiting, func(a, b *T) int { return cmp.Compare(a.life.ID, b.life.ID) })
	for _, sub := range t.waiting {
		t.thread.Join(sub.thread)
		t.thread.Park()
		hook.Acquire(unsafe.Pointer(&sub.thread))
	}
}

// conclude marks the test as done, in a step if a log by another goroutine would tell.
func (t *T) conclude() {
	if t.parent == nil || hook.Racing {
		t.alter("finish", t.life)
	}
	hook.Write(unsafe.Pointer(&t.done))
	t.done = true
	t.report()
	switch current.ran = current.ran || len(t.names) == 0; {
	case !t.judged || t.parent != nil:
	case t.skipped:
		t.thread.Kernel().Note(job.Skipped + t.lastWords())
	case !current.ran: // go test warns that there are no tests to run
		t.thread.Kernel().Note(job.Skipped + "none of its subtests is selected")
	}
	hook.Release(unsafe.Pointer(&t.thread))
}

// Run runs a subtest. Until it calls Parallel, it shares the caller's thread.
func (t *T) Run(name string, f func(t *T)) bool {
	switch {
	case t.bubble:
		panic("testing: t.Run called inside synctest bubble")
	case t.cleaning:
		panic("testing: t.Run called during t.Cleanup")
	}
	if name = t.subtestName(name); !t.filter.admits(name) {
		return true
	}
	sub := newT(t, name, t.filter)
	switch sub.nest(f); {
	case sub.parallel:
		sub.thread = ipc.Current().Child()
	case sub.aborted:
		runtime.Goexit()
	}
	return !sub.failed
}

func (t *T) subtestName(name string) string {
	name = printable(name)
	at := slices.IndexFunc(t.names, func(used usedName) bool { return used.name == name })
	if at < 0 {
		at, t.names = len(t.names), append(t.names, usedName{name: name})
	}
	if times := t.names[at].times; times > 0 || name == "" {
		name = fmt.Sprintf("%s#%02d", name, times)
	}
	if t.names[at].times++; t.name == "" {
		return name
	}
	return t.name + "/" + name
}

const parallelConflict = "testing: test using t.Setenv, t.Chdir, or cryptotest.SetGlobalRandom can not use t.Parallel"

// Parallel gives a subtest its own thread, which waits until the parent's function has returned.
// A top-level test has no other to run beside.
func (t *T) Parallel() {
	switch {
	case t.parallel:
		panic("testing: t.Parallel called multiple times")
	case t.bubble:
		panic("testing: t.Parallel called inside synctest bubble")
	case t.serial:
		panic(parallelConflict)
	}
	if t.parallel = true; t.parent == nil {
		return
	}
	caller := ipc.Current()
	if caller != t.thread {
		hook.Refuse("t.Parallel is modelled only on the goroutine that runs the test")
	}
	t.parent.waiting = append(t.parent.waiting, t)
	hook.Release(unsafe.Pointer(&t.thread))
	caller.Unnest(t.name)
	caller.Park()
	t.thread.PassGate("await", t.parent.life)
	t.thread.Park()
	hook.Acquire(unsafe.Pointer(&t.parent.waiting))
}

// Deadline is that of -test.timeout, on the model's clock. Where any timer may fire at once, a test had better set none for it.
func (t *T) Deadline() (deadline time.Time, ok bool) {
	if t.bubble {
		panic("testing: t.Deadline called inside synctest bubble")
	}
	if timeout <= 0 {
		return time.Time{}, false
	}
	return ipc.Epoch.Add(timeout).Local(), !target.AnyTimers
}

func (t *T) Setenv(key, value string) {
	checkParallel(t)
	t.common.Setenv(key, value)
}

func (t *T) Chdir(dir string) {
	checkParallel(t)
	t.common.Chdir(dir)
}

// checkParallel is also called by package testing/cryptotest.
//
//go:linkname checkParallel
func checkParallel(t *T) {
	for p := t; p != nil; p = p.parent {
		if p.parallel {
			panic(parallelConflict)
		}
	}
	t.serial = true
}
