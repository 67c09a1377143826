package hook

import "github.com/vscheck/vscheck/internal/hook/self"

// A diversion is what a thread calls in place of a function of the standard library.
type diversion struct {
	f       any
	settled bool
}

var diversions = map[string]diversion{}

// Divert has threads call f in place of an exported function, such as
// "time.Now", or a method, such as "time.Timer.Stop". A method's receiver is
// f's first parameter. The rewriter reads these names too, so call it from an init function.
//
// A package that calls the function as it is initialised is initialised in the model, in every execution.
func Divert(name string, f any) { diversions[name] = diversion{f, false} }

// DivertSettled is [Divert] for a function whose real result, got as a package is initialised, serves every execution.
func DivertSettled(name string, f any) { diversions[name] = diversion{f, true} }

// Diversions lists the names of the diverted functions, in no order.
func Diversions() (names []string) {
	for name := range diversions {
		names = append(names, name)
	}
	return names
}

// A Slot stands in a diverted function, and remembers its diversion.
type Slot struct {
	Name string
	f    any
}

// Settled reports whether the function was diverted by [DivertSettled].
func (s *Slot) Settled() bool { return diversions[s.Name].settled }

// Trail lists the diverted functions that have been called for real, to initialise packages.
var Trail []*Slot

var bypassed bool

// Bypass lets the thread's next call of a diverted function be the real one. What that calls in turn is diverted.
//
//go:norace
func Bypass() { bypassed = true }

// Diversion returns what the caller is to call in place of the slot's function, or nil.
//
//go:norace
func (s *Slot) Diversion() any {
	switch {
	case !IsThread():
		// The runtime's timers read the clock on a system stack, where Outsider must not run.
		if s.Name != "time.Now" {
			Active()
		}
		if self.ID() == aside && (len(Trail) == 0 || Trail[len(Trail)-1] != s) {
			Trail = append(Trail, s)
		}
		return nil
	case bypassed:
		bypassed = false
		return nil
	case s.f == nil:
		s.f = diversions[s.Name].f
	}
	return s.f
}

// Refuse ends the search without a verdict, at the user's line. Only a thread may call it, and it does not return.
var Refuse func(reason string)

// Forbid refuses what the model lacks, if the caller is a thread. It may be on a system stack.
func Forbid(reason string) {
	if IsThread() {
		Refuse(reason)
	}
}
