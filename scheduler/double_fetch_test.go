package scheduler_test

import "github.com/vscheck/vscheck/ipc"

// The family of checks, changes and uses of shared memory, under the detector.

func init() {
	families = append(families, family{name: "double fetches", setUp: setUpMapping, draw: drawFetch,
		inspect: func(dice) ipc.Inspection { return ipc.Inspection{Detect: []string{"toctou"}} }})
}

func (w *worker) Fetch(bool) *ipc.Fetch { return new(w.fetch) }

func fetching(offset int, f ipc.Fetch) instruction {
	read := throughMapping(offset, false)
	return do(func(w *worker) { w.fetch = f; read.post(w) }, "fetch %d as %+v", offset, f).then(read.done)
}

func drawFetch(d dice) []instruction {
	at, value := pick(d, 0, 0, 0, 1), byte(d.IntN(3))
	change := throughMapping(at, true)
	change.done = func(w *worker) { *(sharedBytes{&w.shared}).at(w.mapped + uint64(at)) = value }
	check := fetching(at, ipc.Fetch{Checks: true, Clamps: d.IntN(3) == 0, Within: []int{0}, Guards: [][2]int{{0, 2}}})
	use := fetching(at, ipc.Fetch{Uses: true, Checks: d.IntN(2) == 0, Within: []int{1 + d.IntN(2)}})
	acquire := do(func(w *worker) { w.semaphores[0].Acquire(w.t) }, "acquire s0")
	return pick(d, []instruction{change}, []instruction{change}, []instruction{change}, []instruction{change, post(0)},
		[]instruction{check, use}, []instruction{check, use}, []instruction{check, change, use}, []instruction{check, acquire, use},
		[]instruction{check, lock(0), use, unlock(0)}, []instruction{fetching(1-at, ipc.Fetch{Waits: true})})
}
