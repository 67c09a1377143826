package vs

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// A Class is the harm that a failure does. `vscheck flip` sorts the bits of a file by it.
type Class = scheduler.Class

const (
	Vulnerability   = scheduler.Vulnerability   // something is allowed that should not be
	DenialOfService = scheduler.DenialOfService // something is refused that should not be
	FailedLoad      = scheduler.FailedLoad      // the program has rejected its file
)

// Expect makes a finding of this class unless ok, which it returns. Unlike
// [Assert] it lets the thread go on, so that a lesser failure cannot hide a
// graver one: a program may reject its file, and then let everyone in.
func Expect(class Class, ok bool, format string, args ...any) bool {
	if t := current(); !ok {
		t.Disappoint(class, fmt.Sprintf(format, args...))
		t.Park()
	}
	return ok
}

// Expect is [Expect] for handlers. Its finding is of kind monitor.
func (m *Monitor) Expect(class Class, ok bool, format string, args ...any) bool {
	if m.inHandler("Expect", false); !ok {
		m.model.Disappoint(class, fmt.Sprintf(format, args...))
	}
	return ok
}

// Intact returns what a file held before `vscheck flip` damaged it, and nil unless
// it did. A harness takes its expectations from there, and must not change the bytes.
func Intact(path string) []byte { return current().Kernel().Config().Intact[path] }
