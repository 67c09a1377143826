// Package runtime has what rewritten code gets in place of some functions of
// Go's runtime: those that would show the checker, or the machine that it runs on.
//
// Rewritten io and context may import it, so it must not import them.
package runtime

import (
	"runtime"

	"github.com/vscheck/vscheck/internal/hook"
)

// Model is the model's side of this package. Only a thread calls it.
var Model interface {
	Assume(assumption string)
	// Goroutines counts the goroutines, and Stacks dumps the caller's or all.
	Goroutines() int
	Stacks(all bool) string
	// Collect and Finalize tell that the thread has asked for a collection, or left something for one to do.
	Collect()
	Finalize(function string, object any)
	// Measure tells that the thread has been given figures that mean nothing.
	Measure(function string)
}

// Yield is Gosched for a thread.
var Yield func()

func Gosched() {
	if hook.Active() {
		Yield()
	} else {
		runtime.Gosched()
	}
}

// processors is fixed, so that a trace replays on another machine. Pools are
// often that large, and two workers are the fewest that can get in each other's way.
const (
	processors       = 2
	assumeProcessors = "a machine with 2 processors"
)

// The limit that GOMAXPROCS gives, and the one that each execution begins with. It limits nothing.
var limit, firstLimit = processors, processors

// Restart is called as an execution begins.
func Restart() { limit = firstLimit }

func NumCPU() int {
	if hook.Active() {
		Model.Assume(assumeProcessors)
	}
	return processors
}

func GOMAXPROCS(n int) (before int) {
	if before = limit; n <= 0 {
		NumCPU()
	} else if limit = n; !hook.Active() {
		firstLimit = n
	}
	return before
}

func SetDefaultGOMAXPROCS() { GOMAXPROCS(processors) }

// LockOSThread does nothing: all threads share one, and may not change its state.
func LockOSThread()   {}
func UnlockOSThread() {}

func NumGoroutine() int {
	if hook.Active() {
		return Model.Goroutines()
	}
	return 1
}

func Stack(buf []byte, all bool) int {
	if hook.Active() {
		return copy(buf, Model.Stacks(all))
	}
	return runtime.Stack(buf, false)
}

// Frames knows the foot of a thread's stack, which is the checker's.
var Frames interface {
	MayBeFoot(pc uintptr) bool
	// ReplaceFoot gives a whole stack the foot that it would have under go test.
	ReplaceFoot(stack []uintptr) []uintptr
}

func Callers(skip int, pcs []uintptr) int {
	skip = max(skip, 0)
	n := runtime.Callers(skip+1, pcs)
	if !hook.Active() || n == len(pcs) && (n == 0 || !Frames.MayBeFoot(pcs[n-1])) {
		return n
	}
	var stack []uintptr
	for size := 32; len(stack) == cap(stack); size *= 4 {
		stack = make([]uintptr, size)
		stack = stack[:runtime.Callers(1, stack)]
	}
	stack = Frames.ReplaceFoot(stack)
	return copy(pcs, stack[min(skip, len(stack)):])
}

// early is a function that has left something for a collection to do as a package was initialised, off the model.
var early string

// GC collects nothing, and so no finalizer or cleanup is ever run.
func GC() {
	if hook.Active() {
		if Model.Collect(); early != "" {
			Model.Finalize(early, nil)
		}
	}
}

func finalize(function string, object any) {
	if hook.Active() {
		Model.Finalize(function, object)
	} else if hook.Alone() {
		early = function
	}
}

func SetFinalizer(object, finalizer any) {
	if finalizer != nil {
		finalize("runtime.SetFinalizer", object)
	}
}

func AddCleanup[T, S any](object *T, _ func(S), _ S) runtime.Cleanup {
	finalize("runtime.AddCleanup", object)
	return runtime.Cleanup{}
}

// ReadMemStats gives zeros, since the heap is also the checker's.
func ReadMemStats(stats *runtime.MemStats) {
	if *stats = (runtime.MemStats{}); hook.Active() {
		Model.Measure("runtime.ReadMemStats")
	}
}
