package race

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// handOver has one goroutine write and then give, and another read if it can take.
func handOver(give func(), take func() bool) {
	data := 0
	together(func() {
		data = 1
		give()
	}, func() {
		if take() {
			use(data)
		}
	})
}

// want --race: verified
func TestSendBeforeReceive(t *testing.T) {
	for size := range 2 {
		c := make(chan bool, size)
		handOver(func() { c <- true }, func() bool { return <-c })
	}
}

// want --race: verified
func TestReceiveBeforeSend(t *testing.T) {
	c := make(chan bool)
	handOver(func() { <-c }, func() bool { c <- true; return true })
	full := make(chan bool, 1)
	full <- true
	handOver(func() { <-full }, func() bool { full <- true; return true })
}

// want --race: race
func TestRoomInTheBuffer(t *testing.T) {
	c := make(chan bool, 2)
	c <- true
	handOver(func() { <-c }, func() bool { time.Sleep(time.Second); c <- true; return true })
}

// want --race: verified
func TestCloseBeforeReceive(t *testing.T) {
	c := make(chan bool)
	handOver(func() { close(c) }, func() bool { return !<-c })
}

// want --race: race
func TestSendAgainstClose(t *testing.T) {
	c := make(chan bool, 1)
	together(func() {
		select { // at
		case c <- true:
		default:
		}
	}, func() {
		time.Sleep(time.Second)
		close(c) // at
	})
}

// want --race: race
func TestLenOrdersNothing(t *testing.T) {
	c := make(chan bool, 1)
	handOver(func() { c <- true }, func() bool { return len(c) > 0 })
}

// want --race: race
func TestSleepOrdersNothing(t *testing.T) {
	handOver(func() {}, func() bool { time.Sleep(time.Second); return true })
}

// want --race: verified
func TestTimers(t *testing.T) {
	data, done := 0, make(chan bool)
	timer := time.AfterFunc(time.Hour, func() { use(data); done <- true })
	data = 1
	timer.Reset(time.Millisecond)
	<-done

	timer = time.NewTimer(time.Hour)
	handOver(func() { timer.Reset(time.Millisecond) }, func() bool { <-timer.C; return true })
}

// want --race: race
func TestWriteAfterAfterFunc(t *testing.T) {
	data := 0
	time.AfterFunc(time.Second, func() { use(data) }) // at
	data = 1
}

// want --race: verified
func TestAtomics(t *testing.T) {
	var flag atomic.Bool
	handOver(func() { flag.Store(true) }, flag.Load)
	var pointer atomic.Pointer[int]
	handOver(func() { pointer.Store(new(1)) }, func() bool { return pointer.Load() != nil })
	var value atomic.Value
	handOver(func() { value.Store(1) }, func() bool { return value.Load() != nil })
}

// want --race: verified
func TestWaitGroup(t *testing.T) {
	var wg sync.WaitGroup
	wg.Add(1)
	handOver(wg.Done, func() bool { wg.Wait(); return true })
}

// want --race: race
func TestDoneOrdersNoOtherDone(t *testing.T) {
	var wg sync.WaitGroup
	wg.Add(2)
	handOver(wg.Done, func() bool { time.Sleep(time.Second); wg.Done(); return true })
}

// want --race: race
func TestAddAgainstWait(t *testing.T) {
	var wg sync.WaitGroup
	together(func() {
		wg.Add(1) // at
		time.Sleep(time.Second)
		wg.Done()
	}, func() {
		wg.Wait() // at
	})
}

// want --race: verified
func TestOnce(t *testing.T) {
	data := 0
	var once sync.Once
	read := func() {
		once.Do(func() { data = 1 })
		use(data)
	}
	together(read, read)
	value := sync.OnceValue(func() int { return 1 })
	together(func() { value() }, func() { value() })
}

// want --race: verified
func TestReadersAndWriter(t *testing.T) {
	var mu sync.RWMutex
	data := 0
	read := func() { mu.RLock(); use(data); mu.RUnlock() }
	together(read, read, func() { mu.Lock(); data = 1; mu.Unlock() })
}

// want --race: race
func TestWriteUnderReadLock(t *testing.T) {
	var mu sync.RWMutex
	data := 0
	write := func() { mu.RLock(); data++; mu.RUnlock() } // at
	together(write, func() { time.Sleep(time.Second); write() })
}

// want --race: verified
func TestCond(t *testing.T) {
	cond, ready := sync.NewCond(new(sync.Mutex)), false
	handOver(func() {
		cond.L.Lock()
		ready = true
		cond.L.Unlock()
		cond.Signal()
	}, func() bool {
		cond.L.Lock()
		defer cond.L.Unlock()
		for !ready {
			cond.Wait()
		}
		return true
	})
}

// want --race: verified
func TestSyncMapAndPool(t *testing.T) {
	var m sync.Map
	handOver(func() { m.Store(1, 1) }, func() bool { _, ok := m.Load(1); return ok })
	var pool sync.Pool
	handOver(func() { pool.Put(new(1)) }, func() bool { return pool.Get() != nil })
}

// want --race: verified
func TestContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	handOver(cancel, func() bool { <-ctx.Done(); return true })
}

// want --race: verified
func TestPipe(t *testing.T) {
	r, w := io.Pipe()
	handOver(func() { w.Write([]byte("a")) }, func() bool { n, _ := r.Read(make([]byte, 1)); return n > 0 })
}

// want --race: verified
func TestSubtests(t *testing.T) {
	var data [2]int
	t.Cleanup(func() { use(data) })
	t.Run("first", func(t *testing.T) { data[0]++ })
	for i := range data {
		t.Run("parallel", func(t *testing.T) {
			t.Parallel()
			t.Log(i)
			data[i]++
		})
	}
	data[1]++
}

// want --race: race
func TestParallelSubtests(t *testing.T) {
	data := 0
	for range 2 {
		t.Run("parallel", func(t *testing.T) {
			t.Parallel()
			data++ // at
		})
	}
}

// want --race: verified
func TestAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan bool)
	together(cancel, func() {
		data := new(1)
		context.AfterFunc(ctx, func() { done <- *data == 1 })
	})
	<-done
}

// want --race: verified
func TestLibrarysOwnLocks(t *testing.T) {
	type fresh struct{ Field int }
	encode := func() { json.Marshal(fresh{}) }
	together(encode, encode)
}
