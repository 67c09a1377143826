package parcel

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
)

// unpack makes a folder hold a tree and no more. No other job may be using it.
func (d *Depot) unpack(ctx context.Context, folder string, files map[string]entry) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	folders := map[string]bool{".": true}
	for name, e := range files {
		if e != (entry{}) {
			name = path.Dir(name)
		}
		for ; !folders[name]; name = path.Dir(name) {
			folders[name] = true
		}
	}
	var stray []string
	err = fs.WalkDir(root.FS(), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if found.IsDir() && !folders[name] || !found.IsDir() && files[name] == (entry{}) {
			stray = append(stray, name)
		}
		if found.IsDir() {
			return root.Chmod(name, 0o755) // a test may have locked it
		}
		return nil
	})
	for _, name := range slices.Backward(stray) {
		err = cmp.Or(err, root.Remove(name))
	}
	if err != nil {
		return err
	}
	return d.mend(ctx, folder, files)
}

// mend puts in a folder what it lacks of a tree, or has wrong, as after a loss of power.
func (d *Depot) mend(ctx context.Context, folder string, files map[string]entry) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, e := range files {
		if name, err = filepath.Localize(name); err != nil {
			return fmt.Errorf("it has a path that leaves its folder: %w", err)
		}
		if !e.isAt(root, name) {
			if err := d.place(ctx, root, name, e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e entry) isAt(root *os.Root, name string) bool {
	switch {
	case e.Link != "":
		text, _ := root.Readlink(name)
		return text == e.Link
	case e.Blob != "":
		info, err := root.Lstat(name)
		if err != nil || !info.Mode().IsRegular() || (info.Mode()&0o100 != 0) != e.Executable {
			return false
		}
		data, err := root.ReadFile(name)
		return err == nil && batch.Hash(data) == e.Blob
	}
	_, err := root.Stat(name)
	return err == nil
}

// place puts an entry in by a rename, since another process may be reading the folder.
func (d *Depot) place(ctx context.Context, root *os.Root, name string, e entry) error {
	if e == (entry{}) {
		return root.MkdirAll(name, 0o777)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	draft := "draft-" + rand.Text()
	defer root.Remove(draft)
	if e.Link != "" {
		return errors.Join(root.Symlink(e.Link, draft), root.Rename(draft, name))
	}
	data, err := d.blob(ctx, e.Blob)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if e.Executable {
		mode = 0o777
	}
	if err := root.WriteFile(draft, data, mode); err != nil {
		return err
	}
	return root.Rename(draft, name)
}
