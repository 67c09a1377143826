package syncs

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// want: verified executions=1
// want --race: verified executions=1
func TestAddBeforeEach(t *testing.T) {
	var wg sync.WaitGroup
	done := make([]bool, 20)
	for range 2 {
		clear(done)
		for i := range done {
			wg.Add(1)
			go func() {
				defer wg.Done()
				done[i] = true
			}()
		}
		if wg.Wait(); slices.Contains(done, false) {
			t.Error(done)
		}
	}
}

// want: verified executions=1
func TestAddBeforeAll(t *testing.T) {
	var start, wg sync.WaitGroup
	start.Add(1)
	wg.Add(6)
	for range 6 {
		go func() {
			start.Wait()
			wg.Done()
		}()
	}
	start.Done()
	wg.Wait()
}

// want: verified executions=1
// want --race: verified executions=1
func TestNestedAdds(t *testing.T) {
	var wg sync.WaitGroup
	var visit func(depth int)
	visit = func(depth int) {
		for range depth {
			wg.Go(func() { visit(depth - 1) })
		}
	}
	visit(3)
	wg.Wait()
}

// want: verified executions=1
func TestAddForEachTask(t *testing.T) {
	var wg sync.WaitGroup
	tasks := make(chan int, 8)
	go func() {
		for range tasks {
			wg.Done()
		}
	}()
	for i := range 8 {
		wg.Add(1)
		tasks <- i
	}
	wg.Wait()
	close(tasks)
}

// want: assertion
func TestAddInsideGoroutine(t *testing.T) {
	var wg sync.WaitGroup
	done := make(chan bool, 1)
	go func() {
		wg.Add(1)
		done <- true
		wg.Done()
	}()
	if wg.Wait(); len(done) == 0 {
		t.Error("not done") // at
	}
}

// want --race: race
func TestFirstAddRacesWithWait(t *testing.T) {
	var wg sync.WaitGroup
	go wg.Wait()
	wg.Add(1)
	wg.Done()
}

// want: crash
func TestDoneBeforeAdd(t *testing.T) {
	var wg sync.WaitGroup
	go func() {
		wg.Done() // at
	}()
	wg.Add(1)
}

// want: deadlock
func TestMissingDone(t *testing.T) {
	var wg sync.WaitGroup
	wg.Add(2)
	go wg.Done()
	wg.Wait() // at
}

// want: crash
func TestReuseBeforeWaitReturns(t *testing.T) {
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		wg.Done()
		wg.Add(1)
		wg.Done()
	}()
	wg.Wait() // at
}

// want: verified
func TestWaitAtZeroNeverPanics(t *testing.T) {
	var wg sync.WaitGroup
	wg.Add(1)
	wg.Done()
	go func() {
		wg.Add(1)
		wg.Done()
	}()
	wg.Wait()
}

// want: verified executions=1
func TestNegativeCounter(t *testing.T) {
	var wg sync.WaitGroup
	if text := panicOf(wg.Done); text != "sync: negative WaitGroup counter" {
		t.Error(text)
	}
	wg.Add(1)
	wg.Go(runtime.Goexit)
	wg.Wait()
}

// want: crash
func TestPanicInGo(t *testing.T) {
	together(func() {
		panic("lost") // at
	})
}

// want: verified executions=4
// want --race: verified executions=4
func TestOnce(t *testing.T) {
	runs := 0
	value := sync.OnceValue(func() int { runs++; return runs })
	use := func() {
		if value() != 1 || value() != runs {
			t.Error(runs)
		}
	}
	together(use, use, use, use)
}

// want: deadlock
func TestRecursiveOnce(t *testing.T) {
	var once sync.Once
	once.Do(func() {
		once.Do(func() {}) // at
	})
}

// want: verified executions=1
func TestOncePanics(t *testing.T) {
	var once sync.Once
	runs := 0
	fail := func() { runs++; panic("failed") }
	values := sync.OnceValues(func() (int, error) { fail(); return 0, nil })
	texts := []string{
		panicOf(func() { once.Do(fail) }), panicOf(func() { once.Do(fail) }),
		panicOf(func() { values() }), panicOf(func() { values() }),
	}
	if got := strings.Join(texts, " "); got != "failed <nil> failed failed" || runs != 2 {
		t.Error(got, runs)
	}
}

// want: deadlock
func TestLostSignal(t *testing.T) {
	cond := sync.NewCond(new(sync.Mutex))
	go cond.Signal()
	cond.L.Lock()
	cond.Wait() // at
}

// want: verified
// want --race: verified
func TestBroadcastToReaders(t *testing.T) {
	var rw sync.RWMutex
	cond, ready := sync.Cond{L: rw.RLocker()}, false
	wait := func() {
		rw.RLock()
		defer rw.RUnlock()
		if !ready {
			cond.Wait()
		}
		if !ready {
			t.Error("woken without cause")
		}
	}
	together(wait, wait, func() {
		rw.Lock()
		ready = true
		rw.Unlock()
		cond.Broadcast()
	})
}

// want: verified
func TestSignalWakesTheFirst(t *testing.T) {
	cond, woken := sync.NewCond(new(sync.Mutex)), make(chan int)
	for i := range 2 {
		cond.L.Lock()
		go func() {
			cond.Wait()
			cond.L.Unlock()
			woken <- i
		}()
	}
	nest(cond.L, new(sync.Mutex))
	for i := range 2 {
		if cond.Signal(); <-woken != i {
			t.Error("out of order")
		}
	}
}

// want: verified executions=1
func TestCopiedCond(t *testing.T) {
	cond := sync.NewCond(new(sync.Mutex))
	clone(cond).Signal()
	cond.Signal()
	if text := panicOf(clone(cond).Broadcast); text != "sync.Cond is copied" {
		t.Error(text)
	}
}
