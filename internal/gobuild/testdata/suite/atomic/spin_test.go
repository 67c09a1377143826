package atomic

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// want: verified executions=2
func TestSpinOnFlag(t *testing.T) {
	var done atomic.Bool
	data := 0
	go func() { data = 1; done.Store(true) }()
	for !done.Load() {
	}
	if data != 1 {
		t.Fatal(data)
	}
}

// want: assertion
func TestFlagTooEarly(t *testing.T) {
	var done, data atomic.Bool
	go func() { done.Store(true); data.Store(true) }()
	for !done.Load() {
		runtime.Gosched()
	}
	if !data.Load() {
		t.Fatal("no data") // at
	}
}

// want: assertion
func TestFlagTooEarlyAfterSleep(t *testing.T) {
	var done, data atomic.Bool
	go func() { time.Sleep(time.Second); done.Store(true); data.Store(true) }()
	for !done.Load() {
		runtime.Gosched()
	}
	if !data.Load() {
		t.Fatal("no data") // at
	}
}

// want: verified
// want --timers any: verified
func TestSpinBesideSleeper(t *testing.T) {
	var done atomic.Bool
	go func() { time.Sleep(time.Millisecond); done.Store(true) }()
	for !done.Load() {
		runtime.Gosched()
	}
}

// want: verified
func TestSpinEndsBeforeTimeout(t *testing.T) {
	var ready atomic.Bool
	done := make(chan bool, 1)
	go func() {
		for !ready.Load() {
		}
		done <- true
	}()
	ready.Store(true)
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Fatal("timeout")
	}
}

// want: deadlock
func TestFlagNeverSet(t *testing.T) {
	var done atomic.Bool
	go done.Store(false)
	for !done.Load() { // at
		runtime.Gosched()
	}
}

// want: deadlock
func TestPulseMissed(t *testing.T) {
	var pulse atomic.Bool
	go func() { pulse.Store(true); pulse.Store(false) }()
	for !pulse.Load() { // at
	}
}

// want: leak
func TestSpinnerLeft(t *testing.T) {
	var stop int32
	go func() {
		for atomic.LoadInt32(&stop) == 0 { // at
		}
	}()
}

// It might yet end by itself, for all that the rewriter can see.
//
// want: verified model-only
func TestOpaqueSpinnerLeft(t *testing.T) {
	var stop atomic.Bool
	go func() {
		for b := new(backOff); !stop.Load(); b.wait() {
		}
	}()
}

type spinLock struct{ state atomic.Uint32 }

func (l *spinLock) try() bool { return l.state.CompareAndSwap(0, 1) }
func (l *spinLock) Unlock()   { l.state.Store(0) }

func (l *spinLock) Lock() {
	backoff := 1
	for !l.try() {
		for range backoff {
			runtime.Gosched()
		}
		if backoff < 16 {
			backoff <<= 1
		}
	}
}

type swapLock struct{ spinLock }

func (l *swapLock) Lock() {
	for l.state.Swap(1) == 1 {
		for l.state.Load() == 1 {
		}
	}
}

type brokenLock struct{ spinLock }

func (l *brokenLock) Lock() {
	for l.state.Load() == 1 {
	}
	l.state.Store(1)
}

type backOff struct{ spins int }

func (b *backOff) wait() {
	b.spins++
	runtime.Gosched()
}

type opaqueLock struct{ spinLock }

func (l *opaqueLock) Lock() {
	for b := new(backOff); !l.try(); b.wait() {
	}
}

type tryLock struct{ sync.Mutex }

func (l *tryLock) Lock() {
	for !l.TryLock() {
		runtime.Gosched()
	}
}

func contend(t *testing.T, l sync.Locker, n int) {
	var inside atomic.Int32
	var users []func()
	for range n {
		users = append(users, func() {
			l.Lock()
			if inside.Add(1) > 1 {
				t.Error("two are inside")
			}
			inside.Add(-1)
			l.Unlock()
		})
	}
	together(users...)
}

// want: verified
func TestSpinLock(t *testing.T) { contend(t, new(spinLock), 3) }

// want: verified
func TestSwapLock(t *testing.T) { contend(t, new(swapLock), 3) }

// want: verified
func TestOpaqueLock(t *testing.T) { contend(t, new(opaqueLock), 2) }

// want: verified
func TestTryLock(t *testing.T) { contend(t, new(tryLock), 3) }

// want: assertion
func TestBrokenLock(t *testing.T) { contend(t, new(brokenLock), 2) }

// want: deadlock
func TestSpinLockTwice(t *testing.T) {
	var l spinLock
	l.Lock()
	l.Lock()
}

type guarded struct {
	mu    sync.Mutex
	rw    sync.RWMutex
	ready bool
}

func (g *guarded) set() {
	g.mu.Lock()
	g.rw.Lock()
	g.ready = true
	g.rw.Unlock()
	g.mu.Unlock()
}

func (g *guarded) isReady() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.ready
}

func (g *guarded) poll() {
	for !g.isReady() {
	}
}

func (g *guarded) pollHolding() {
	g.mu.Lock()
	for !g.ready {
		g.mu.Unlock()
		runtime.Gosched()
		g.mu.Lock()
	}
	g.mu.Unlock()
}

func (g *guarded) pollReading() {
	for ready := false; !ready; {
		g.rw.RLock()
		ready = g.ready
		g.rw.RUnlock()
	}
}

// want: verified
func TestPollUnderLock(t *testing.T) {
	var g guarded
	together(g.poll, g.pollHolding, g.pollReading, g.set)
}

// want: deadlock
func TestPollUnderLockForEver(t *testing.T) {
	var g guarded
	together(g.poll, g.pollHolding, g.pollReading)
}

// want: verified
func TestSelectDefault(t *testing.T) {
	closed, handed, queue := make(chan int), make(chan int), make(chan int, 1)
	go func() { close(closed); handed <- 1; <-handed; queue <- 1 }()
	for _, c := range []chan int{closed, handed} {
	receiving:
		for {
			select {
			case <-c:
				break receiving
			default:
			}
		}
	}
	for sent := false; !sent; {
		select {
		case handed <- 1:
			sent = true
		default:
			runtime.Gosched()
		}
	}
	for len(queue) == 0 {
	}
}

// want: verified
// want --timers any: verified
func TestSelectOnTimer(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
	defer cancel()
	for timeout := time.After(time.Millisecond); timeout != nil; {
		select {
		case <-timeout:
			timeout = nil
		default:
		}
	}
	for ctx.Err() == nil {
	}
}

// want: leak
func TestNeverCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	_ = cancel
	go func() {
		for { // at
			select {
			case <-ctx.Done():
				return
			default:
			}
		}
	}()
}

// want: verified
func TestSelectIsFair(t *testing.T) {
	closed, stop := make(chan int), make(chan int)
	close(closed)
	go close(stop)
	for {
		select {
		case <-closed:
		case <-stop:
			return
		}
	}
}

// want: assertion
func TestRetriesRunOut(t *testing.T) {
	var done atomic.Bool
	go done.Store(true)
	for tries := 0; !done.Load(); {
		if tries++; tries == 50 {
			t.Fatal("gave up") // at
		}
		runtime.Gosched()
	}
}

func (b *backOff) next() bool {
	b.wait()
	return b.spins < 500
}

// want: assertion
func TestHiddenRetriesRunOut(t *testing.T) {
	var done atomic.Bool
	go done.Store(true)
	for b := new(backOff); b.next(); {
		if done.Load() {
			return
		}
	}
	t.Fatal("gave up") // at
}

// want: assertion
func TestHiddenRetriesUnderLocks(t *testing.T) {
	var g guarded
	var keys sync.Map
	go g.set()
	for b := new(backOff); b.next(); {
		g.rw.RLock()
		g.rw.RUnlock()
		g.rw.Lock()
		g.rw.Unlock()
		if _, found := keys.Load(1); found || g.isReady() {
			return
		}
	}
	t.Fatal("gave up") // at
}

// want: verified
func TestPollMap(t *testing.T) {
	var keys sync.Map
	go keys.Store(1, 1)
	for found := false; !found; {
		_, found = keys.Load(1)
	}
}

// want: verified
func TestHiddenRetriesEnd(t *testing.T) {
	var never atomic.Bool
	for b := (&backOff{-10000}); b.next() && !never.Load(); {
	}
}

// want: assertion
func TestTallyGrows(t *testing.T) {
	var done atomic.Bool
	go done.Store(true)
	spins := 0
	for !done.Load() {
		spins++
	}
	if spins > 100 {
		t.Fatal(spins) // at
	}
}

// want: deadlock
func TestTallyForEver(t *testing.T) {
	var done atomic.Bool
	spins := 0
	for !done.Load() { // at
		spins++
	}
	t.Log(spins)
}

// want: verified
func TestWorkUntilStopped(t *testing.T) {
	var stop atomic.Bool
	var work atomic.Int64
	together(func() {
		for !stop.Load() {
			work.Add(1)
		}
	}, func() {
		time.Sleep(time.Millisecond)
		stop.Store(true)
	})
}

// want: verified
// want --timers any: verified
func TestPollWithSleep(t *testing.T) {
	var done atomic.Bool
	go func() { time.Sleep(3 * time.Millisecond); done.Store(true) }()
	for !done.Load() {
		time.Sleep(time.Millisecond)
	}
}

// want: deadlock
// want --timers any: deadlock
func TestPollWithSleepForEver(t *testing.T) {
	var first, second atomic.Bool
	go func() {
		for !first.Load() {
			time.Sleep(3 * time.Millisecond)
		}
		second.Store(true)
	}()
	for !second.Load() { // at
		time.Sleep(time.Millisecond)
	}
}

// want: verified
func TestSlowPollerIsAwaited(t *testing.T) {
	var first, second atomic.Bool
	go func() {
		for !first.Load() {
			time.Sleep(20 * time.Millisecond)
		}
		second.Store(true)
	}()
	time.Sleep(30 * time.Millisecond)
	for first.Store(true); !second.Load(); {
		time.Sleep(time.Millisecond)
	}
}

// want: verified
// want --timers any: assertion
func TestSpinWithDeadline(t *testing.T) {
	var done atomic.Bool
	go func() { time.Sleep(time.Millisecond); done.Store(true) }()
	for deadline := time.Now().Add(time.Minute); !done.Load(); runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatal("timeout") // at
		}
	}
}

// want: verified
func TestSpinUntilDeadline(t *testing.T) {
	var never atomic.Bool
	for start := time.Now(); time.Since(start) < time.Millisecond && !never.Load(); {
	}
}

// want: verified model-only
func TestPlainFlag(t *testing.T) {
	done := false
	go func() { time.Sleep(time.Millisecond); done = true }()
	for !done {
		runtime.Gosched()
	}
}

// want: deadlock
func TestPlainFlagNeverSet(t *testing.T) {
	done := new(bool)
	for !*done { // at
		runtime.Gosched()
	}
}

// A walk looks at another variable in each round, and so is no busy wait.
//
// want: assertion
func TestWalkIsNoSpin(t *testing.T) {
	type link struct{ next atomic.Pointer[link] }
	links := make([]link, 50)
	for i := range len(links) - 1 {
		links[i].next.Store(&links[i+1])
	}
	go func() {
		links[40].next.Store(nil)
		links[40].next.Store(&links[41])
	}()
	last := &links[0]
	for next := last; next != nil; next = last.next.Load() {
		last = next
	}
	if last != &links[49] {
		t.Fatal("the list was cut") // at
	}
}

// want: verified executions=1
func TestSubtestBesideLoops(t *testing.T) {
	var lock sync.RWMutex
	acquire := func() {
		for !lock.TryRLock() {
		}
		lock.RUnlock()
	}
	acquire()
	t.Run("inner", func(*testing.T) {
		acquire()
		lock.Lock()
		lock.Unlock()
	})
}
