package parcel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/batch"
)

// unpack makes a folder hold a tree. It leaves alone what is right, so it also mends
// a folder that a test has written in, or that a loss of power has damaged.
func (d *Depot) unpack(ctx context.Context, folder string, files map[string]entry) error {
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
