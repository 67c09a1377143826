// Package store keeps a campaign's results in a folder, for one writer and any
// number of readers. docs/results.md describes the layout and the formats.
//
// Every file takes its place by a rename, so no reader sees half of one. What is
// written for each job is not synced: after a power loss it may be torn, and
// then it counts as missing. No file names the folder, which may be moved.
package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/hostpath"
)

// format is the version of the folder, and of each kind of file in it.
const format = 1

// marker says that a folder is a campaign's. The writer locks it, so it is never replaced.
const marker = "vscheck-campaign.json"

// A Reader reads a folder. Its manifest stays the one that it opened, whatever a writer does.
// Its methods may be called concurrently.
type Reader struct {
	// Manifest is zero until the folder has one.
	Manifest Manifest

	root     string   // absolute
	manifest *os.File // or nil
	instead  iter.Seq2[batch.Job, error]
}

// A Writer is the one process that adds to a folder. Its methods may be called
// concurrently, except for [Writer.WriteManifest] and [Writer.Close].
type Writer struct {
	*Reader
	lock *os.File
}

// Open opens a campaign's folder for reading. It writes nothing.
func Open(folder string) (*Reader, error) {
	root, err := hostpath.Abs(folder)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(root); err != nil {
		return nil, fmt.Errorf("cannot read the results in %s: %w", folder, cause(err))
	}
	r := &Reader{root: root}
	if _, err := r.checkMarker(); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not the folder of a campaign's results: it has no %s", folder, marker)
	} else if err != nil {
		return nil, err
	}
	if err := r.openManifest(); errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("%s %w", folder, ErrUnplanned)
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

// ErrUnplanned is in the error of [Open] until the first run has listed its jobs. A reader of no jobs comes with it.
var ErrUnplanned = errors.New("has no jobs yet: its run is still planning them, or was stopped while it did")

// Create opens a folder for writing, and makes it if need be. It refuses one
// that has another writer, and one that is neither empty nor a campaign's.
func Create(folder string) (*Writer, error) {
	root, err := hostpath.Abs(folder)
	if err != nil {
		return nil, err
	}
	failed := os.MkdirAll(root, 0o777)
	entries, err := os.ReadDir(root)
	if err = cmp.Or(failed, err); err != nil {
		return nil, fmt.Errorf("cannot keep results in %s: %w", folder, cause(err))
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "lost+found" })
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == marker }) {
		return nil, fmt.Errorf("%s is not empty, and holds no campaign's results: name a new or empty folder", folder)
	}
	w := &Writer{Reader: &Reader{root: root}}
	if w.lock, err = os.OpenFile(w.path(marker), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, fmt.Errorf("cannot keep results in %s: %w", folder, cause(err))
	}
	if err := w.claim(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// claim locks the folder, and tidies up after the last writer.
func (w *Writer) claim() error {
	// A reader holds the lock for a moment, to see whether it is free.
	for tries := 0; ; tries++ {
		if locked, err := tryLock(w.lock, true); err != nil {
			return fmt.Errorf("cannot lock %s: %w", w.root, err)
		} else if locked {
			break
		} else if tries == 50 {
			return fmt.Errorf("another vscheck batch run is using %s", w.root)
		}
		time.Sleep(5 * time.Millisecond)
	}
	whole, err := w.checkMarker()
	if err != nil {
		return err
	}
	// Any other fault of the manifest is mended by the next one.
	if err := w.openManifest(); errors.Is(err, errNewer) {
		return err
	}
	if !whole {
		n, err := fmt.Fprintf(w.lock, "{\"format\":%d}\n", format)
		if err = cmp.Or(err, w.lock.Truncate(int64(n)), w.lock.Sync()); err != nil {
			return w.cannotWrite(marker, err)
		}
	}
	w.dropDrafts()
	return w.remove(progressFile)
}

// checkMarker refuses a newer format. A marker that is not whole was cut short as the folder was made.
func (r *Reader) checkMarker() (whole bool, err error) {
	data, err := os.ReadFile(r.path(marker))
	if err != nil {
		return false, err
	}
	return r.decode(marker, data, new(struct{}))
}

// Root returns the folder's absolute path.
func (r *Reader) Root() string { return r.root }

// path makes a host path of a name in the folder, which has slashes.
func (r *Reader) path(name string) string { return filepath.Join(r.root, filepath.FromSlash(name)) }

// QueueFolder returns where the queue may keep its files. It need not exist, and holds nothing of lasting worth.
func (w *Writer) QueueFolder() string { return w.path("queue") }

// Alive reports whether a writer has the folder now.
func (r *Reader) Alive() bool {
	f, err := os.Open(r.path(marker))
	if err != nil {
		return false
	}
	defer f.Close()
	locked, err := tryLock(f, false)
	return err == nil && !locked
}

// Close closes the manifest.
func (r *Reader) Close() error {
	if r.manifest == nil {
		return nil
	}
	return r.manifest.Close()
}

// Close lets another writer have the folder.
func (w *Writer) Close() error { return errors.Join(w.Reader.Close(), w.lock.Close()) }

var errNewer = errors.New("upgrade it")

// decode reads a JSON object that has a format. Damage is no error: the object is just not whole.
func (r *Reader) decode(name string, data []byte, into any) (whole bool, err error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	// Nearly every file starts thus, and need not be parsed twice.
	if !bytes.HasPrefix(data, current) {
		var version struct{ Format int }
		if json.Unmarshal(data, &version) != nil || version.Format < 1 {
			return false, nil
		} else if version.Format > format {
			return false, fmt.Errorf("%s has format %d, and this vscheck reads up to %d: %w", r.path(name), version.Format, format, errNewer)
		}
	}
	return json.Unmarshal(data, into) == nil, nil
}

var current = fmt.Appendf(nil, `{"format":%d,`, format)

// cause strips an error of the path and the call, which its reader is told in better words.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
