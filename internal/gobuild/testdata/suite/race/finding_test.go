// Package race has data races, and twins that some edge of Go's memory model sets right.
package race

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// together runs functions at once, and waits for them.
func together(functions ...func()) {
	done := make(chan struct{}, len(functions))
	for _, f := range functions {
		go func() {
			f()
			done <- struct{}{}
		}()
	}
	for range functions {
		<-done
	}
}

//go:noinline
func use(any) {}

// want: verified model-only
// want --race: race
// want --race --keep-going: race
func TestCounter(t *testing.T) {
	count := 0
	add := func() { count++ } // at
	together(add, add)
}

// want --race: verified
func TestCounterUnderLock(t *testing.T) {
	var mu sync.Mutex
	count := 0
	add := func() {
		mu.Lock()
		count++
		mu.Unlock()
	}
	together(add, add)
}

// want --race: race
func TestOnlyOneScheduleRaces(t *testing.T) {
	var stage atomic.Int32
	count := 0
	together(func() {
		for range 3 {
			stage.Add(1)
		}
		count++ // at
	}, func() {
		if stage.Load() == 1 && stage.Load() == 2 && stage.Load() == 3 {
			count++ // at
		}
	})
}

var global int

// want --race: race
func TestGlobalWriteAndRead(t *testing.T) {
	together(func() { global = 1 }, func() { use(global) }) // at
}

// The detector drops the write in about half of the runs of this one execution.
// want --race: race
func TestGlobalThatIsReadMeanwhile(t *testing.T) {
	var mine, yours atomic.Int32
	together(func() {
		global = 1 // at
		mine.Add(1)
		use(global) // at
	}, func() {
		for range 4 {
			yours.Add(1)
		}
		use(global) // at
	})
}

// want --race: verified
func TestGlobalAcrossExecutions(t *testing.T) {
	var first atomic.Bool
	add := func() {
		if first.CompareAndSwap(false, true) {
			global++
		}
	}
	together(add, add, add)
}

// want --race: race
func TestMap(t *testing.T) {
	m := map[int]int{}
	together(func() { m[1] = 1 }, func() { m[2] = 2 }) // at
}

// want --race: race
func TestMapRange(t *testing.T) {
	m := map[int]int{1: 1}
	together(func() {
		m[2] = 2 // at
	}, func() {
		for key := range m { // at
			use(key)
		}
	})
}

// want --race: verified
func TestMapsOfTheirOwn(t *testing.T) {
	fill := func() {
		m := map[*int]bool{new(1): true}
		m[new(2)] = true
		for key := range m {
			use(key)
		}
	}
	together(fill, fill)
}

// want --race: race
func TestInsideTheLibrary(t *testing.T) {
	var b bytes.Buffer
	together(func() { b.WriteString("a") }, func() { fmt.Fprint(&b, 1) }) // at
}

// want --race: race
func TestFormattingOrdersNothing(t *testing.T) {
	count := 0
	add := func() {
		use(fmt.Sprint(1))
		count++ // at
		use(fmt.Sprint(2))
	}
	together(add, add)
}

// want --race: race
func TestPrintingOrdersNothing(t *testing.T) {
	count := 0
	add := func() {
		fmt.Println("before")
		count++ // at
		fmt.Println("after")
	}
	together(add, add)
}

// want --race: race
func TestFillingACacheOrdersNothing(t *testing.T) {
	type fresh struct{ Field int }
	count := 0
	go func() {
		time.Sleep(time.Second)
		json.Marshal(fresh{})
		count++ // at
	}()
	count++
	json.Marshal(fresh{})
}

// want --race: race
func TestLoggedValue(t *testing.T) {
	value := new(struct{ count int })
	together(func() {
		time.Sleep(time.Second)
		t.Logf("%v", value) // at
	}, func() { value.count++ })
}

// want --race: race
func TestPulledSequence(t *testing.T) {
	count := 0
	together(func() {
		next, stop := iter.Pull(func(func(int) bool) { count++ }) // at
		defer stop()
		next()
	}, func() { count++ }) // at
}

// want --race: race
func TestAtomicAgainstPlain(t *testing.T) {
	var count int32
	together(func() {
		atomic.AddInt32(&count, 1) // at
	}, func() {
		use(count) // at
	})
}

// want --race: race
func TestGoroutinesInTurn(t *testing.T) {
	count := 0
	add := func() { count++ } // at
	go add()
	go add()
}

// want --race --allow-leaks: verified
func TestDeferredCallsOfLeakedGoroutines(t *testing.T) {
	count := 0
	for range 2 {
		go func() {
			defer func() { count++ }()
			select {}
		}()
	}
}
