package cbuild

import (
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/cache"
)

// cached returns the cache's directory of this name, which fill makes if there is none.
func cached(name string, fill func(dir string) error) (string, error) {
	root, err := cache.Folder()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, name)
	if !exists(dir) {
		err = cache.Make(dir, fill)
	}
	return dir, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var hash = cache.Hash
