package scheduler_test

import (
	"io/fs"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/vscheck/vscheck/ipc"
)

// A host changes how descriptors are numbered, so its calls are not drawn beside the other families.
func TestHostedSearchAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	for n, compared := uint64(0), 0; compared < *programs/20; n++ {
		d := dice{rand.New(rand.NewPCG(*seed, n))}
		p := drawHosted(d)
		ok, err := compare(p, "dpor", pick(d, 5, 100, 100), 4000, true)
		if err != nil {
			t.Fatalf("program %d: %v\n%v", n, err, p)
		}
		if ok {
			compared++
		}
	}
}

func drawHosted(d dice) program {
	host := &ipc.Host{
		Files:  fstest.MapFS{"p/a": {Data: []byte("host")}, "p/d/a": {}, "p/l": {Data: []byte("d"), Mode: fs.ModeSymlink}},
		Owner:  func(fs.FileInfo) (int, int) { return 0, 0 },
		Folder: "/p",
	}
	p := program{anyTimers: d.IntN(3) == 0, threads: make([]script, 2+d.IntN(2))}
	p.before = []instruction{do(func(w *worker) {
		w.t.Inhabit(host)
		w.t.SocketPair(ipc.SocketStream, ipc.Mode{})
	}, "socketpair")}
	draw := pick(d, drawHostedFileCall, drawPolledCall)
	for range 5 + d.IntN(4) {
		s := &p.threads[d.IntN(len(p.threads))]
		s.code = append(s.code, draw(d)...)
	}
	return p
}

func drawHostedFileCall(d dice) []instruction {
	path, other := pick(d, "a", "a", "d", "d/a", "l/a", "new"), pick(d, "a", "d/a", "e")
	// The number depends on the schedule, and a test has no use for it.
	open := opening(path, pick(d, 0, ipc.OpenReadWrite|ipc.OpenCreate)).then(func(w *worker) { w.fd, w.last = ipc.FDOf(w.last), 0 })
	if d.IntN(3) == 0 {
		return []instruction{open, pick(d, reading(own, 3), writing(d, own, 1), closing(own))}
	}
	return one(d,
		do(func(w *worker) { w.t.Stat(ipc.Target{Path: &path}) }, "stat %s", path).then(noteAnswer),
		do(func(w *worker) { w.t.Remove(path, path == "d") }, "remove %s", path),
		do(func(w *worker) { w.t.Rename(path, other) }, "rename %s %s", path, other),
		do(func(w *worker) { w.t.TruncatePath(path, 2) }, "truncate %s", path),
		do(func(w *worker) { w.t.List(".") }, "list").then(noteAnswer),
		do(func(w *worker) { w.t.List("d") }, "list d").then(noteAnswer))
}

func drawPolledCall(d dice) []instruction {
	near, far := ipc.FD{Number: 3, Serial: 4}, ipc.FD{Number: 4, Serial: 5}
	either, deadline := pick(d, near, far), pick(d, 0, 1, 2, ipc.Never)
	data, size := letters[d.IntN(7):][:pick(d, 1, 40000)], pick(d, 1, 50000)
	write := do(func(w *worker) { w.t.Write(near, data) }, "write %d", len(data))
	return one(d, write, write, write,
		do(func(w *worker) { w.t.Read(far, size) }, "read %d", size).then(noteData),
		do(func(w *worker) { w.t.AwaitTransfer(either, either == near) }, "poll %d", either.Number),
		do(func(w *worker) { w.t.SetDeadline(either, deadline, true, true) }, "deadline %d at %d", either.Number, deadline),
		pick(d, do(func(w *worker) { w.t.Close(either) }, "close %d", either.Number),
			do(func(w *worker) { w.t.ChangeLibrary("setenv", "NAME") }, "setenv")))
}
