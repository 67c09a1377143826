package syncs

import (
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"
)

// together runs the functions at once, and waits for them.
func together(functions ...func()) {
	var wg sync.WaitGroup
	for _, f := range functions {
		wg.Go(f)
	}
	wg.Wait()
}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

func nest(outer, inner sync.Locker) {
	outer.Lock()
	inner.Lock()
	inner.Unlock()
	outer.Unlock()
}

// want: deadlock
func TestOppositeOrders(t *testing.T) {
	var a, b sync.Mutex
	together(func() { nest(&a, &b) }, func() { nest(&b, &a) })
}

// want: verified executions=2
func TestOneOrder(t *testing.T) {
	var a, b sync.Mutex
	together(func() { nest(&a, &b) }, func() { nest(&a, &b) })
}

// want: verified executions=1
func TestAnotherUnlocks(t *testing.T) {
	var mu sync.Mutex
	var rw sync.RWMutex
	mu.Lock()
	rw.RLock()
	go func() {
		rw.RUnlock()
		rw.Lock()
		mu.Unlock()
	}()
	mu.Lock()
	rw.Unlock()
}

// want: crash
func TestUnlockIsFatal(t *testing.T) {
	defer func() { recover() }()
	var mu sync.Mutex
	mu.Unlock() // at
}

// want: crash
func TestReadUnlockIsFatal(t *testing.T) {
	defer func() { recover() }()
	var rw sync.RWMutex
	rw.Lock()
	rw.RUnlock() // at
}

// want: assertion
func TestTryLockCanFail(t *testing.T) {
	var mu sync.Mutex
	try := func() {
		if !mu.TryLock() {
			t.Error("busy") // at
			return
		}
		mu.Unlock()
	}
	together(try, try)
}

type guarded struct {
	mu    sync.Mutex
	rw    sync.RWMutex
	wg    sync.WaitGroup
	once  sync.Once
	items sync.Map
}

func clone[T any](p *T) *T { return new(*p) }

// want: deadlock
func TestCopyOfLockedMutex(t *testing.T) {
	var g guarded
	g.mu.Lock()
	c := clone(&g)
	g.mu.Unlock()
	c.mu.Lock() // at
}

// want: verified executions=1
func TestCopiesKeepTheirState(t *testing.T) {
	var g guarded
	g.mu.Lock()
	g.rw.RLock()
	g.rw.RLock()
	g.wg.Add(2)
	g.once.Do(func() {})
	g.items.Store(1, 2)
	c := clone(&g)
	if c.rw.RUnlock(); c.mu.TryLock() || c.rw.TryLock() {
		t.Error("the copy is not locked")
	}
	c.mu.Unlock()
	c.rw.RUnlock()
	nest(&c.mu, &c.rw)
	together(c.wg.Done, c.wg.Done)
	c.wg.Wait()
	c.once.Do(func() { t.Error("done twice") })
	if value, _ := c.items.Load(1); value != 2 || g.mu.TryLock() {
		t.Error("the state is lost")
	}
}

// want: verified executions=1
func TestAssignmentResets(t *testing.T) {
	g := new(guarded)
	runs := 0
	for range 2 {
		g.wg.Wait()
		g.wg.Add(1)
		g.mu.Lock()
		g.rw.Lock()
		g.once.Do(func() { runs++ })
		if _, loaded := g.items.LoadOrStore(1, 1); loaded {
			t.Error("the map was kept")
		}
		*g = guarded{}
	}
	if runs != 2 {
		t.Error("the once was kept")
	}
}

// want: verified executions=1
func TestValuesLookReal(t *testing.T) {
	var used, fresh guarded
	nest(&used.mu, used.rw.RLocker())
	used.wg.Add(1)
	used.wg.Done()
	if !reflect.DeepEqual(&used, &fresh) {
		t.Error("use has left a mark")
	}
	if used.mu.Lock(); reflect.DeepEqual(&used, &fresh) {
		t.Error("a lock has left no mark")
	}
	if types := fmt.Sprintf("%T %T", &used.mu, used.rw.RLocker()); types != "*sync.Mutex *sync.rlocker" {
		t.Error(types)
	}
}

var initialised = func() *guarded {
	g := new(guarded)
	g.mu.Lock()
	g.wg.Add(1)
	g.once.Do(func() {})
	g.items.Store("b", 2)
	g.items.Store("a", 1)
	return g
}()

// want: verified executions=2
func TestInitialStateIsAdopted(t *testing.T) {
	g, sum := initialised, 0
	go g.mu.Unlock()
	go g.wg.Done()
	g.wg.Wait()
	g.once.Do(func() { t.Error("done twice") })
	g.items.Range(func(key, value any) bool {
		sum += value.(int)
		g.items.Delete(key)
		return true
	})
	if g.mu.Lock(); sum != 3 {
		t.Error(sum)
	}
	together(func() { g.items.Store("c", 1) }, func() { g.items.Store("c", 2) })
}

// want: verified executions=1
func TestReadersCommute(t *testing.T) {
	var rw sync.RWMutex
	read := func() { nest(rw.RLocker(), rw.RLocker()) }
	together(read, read, read, read)
}

// want: deadlock
func TestWriterBarsSecondReadLock(t *testing.T) {
	var rw sync.RWMutex
	together(func() { nest(rw.RLocker(), rw.RLocker()) }, func() { nest(&rw, new(sync.Mutex)) })
}

// want: verified executions=4
func TestReadersAndWriter(t *testing.T) {
	var rw sync.RWMutex
	read := func() { nest(rw.RLocker(), new(sync.Mutex)) }
	together(read, read, func() { nest(&rw, new(sync.Mutex)) })
}

// want: verified model-only
func TestWaitingReaderGoesBeforeNextWriter(t *testing.T) {
	var rw sync.RWMutex
	read := false
	rw.Lock()
	go func() {
		rw.RLock()
		read = true
		rw.RUnlock()
	}()
	time.Sleep(time.Millisecond)
	rw.Unlock()
	if rw.Lock(); !read {
		t.Error("the writer went first")
	}
}

// want: verified model-only
func TestWaitingWriterBarsReaders(t *testing.T) {
	var rw sync.RWMutex
	rw.RLock()
	go rw.Lock()
	if time.Sleep(time.Millisecond); rw.TryRLock() {
		t.Error("the reader went first")
	}
	rw.RUnlock()
}
