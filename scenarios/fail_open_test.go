package scenarios

import (
	"slices"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func TestOnlyAFaultOpensTheGate(t *testing.T) {
	faulty, _ := Find("faults/fail-open")
	if r, err := vs.Explore(faulty.Harness); err != nil || r.Verdict != scheduler.Verified {
		t.Errorf("without faults: %+v, %v; want verified", r.Findings, err)
	}
	r, err := vs.Explore(faulty.Harness, faulty.Options()...)
	if err != nil || len(r.Findings) != 1 {
		t.Fatalf("%+v, %v; want one finding", r.Findings, err)
	}
	if steps := r.Findings[0].Trace.Steps; !slices.ContainsFunc(steps, func(s scheduler.Step) bool { return s.Fault == "short-read" && s.Object == denyListPath }) {
		t.Errorf("the trace has no short read of the list: %+v", steps)
	}
	fixed, _ := Find("faults/fail-open-fixed")
	if r, err := vs.Explore(fixed.Harness, vs.Faults(2, "all")); err != nil || r.Verdict != scheduler.Verified {
		t.Errorf("the fixed twin under any two faults: %+v, %v; want verified", r.Findings, err)
	}
}
