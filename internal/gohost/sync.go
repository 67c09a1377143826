package gohost

import (
	"unsafe"

	syncmodel "github.com/vscheck/vscheck/internal/standin/sync/model"
	"github.com/vscheck/vscheck/ipc"
)

func init() { syncmodel.Sync = syncs{} }

// syncs is the model's side of package sync. A value keeps its real state: once a step has been
// taken, the real operation, which cannot block then, is done too. That also tells the race detector.
type syncs struct{}

// A twin is the model's object for a value of package sync.
type twin[V comparable, M any] struct {
	value *V
	model *M
	found V // at its first use in this execution
	left  V // by its last step; any other state has been assigned to it, and needs a new model
}

// newTwins returns a table that gives each value back the state in which the execution found it.
// So one that outlives the execution is not left locked.
func newTwins[V comparable, M any]() *table[twin[V, M]] {
	return newTable(func(w *twin[V, M]) {
		if w.value != nil {
			*w.value = w.found
		}
	})
}

// bind returns the running thread and a value's twin. For a new or overwritten value, adopt makes a model in the same state.
func bind[V comparable, M any](twins *table[twin[V, M]], value *V, adopt func(*ipc.Kernel, *V) *M) (*ipc.Thread, *twin[V, M], *M) {
	t, state := ipc.Current(), *value
	w := twins.at(unsafe.Pointer(value))
	if w.value == nil {
		w.value, w.found = value, state
	} else if state == w.left && w.model != nil {
		return t, w, w.model
	}
	w.model = adopt(t.Kernel(), value)
	w.note()
	return t, w, w.model
}

// isStill reports whether a step on this model is to be done on the value too: nothing has overwritten that meanwhile.
func (w *twin[V, M]) isStill(model *M) bool {
	if *w.value != w.left {
		w.model = nil
	}
	return w.model == model
}

func (w *twin[V, M]) note() { w.left = *w.value }

// follow waits for the step that has been posted on a model. If that succeeds, it does the real operation.
func (w *twin[V, M]) follow(t *ipc.Thread, model *M, operation func(*V)) bool {
	t.Park()
	_, errno := t.Result()
	if errno == 0 && w.isStill(model) {
		operation(w.value)
		w.note()
	}
	return errno == 0
}

// copyOf copies a value that is not meant to be.
func copyOf[V any](value *V) *V { return new(*value) }

func isZero[V comparable](value *V) bool { return *value == *new(V) }
