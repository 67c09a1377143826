package lang

import (
	"slices"

	"github.com/vscheck/vscheck/internal/hook"
)

// Package variables start afresh by running their initialisers and init
// functions again. That is done only for a package whose variables the last
// execution has used. Packages that use each other's as they are initialised, as
// a driver does with its registry, are a group, and start afresh together.

// A unit is a rewritten package.
type unit struct {
	path   string
	reset  func()
	group  *unit // leads to the one that stands for the group
	lively bool  // initialising it starts goroutines or uses the model, so each execution does that in steps
	used   bool
	calls  []*hook.Slot // made by its first initialisation
	keys   []insertion  // made by its last
}

var (
	units        []*unit // in the order of initialisation
	initialising *unit   // for the first time
	uses         []*Use  // since the last restart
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
func (u *Use) Note() bool {
	if !u.noted {
		u.note()
	}
	return true
}

//go:norace
func (u *Use) note() {
	if hook.Alone() {
		u.noted, uses = true, append(uses, u)
	}
}

// takeUses visits the packages that have been used since it was last called.
func takeUses(visit func(*unit)) {
	for _, u := range uses {
		if u.noted = false; u.unit == nil {
			u.unit = unitOf(u.Path)
		}
		if u.unit != nil {
			visit(u.unit)
		}
	}
	uses = uses[:0]
}

// Begin is the first thing that a package does as it is initialised.
func Begin(path string) bool {
	initialising, hook.Trail = &unit{path: path}, nil
	units = append(units, initialising)
	return true
}

// End is the last, and gives the function that does it all again. The package's
// initialisers have used the variables of the others, without a function that says so.
// With test files it is called a second time.
func End(reset func(), others ...string) {
	u := initialising
	u.reset, u.calls, u.keys = reset, append(u.calls, hook.Trail...), append(u.keys, fresh...)
	hook.Trail, fresh = nil, nil
	join := func(other *unit) {
		if other != nil && other.leader() != u.leader() {
			other.leader().group = u.leader()
		}
	}
	takeUses(join)
	for _, path := range others {
		join(unitOf(path))
	}
}

// Restart gives the packages their initial state. The first thread of each execution calls it first.
func Restart() {
	if initialising != nil {
		initialising = nil
		for _, u := range units {
			if u.lively || slices.ContainsFunc(u.calls, func(s *hook.Slot) bool { return !s.Settled() }) {
				u.leader().lively = true
			}
		}
	}
	fresh = forget(fresh)
	takeUses(func(u *unit) { u.leader().used = true })
	for _, u := range units {
		switch leader := u.leader(); {
		case u.reset == nil:
		case leader.lively:
			u.keys = forget(u.keys)
			u.reset()
		case leader.used:
			ours := fresh
			fresh = forget(u.keys)
			hook.Aside(u.reset)
			u.keys, fresh, hook.Trail = fresh, ours, nil
		}
	}
	// A goroutine that a lively package has started may have used others by now.
	lively := false
	for _, u := range units {
		u.used, lively = false, lively || u.lively
	}
	if !lively {
		takeUses(func(*unit) {})
	}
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
