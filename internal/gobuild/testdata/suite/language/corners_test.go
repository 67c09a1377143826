package language

import (
	crand "crypto/rand"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	_ "unsafe"
)

func sizeOf[C ~chan int | ~[]int](c C) int    { return len(c) }
func shutAny[C ~chan int | ~chan string](c C) { close(c) }

func drainNarrowed[C interface {
	~chan int | ~[]int
	~chan int
}](c C) {
	for range c {
	}
}

// want: verified
func TestChannelsInUnions(t *testing.T) {
	c := make(chan int, 1)
	c <- 1
	expect(t, []int{sizeOf(c), sizeOf([]int{1, 2})}, "[1 2]")
	go shutAny(c)
	drainNarrowed(c)
}

// want: verified
func TestPredeclaredNamesAreHidden(t *testing.T) {
	true, false, nil := 1, 0, 2
	select {
	case _, ok := <-make(chan int):
		t.Fatal(ok)
	default:
	}
	expect(t, map[uintptr]int{1 << true: false, uintptr(nil + 1): nil}, "map[2:0 3:2]")
}

// want: verified model-only
func TestReflectionKeepsMapOrder(t *testing.T) {
	m, keys := map[int]int{}, []int64{}
	for i := range 12 {
		m[i] = -i
	}
	for it := reflect.ValueOf(m).MapRange(); it.Next(); delete(m, 5) {
		keys = append(keys, it.Key().Int()-it.Value().Int())
	}
	expect(t, keys, "[0 2 4 6 8 12 14 16 18 20 22]")
}

// want: verified model-only
func TestStandardVariableIsPutBack(t *testing.T) {
	contend(2)
	_, replaced := crand.Reader.(*strings.Reader)
	expect(t, replaced, "false")
	crand.Reader = strings.NewReader("")
}

type countingError struct{ uses int }

func (*countingError) Error() string { return "counting" }

var errCounting error = new(countingError)

// want: refused not deterministic
func TestLastingStateIsNoFinding(t *testing.T) {
	e := errCounting.(*countingError)
	e.uses++
	var wg sync.WaitGroup
	var mu sync.Mutex
	for range 2 {
		wg.Go(func() { mu.Lock(); defer mu.Unlock() })
	}
	wg.Wait()
	expect(t, e.uses, "1")
}

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// want: verified
func TestLinkedClock(t *testing.T) {
	began := nanotime()
	time.Sleep(50 * time.Millisecond)
	expect(t, nanotime()-began >= 50e6, "true")
}

// want: refused GODEBUG
func TestSettingIsNotFollowed(t *testing.T) {
	t.Setenv("GODEBUG", "asynctimerchan=1")
	expect(t, cap(time.NewTimer(time.Hour).C), "1")
}

type backlog struct {
	sync.Mutex
	items int
}

func (b *backlog) take() bool {
	b.Lock()
	defer b.Unlock()
	b.items--
	return b.items > 0
}

func leftBesideDraining() int {
	b := &backlog{items: 50}
	go func() {
		for b.take() {
		}
	}()
	b.Lock()
	defer b.Unlock()
	return b.items
}

// want: assertion
func TestLongWorkIsNoBusyWait(t *testing.T) {
	if leftBesideDraining() == 5 {
		t.Fatal("five are left") // at
	}
}

// want: verified executions=51
func TestLongWorkIsExploredWhole(t *testing.T) {
	expect(t, leftBesideDraining() >= 0, "true")
}

// want: crash
func TestStackOverflow(t *testing.T) {
	var descend func(int) int
	descend = func(n int) int { return descend(n+1) + 1 } // at
	descend(0)
}
