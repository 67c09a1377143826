package scheduler_test

import (
	"slices"

	"github.com/vscheck/vscheck/ipc"
)

// The families of checks, changes and uses of paths: under the detector, and with an adversary.

func init() {
	families = append(families,
		family{name: "checked paths", setUp: setUpCheckedPaths, draw: drawCheckedPath,
			inspect: func(dice) ipc.Inspection { return ipc.Inspection{Detect: []string{"toctou"}} }},
		family{name: "an adversary", setUp: setUpAttackedPaths, draw: drawAttackedPath, inspect: drawAdversary})
}

// Attacks multiply what brute force must do, so few programs have them unless the family is asked for.
func drawAdversary(d dice) ipc.Inspection {
	if *only == "" && d.IntN(5) > 0 {
		return ipc.Inspection{}
	}
	return ipc.Inspection{Adversary: pick(d, "1", "nobody")}
}

func setUpCheckedPaths(d dice) []instruction {
	return []instruction{opening("a", ipc.OpenCreate), do(func(w *worker) { w.t.Mkdir("d", 0o777) }, "mkdir d"),
		do(func(w *worker) { w.t.Symlink("a", "l") }, "symlink"), opening(pick(d, "b", "b", "d/a"), ipc.OpenCreate), checking(d, pick(d, "a", "d"))}
}

// Where every name can be swapped, few programs are small enough for brute force.
func setUpAttackedPaths(d dice) []instruction {
	return append(setUpCheckedPaths(d), chmod(pick(d, ".", "d"), pick[uint32](d, 0o777, 0o1777)))
}

func checking(d dice, path string) instruction {
	target := ipc.Target{Path: &path, NoFollow: d.IntN(2) == 0}
	stat := do(func(w *worker) { w.t.Stat(target) }, "stat %s %v", path, target.NoFollow).then(noteAnswer)
	return pick(d, stat, stat, do(func(w *worker) { w.t.CheckAccess(target, 2, false) }, "access %s", path),
		do(func(w *worker) { w.t.RealPath(path) }, "realpath %s", path).then(noteAnswer))
}

func drawCheckedPath(d dice) []instruction {
	path := pick(d, "a", "a", "a", "l", "d/a", "new")
	fstat := on(own, "fstat", func(t *ipc.Thread, fd ipc.FD) { t.Stat(ipc.Target{FD: fd}) }).then(noteAnswer)
	open := opening(path, ipc.OpenReadWrite|pick(d, 0, 0, ipc.OpenCreate, ipc.OpenTruncate, ipc.OpenNoFollow, ipc.OpenCreate|ipc.OpenExclusive))
	use := pick(d, []instruction{chmod(path, 0o600)}, []instruction{open, pick(d, fstat, writing(d, own, 1), closing(own), exit(0), chmod(path, 0o600))},
		[]instruction{open, pick(d, fstat, checking(d, path)), pick(d, reading(own, 1), closing(own))})
	if d.IntN(6) == 0 {
		path = "d"
		use = []instruction{do(func(w *worker) { w.t.Chdir("d") }, "chdir d"), pick(d, checking(d, "."), opening("a", ipc.OpenRead), exit(0))}
	}
	change := one(d, do(func(w *worker) { w.t.Rename("b", path) }, "rename b %s", path), do(func(w *worker) { w.t.Rename("l", path) }, "rename l %s", path), chmod(path, 0o711))
	if d.IntN(8) == 0 {
		helper := drawChild(d, script{code: change, ends: true, process: true})
		return slices.Concat([]instruction{checking(d, path)}, helper, use[:1])
	}
	return pick(d, use, append([]instruction{checking(d, path)}, use...), []instruction{checking(d, path)}, change, change, drawDirectoryCall(d))
}

func drawAttackedPath(d dice) []instruction {
	return pick(d, drawCheckedPath(d), drawCheckedPath(d), append(becomeSomeone(d), drawDirectoryCall(d)...),
		one(d, chmod(pick(d, ".", "d"), pick[uint32](d, 0o700, 0o777, 0o1777)), opening("/tmp/x", ipc.OpenCreate)))
}
