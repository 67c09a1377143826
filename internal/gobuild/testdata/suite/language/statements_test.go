// Package language holds the statements whose meaning the rewriter must keep.
package language

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	. "sync/atomic"
	"testing"
	"time"
)

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

type flag bool

type greeter struct{ name string }

func (g greeter) greet(out chan<- any) { out <- g.name }

func pass[T any](out chan<- any, value T) { out <- value }

// want: verified
func TestOperandsOfGoAreEvaluatedFirst(t *testing.T) {
	out, g, n := make(chan any), greeter{"first"}, 3
	go g.greet(out)
	g.name = "second"
	expect(t, <-out, "first")

	f := pass[int]
	go f(out, n)
	f, n = nil, 4
	expect(t, <-out, "3")

	go pass(out, n)
	expect(t, <-out, "4")
	go func(d time.Duration, b flag, x float64, p *int, rest ...int) { out <- fmt.Sprint(d, b, x, p, rest) }(1<<n, n > 2, 1, nil, []int{n}...)
	expect(t, <-out, "16ns true 1 <nil> [4]")
	go pass(func() (chan<- any, string) { return out, "both" }())
	expect(t, <-out, "both")
	go greeter.greet(g, out)
	expect(t, <-out, "second")
	go close(out)
	_, open := <-out
	expect(t, open, "false")
}

// want: verified
func TestOrderOfEvaluationInSelect(t *testing.T) {
	var order []string
	note := func(what string, c chan int) chan int { order = append(order, what); return c }
	full, cells := make(chan int, 1), map[chan int]int{}
	full <- 7
	var ok flag
	select {
	case note("a", nil) <- len(note("b", full)):
	case cells[note("last", nil)], ok = <-note("c", full):
	case cells[note("never", nil)] = (<-note("d", nil)):
	}
	expect(t, []any{order, cells[nil], ok}, "[[a b c d last] 7 true]")
	close(full)
	_, ok = <-full
	expect(t, ok, "false")
}

func endsWithSelect(c chan int) int {
	select {
	case v := <-c:
		return v
	case c <- 1:
		select {}
	}
}

// want: verified
func TestLabels(t *testing.T) {
	c, seen := make(chan int, 9), 0
	for i := range 9 {
		c <- i
	}
	expect(t, endsWithSelect(c), "0")
outer:
	for v := range c {
	choice:
		select {
		case w := <-c:
			for range c {
				if v == 1 {
					continue outer
				} else if w == 5 {
					break choice
				}
				break outer
			}
		default:
			goto done
		}
		v := v * 10
		seen += v
		c <- 9
	}
done:
	expect(t, []int{seen, len(c)}, "[40 0]")
}

type events chan string

func drain[C ~chan T | ~<-chan T, T any](c C) (all []T) {
	for v := range c {
		all = append(all, v)
	}
	return all
}

func size[C []int | chan int](c C) int { return cap(c) }

func keysOf[M ~map[K]V, K comparable, V any](m M) (keys []K) {
	for k := range m {
		keys = append(keys, k)
	}
	return keys
}

// want: verified
func TestGenericsAndNamedTypes(t *testing.T) {
	c, errs := make(events, 2), make(chan error, 1)
	c <- "a"
	errs <- nil
	expect(t, []any{len((chan<- string)(c)), size(make(chan int, 3)), <-errs}, "[1 3 <nil>]")
	func() { defer close(c) }()
	expect(t, drain(c), "[a]")
	expect(t, keysOf(map[flag]int{true: 1}), "[true]")
	var count Int32
	expect(t, count.Add(1), "1")
}

// want: verified
func TestChangesDuringARangeOverAMap(t *testing.T) {
	m, rounds := map[int]int{1: 0, 2: 0, 3: 0}, 0
	for k, v := range m {
		expect(t, v, fmt.Sprint(rounds))
		rounds++
		for other := range m {
			m[other] = rounds
		}
		if delete(m, k); rounds == 2 {
			clear(m)
		}
	}
	var last struct{ sum float64 }
	sum := 0.0
	for _, last.sum = range map[float64]float64{math.NaN(): 1, math.NaN(): 2, 0: 4} {
		sum += last.sum
	}
	expect(t, []any{rounds, sum}, "[2 7]")
}

// The order of these ranges decides the steps, and addresses differ from one execution to the next.
// want: verified executions=6
func TestMapOrderRepeats(t *testing.T) {
	type pair struct {
		n int
		c chan int
	}
	subscribers, pairs := map[chan int]bool{}, map[pair]bool{{1, make(chan int, 1)}: true, {1, nil}: true}
	for i := range 20 {
		subscribers[make(chan int, 1+i%2)] = true
	}
	visit := func(c chan int) {
		if cap(c) == 1 {
			c <- 1
			<-c
		}
		_ = len(c)
	}
	for c := range maps.Clone(subscribers) {
		visit(c)
	}
	for _, c := range slices.Collect(maps.Keys(subscribers)) {
		visit(c)
	}
	for _, key := range reflect.ValueOf(subscribers).MapKeys() {
		visit(key.Interface().(chan int))
	}
	for p := range pairs {
		visit(p.c)
	}
	contend(3)
}

// contend makes n! executions.
func contend(n int) {
	var mu sync.Mutex
	for range n {
		go func() { mu.Lock(); defer mu.Unlock() }()
	}
}

// want: verified
func TestPull(t *testing.T) {
	c := make(chan int)
	go func() { c <- 1; c <- 2 }()
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(<-c) {
		}
	})
	defer stop()
	a, _ := next()
	b, _ := next()
	expect(t, a+b, "3")
}

// want: verified
func TestLinesAreKept(t *testing.T) {
	line := func() int { _, _, n, _ := runtime.Caller(1); return n }
	first, c := line(), make(chan []int, 1)
	select {
	case c <- []int{
		line() - first,
	}:
	case <-(chan int)(nil):
	}
	expect(t, []any{<-c, line() - first}, "[[3] 7]")
	go func(n int) {
		c <- []int{n, line() - first}
	}(
		line() - first,
	)
	expect(t, []any{<-c, line() - first}, "[[11 9] 13]")
}

// want: deadlock
func TestASelectBlocksAtItsOwnLine(t *testing.T) {
	var c chan int
	select { // at
	case <-c:
	case c <- 1:
	}
}

// want: deadlock
func TestARangeBlocksAtItsOwnLine(t *testing.T) {
	for v := range make(chan int) { // at
		t.Log(v)
	}
}

// want: assertion
// want --depth 2000: bounded
func TestAFailurePastTheDefaultBound(t *testing.T) {
	var count Int32
	for range 12_000 {
		count.Add(1)
	}
	t.Error("it has come to its end") // at
}

// What the clock reads decides the steps, in the workers that join the search too.
// want -j 2 --max-executions 40000: incomplete
func TestTheClockRepeatsInEveryWorker(t *testing.T) {
	start := time.Now()
	contend(9)
	if time.Since(start)/time.Microsecond == 9 {
		runtime.Gosched()
	}
}
