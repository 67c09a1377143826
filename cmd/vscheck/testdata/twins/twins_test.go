// Package twins has each program twice: as an ordinary test, and as a harness.
package twins

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vscheck/vscheck/vs"
)

const threads, rounds = 4, 3

// together runs the rounds of each thread, and then last, while it waits for them.
func together(round, last func()) {
	var wg sync.WaitGroup
	for range threads {
		wg.Go(func() {
			for range rounds {
				round()
			}
		})
	}
	last()
	wg.Wait()
}

func togetherInHarness(round, last func()) {
	var all [threads]vs.Thread
	for i := range all {
		all[i] = vs.Go("worker", func() {
			for range rounds {
				round()
			}
		})
	}
	last()
	for _, thread := range all {
		thread.Join()
	}
}

func forEachRound(f func()) func() {
	return func() {
		for range threads * rounds {
			f()
		}
	}
}

func TestMutex(t *testing.T) {
	var mu sync.Mutex
	count := 0
	together(func() { mu.Lock(); count++; mu.Unlock() }, func() {})
}

func TestMutexHarness(t *testing.T) {
	vs.Check(t, func() {
		mu, count := vs.NewMutex("mu"), 0
		togetherInHarness(func() { mu.Lock(); count++; mu.Unlock() }, func() {})
	})
}

func TestAtomic(t *testing.T) {
	var count atomic.Int64
	together(func() { count.Add(1) }, func() {})
}

func TestAtomicHarness(t *testing.T) {
	vs.Check(t, func() {
		count := vs.NewAtomic("count", 0)
		togetherInHarness(func() { count.Add(1) }, func() {})
	})
}

func TestChannel(t *testing.T) {
	c := make(chan int, 2)
	together(func() { c <- 1 }, forEachRound(func() { <-c }))
}

func TestChannelHarness(t *testing.T) {
	vs.Check(t, func() {
		c := vs.NewQueue[int]("c", 2)
		togetherInHarness(func() { c.Send(1) }, forEachRound(func() { c.Recv() }))
	})
}

func TestSelect(t *testing.T) {
	c, quit := make(chan int, 2), make(chan int, 1)
	together(func() { c <- 1 }, forEachRound(func() {
		select {
		case <-c:
		case <-quit:
		}
	}))
}

func TestSelectHarness(t *testing.T) {
	vs.Check(t, func() {
		c, quit := vs.NewQueue[int]("c", 2), vs.NewQueue[int]("quit", 1)
		var v int
		togetherInHarness(func() { c.Send(1) }, forEachRound(func() { vs.Select(c.RecvCase(&v), quit.RecvCase(&v)) }))
	})
}
