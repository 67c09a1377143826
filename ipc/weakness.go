package ipc

import "github.com/vscheck/vscheck/scheduler"

// A moment is one step of a thread. It is the same in every equivalent schedule.
type moment struct {
	thread *Thread
	turn   int32
}

// now is the step that the thread is taking, or whose local code it runs.
func (t *Thread) now() moment { return moment{t, t.steps} }

// as gives the step a part in a finding, such as "check".
func (m moment) as(role string) scheduler.Mark {
	return scheduler.Mark{Role: role, Thread: m.thread.id(), Turn: int(m.turn)}
}

// Turn counts the operations that a thread has performed, for the sake of [scheduler.Mark].
func (k *Kernel) Turn(thread int) int { return int(k.threads.all[thread].steps) }

// expose stops the thread for good, with a detector's finding.
func (t *Thread) expose(kind scheduler.Kind, cwe int, message string, marks ...scheduler.Mark) {
	if t.Fail(kind, message); t.kernel.effect.Failure != nil && !t.kernel.hasClassedFinding() {
		t.kernel.effect.Failure.CWE, t.kernel.effect.Failure.Marks = cwe, marks
	}
}
