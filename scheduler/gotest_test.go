package scheduler_test

import (
	"hash/crc32"
	"time"

	"github.com/vscheck/vscheck/ipc"
)

// The families of the steps that package testing takes.

func init() {
	families = append(families,
		family{name: "subjects", draw: drawSubjectCall},
		family{name: "settling", draw: drawSettling, setUp: moveClock})
}

func gateOf(thread string) ipc.Subject { return ipc.Subject{ID: crc32.ChecksumIEEE([]byte(thread))} }

func drawSubjectCall(d dice) []instruction {
	i, opener := d.object(), pick(d, "0.1", "0.2")
	subject := ipc.Subject{ID: uint32(i)}
	consult := do(func(w *worker) { w.t.Consult("consult", subject) }, "consult %d", i).then(func(w *worker) { w.last = w.subjects[i] })
	alter := do(func(w *worker) { w.t.Alter("alter", subject) }, "alter %d", i).then(func(w *worker) { w.last = w.subjects[i]; w.subjects[i]++ })
	open := do(func(w *worker) {
		if w.t.Yield(); !w.openedGate {
			w.openedGate = true
			w.t.OpenGate("open", gateOf(w.id))
		}
	}, "open own gate")
	pass := do(func(w *worker) { w.t.PassGate("pass", gateOf(opener)) }, "pass the gate of %s", opener)
	return one(d, consult, consult, alter, alter, open, open, pass)
}

// moveClock has timers fire, if any may, up to near the number at which they heed a test's end.
func moveClock(d dice) (sleeps []instruction) {
	for i := range time.Duration(6 + d.IntN(2)) {
		sleeps = append(sleeps, do(func(w *worker) {
			if w.t.Yield(); w.program.anyTimers {
				w.t.SleepUntil(i + 1)
			}
		}, "sleep until %d if any timer may fire", i+1))
	}
	return sleeps
}

// drawSettling draws what waits until nothing can run, and what changes how time passes.
func drawSettling(d dice) []instruction {
	deadline := 7 + d.deadline()
	sleep := do(func(w *worker) { w.t.SleepUntil(deadline) }, "sleep until %d", deadline)
	settle := do(func(w *worker) { w.t.Settle() }, "settle")
	count := do(func(w *worker) { w.t.Census(false) }, "count").then(func(w *worker) { w.last = int64(len(w.t.Answer().([]string))) })
	bubble := do(func(w *worker) {
		switch _, inside := w.t.Bubble(); {
		case w.hasBubble:
			w.hasBubble = false
			w.t.LeaveBubble()
		case inside:
			w.t.Yield()
		default:
			w.hasBubble = true
			w.t.EnterBubble()
		}
	}, "enter or leave a bubble")
	end := do(func(w *worker) { w.t.EndTest() }, "end the test")
	return one(d, sleep, sleep, sleep, settle, count, bubble, bubble, bubble, end, store(0, 1), load(0))
}
