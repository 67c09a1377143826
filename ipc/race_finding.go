package ipc

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// This file makes findings of the race detector's reports, and runs only if [hook.Racing].

const (
	assumeDetector  = "Go's race detector: it remembers four accesses to a word, and a goroutine's last million"
	assumeFewRacers = "few goroutines: among hundreds, the race detector takes some for ordered"
)

// ChecksRaces reports whether Go's race detector judges the body's accesses.
func (*goBody) ChecksRaces() bool { return hook.Racing }

// mostRemembered bounds [raceCheck.found].
const mostRemembered = 10_000

func (r *raceCheck) take(c scheduler.Choice) {
	r.steps++
	r.history = (r.history + 1 + uint64(c.Thread)<<32 + uint64(uint32(c.Alternative))) * 0x9e3779b97f4a7c15
	r.history ^= r.history >> 29
}

// checkRaces follows a step of the body. Unless that has failed, its first race is its finding, and the thread goes on.
func (b *goBody) checkRaces() {
	k, r := b.thread.kernel, &b.owner.races
	b.coroutine.lastStep = r.steps - 1
	if b.thread.steps == 1 && b.thread.number > 0 {
		if k.Assume(assumeDetector); r.made > mostRacers {
			k.Assume(assumeFewRacers)
		}
	}
	reports, err := raceLog.news()
	if err != nil {
		k.Refuse(err)
	}
	race := r.found[r.history]
	for _, report := range reports {
		if report.now.isProgramsOwn() || report.before.isProgramsOwn() {
			r.blinded = append(r.blinded, report.now.address&^7)
			if race == nil {
				race = b.judge(report)
			}
		}
	}
	if race == nil || k.effect.Failure != nil {
		return
	}
	if r.found == nil || len(r.found) > mostRemembered {
		r.found = map[uint64]*scheduler.Finding{}
	}
	r.found[r.history], k.effect.Failure = race, race
	if k.onFailure != nil {
		k.onFailure(b.thread)
	}
}

// judge returns the finding of a report, if that is about the body and another thread of this execution.
func (b *goBody) judge(report raceReport) *scheduler.Finding {
	if !report.now.isPulled() && b.coroutine.raceID() != report.now.goroutine {
		return nil
	}
	if report.before.isPulled() {
		return b.describeRace("a sequence under iter.Pull", report)
	}
	for _, rival := range b.owner.bodies.inUse() {
		if c := rival.coroutine; c != nil && c.raceID() == report.before.goroutine {
			f := b.describeRace(rival.thread.Name(), report)
			f.Accesses = []scheduler.Access{rival.access(report.before), b.access(report.now)}
			f.Accesses[0].OrEarlier = c.firstStep < c.lastStep
			return f
		}
	}
	return nil
}

func (b *goBody) describeRace(rival string, report raceReport) *scheduler.Finding {
	at, _ := report.now.site()
	if !report.now.hasUsersFrame() && report.before.hasUsersFrame() {
		at, _ = report.before.site()
	}
	message := fmt.Sprintf("nothing orders the %s and the %s", report.before.by(rival), report.now.by(b.thread.Name()))
	return &scheduler.Finding{Kind: scheduler.Race, Message: message, At: at, Thread: b.thread.id()}
}

func (b *goBody) access(a raceAccess) scheduler.Access {
	site, _ := a.site()
	return scheduler.Access{Thread: b.thread.id(), Step: int(b.coroutine.lastStep), Op: a.op, At: site}
}

// by puts an access into words.
func (a raceAccess) by(thread string) string {
	switch site, callee := a.site(); {
	case !a.hasUsersFrame():
		return fmt.Sprintf("%s by %s (in the standard library)", a.op, thread)
	case callee != "":
		return fmt.Sprintf("%s by %s (%s, in %s)", a.op, thread, baseSite(site), callee)
	default:
		return fmt.Sprintf("%s by %s (%s)", a.op, thread, baseSite(site))
	}
}

// raceID returns the number that reports give to the coroutine. The only way to learn it is to race with it.
func (c *coroutine) raceID() int {
	if c.id != 0 {
		return c.id
	}
	word := unsafe.Pointer(new(uint64))
	c.do(func() { hook.Write(word) })
	hook.Release(word) // the caller may have lost its clock to the coroutine, and so gets another
	hook.Write(word)
	reports, _ := raceLog.news() // an error would have shown by now
	for _, report := range reports {
		if report.now.address == uintptr(word) {
			c.id = report.before.goroutine
		}
	}
	return c.id
}

// onBehalf has the checker's functions whose accesses are the program's.
var onBehalf = []string{"ipc.(*goBody).run", "hook.Read", "hook.Write", "lang.RangeMap", "lang.(*MapRange", "standin/atomic."}

// isProgramsOwn tells the program's accesses from those that the runtime and the library make for the checker.
func (a raceAccess) isProgramsOwn() bool {
	for _, f := range a.frames {
		if f.isUsers() {
			break
		}
		if name, ours := checkersName(f.function); ours {
			return slices.ContainsFunc(onBehalf, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		}
	}
	return true
}

func (f raceFrame) isUsers() bool { return isUsers(f.function, f.file) }

func (a raceAccess) hasUsersFrame() bool { return slices.ContainsFunc(a.frames, raceFrame.isUsers) }

// isPulled tells an access by the goroutine that iter.Pull lends to a thread.
func (a raceAccess) isPulled() bool {
	return slices.ContainsFunc(a.frames, func(f raceFrame) bool { return strings.HasPrefix(f.function, "iter.Pull") })
}

// checkersName tells whether a function is the checker's, and shortens its name.
func checkersName(function string) (name string, ours bool) {
	name, ours = strings.CutPrefix(function, module+"/")
	return strings.TrimPrefix(name, "internal/"), ours || strings.HasPrefix(function, "testing.")
}

// site returns the innermost of the user's lines, or else the innermost of all; and the library's function that it calls.
func (a raceAccess) site() (site, callee string) {
	if len(a.frames) == 0 {
		return "", ""
	}
	i := max(0, slices.IndexFunc(a.frames, raceFrame.isUsers))
	if i > 0 {
		callee = a.frames[i-1].function
	}
	switch _, ours := checkersName(callee); {
	case strings.HasPrefix(a.frames[0].function, "runtime.map"):
		callee = "a map"
	case ours || strings.HasPrefix(callee, "runtime."):
		callee = ""
	}
	return a.frames[i].file + ":" + a.frames[i].line, callee
}
