//go:build go1.21

package language

import (
	"sync"
	"testing"
)

// Before Go 1.22, the iterations share their variables.
// want: assertion
func TestSharedVariableOfARange(t *testing.T) {
	c, seen := make(chan int, 2), make(chan int, 2)
	c <- 1
	c <- 2
	close(c)
	begin := make(chan bool)
	for v := range c {
		go func() { <-begin; seen <- v }()
	}
	close(begin)
	if <-seen == <-seen {
		t.Error("both saw the same value") // at
	}
}

// want: verified
func TestCopiedVariablesOfARange(t *testing.T) {
	var wg sync.WaitGroup
	var sum [3]int
	addresses := map[*int]bool{}
	for k, v := range map[int]int{1: 10, 2: 20} {
		addresses[&k], addresses[&v] = true, true
		k, v := k, v
		wg.Add(1)
		go func() { defer wg.Done(); sum[k] = v }()
	}
	wg.Wait()
	expect(t, []any{sum, len(addresses)}, "[[0 10 20] 2]")
}
