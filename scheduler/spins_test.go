package scheduler_test

import (
	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/ipc"
)

// The family of Go's busy waits.

// A spinning is what a worker needs for loops.
type spinning struct {
	spinner *ipc.Spinner
	inLoop  func() (posted bool) // goes on with the loop that it is in, if any
}

func init() {
	families = append(families, family{name: "spinning loops", draw: drawSpin, setUp: func(d dice) []instruction {
		return append(setUpChannels(d), making(func(w *worker) { w.polled = w.NewRWMutex(ipc.Name{}, false, 0) }, "polled rwmutex")...)
	}})
}

func onPolled(text string, post func(*ipc.RWMutex, *ipc.Thread)) instruction {
	return do(func(w *worker) { post(w.polled, w.t) }, "%s polled", text)
}

func drawSpin(d dice) []instruction {
	v := d.object()
	isSet, succeeds := func(result int64) bool { return result > 0 }, func(result int64) bool { return result >= 0 }
	readLock, readUnlock := onPolled("read-lock", (*ipc.RWMutex).ReadLock), onPolled("read-unlock", (*ipc.RWMutex).ReadUnlock)
	writeLock, writeUnlock := onPolled("lock", (*ipc.RWMutex).Lock), onPolled("unlock", (*ipc.RWMutex).Unlock)
	var round, rivals []instruction
	ends, decides := isSet, 0
	switch d.IntN(8) {
	case 0:
		round, rivals = []instruction{load(v), pick(d, load(1-v), atomic("add", 1-v, 1, 0))}[:1+d.IntN(2)], one(d, store(v, 1), store(v, 1), store(1-v, 0))
	case 1:
		round, rivals = one(d, atomic(ipc.CompareAndSwap, v, 0, 1)), one(d, store(v, 1), store(v, 0))
	case 2:
		round, rivals, decides = []instruction{lock(0), load(v), unlock(0)}, []instruction{lock(0), store(v, 1), unlock(0)}, 1
	case 3:
		round, rivals, ends = one(d, tryLock(0)), []instruction{lock(0), unlock(0)}, succeeds
	case 4:
		round = pick(d, []instruction{readLock, load(v), readUnlock}, []instruction{writeLock, load(v), writeUnlock})
		rivals, decides = pick(d, []instruction{readLock, readUnlock}, []instruction{writeLock, writeUnlock}, one(d, store(v, 1))), 1
	case 5:
		round, rivals = one(d, do(func(w *worker) { w.channels[0].Len(w.t, "") }, "len c0")), drawChannelCall(d)
	case 6:
		round, rivals, ends = one(d, communicate(false, d.channelArm(), pick(d, d.channelArm(), channelArm{channel: theTimer}))), drawChannelCall(d), succeeds
	default:
		nap := do(func(w *worker) { w.t.SleepUntil(1) }, "sleep until 1")
		round, rivals = []instruction{load(v), nap}[:1+d.IntN(2)], []instruction{nap, store(v, 1)}
	}
	if d.IntN(2) == 0 {
		return rivals
	}
	return one(d, spinUntil(round, decides, ends, pick(d, 0, 0, 3, 5)))
}

// spinUntil repeats a round until one of its instructions has a certain result. With a
// limit it also ends after so many rounds, and is a loop for which the rewriter does not vouch.
func spinUntil(round []instruction, decides int, ends func(result int64) bool, limit int) instruction {
	return do(func(w *worker) {
		var loop spin.Loop
		next, rounds, ended := len(round), 0, false
		w.spinner = w.t.Spinner()
		w.inLoop = func() bool {
			if next == decides+1 && rounds > 0 {
				ended = ends(w.last)
			}
			if next == len(round) {
				if ended || limit > 0 && rounds == limit {
					return false
				}
				if next, rounds = 0, rounds+1; limit > 0 {
					// Brute force cannot afford the rounds for which the kernel is patient.
					if loop.Effects = spin.Doubts; loop.Streak == 1 {
						loop.Streak = 31
					}
				}
				if w.current = nil; w.spinner.Round(&loop) {
					return true
				}
			}
			w.current, next = &round[next], next+1
			w.current.post(w)
			return true
		}
		w.inLoop()
	}, "spin on %v, at most %d times", round, limit)
}
