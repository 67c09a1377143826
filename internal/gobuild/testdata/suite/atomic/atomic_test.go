package atomic

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

func together(functions ...func()) {
	var wg sync.WaitGroup
	for _, f := range functions {
		wg.Go(f)
	}
	wg.Wait()
}

// want: assertion
func TestLostUpdate(t *testing.T) {
	var n atomic.Int32
	increment := func() { n.Store(n.Load() + 1) }
	if together(increment, increment); n.Load() != 2 {
		t.Fatal(n.Load()) // at
	}
}

// want: verified executions=6
func TestAdd(t *testing.T) {
	var n int64
	increment := func() { atomic.AddInt64(&n, 1) }
	if together(increment, increment, increment); n != 3 {
		t.Fatal(n)
	}
}

// want: verified executions=1
func TestReadersCommute(t *testing.T) {
	var v atomic.Value
	v.Store("x")
	read := func() { v.Load() }
	together(read, read, read)
}

// want: verified executions=3
func TestOneSwapWins(t *testing.T) {
	var p atomic.Pointer[int]
	var wins atomic.Uint32
	try := func() {
		if p.CompareAndSwap(nil, new(int)) {
			wins.Add(1)
		}
	}
	if together(try, try, try); wins.Load() != 1 {
		t.Fatal(wins.Load())
	}
}

type node struct{ next *node }

type stack struct{ top atomic.Pointer[node] }

func (s *stack) push(n *node) {
	for {
		top := s.top.Load()
		if n.next = top; s.top.CompareAndSwap(top, n) {
			return
		}
	}
}

func (s *stack) pop() *node {
	for {
		top := s.top.Load()
		if top == nil || s.top.CompareAndSwap(top, top.next) {
			return top
		}
	}
}

func popBeside(t *testing.T, again func(*node) *node) {
	var s stack
	for range 3 {
		s.push(new(node))
	}
	var kept *node
	together(func() { s.pop() }, func() {
		first := s.pop()
		kept = s.pop()
		s.push(again(first))
	})
	for n := s.pop(); n != nil; n = s.pop() {
		if n == kept {
			t.Fatal("a node that was popped is still there")
		}
	}
}

// want: assertion
func TestStackReusesNode(t *testing.T) { popBeside(t, func(n *node) *node { return n }) }

// want: verified
func TestStack(t *testing.T) { popBeside(t, func(*node) *node { return new(node) }) }

// want: verified
func TestAddressesInIntegers(t *testing.T) {
	var word atomic.Uintptr
	var blocks [2]*[64]byte
	mark := func(i int) {
		if blocks[i] = new([64]byte); word.CompareAndSwap(0, uintptr(unsafe.Pointer(blocks[i]))) {
			word.Or(1)
		}
	}
	together(func() { mark(0) }, func() { mark(1) })
}

// want: verified executions=4
func TestPlainReset(t *testing.T) {
	var s struct{ owner atomic.Int32 }
	claim := func() { s.owner.CompareAndSwap(0, 1) }
	together(claim, claim)
	s = struct{ owner atomic.Int32 }{}
	together(claim, claim)
}

// want: verified executions=1
func TestResults(t *testing.T) {
	var (
		b atomic.Bool
		i atomic.Int32
		u uint64 = 6
		v atomic.Value
	)
	got := fmt.Sprint(b.Swap(true), b.CompareAndSwap(false, false), i.Add(-3), i.CompareAndSwap(-3, 5), i.And(4), i.Or(1), i.Load(),
		atomic.AndUint64(&u, 3), atomic.SwapUint64(&u, 9), v.CompareAndSwap(nil, 1), v.CompareAndSwap(2, 3), v.Swap(4), v.Load())
	if want := "false false -3 true 5 4 5 6 2 true false 1 4"; got != want {
		t.Fatal(got)
	}
}

// want: verified
func TestPanics(t *testing.T) {
	var v atomic.Value
	v.Store([]int{1})
	for want, f := range map[string]func(){
		"runtime error: invalid memory address or nil pointer dereference": func() { (*atomic.Int64)(nil).Add(1) },
		"sync/atomic: store of nil value into Value":                       func() { v.Store(nil) },
		"sync/atomic: swap of inconsistently typed value into Value":       func() { v.Swap(1) },
		"runtime error: comparing uncomparable type []int":                 func() { v.CompareAndSwap([]int{}, []int{}) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); got != want {
					t.Error(got)
				}
			}()
			f()
		}()
	}
}

// want: crash
func TestNilVariable(t *testing.T) {
	var p *int32
	atomic.StoreInt32(p, 1) // at
}

// want: refused different sizes
func TestHalves(t *testing.T) {
	var whole uint64
	atomic.AddUint64(&whole, 1)
	atomic.LoadUint32(&(*[2]uint32)(unsafe.Pointer(&whole))[1])
}
