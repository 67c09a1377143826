package language

import (
	_ "embed"
	"errors"
	flags "flag"
	"strings"
	"sync"
	"testing"

	_ "suite/language/plugin"
	"suite/language/registry"
)

var (
	total        = first + second // initialised after both
	first, later = record(1), "unchanged"
	second       = record(2)
	recorded     []int
	next         = counter()
	expensive    = sync.OnceValue(func() int { return record(3) })
	tokens       = filled(2)
	table        = [...]int{1, 2}
	errMissing   = registry.ErrMissing
	verbose      = flags.Bool("wordy", false, "")
	held         sync.Mutex

	//go:embed state_test.go
	source string
)

func record(n int) int { recorded = append(recorded, n); return n }

func counter() func() int {
	n := 0
	return func() int { n++; return n }
}

func filled(n int) chan int {
	c := make(chan int, n)
	for i := range n {
		c <- i
	}
	return c
}

func init() { record(4) }

// want: verified executions=2
func TestVariablesStartAfresh(t *testing.T) {
	contend(2)
	expect(t, []any{total, later, next(), expensive(), <-tokens, table, *verbose, held.TryLock()}, "[3 unchanged 1 3 0 [1 2] false true]")
	expect(t, recorded, "[1 2 4 3]")
	expect(t, strings.HasPrefix(source, "package"), "true")
	later, table[1] = "changed", 0
	expect(t, flags.Set("wordy", "true"), "<nil>")
}

// want: verified executions=2
func TestRegistrationsAreMadeOnce(t *testing.T) {
	contend(2)
	count, _ := registry.Count("plugin")
	_, err := registry.Count("other")
	expect(t, []any{count, errors.Is(err, errMissing), registry.Limit}, "[11 true 3]")
	registry.Limit++
}
