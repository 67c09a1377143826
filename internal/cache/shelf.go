package cache

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Shelf is a folder that is kept tidy. Each entry on it is a folder, named by a hash of all that it depends on.
// Names that are the same up to a dash are versions of one thing, of which only the latest is kept for long.
type Shelf struct {
	Path string        // in the cache, unless it is absolute
	Keep time.Duration // after an entry's last use
}

// Day is a unit for [Shelf.Keep].
const Day = 24 * time.Hour

// grain is how exactly the time of an entry's last use is kept, and how often a shelf is pruned.
const grain = time.Hour

func (s Shelf) folder() (string, error) {
	if filepath.IsAbs(s.Path) {
		return s.Path, os.MkdirAll(s.Path, 0o777)
	}
	return Folder(s.Path)
}

// Entry returns the folder with this key, which fill makes if there is none.
func (s Shelf) Entry(key string, fill func(dir string) error) (string, error) {
	root, err := s.folder()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, key)
	if Use(dir) {
		return dir, nil
	}
	s.prune(root)
	return dir, Make(dir, fill)
}

// Use reports whether an entry exists, and keeps it from being pruned.
func Use(dir string) bool {
	info, err := os.Stat(dir)
	if err == nil && time.Since(info.ModTime()) > grain {
		_ = os.Chtimes(dir, time.Time{}, time.Now()) // a cache that is read-only still serves
	}
	return err == nil
}

// prune removes the entries that have gone unused. Failing to costs only room.
func (s Shelf) prune(root string) {
	stamp := filepath.Join(root, "pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < grain || os.WriteFile(stamp, []byte("\n"), 0o666) != nil {
		return
	}
	entries, _ := os.ReadDir(root)
	used, latest := map[string]time.Time{}, map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			thing, _, _ := strings.Cut(entry.Name(), "-")
			if used[entry.Name()] = info.ModTime(); info.ModTime().After(latest[thing]) {
				latest[thing] = info.ModTime()
			}
		}
	}
	for name, last := range used {
		thing, _, _ := strings.Cut(name, "-")
		if age := time.Since(last); age > s.Keep || age > 3*grain && last.Before(latest[thing]) {
			// The rename keeps another run from finding half an entry.
			if doomed := filepath.Join(root, "tmp-"+Hash(name)); os.Rename(filepath.Join(root, name), doomed) == nil {
				_ = os.RemoveAll(doomed)
			}
		}
	}
}
