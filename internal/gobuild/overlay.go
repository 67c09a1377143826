package gobuild

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/cache"
)

// An overlay maps the path of a file to the one that the go command is to read instead, or to "" for none.
type overlay map[string]string

// storedOverlay returns the overlay that is cached under a key, or else stores
// the files that produce returns. A nil file is one to leave out.
func storedOverlay(key string, produce func() (map[string][]byte, error)) (overlay, error) {
	build, err := cache.OwnBuild()
	if err != nil {
		return nil, err
	}
	dir, err := sourcesShelf.Entry(hash(key, build), func(dir string) error {
		files, err := produce()
		if err != nil {
			return err
		}
		index := overlay{}
		for path, data := range files {
			if index[path] = ""; data != nil {
				index[path] = fmt.Sprint(len(index), "-", filepath.Base(path))
				if err := os.WriteFile(filepath.Join(dir, index[path]), data, 0o666); err != nil {
					return err
				}
			}
		}
		return writeJSON(filepath.Join(dir, "index"), index)
	})
	if err != nil {
		return nil, err
	}
	var index overlay
	data, err := os.ReadFile(filepath.Join(dir, "index"))
	if err == nil {
		err = json.Unmarshal(data, &index)
	}
	if err != nil {
		return nil, fmt.Errorf("the cache is damaged: remove %s: %w", dir, err)
	}
	for path, name := range index {
		if name != "" {
			index[path] = filepath.Join(dir, name)
		}
	}
	return index, nil
}

// changesOf returns the changes to all the units.
func changesOf(units []*unit) (overlay, error) {
	if err := each(units, func(u *unit) error { _, err := u.changes(); return err }); err != nil {
		return nil, err
	}
	all := overlay{}
	for _, u := range units {
		changes, _ := u.changes()
		maps.Copy(all, changes)
	}
	return all, nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
