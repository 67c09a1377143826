// Package hook tells rewritten code whether it runs as a thread of the model.
// The checker shares the standard library with the code under inspection, and
// its own goroutines get the real thing. Almost every package may come to import
// this one, so it imports next to nothing.
package hook

import "github.com/vscheck/vscheck/internal/hook/self"

var (
	running uintptr     // the thread whose local code has the processor, or 0
	aside   = self.ID() // the goroutine that initialises packages for real, or 0
)

// Outsider, if set, is called by [Active] on a goroutine that is no thread and initialises nothing.
var Outsider func()

// Delegate is the model's side of [Privately].
var Delegate func(f func())

// Active reports whether the caller is a thread of the model.
//
//go:norace
func Active() bool {
	id := self.ID()
	if id != running && id != aside && Outsider != nil {
		Outsider()
	}
	return id == running
}

// IsThread is [Active] with no call of [Outsider].
//
//go:norace
func IsThread() bool { return self.ID() == running }

// Alone reports whether the caller is a thread or initialises packages. Only one goroutine at a time is either.
//
//go:norace
func Alone() bool {
	id := self.ID()
	return id == running || id == aside
}

// Enter makes the caller the running thread.
//
//go:norace
func Enter() { running = self.ID() }

// Leave leaves no thread running, and returns the [self.ID] of the one that was.
//
//go:norace
func Leave() (id uintptr) {
	id, running = running, 0
	return id
}

// Initialised tells that the program's packages have been initialised.
func Initialised() { aside, Trail = 0, nil }

// Aside lets the running thread call f on the real thing. No step may be taken there.
//
//go:norace
func Aside(f func()) {
	aside = Leave()
	defer comeBack()
	f()
}

//go:norace
func comeBack() { running, aside = aside, 0 }
