package channels

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// want: verified
// want --timers any: verified
func TestClockMoves(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	last := time.Now()
	for range 3 {
		wg.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			if now := time.Now(); now.Before(last) {
				t.Error("time went back")
			} else {
				last = now
			}
		})
	}
	wg.Wait()
	expires := time.Now().Add(time.Millisecond)
	if time.Sleep(time.Millisecond); !time.Now().After(expires) || last.Year() < 2026 {
		t.Error("not yet expired")
	}
}

// want: verified
func TestLoopOnClock(t *testing.T) {
	for start := time.Now(); time.Since(start) < 20*time.Millisecond; {
	}
}

// want: verified
func TestBubbleIsExact(t *testing.T) {
	time.Sleep(time.Millisecond)
	synctest.Test(t, func(t *testing.T) {
		woke := make(chan time.Time)
		go func() { time.Sleep(time.Hour); woke <- time.Now() }()
		if at := <-woke; !at.Equal(time.Date(2000, 1, 1, 1, 0, 0, 0, time.UTC)) {
			t.Error(at)
		}
	})
}

// want: assertion
func TestEqualTimersRace(t *testing.T) {
	done := make(chan int, 1)
	time.AfterFunc(time.Second, func() { done <- 1 })
	select {
	case <-done:
	case <-time.After(time.Second):
		t.Error("timed out") // at
	}
}

// want: verified
// want --timers any: verified
func TestNoStaleValue(t *testing.T) {
	timer := time.NewTimer(time.Millisecond)
	time.Sleep(2 * time.Millisecond)
	if cap(timer.C) != 0 || !timer.Stop() || timer.Stop() {
		t.Error("what was not received has not fired")
	}
	select {
	case <-timer.C:
		t.Error("a stale value")
	default:
	}
	if start := time.Now(); timer.Reset(time.Millisecond) || (<-timer.C).Sub(start) < time.Millisecond {
		t.Error("reset")
	}
}

// want: verified model-only
func TestTickerDropsTicks(t *testing.T) {
	start, ticker := time.Now(), time.NewTicker(time.Second)
	defer ticker.Stop()
	time.Sleep(3500 * time.Millisecond)
	for _, want := range []time.Duration{time.Second, 4 * time.Second} {
		if got := (<-ticker.C).Sub(start).Truncate(time.Millisecond); got != want {
			t.Errorf("a tick at %v, want %v", got, want)
		}
	}
}

// want: verified executions=1
// want --race: verified
func TestAfterFuncAgain(t *testing.T) {
	fired, n := make(chan int), 0
	timer := time.AfterFunc(time.Hour, func() { fired <- n })
	timer.Stop()
	for n = 1; n < 3; n++ {
		if timer.Reset(time.Millisecond) || <-fired != n {
			t.Error(n)
		}
	}
}

// want: verified
// want --timers any: assertion
func TestStopInTime(t *testing.T) {
	if !time.AfterFunc(time.Hour, func() {}).Stop() {
		t.Error("too late") // at
	}
}

// want: verified model-only
func TestClockStartsAtAnOrdinaryTime(t *testing.T) {
	if now := time.Now().UTC(); now.Day() == 1 || now.Hour() == 0 || now.Minute() == 0 || now.Second() == 0 {
		t.Error(now)
	}
}
