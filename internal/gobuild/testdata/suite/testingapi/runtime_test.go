package testingapi

import (
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"
)

// want: verified model-only
func TestCountGoroutines(t *testing.T) {
	before, stop := runtime.NumGoroutine(), make(chan bool)
	defer time.AfterFunc(time.Hour, func() {}).Stop()
	go waitFor(stop)
	var profile strings.Builder
	pprof.Lookup("goroutine").WriteTo(&profile, 2)
	dump := profile.String()
	if runtime.NumGoroutine() != before+1 || !strings.Contains(dump, "[chan receive]:\nsuite/testingapi.waitFor(") || strings.Contains(dump, "vscheck/ipc") {
		t.Error(dump)
	}
	if close(stop); runtime.NumGoroutine() != before {
		t.Error("it is still there")
	}
}

func waitFor(stop chan bool) { <-stop }

// want: verified
func TestGoroutineNumbersDiffer(t *testing.T) {
	numbers := map[string]bool{}
	for range 3 {
		number := make(chan string)
		go func() { number <- strings.Fields(string(debug.Stack()))[1] }()
		numbers[<-number] = true
	}
	if len(numbers) != 3 {
		t.Error(numbers)
	}
}

// want: verified
func TestRuntimeIsHarmless(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	var wg sync.WaitGroup
	wg.Go(func() {
		runtime.LockOSThread()
		runtime.Gosched()
		runtime.SetFinalizer(new([32]byte), func(*[32]byte) {})
		runtime.GC()
	})
	if wg.Wait(); runtime.GOMAXPROCS(0) != 7 {
		t.Error("the limit is lost")
	}
}

// want: refused runtime.AddCleanup
func TestWaitForCollector(t *testing.T) {
	collected := make(chan bool)
	runtime.AddCleanup(new([32]byte), func(c chan bool) { close(c) }, collected)
	runtime.GC()
	<-collected
}

var finalized bool

func init() { runtime.SetFinalizer(new([32]byte), func(*[32]byte) { finalized = true }) }

// want: refused runtime.SetFinalizer
func TestFinalizerOfPackage(t *testing.T) {
	if runtime.GC(); !finalized {
		t.Error("it has not run")
	}
}

// want: refused weak.Make
func TestWeakPointer(t *testing.T) {
	pointer := weak.Make(new([32]byte))
	if runtime.GC(); pointer.Value() != nil {
		t.Error("it is still there")
	}
}

// want: verified
// want --timers any: verified
// want --race: verified
func TestBubbles(t *testing.T) {
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			var began, woke bool
			time.AfterFunc(90*time.Second, func() { t.Error("the bubble's time has not stopped") })
			go func() {
				began = true
				time.Sleep(time.Minute)
				woke = true
			}()
			if synctest.Wait(); !began {
				t.Error("it has not begun")
			}
			time.Sleep(time.Minute)
			if synctest.Wait(); !woke || !time.Now().Equal(time.Date(2000, 1, 1, 0, 1, 0, 0, time.UTC)) {
				t.Error(woke, time.Now())
			}
		})
	}
}

// want: leak
func TestSleeperInBubble(t *testing.T) {
	synctest.Test(t, func(*testing.T) {
		go func() {
			time.Sleep(time.Second) // at
		}()
	})
}
