package rewrite

import "testing"

// One that was left as it is would start real goroutines, and be verified in one execution.
func TestEveryPackageOfTheUsersIsRewritten(t *testing.T) {
	for _, path := range []string{"example", "example.test", "example.com/unit.test", "testing", "runtime/mine", "internal/x"} {
		if got := TreatmentOf(path, false); got != Rewritten {
			t.Errorf("%s has the treatment %d", path, got)
		}
	}
}
