package vs

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/vscheck/vscheck/ipc"
)

// A Shared is a variable in memory that processes share, as after mmap. Each
// Load and Store is one step. A value must not be changed once it has been stored.
//
// The detector toctou reports a thread that loads it in two places, with no
// synchronisation in between, while another process changes it. A flag that is
// polled belongs in an [Atomic].
type Shared[T any] struct {
	binding
	name    string
	initial T
	values  []T // the distinct ones of this execution
	current int
	space   ipc.Space
}

// NewShared returns a shared variable with this value.
func NewShared[T any](name string, value T) *Shared[T] { return &Shared[T]{name: name, initial: value} }

// sharedMemory is a Shared as the kernel sees it: it holds the index of its value.
type sharedMemory[T any] Shared[T]

func (s *sharedMemory[T]) Peek(address uint64, size int) uint64 {
	return uint64(s.current) >> (8 * address) & (1<<(8*size) - 1)
}

func (s *sharedMemory[T]) Name(uint64) string       { return cmp.Or(s.name, "shared") }
func (s *sharedMemory[T]) Show(index uint64) string { return ipc.Plainly(s.values[index]) }

func (s *Shared[T]) await(writes bool) {
	t := current()
	if s.expired(t) {
		s.values, s.current = []T{s.initial}, 0
		t.Kernel().InitSharedVariable(&s.space, (*sharedMemory[T])(s))
	}
	t.AccessSharedVariable(&s.space, writes)
	t.Park()
}

// Load returns the value.
func (s *Shared[T]) Load() T {
	s.await(false)
	return s.values[s.current]
}

// Store sets the value.
func (s *Shared[T]) Store(value T) {
	s.await(true)
	if s.current = slices.IndexFunc(s.values, func(old T) bool { return reflect.DeepEqual(old, value) }); s.current < 0 {
		s.current, s.values = len(s.values), append(s.values, value)
	}
	s.values[s.current] = value
}
