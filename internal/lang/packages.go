package lang

import (
	"cmp"
	"slices"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/lang/turns"
)

// Package variables start afresh by running their initialisers and init
// functions again. That is done only for a package whose variables the last
// execution has used. Packages that use each other's as they are initialised, as
// a driver does with its registry, are a group, and start afresh together.

// A unit is a rewritten package.
type unit struct {
	path   string
	reset  func()
	group  *unit             // leads to the one that stands for the group
	lively bool              // initialising it starts goroutines or uses the model, so each execution does that in steps
	stale  uint64            // the last restart before which its group was used
	calls  []*hook.Slot      // made by its first initialisation
	keys   []turns.Insertion // made by its last
}

var (
	units        []*unit // in the order of initialisation
	initialising *unit   // for the first time
	uses         []*Use  // since the last restart
	restarts     uint64
)

func unitOf(path string) *unit {
	for _, u := range units {
		if u.path == path {
			return u
		}
	}
	return nil
}

func (u *unit) leader() *unit {
	for u.group != nil {
		u = u.group
	}
	return u
}

// A Use is how the functions of one file tell that they use a package's variables.
type Use struct {
	Path  string
	unit  *unit
	noted bool
}

// Note is called on entry to such a function.
//
//go:norace
func (u *Use) Note() {
	if !u.noted {
		u.note()
	}
}

//go:norace
func (u *Use) note() {
	if hook.Alone() {
		u.noted, uses = true, append(uses, u)
	}
}

// takeUses visits the packages of the uses from this one on, and forgets those.
func takeUses(from int, visit func(*unit)) {
	for _, u := range uses[from:] {
		if u.noted = false; u.unit == nil {
			u.unit = cmp.Or(unitOf(u.Path), &unit{})
		}
		visit(u.unit)
	}
	uses = uses[:from]
}

// join puts a package into the group of the one that is being initialised.
func join(other *unit) {
	if other != nil && other.reset != nil && other.leader() != initialising.leader() {
		other.leader().group = initialising.leader()
	}
}

// Begin is the first thing that a package does as it is initialised. With test files it is called twice, as is [End].
func Begin(path string) bool {
	if initialising != nil {
		if initialising.path == path {
			return true
		}
		takeUses(0, join) // files that import "C" are initialised after the end
	}
	initialising, hook.Trail = &unit{path: path}, nil
	units = append(units, initialising)
	return true
}

// End is the last, and gives the function that does it all again. The package's
// initialisers have used the variables of the others, with no function to say so.
func End(reset func(), others ...string) {
	u := initialising
	u.reset, u.calls, u.keys = reset, append(u.calls, hook.Trail...), append(u.keys, fresh...)
	hook.Trail, fresh = nil, nil
	takeUses(0, join)
	for _, path := range others {
		join(unitOf(path))
	}
}

// Restart gives the packages their initial state. The first thread of each execution calls it first.
func Restart() {
	if initialising != nil {
		takeUses(0, join)
		initialising = nil
		for _, u := range units {
			if u.lively || slices.ContainsFunc(u.calls, func(s *hook.Slot) bool { return !s.Settled() }) {
				u.leader().lively = true
			}
		}
	}
	giveBack()
	fresh = turns.Forget(fresh)
	restarts++
	takeUses(0, func(u *unit) { u.leader().stale = restarts })
	for _, u := range units {
		if leader := u.leader(); leader.lively {
			u.keys = turns.Forget(u.keys)
			u.reset()
		} else if leader.stale == restarts {
			u.resetAside()
		}
	}
}

func (u *unit) resetAside() {
	ours, before := fresh, len(uses)
	fresh = turns.Forget(u.keys)
	hook.Aside(u.reset)
	u.keys, fresh, hook.Trail = fresh, ours, nil
	takeUses(before, func(*unit) {})
}

// Zero gives a variable its zero value.
func Zero[T any](variable *T) {
	var zero T
	*variable = zero
}

// Keep returns a function that gives a variable the value that it has now.
func Keep[T any](variable *T) func() {
	value := *variable
	return func() { *variable = value }
}

// A loan is a variable that the execution may have set, of a package that does not start afresh.
type loan struct {
	variable any
	restore  func()
}

var loans []loan

// Borrow returns its argument, and has the variable put back before the next execution.
//
//go:norace
func Borrow[T any](variable *T) *T {
	if !hook.IsThread() {
		return variable
	}
	for _, l := range loans {
		if l.variable == any(variable) {
			return variable
		}
	}
	value := *variable
	loans = append(loans, loan{variable, func() { *variable = value }})
	return variable
}

//go:norace
func giveBack() {
	for _, l := range loans {
		l.restore()
	}
	loans = nil
}
