package ipc

import "github.com/vscheck/vscheck/scheduler"

// A nested call is a goroutine for which its creator waits, such as a subtest. The
// two never run at once, so they share a thread: the call has only a stack of its own.

// Nest posts a nested call of f. The thread comes back from [Thread.Park] when f
// has ended, by a return or by Goexit, or has called [Thread.Unnest].
func (t *Thread) Nest(name string, f func()) {
	inner := t.kernel.goroutines.body(f)
	inner.caller = t.body.(*goBody)
	t.birth = birth{name: name, body: inner}
	t.post(nestOp{}, "run", nil, 0)
}

type nestOp struct{ local }

func (nestOp) take(t *Thread, _ int) { t.body = t.birth.body }

func (nestOp) describe(t *Thread, _ int, step *scheduler.Step) { step.Object = t.birth.name }

// caller returns the body that waits for the thread's nested call, or nil.
func (t *Thread) caller() *goBody {
	if b, ok := t.body.(*goBody); ok {
		return b.caller
	}
	return nil
}

type nestEndOp struct{ local }

func (nestEndOp) take(t *Thread, _ int) { t.body = t.caller() }

// Unnest posts the move of a nested call to a new thread, which is then the [Current] one.
// For the caller, that is the [Thread.Child].
func (t *Thread) Unnest(name string) {
	t.birth = birth{name: name, body: t.body}
	t.post(unnestOp{}, "spawn", nil, 0)
}

type unnestOp struct{ spawnOp }

func (op unnestOp) take(t *Thread, _ int) {
	inner := t.body.(*goBody)
	op.spawnOp.take(t, 0)
	t.body, inner.caller, inner.thread = inner.caller, nil, t.child
}
