package testingapi

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// want: assertion
func TestErrorInGoroutine(t *testing.T) {
	var ready atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		if !ready.Load() {
			t.Fatal("not ready") // at
		}
	})
	ready.Store(true)
	wg.Wait()
}

func mustBeEven(t testing.TB, n int) {
	t.Helper()
	if n%2 != 0 {
		t.Errorf("%d is odd", n)
	}
}

// want: assertion
func TestHelper(t *testing.T) {
	mustBeEven(t, 2)
	t.Run("odd", func(t *testing.T) {
		mustBeEven(t, 3) // at
	})
}

// want: verified executions=1
func TestOrderOfSubtestsAndCleanups(t *testing.T) {
	var mu sync.Mutex
	var events []string
	note := func(event string) {
		mu.Lock()
		defer mu.Unlock()
		events = append(events, event)
	}
	t.Cleanup(func() {
		want := []string{"a_b", "a_b#01", "#00", "deferred", "skipped", "returned", "parallel", "second", "first"}
		if !slices.Equal(events, want) {
			t.Errorf("got %q", events)
		}
	})
	t.Cleanup(func() { note("first") })
	t.Cleanup(func() { note("second"); runtime.Goexit() })
	t.Run("late", func(t *testing.T) {
		t.Parallel()
		note("parallel")
	})
	for _, name := range []string{"a b", "a b", ""} {
		t.Run(name, func(sub *testing.T) { note(sub.Name()[len(t.Name())+1:]) })
	}
	ok := t.Run("skip", func(t *testing.T) {
		t.Cleanup(func() { note("skipped") })
		defer note("deferred")
		t.Skip("not today")
		note("went on")
	})
	if ok {
		note("returned")
	}
}

// want: assertion
func TestParallelSubtestsInterleave(t *testing.T) {
	var inside atomic.Int32
	for range 2 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if inside.Add(1) > 1 {
				t.Error("not alone") // at
			}
			inside.Add(-1)
		})
	}
}

// want: verified executions=1
// want --race: verified
func TestParallelSubtestsAreAwaited(t *testing.T) {
	var results [3]int
	base := 0
	t.Run("group", func(t *testing.T) {
		for i := range results {
			t.Run("", func(t *testing.T) {
				t.Parallel()
				t.Run("inner", func(t *testing.T) { results[i] = base + i })
				t.Log(results[i])
			})
		}
		base = 1
	})
	if results != [3]int{1, 2, 3} {
		t.Error(results)
	}
}

// want: deadlock
func TestParallelSubtestBlocks(t *testing.T) {
	t.Run("stuck", func(t *testing.T) {
		t.Parallel()
		<-make(chan int) // at
	})
}

// want: verified
func TestContextEndsBeforeCleanups(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() { <-t.Context().Done() })
	t.Cleanup(func() {
		wg.Wait()
		if err := t.Context().Err(); err != context.Canceled {
			t.Error(err)
		}
	})
}

// want: verified executions=1
// want --race: verified
func TestLogsDoNotConflict(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			t.Helper()
			t.Log(i)
			fmt.Fprintln(t.Output(), i)
		})
	}
	wg.Wait()
}

// want --race: race
func TestLogsOrderNothing(t *testing.T) {
	var wg sync.WaitGroup
	n := 0
	for range 2 {
		wg.Go(func() { t.Log(); n++; t.Log() })
	}
	wg.Wait()
}

// want: crash
func TestLogAfterEnd(t *testing.T) {
	done := make(chan bool)
	go func() {
		close(done)
		t.Log("done") // at
	}()
	<-done
}

// want: verified model-only
// want --race: race
func TestLogAfterSubtest(t *testing.T) {
	done := make(chan bool)
	t.Run("short", func(t *testing.T) {
		go func() { t.Log("late"); close(done) }()
	})
	<-done
}

// want: crash
func TestErrorAfterEnd(t *testing.T) {
	go func() {
		time.Sleep(time.Millisecond)
		t.Error("late") // at
	}()
}

// want: skipped
func TestSkip(t *testing.T) { t.Skip("not today") }

// want: crash
func TestGoexit(t *testing.T) {
	runtime.Goexit() // at
}

// want: crash
func TestPanicInSubtest(t *testing.T) {
	defer func() { _ = recover() }() // it is another goroutine's
	t.Run("sub", func(*testing.T) {
		panic(nil) // at
	})
}

// want: assertion
func TestExit(t *testing.T) {
	log.SetOutput(io.Discard)
	log.Fatal("no") // at
}

// want: verified
func TestOwnT(t *testing.T) {
	own := new(testing.T)
	own.Helper()
	own.Errorf("expected")
	var wg sync.WaitGroup
	wg.Go(func() { own.FailNow(); t.Error("went on") })
	if wg.Wait(); !own.Failed() || t.Failed() {
		t.Error("the wrong test has failed")
	}
}

// want: verified
func TestRunTests(t *testing.T) {
	all := func(_, _ string) (bool, error) { return true, nil }
	failing := func(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Fatal("expected") }) }
	if testing.RunTests(all, []testing.InternalTest{{Name: "TestRunTests", F: failing}}) {
		t.Error("it has passed")
	}
}

// want: verified
func TestSurroundings(t *testing.T) {
	var folder string
	t.Run("sub", func(t *testing.T) {
		folder = t.TempDir()
		t.Chdir(folder)
		t.Setenv("COLOUR", "red")
		if err := os.WriteFile("note", nil, 0o600); err != nil || folder == t.TempDir() || os.Getenv("COLOUR") != "red" {
			t.Error(err)
		}
	})
	if _, err := os.Stat(folder); !os.IsNotExist(err) || os.Getenv("COLOUR") != "" {
		t.Error(err)
	}
}

var size = flag.Int("size", 3, "")

// want: verified executions=2
func TestFlagsAndArgumentsStartAfresh(t *testing.T) {
	if *size != 3 || !flag.Parsed() || flag.Lookup("test.v") == nil || testing.Short() || os.Args[0] == "other" {
		t.Fatal("the last execution has left its mark")
	}
	flag.Set("size", "4")
	os.Args[0] = "other"
	var n atomic.Int32
	go n.Add(1)
	n.Add(1)
}

// want: verified
func TestDeadline(t *testing.T) {
	if deadline, ok := t.Deadline(); ok && time.Until(deadline) < time.Second {
		t.Error(deadline)
	}
}

// want --short --run ^TestChosenSubtests$/(a|b)/[x/] --skip Nothing|Chosen/b -- -size=5: verified
func TestChosenSubtests(t *testing.T) {
	ran := ""
	for _, outer := range []string{"a", "b", "c"} {
		t.Run(outer, func(t *testing.T) {
			for _, inner := range []string{"x", "y"} {
				t.Run(inner, func(*testing.T) { ran += outer + inner })
			}
		})
	}
	if ran != "ax" || *size != 5 || !testing.Short() {
		t.Error(ran, *size, testing.Short())
	}
}

// want: refused testing.AllocsPerRun
func TestAllocations(t *testing.T) { testing.AllocsPerRun(1, func() {}) }

func printBoth() {
	var wg sync.WaitGroup
	wg.Go(func() { fmt.Println("a") })
	wg.Go(func() { fmt.Println("b") })
	wg.Wait()
}

// want: assertion
func Example_ordered() { // at
	printBoth()
	// Output:
	// a
	// b
}

// want: verified executions=2
func Example_unordered() {
	printBoth()
	// Unordered output:
	// a
	// b
}

// want: assertion
func FuzzStoredSeed(f *testing.F) {
	f.Add([]byte("short"), 1)
	f.Fuzz(func(t *testing.T, text []byte, n int) {
		if n > len(text) {
			t.Fatal("too long") // at
		}
	})
}

// want: verified
func FuzzSeeds(f *testing.F) {
	sum := 0
	f.Add(1)
	f.Add(2)
	f.Fuzz(func(_ *testing.T, n int) { sum += n })
	if sum != 3 {
		f.Error(sum)
	}
}

func BenchmarkIsNotRun(b *testing.B) {
	for b.Loop() {
		b.Fatal("it is")
	}
}
