package channels

import (
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"
)

// want: verified executions=1
// want --race: verified
func TestPipeline(t *testing.T) {
	numbers, squares := make(chan int), make(chan int, 1)
	go func() {
		defer close(numbers)
		for n := range 4 {
			numbers <- n
		}
	}()
	go func() {
		defer close(squares)
		for n := range numbers {
			squares <- n * n
		}
	}()
	sum := 0
	for n := range squares {
		sum += n
	}
	if sum != 14 {
		t.Error(sum)
	}
}

// want: verified executions=1
func TestBroadcastByClose(t *testing.T) {
	start, results := make(chan struct{}), make([]chan int, 5)
	for i := range results {
		results[i] = make(chan int)
		go func() { <-start; results[i] <- i }()
	}
	close(start)
	for _, result := range results {
		<-result
	}
}

// want: deadlock
func TestNilChannel(t *testing.T) {
	var c chan int
	<-c // at
}

func panicOf(f func()) (text string) {
	defer func() { text = recover().(runtime.Error).Error() }()
	f()
	return ""
}

// want: verified
func TestPanics(t *testing.T) {
	var none chan int
	closed := make(chan int)
	close(closed)
	for want, f := range map[string]func(){
		"close of nil channel":    func() { close(none) },
		"close of closed channel": func() { close(closed) },
		"send on closed channel":  func() { closed <- 1 },
	} {
		if got := panicOf(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// want: crash
func TestCloseUnderSender(t *testing.T) {
	c := make(chan int)
	go func() { c <- 1 }() // at
	close(c)
}

// want: assertion
func TestSendsOnOneChannel(t *testing.T) {
	bits := make(chan int)
	go func() {
		select {
		case bits <- 0:
		case bits <- 1:
		}
	}()
	if <-bits == 1 {
		t.Error("the second case was taken") // at
	}
}

// want: verified
func TestTwoDefaultsNeverMeet(t *testing.T) {
	c := make(chan int)
	go func() {
		select {
		case c <- 1:
		default:
		}
	}()
	select {
	case <-c:
		t.Error("neither can have parked")
	default:
	}
}

// want: verified model-only
// want --timers any: assertion
func TestSleepLetsPeerPark(t *testing.T) {
	c := make(chan int)
	go func() { <-c }()
	time.Sleep(10 * time.Millisecond)
	select {
	case c <- 1:
	default:
		t.Error("missed the receiver") // at
	}
}

// want: verified model-only
func TestParkedAreServedInOrder(t *testing.T) {
	c, got := make(chan int, 1), make([]int, 3)
	var wg sync.WaitGroup
	for i := range got {
		wg.Go(func() { got[i] = <-c })
		time.Sleep(time.Millisecond)
	}
	for i := range got {
		if c <- i; len(c) != 0 {
			t.Error("the value was not handed over")
		}
	}
	if wg.Wait(); !reflect.DeepEqual(got, []int{0, 1, 2}) {
		t.Error(got)
	}
}

var tokens, spent = filled(), filled()

func init() { close(spent) }

func filled() chan int {
	c := make(chan int, 3)
	c <- 1
	c <- 2
	return c
}

// want: verified executions=2 model-only
func TestChannelsFromInitialisation(t *testing.T) {
	first := make(chan int)
	go func() { first <- <-tokens }()
	if sum := <-tokens + <-first + <-spent + <-spent + <-spent; sum != 6 {
		t.Error(sum)
	}
}

// want: verified
func TestReflect(t *testing.T) {
	in, out := make(chan error), make(chan int, 1)
	go func() { reflect.ValueOf(in).Send(reflect.Zero(reflect.TypeFor[error]())) }()
	chosen, value, ok := reflect.Select([]reflect.SelectCase{
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(out)},
		{Dir: reflect.SelectRecv},
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf((<-chan error)(in))},
	})
	if chosen != 2 || !ok || !value.IsNil() {
		t.Error(chosen, value, ok)
	}
	v, seven := reflect.ValueOf(out), reflect.ValueOf(7)
	if !v.TrySend(seven) || v.TrySend(seven) || v.Len() != 1 {
		t.Error("the buffer holds one")
	}
	v.Close()
	if value, ok := v.Recv(); !ok || value.Int() != 7 || value.CanAddr() {
		t.Error(value, ok)
	}
	if value, ok := v.TryRecv(); ok || !value.IsZero() {
		t.Error(value, ok)
	}
}

func countUnder(capacity int) {
	semaphore, done, count := make(chan int, capacity), make(chan int, 2), 0
	for range 2 {
		go func() {
			semaphore <- 1
			count++
			<-semaphore
			done <- 1
		}()
	}
	<-done
	<-done
}

// want --race: verified
func TestBufferAsLock(t *testing.T) { countUnder(1) }

// want --race: race
func TestBufferTooWideForLock(t *testing.T) { countUnder(2) }

func writeBeforeReceive(capacity int) int {
	c, n := make(chan int, capacity), 0
	go func() { n = 1; <-c }()
	c <- 0
	return n
}

// want --race: verified
func TestRendezvousOrdersBothWays(t *testing.T) { writeBeforeReceive(0) }

// want --race: race
func TestBufferOrdersOneWay(t *testing.T) { t.Log(writeBeforeReceive(1)) }
