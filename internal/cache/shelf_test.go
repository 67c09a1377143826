package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

var shelf = Shelf{Path: "tests", Keep: 5 * Day}

func TestAnEntryAppearsWholeOrNotAtAll(t *testing.T) {
	t.Setenv("VSCHECK_CACHE", t.TempDir())
	failure := errors.New("the disk is full")
	if _, err := shelf.Entry("key", func(string) error { return failure }); err != failure {
		t.Fatalf("got %v", err)
	}
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			dir, err := shelf.Entry("key", func(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), []byte("whole"), 0o666) })
			if data, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || string(data) != "whole" {
				t.Errorf("got %q, %v", data, err)
			}
		})
	}
	runs.Wait()
}

func TestPruningKeepsWhatMayBeUsedAgain(t *testing.T) {
	t.Setenv("VSCHECK_CACHE", t.TempDir())
	root, err := shelf.folder()
	if err != nil {
		t.Fatal(err)
	}
	entries := []struct {
		name   string
		unused time.Duration
		kept   bool
	}{
		{"forgotten", 6 * Day, false},
		{"a-latest", 3 * Day, true},
		{"a-superseded", 4 * Day, false},
		{"b-latest", 0, true},
		{"b-running", time.Minute, true},
	}
	for _, e := range entries {
		dir := filepath.Join(root, e.name)
		if err := errors.Join(os.Mkdir(dir, 0o777), os.Chtimes(dir, time.Time{}, time.Now().Add(-e.unused))); err != nil {
			t.Fatal(err)
		}
	}
	shelf.prune(root)
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(root, e.name)); (err == nil) != e.kept {
			t.Errorf("%s: want kept %v, got %v", e.name, e.kept, err)
		}
	}
}
