package standin

import (
	"go/build"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Cond and Locker are declared as Go's, so their members do not appear in our source.
func TestSyncHasGosAPI(t *testing.T) {
	real, err := build.Import("sync", "", 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := build.ImportDir("sync", 0)
	if err != nil {
		t.Fatal(err)
	}
	want, got := exports(t, real), exports(t, ours)
	maps.DeleteFunc(want, func(name, _ string) bool { return name == "Cond.L" || name == "Locker.Lock" || name == "Locker.Unlock" })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Go's against ours:\n%s", diff)
	}
}
