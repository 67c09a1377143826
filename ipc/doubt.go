package ipc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/scheduler"
)

// The model has no garbage collector, and no network beyond the machine. A test that does
// well without such things gets its verdict, but one that fails where they might have helped is refused.
type collector struct {
	asked     bool   // a collection has been asked for
	finalizer string // the function that has left something for one to do
	measure   string // what has given an answer that may not be true
	setting   string // what has been set, to no effect
	kept      []any  // from the real collector
}

// Collect tells that a thread has asked for a collection.
func (k *Kernel) Collect() { k.test.collector.asked = true }

// Finalize tells that a thread has called a function whose effect would come with the collection of an object.
func (k *Kernel) Finalize(function string, object any) {
	c := &k.test.collector
	c.finalizer, c.kept = cmp.Or(c.finalizer, function), append(c.kept, object)
	k.Assume("no garbage is collected: no finalizer runs, and no weak pointer becomes nil")
}

// Measure tells that a thread has been given an answer that may not be true, such as figures of the heap.
func (k *Kernel) Measure(function string) { k.test.collector.measure = function }

// Disregard tells that a thread has changed a setting which the model does not follow.
func (k *Kernel) Disregard(setting string) { k.test.collector.setting = setting }

// Doubt returns the refusal that stands in place of a finding, if one does.
func (k *Kernel) Doubt(f *scheduler.Finding) error {
	c, lacking := k.test.collector, ""
	switch {
	case f.Kind != scheduler.Race && c.setting != "":
		lacking = c.setting
	case (f.Kind == scheduler.Deadlock || f.Kind == scheduler.Leak) && lang.MayBeCalledBack():
		lacking = "a callback from a thread of C's"
	case f.Kind == scheduler.Assertion && c.measure != "":
		lacking = c.measure
	case f.Kind == scheduler.Leak, c.asked && (f.Kind == scheduler.Assertion || f.Kind == scheduler.Deadlock || f.Kind == scheduler.Crash):
		lacking = c.finalizer
	}
	if lacking == "" {
		return nil
	}
	summary, _, _ := strings.Cut(f.Message, "\n")
	return fmt.Errorf("%s: %s is not modelled, and may be why the test fails here (%s: %s)", f.At, lacking, f.Kind, summary)
}
