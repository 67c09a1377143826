package store

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// drafts holds files until they are whole. The writer's have a prefix, by which the next writer knows them.
const (
	drafts      = ".drafts"
	writerDraft = "run-"
)

// read returns nil for a file that is missing.
func (r *Reader) read(name string) ([]byte, error) {
	data, err := os.ReadFile(r.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", r.path(name), cause(err))
	}
	return data, nil
}

// write replaces a file, without waiting for the disk.
func (w *Writer) write(name string, data []byte) error {
	return w.replace(writerDraft, name, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// writeSynced replaces a file such that a power loss leaves the old one or the new.
func (w *Writer) writeSynced(name string, fill func(io.Writer) error) error {
	return w.replace(writerDraft, name, func(f *os.File) error {
		out := bufio.NewWriterSize(f, 64<<10)
		if err := fill(out); err != nil {
			return err
		}
		return cmp.Or(out.Flush(), f.Sync())
	})
}

// replace fills a draft and renames it. An error of fill that is not about the draft is returned as it is.
func (r *Reader) replace(prefix, name string, fill func(*os.File) error) error {
	draft := r.path(drafts + "/" + prefix + rand.Text())
	var f *os.File
	err := inFolder(draft, func() (err error) {
		f, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return r.cannotWrite(name, err)
	}
	if err = cmp.Or(fill(f), f.Close()); err == nil {
		err = inFolder(r.path(name), func() error { return os.Rename(draft, r.path(name)) })
	} else if e, ok := errors.AsType[*fs.PathError](err); !ok || e.Path != draft {
		os.Remove(draft)
		return err
	}
	if err != nil {
		os.Remove(draft)
		return r.cannotWrite(name, err)
	}
	return nil
}

// inFolder calls create, and again after making the path's folder, if that was missing.
func inFolder(path string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create()
}

func (r *Reader) cannotWrite(name string, err error) error {
	return fmt.Errorf("cannot write %s: %w", r.path(name), cause(err))
}

func (w *Writer) remove(name string) error {
	if err := os.Remove(w.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove %s: %w", w.path(name), cause(err))
	}
	return nil
}

// dropDrafts frees the space of what a writer was killed over. A draft that stays does no harm.
func (w *Writer) dropDrafts() {
	entries, _ := os.ReadDir(w.path(drafts))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), writerDraft) {
			w.remove(drafts + "/" + e.Name())
		}
	}
}

// checkHash refuses an ID or a hash that is none. They come over the network, and go into paths.
func checkHash(hash string) error {
	if len(hash) < 16 || len(hash) > 64 || strings.Trim(hash, "0123456789abcdef") != "" {
		return fmt.Errorf("%.80q is neither the ID of a job nor the hash of a blob", hash)
	}
	return nil
}

// sharded spreads a million files over 256 folders.
func sharded(folder, hash string) string { return folder + "/" + hash[:2] + "/" + hash }
