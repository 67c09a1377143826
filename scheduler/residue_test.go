package scheduler_test

import (
	"slices"
	"strings"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The families of instructions that the detector residual judges.

func init() {
	detect := func(dice) ipc.Inspection { return ipc.Inspection{Detect: []string{"residual"}} }
	families = append(families,
		family{name: "inherited descriptors", draw: drawInheritanceCall, setUp: setUpInheritance, inspect: detect},
		family{name: "confinement", draw: drawConfinementCall, setUp: setUpConfinement, inspect: detect})
}

// atRest ends the place of a finding that is made where nothing is enabled, so that it is not merged with a step's.
const atRest = " at rest"

// residualKind is what brute force takes a finding for.
func residualKind(f scheduler.Finding) scheduler.Kind {
	if strings.HasSuffix(f.At, atRest) {
		return scheduler.Deadlock
	}
	return scheduler.Assertion
}

const keptFile, unboundSocket, keptFolder, peerSocket, unixSocket = 90, 91, 92, 93, 94

func makeFolder(path string, mode uint32) instruction {
	return do(func(w *worker) { w.t.Mkdir(path, mode) }, "mkdir %s %#o", path, mode)
}

func renaming(old, path string) instruction {
	return do(func(w *worker) { w.t.Rename(old, path) }, "rename %s %s", old, path)
}

func linking(old, path string) instruction {
	return do(func(w *worker) { w.t.Link(old, path) }, "link %s %s", old, path)
}

var (
	giveUpRoot = do(func(w *worker) { w.t.SetID(false, 1) }, "setuid 1")
	execute    = do(func(w *worker) { w.t.Exec("/bin/p", nil, nil) }, "exec")
)

func setUpInheritance(d dice) []instruction {
	return slices.Concat(
		[]instruction{install, makeFolder("/open", 0o755), makeFolder("/open/in", 0o755), makeFolder("/shut", 0o700)},
		placed(keptFile, opening("/open/in/f", ipc.OpenCreate)), placed(unboundSocket, newSocket),
		placed(unixSocket, do(func(w *worker) { w.t.SocketOf(ipc.FamilyUnix, ipc.SocketDatagram, ipc.Mode{}) }, "unix socket")),
		[]instruction{linking("/open/in/f", "/shut/g"), renaming("/open/in/f", "/shut/f")}[:d.IntN(3)])
}

// The changes need root, so they race with an exec only from another process.
func drawInheritanceCall(d dice) []instruction {
	name := func() string { return pick(d, "/open/in/f", "/open/in/f", "/shut/f", "/shut/g", "/dev/shm/f") }
	removed, address := name(), ipc.Address{Family: ipc.FamilyUnix, Path: pick(d, "/open/in/s", "/tmp/s")}
	switch d.IntN(5) {
	case 0:
		return []instruction{giveUpRoot, execute}
	case 1:
		child := script{process: true, ends: true, code: []instruction{giveUpRoot, execute}}
		return []instruction{do(func(w *worker) { w.start(child) }, "start %v", child)}
	}
	return one(d, renaming(name(), name()), renaming(name(), name()), linking(name(), name()), do(func(w *worker) { w.t.Remove(removed, false) }, "remove %s", removed),
		chmod(pick(d, name(), "/open", "/open/in", "/shut"), pick[uint32](d, 0o700, 0o755)), renaming("/open/in", "/shut/in"),
		on(unixSocket, "bind to "+address.Path, func(t *ipc.Thread, fd ipc.FD) { t.BindTo(fd, address) }),
		on(unixSocket, "connect to "+address.Path, func(t *ipc.Thread, fd ipc.FD) { t.ConnectTo(fd, address, ipc.Never) }),
		pick(d, binding(unboundSocket, 80), closing(keptFile), do(func(w *worker) { w.t.Chdir("/open/in") }, "chdir")))
}

func setUpConfinement(d dice) []instruction {
	end := func(w *worker, i int) ipc.FD { return w.t.Answer().([2]ipc.FD)[i] }
	return slices.Concat(
		[]instruction{install, makeFolder("/bin/in", 0o755), makeFolder("/bin/out", 0o755)},
		placed(keptFolder, opening("/bin/out", ipc.OpenDirectory)),
		[]instruction{
			do(func(w *worker) { w.t.SocketPair(ipc.SocketStream, ipc.Mode{}) }, "socketpair"),
			do(func(w *worker) { w.t.Dup2(end(w, 0), peerSocket) }, "as %d", peerSocket),
			do(func(w *worker) { w.t.Write(end(w, 1), letters[:2]) }, "write"),
		})
}

func drawConfinementCall(d dice) []instruction {
	id := func() int { return pick(d, ipc.Unchanged, 0, 1, 1) }
	ids, group, folder := ipc.IDs{Real: id(), Effective: id(), Saved: id()}, d.IntN(3) == 0, pick(d, "/", "/in")
	chroot := do(func(w *worker) { w.t.Chroot("/bin") }, "chroot")
	chdir := do(func(w *worker) { w.t.Chdir(folder) }, "chdir %s", folder)
	set := do(func(w *worker) { w.t.SetIDs(group, ids) }, "set ids %v %v", group, ids)
	occasion := pick(d, exit(0), reading(peerSocket, 1), reading(peerSocket, 1), opening("x", ipc.OpenRead), do(func(w *worker) { w.t.Exec("/p", nil, nil) }, "exec in the jail"), execute)
	switch d.IntN(6) {
	case 0:
		return []instruction{chroot, chdir, occasion}[:1+d.IntN(3)]
	case 1:
		return []instruction{set, occasion}
	}
	return one(d, occasion, occasion, set, chdir, pick(d, giveUpRoot, do(func(w *worker) { w.t.SetGroups(make([]int, ids.Real+1)) }, "setgroups")),
		renaming(pick(d, "/bin/in", "/bin/out"), "/moved"), pick(d, closing(keptFolder), on(keptFolder, "fchdir", (*ipc.Thread).ChdirOpen)))
}
