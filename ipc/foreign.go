package ipc

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/hook/self"
)

// The scheduler controls only the threads that it created. A goroutine from a go
// statement, or one that an earlier check left spinning, must not be taken for the running thread.

// A stray is a goroutine that a check has given up on.
type stray struct {
	self uintptr
	id   string // in a dump of the stacks
}

var strays atomic.Pointer[[]stray]

func knownStrays() []stray {
	if known := strays.Load(); known != nil {
		return *known
	}
	return nil
}

// serveFunction is at the bottom of every thread's stack.
var serveFunction = module + "/ipc.(*coroutine).serve"

// reportForeigner stops the calling goroutine for good. Unless that is a stray, it leaves the rest to the watchdog.
func (g *goroutines) reportForeigner() {
	if id := self.ID(); !slices.ContainsFunc(knownStrays(), func(s stray) bool { return s.self == id }) {
		site := userSite()
		g.foreigner.CompareAndSwap(nil, &site)
	}
	select {}
}

// RunsUserCode reports whether the calling goroutine has a function of the user's on its stack.
func RunsUserCode() bool { return userSite() != "" }

// Strayed reports whether a search in this process has given up on a thread, which cannot be stopped.
func Strayed() bool { return strays.Load() != nil }

// goroutineID takes the number from the first line of a goroutine's stack.
func goroutineID(stack string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(stack, "goroutine "), " ")
	return id
}

// isSuspended tells from the lines of its stack whether a coroutine is waiting to be resumed.
func isSuspended(lines []string) bool {
	if hook.Racing {
		return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "(*coroutine).suspendUnseen(") })
	}
	return strings.Contains(lines[0], "[coroutine")
}

// markStray finds the thread that is not giving the processor back, adds it to
// the strays, and returns the user's line at which it is.
func markStray() (site string) {
	known, thread := slices.Clone(knownStrays()), hook.Leave()
	dump := make([]byte, 16<<20)
	for stack := range bytes.SplitSeq(dump[:runtime.Stack(dump, true)], []byte("\n\n")) {
		lines := strings.Split(string(stack), "\n")
		id := goroutineID(lines[0])
		if isSuspended(lines) || !bytes.Contains(stack, []byte(serveFunction)) ||
			slices.ContainsFunc(known, func(s stray) bool { return s.id == id }) {
			continue
		}
		known = append(known, stray{thread, id})
		for i := 1; i+1 < len(lines) && site == ""; i += 2 {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
			if isUsers(lines[i], place[:max(0, strings.LastIndexByte(place, ':'))]) {
				site = place
			}
		}
	}
	strays.Store(&known)
	return site
}
