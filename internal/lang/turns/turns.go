// Package turns numbers the keys of maps in the order of their insertion. All
// threads share its table, so unlike package lang it is hidden from the race detector.
package turns

import (
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
)

// An Insertion is a key in a map, or with no map in any.
type Insertion struct {
	Map unsafe.Pointer
	Key any
}

var (
	turns = map[Insertion]uint64{}
	last  uint64
)

// Take gives an insertion the next turn, unless it has one or its key equals nothing. It reports whether it has done so.
func Take(i Insertion) (taken bool) {
	hook.Privately(func() {
		if same := i; turns[i] == 0 && i == same {
			last++
			turns[i], taken = last, true
		}
	})
	return taken
}

// Of returns an insertion's turn, or 0.
func Of(i Insertion) (turn uint64) {
	hook.Privately(func() { turn = turns[i] })
	return turn
}

// Forget takes their turns from some insertions, and empties the list.
func Forget(list []Insertion) []Insertion {
	if len(list) > 0 {
		hook.Privately(func() {
			for _, i := range list {
				delete(turns, i)
			}
		})
	}
	clear(list)
	return list[:0]
}
