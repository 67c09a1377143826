package syncs

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

// want: verified executions=1
func TestMapMethods(t *testing.T) {
	var m sync.Map
	var got []string
	note := func(results ...any) { got = append(got, fmt.Sprintln(results...)) }
	note(m.Load(nil))
	note(m.LoadOrStore(nil, 1))
	note(m.LoadOrStore(nil, 2))
	note(m.Swap(nil, 3))
	note(m.CompareAndSwap(nil, 1, 4), m.CompareAndSwap(nil, 3, 5), m.CompareAndSwap("absent", nil, 1))
	note(m.CompareAndDelete(nil, 3), m.CompareAndDelete(nil, 5))
	note(m.Swap(nil, nil))
	note(m.LoadAndDelete(nil))
	for i := range 100 {
		m.Store(i, []int{i})
	}
	note(m.Load(42))
	note(strings.Contains(panicOf(func() { m.CompareAndSwap(1, []int{}, 0) }), "uncomparable"))
	note(strings.Contains(panicOf(func() { m.Load([]int{}) }), "unhashable"))
	m.Clear()
	for key := range m.Range {
		t.Error(key)
	}
	const want = "<nil> false;1 false;1 true;1 true;false true false;false true;<nil> false;<nil> true;[42] true;true;true;"
	if text := strings.ReplaceAll(strings.Join(got, ""), "\n", ";"); text != want {
		t.Error(text)
	}
}

// want: verified executions=1
// want --race: verified executions=1
func TestDifferentKeysCommute(t *testing.T) {
	var m sync.Map
	m.Store("shared", 0)
	use := func() {
		m.Load("shared")
		m.Store(new(int), 1)
	}
	together(use, use, use)
	list := func() { m.Range(func(_, _ any) bool { return true }) }
	together(list, list)
}

// want: assertion
func TestLoadThenStore(t *testing.T) {
	var m sync.Map
	claim := func() {
		if _, ok := m.Load(0); !ok {
			if _, taken := m.Swap(0, true); taken {
				t.Error("claimed twice") // at
			}
		}
	}
	together(claim, claim)
}

// want: verified executions=3
// want --race: verified executions=3
func TestLoadOrStore(t *testing.T) {
	var m sync.Map
	claim := func() {
		own := new(int)
		*own = 1
		if actual, _ := m.LoadOrStore(0, own); *actual.(*int) != 1 {
			t.Error("not published")
		}
	}
	together(claim, claim, claim)
}

// want: assertion
func TestRangeIsNoSnapshot(t *testing.T) {
	var m sync.Map
	m.Store("a", 0)
	m.Store("b", 0)
	seen := map[any]any{}
	together(func() {
		m.Store("a", 1)
		m.Store("b", 1)
	}, func() {
		for key, value := range m.Range {
			seen[key] = value
		}
	})
	if seen["a"] == 0 && seen["b"] == 1 {
		t.Error(seen) // at
	}
}

var buffers = sync.Pool{New: func() any { return new(int) }}

// want: assertion
func TestUseAfterPut(t *testing.T) {
	var gate sync.Mutex
	together(func() {
		buffer := buffers.Get().(*int)
		*buffer = 1
		buffers.Put(buffer)
		gate.Lock()
		defer gate.Unlock()
		if *buffer != 1 {
			t.Error("overwritten") // at
		}
	}, func() {
		gate.Lock()
		defer gate.Unlock()
		*buffers.Get().(*int) = 2
	})
}

// want: verified
// want --race: verified
func TestUseBeforePut(t *testing.T) {
	use := func() {
		buffer := buffers.Get().(*int)
		defer buffers.Put(buffer)
		if *buffer++; *buffer > 2 {
			t.Error("kept from another execution")
		}
	}
	together(use, use)
}

// want: assertion
func TestPoolMayLoseAnItem(t *testing.T) {
	var pool sync.Pool
	if pool.Put(1); pool.Get() != 1 {
		t.Error("lost") // at
	}
}

// want: verified executions=1 model-only
func TestWellStockedPoolHasAnItem(t *testing.T) {
	var pool sync.Pool
	for item := range 10 {
		pool.Put(item)
	}
	if pool.Get() == nil {
		t.Error("lost")
	}
}

// want: verified executions=1
func TestAssignedPoolIsEmpty(t *testing.T) {
	var pool sync.Pool
	pool.Put(1)
	if pool = (sync.Pool{}); pool.Get() != nil {
		t.Error("kept")
	}
}
