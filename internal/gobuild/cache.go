package gobuild

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/vscheck/vscheck/internal/cache"
)

// A shelf is a folder of the cache. Each entry on it is a folder, named by a hash of all that it depends on.
// Names that are the same up to a dash are versions of one thing, of which only the latest is kept for long.
type shelf struct {
	name string
	keep time.Duration // after an entry's last use
}

const day = 24 * time.Hour

var (
	typesShelf   = shelf{"types", 5 * day}
	sourcesShelf = shelf{"sources", 5 * day}
	linksShelf   = shelf{"links", 30 * day} // saved traces may name files through them
	testsShelf   = shelf{"tests", 5 * day}
)

// grain is how exactly the time of an entry's last use is kept, and how often a shelf is pruned.
const grain = time.Hour

func (s shelf) folder() (string, error) { return cache.Folder("go", s.name) }

// entry returns the folder with this key, which fill makes if there is none.
func (s shelf) entry(key string, fill func(dir string) error) (string, error) {
	root, err := s.folder()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, key)
	if use(dir) {
		return dir, nil
	}
	s.prune(root)
	return dir, cache.Make(dir, fill)
}

// use reports whether an entry exists, and keeps it from being pruned.
func use(dir string) bool {
	info, err := os.Stat(dir)
	if err == nil && time.Since(info.ModTime()) > grain {
		_ = os.Chtimes(dir, time.Time{}, time.Now()) // a cache that is read-only still serves
	}
	return err == nil
}

// prune removes the entries that have gone unused. Failing to costs only room.
func (s shelf) prune(root string) {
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
		if age := time.Since(last); age > s.keep || age > 3*grain && last.Before(latest[thing]) {
			// The rename keeps another run from finding half an entry.
			if doomed := filepath.Join(root, "tmp-"+hash(name)); os.Rename(filepath.Join(root, name), doomed) == nil {
				_ = os.RemoveAll(doomed)
			}
		}
	}
}

var hash = cache.Hash

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

// ownBuild identifies this program, and so its rewriter and the sources that it embeds.
var ownBuild = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashFile(self)
})
