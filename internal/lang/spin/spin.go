// Package spin is what a rewritten loop calls, so that the model can tell when it is a busy wait.
package spin

import "github.com/vscheck/vscheck/internal/hook"

// Effects are what a round of a loop may have done to the state that outlives it, apart from its steps.
type Effects uint8

const (
	// Trusts is for a call of a context's method, which is taken to change nothing.
	Trusts Effects = 1 << iota
	// Tallies is for a change of a variable that does not bear on the loop.
	Tallies
	// Doubts is for what may have changed anything.
	Doubts
	// Advances is for a step towards the loop's end, such as a try that is counted.
	Advances
)

// EndsAlone is the assumption of a search that has gone through a loop's rounds in one
// step, and seen it end with no other thread's help. One with more patience can do without.
const EndsAlone = "a loop that ends by itself was taken for a busy wait: no other goroutine moves between its later rounds"

// A Loop is one run of a for statement. It begins as zero.
type Loop struct {
	Effects Effects // of the round in hand
	// The rest is the model's.
	Began  Count  // as that round began
	Run    int32  // tells it from the other runs of loops in the execution
	Thread int32  // that has begun the round
	Streak int32  // how many rounds in a row have been alike, and in vain
	Digest uint32 // of what those have seen
}

// A Count is how much a thread has done.
type Count struct {
	Steps   int32
	Idle    int32 // the steps that were in vain rounds
	Changes int32 // the steps that no vain round can have
	Yields  int32
	Looks   int32
	Passes  int32 // of idle time
}

// Model ends a round and begins the next, and may wait in between. Only a thread calls it. The loop
// is copied so that it can stay on the stack.
var Model func(Loop) Loop

// Round is called at one point of each round, with the effects that every round has. It returns true, to stand in a condition.
func (l *Loop) Round(effects Effects) bool {
	if hook.IsThread() {
		l.Effects |= effects
		*l = Model(*l)
	}
	return true
}
