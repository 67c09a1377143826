package ipc

import (
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A Snapshot is a state of the execution that the kernel can go back to, in
// place of running again up to there. It can be taken only if every body has a
// method Keep(*Snapshot) that adds all its state, and every object the like; so
// what is not known to be kept, such as a goroutine or a file, rules it out.
type Snapshot struct {
	restores []func()
	releases []func()
	vetoes   []func() bool
}

type (
	keptBody   interface{ Keep(*Snapshot) }
	keptObject interface{ keep(*Snapshot) }
)

// Keep has the snapshot put a value back. That is enough for the slices in it that only grow.
func Keep[T any](s *Snapshot, value *T) {
	kept := *value
	s.OnRestore(func() { *value = kept })
}

// KeepElements is [Keep] for the contents of a slice that is changed in place.
func KeepElements[T any](s *Snapshot, elements []T) {
	if kept := slices.Clone(elements); len(kept) > 0 {
		s.OnRestore(func() { copy(elements, kept) })
	}
}

// OnRestore adds to what going back does.
func (s *Snapshot) OnRestore(f func()) { s.restores = append(s.restores, f) }

// OnRelease adds to what is done once the snapshot is of no more use.
func (s *Snapshot) OnRelease(f func()) { s.releases = append(s.releases, f) }

// Unless adds a reason for which the execution may have to begin afresh after all.
func (s *Snapshot) Unless(veto func() bool) { s.vetoes = append(s.vetoes, veto) }

func (s *Snapshot) isVetoed() bool {
	return slices.ContainsFunc(s.vetoes, func(veto func() bool) bool { return veto() })
}

func (s *Snapshot) release() {
	for _, f := range s.releases {
		f()
	}
}

// Save returns a snapshot of the current state, or nil.
func (k *Kernel) Save() scheduler.Snapshot {
	s := new(Snapshot)
	if !k.keep(s) || s.isVetoed() {
		s.release()
		return nil
	}
	k.snapshots = append(k.snapshots, s)
	return s
}

func (k *Kernel) keep(s *Snapshot) bool {
	if _, ok := k.threads.all[0].body.(keptBody); !ok || k.files != nil || len(k.retired) > 0 {
		return false
	}
	for _, table := range k.tables {
		kept, ok := table.(keptObject)
		if !ok {
			return false
		}
		kept.keep(s)
	}
	if Keep(s, &k.network); k.network != nil {
		k.network.keep(s)
	}
	for _, o := range k.objects {
		kept, ok := o.self.(keptObject)
		if !ok {
			return false
		}
		kept.keep(s)
	}
	threads, processes := k.threads.used, k.processes.used
	// This comes first, while the bodies still know what they own.
	s.restores = slices.Insert(s.restores, 0, func() {
		for _, t := range k.threads.inUse()[threads:] {
			t.body.Release()
		}
		for _, p := range k.processes.inUse()[processes:] {
			delete(k.pids, p.pid)
		}
		k.sysv.reset()
		k.files, k.attack = nil, nil
	})
	for _, used := range [...]*int{&k.threads.used, &k.processes.used, &k.mutexes.used, &k.conds.used, &k.semaphores.used, &k.queues.used, &k.output} {
		Keep(s, used)
	}
	Keep(s, &k.objects)
	Keep(s, &k.tables)
	Keep(s, &k.digest)
	Keep(s, &k.clock)
	Keep(s, &k.injected)
	s.Unless(func() bool { return len(k.retired) > 0 })
	for _, p := range k.processes.inUse() {
		if p.table != nil {
			p.table.keep(s)
		}
		Keep(s, p)
		KeepElements(s, p.children)
	}
	return !slices.ContainsFunc(k.threads.inUse(), func(t *Thread) bool { return !t.keep(s) })
}

func (t *Thread) keep(s *Snapshot) bool {
	if len(t.frames) > 0 {
		return false // what a handler has interrupted may be any of these
	}
	switch op := t.pending.(type) {
	case spawnOp, forkOp:
		return false // the child's body would be released, and needed again
	case *condWait:
		Keep(s, op)
	}
	Keep(s, t)
	body, ok := t.body.(keptBody)
	if ok {
		body.Keep(s)
	}
	return ok
}

// Restore goes back to a snapshot, and lets go of the later ones. It reports
// false if the snapshot is gone: a Reset lets go of all.
func (k *Kernel) Restore(snapshot scheduler.Snapshot) bool {
	s := snapshot.(*Snapshot)
	at := slices.Index(k.snapshots, s)
	if at < 0 || s.isVetoed() {
		return false
	}
	k.releaseSnapshots(at + 1)
	for _, restore := range s.restores {
		restore()
	}
	return true
}

func (k *Kernel) releaseSnapshots(from int) {
	for _, s := range k.snapshots[from:] {
		s.release()
	}
	k.snapshots = k.snapshots[:from]
}

func (m *Mutex) keep(s *Snapshot) { Keep(s, m) }

func (c *Cond) keep(s *Snapshot) {
	Keep(s, c)
	KeepElements(s, c.waiters)
	for _, w := range c.waiters {
		Keep(s, w)
	}
}

func (s *Semaphore) keep(snapshot *Snapshot) {
	Keep(snapshot, s)
	KeepElements(snapshot, s.holders)
}

// A space's memory is its owner's to keep.
func (*Space) keep(*Snapshot) {}
