package ipc

import (
	"slices"
	"unsafe"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/scheduler"
)

// This file hides the scheduler from Go's race detector, and runs only if [hook.Racing].
// The detector sees no switch between threads. It is told that a thread starts
// after its go statement, and that each execution follows all of the one before.

// A raceCheck is what a kernel keeps for the race detector.
type raceCheck struct {
	past    byte      // is released with all that earlier executions did
	age     int       // of the oldest coroutine, in steps
	made    int       // coroutines, since that one
	blinded []uintptr // the words of which this execution has had a report

	steps   int32  // of this execution
	history uint64 // a hash of them
	// found has races by their history. Which accesses the detector forgets is a matter of
	// chance, and the same steps must end in the same finding.
	found map[uint64]*scheduler.Finding
}

// A racer is a coroutine as the race detector knows it.
type racer struct {
	id      int    // in reports, or 0 until it is needed
	chore   func() // for it to run, in place of going on
	request func() // for its resumer to run, who then resumes it again

	firstStep, lastStep int32 // of its body, as indices in the execution
}

// The detector has 256 clocks, and hands them out in turn, even those in use. Two
// goroutines that share one seem to be ordered. So all coroutines are replaced
// before the turn can come round to them, and before their histories grow long.
const (
	mostRacers     = 240
	coroutinesLife = 20_000 // steps
)

func init() {
	if hook.Racing {
		hook.Delegate = delegate
	}
}

// start does the work of iter.Pull with a goroutine. The detector is never
// told that a real coroutine has ended, and so keeps its history for good.
func (r *raceCheck) start(c *coroutine) {
	resumed, suspended := make(chan bool), make(chan struct{})
	c.next = func() (struct{}, bool) {
		resumed <- true
		return <-suspended, true
	}
	c.stop = func() {
		resumed <- false
		<-suspended
	}
	r.made++
	hook.Mute() // or it would follow all that its creator has seen
	go func() {
		defer close(suspended)
		hook.Mute()
		<-resumed
		hook.Unmute()
		c.serve(func(struct{}) bool {
			suspended <- struct{}{}
			return <-resumed
		})
	}()
	hook.Unmute()
}

func (c *coroutine) resumeUnseen() {
	for {
		hook.Mute()
		c.next()
		hook.Unmute()
		request := c.request
		if request == nil {
			return
		}
		c.request = nil
		request()
	}
}

func (c *coroutine) suspendUnseen() bool {
	for {
		hook.Mute()
		resumed := c.yield(struct{}{})
		hook.Unmute()
		if c.body.unwinding {
			c.body.owner.races.catchUp()
		}
		chore := c.chore
		if chore == nil {
			return resumed
		}
		c.chore = nil
		chore()
	}
}

// do has a suspended coroutine run f.
func (c *coroutine) do(f func()) {
	c.chore = f
	c.resumeUnseen()
}

// delegate has the scheduler's goroutine run f for the running thread.
func delegate(f func()) {
	b := running
	if b == nil || b.unwinding {
		f()
		return
	}
	var failure any
	b.coroutine.request = func() {
		defer func() { failure = recover() }()
		f()
	}
	if b.coroutine.suspendUnseen(); failure != nil {
		panic(failure)
	}
}

// publish adds what the caller has done to the past.
func (r *raceCheck) publish() { hook.Release(unsafe.Pointer(&r.past)) }

// catchUp orders the caller after the past.
func (r *raceCheck) catchUp() { hook.Acquire(unsafe.Pointer(&r.past)) }

func (b *goBody) orderAfterParent() {
	if hook.IsThread() {
		hook.Replace(unsafe.Pointer(b))
	}
}

func (b *goBody) orderStart() {
	b.coroutine.firstStep = b.owner.races.steps - 1
	b.owner.races.catchUp()
	hook.Acquire(unsafe.Pointer(b))
}

// unwindInOrder adds an execution to the past, and takes back the coroutines of its ended
// threads. The others are unwound with their switches in sight, so deferred calls cannot race.
func (g *goroutines) unwindInOrder(bodies []*goBody) {
	r := &g.races
	publish := r.publish
	for _, b := range slices.Backward(bodies) {
		if b.coroutine != nil && !b.lost {
			if b.coroutine.do(publish); !b.active {
				g.idle = append(g.idle, b.coroutine)
			}
		}
	}
	r.catchUp()
	for _, b := range slices.Backward(bodies) {
		if b.active {
			r.publish()
			b.abort()
		}
	}
	hook.Leave()
	running = nil
	g.orderBeginning()
}

// orderBeginning prepares for an execution, when the last has been unwound.
func (g *goroutines) orderBeginning() {
	r := &g.races
	r.age += int(r.steps)
	if r.age >= coroutinesLife || r.made >= mostRacers/3 {
		g.close()
		r.age, r.made = 0, 0
	}
	for _, word := range r.blinded {
		restoreSight(word)
	}
	r.blinded, r.steps, r.history = r.blinded[:0], 0, 0
	r.publish()
}

// restoreSight undoes what the detector does after a report: it marks the word as
// one whose reads need no check. The mark is in one of four cells, which writes to
// different bytes fill and then take over in turn.
func restoreSight(word uintptr) {
	for i := range uintptr(8) {
		hook.Write(unsafe.Add(nil, word+i))
	}
}
