package testingapi

import (
	"context"
	"sync"
	"testing"
	"time"
)

// want: leak
// want --allow-leaks: verified model-only
func TestLeak(t *testing.T) {
	go func() {
		make(chan int) <- 1 // at
	}()
}

// want: deadlock
// want --allow-leaks: deadlock
func TestBlockedCleanup(t *testing.T) {
	t.Cleanup(func() {
		<-make(chan int) // at
	})
}

// want: leak
func TestLeakAfterSleep(t *testing.T) {
	go func() {
		time.Sleep(time.Hour)
		make(chan int) <- 1 // at
	}()
}

// want: verified
func TestTimeoutFreesGoroutine(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	go func() { <-ctx.Done(); cancel() }()
}

// want: verified executions=1
func TestTickerFeedsGoroutine(t *testing.T) {
	ticks := make(chan time.Time)
	go func() {
		for tick := range time.Tick(time.Minute) {
			ticks <- tick
		}
	}()
	go func() {
		for range ticks {
		}
	}()
}

// want: leak
// want --timers any: leak
func TestTickerBesideKnot(t *testing.T) {
	go func() {
		for {
			time.Sleep(time.Second)
		}
	}()
	go func() {
		var mu sync.Mutex
		mu.Lock()
		mu.Lock() // at
	}()
}

func tickForEver(period time.Duration) {
	for range time.Tick(period) {
	}
}

// want: verified
// want --timers any: bounded
func TestTickerIsLeftRunning(t *testing.T) { go tickForEver(time.Second) }

// want: deadlock
func TestHangBesideSlowTicker(t *testing.T) {
	go tickForEver(time.Second)
	<-make(chan int) // at
}

// want: deadlock
func TestKnotBesideFastTicker(t *testing.T) {
	go tickForEver(time.Microsecond)
	var mu sync.Mutex
	mu.Lock()
	mu.Lock() // at
}

// want: verified
func TestLongWaitForSleeper(t *testing.T) {
	done := make(chan bool)
	go func() {
		for range 300 {
			time.Sleep(time.Microsecond)
		}
		close(done)
	}()
	<-done
}

// want: verified
func TestWatchdogsAreNeverReached(t *testing.T) {
	time.AfterFunc(time.Minute, func() { make(chan int) <- 1 })
	go func() {
		time.Sleep(time.Hour)
		panic("the test hangs")
	}()
}

// want: crash
func TestTimerFiresJustAfterEnd(t *testing.T) {
	time.AfterFunc(time.Millisecond, func() {
		panic("not stopped") // at
	})
}

// want: bounded
func TestThousandsOfGoroutines(t *testing.T) {
	done := make(chan bool)
	for range 4500 {
		go func() { done <- true }()
		<-done
	}
}
