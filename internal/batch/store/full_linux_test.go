package store

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of files makes writes fail half way, as a full disk does.
func TestAFailedWriteLeavesTheFolderResumable(t *testing.T) {
	w := create(t)
	check(plan(w, 1))
	var usual unix.Rlimit
	check(unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	check(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 16, Max: usual.Max}))
	_, errBlob := w.PutBlob(make([]byte, 100))
	failures := []error{errBlob, w.Put(idOf(1), failed()), w.Put(idOf(1), verified()), w.SaveSearch(idOf(1), 1), plan(w, 2)}
	check(unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))

	for _, err := range failures {
		if wantError(t, err, "cannot write "+w.Root()); !errors.Is(err, unix.EFBIG) {
			t.Errorf("%v does not give its cause", err)
		}
	}
	if left := must(os.ReadDir(w.path(drafts))); len(left) > 0 || must(w.Has(idOf(1))) {
		t.Errorf("the job is finished, or drafts are left: %v", left)
	}
	r := must(Open(w.Root()))
	defer r.Close()
	if check(w.Put(idOf(1), failed())); !must(r.Has(idOf(1))) || must(names(r))[0] != "job 1" {
		t.Error("the run did not resume")
	}
}
