package parcel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/cache"
)

// A selection is the part of the file system that a Go job needs, by absolute paths.
// It is chosen before any of it is packed, so that too much is refused quickly.
type selection struct {
	ctx     context.Context
	ignored []os.FileInfo
	tested  string // the package's folder
	withGo  bool   // Go files are data too
	headers bool   // see [goSettings.Headers]

	// Hidden files often hold secrets, so one is data only if the sources list folders, or spell the start of its name.
	lists bool
	spelt map[string]bool

	files  map[string]fs.FileMode
	texts  map[string][]byte // stand for their files
	others map[string]entry  // links and empty folders
	walked map[string]extent
	size   int64
	err    error // the first
}

// An extent says how much of a folder is taken.
type extent int

const (
	// dataOnly leaves out other modules, and the Go files of other packages: those that are compiled are taken by name.
	dataOnly extent = iota + 1
	everything
)

func (p *Packer) newSelection(ctx context.Context, tested string) *selection {
	s := &selection{
		ctx: ctx, tested: tested, ignored: slices.Clone(p.outputs), spelt: map[string]bool{},
		files: map[string]fs.FileMode{}, texts: map[string][]byte{}, others: map[string]entry{}, walked: map[string]extent{},
	}
	ownCache, _ := cache.Folder()
	for _, path := range append([]string{ownCache}, p.ignored...) {
		if info, err := os.Stat(path); err == nil {
			s.ignored = append(s.ignored, info)
		}
	}
	return s
}

// fail notes an error, and reports whether there has been one.
func (s *selection) fail(err error) bool {
	s.err = cmp.Or(s.err, err, context.Cause(s.ctx))
	return s.err != nil
}

// addFile adds what a file holds, even if it is reached by a link.
func (s *selection) addFile(path string) {
	if _, known := s.files[path]; known {
		return
	}
	info, err := os.Stat(path)
	if s.fail(err) {
		return
	}
	s.files[path], s.size = info.Mode(), s.size+info.Size()
	if err := checkLimits(info.Size(), s.size, len(s.files)+len(s.others)); err != nil {
		s.fail(fmt.Errorf("cannot send %s to a worker: %w", path, err))
	}
}

func (s *selection) addIfThere(path string) bool {
	_, err := os.Stat(path)
	if err == nil {
		s.addFile(path)
	}
	return err == nil
}

// addFollowed adds the file or the folder that a path leads to.
func (s *selection) addFollowed(path string) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s.addFolder(path, everything)
	} else if err == nil && info.Mode().IsRegular() {
		s.addFile(path)
	}
}

// addTree adds a folder, if there is one.
func (s *selection) addTree(path string, how extent) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s.addFolder(path, how)
	}
}

func (s *selection) addFolder(folder string, how extent) {
	if s.walked[folder] >= how {
		return
	}
	s.walked[folder] = how
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrPermission) || s.fail(err) { // a test could not read it either
		return
	}
	if len(entries) == 0 {
		s.others[folder] = entry{}
	}
	for _, e := range entries {
		path := filepath.Join(folder, e.Name())
		info, err := e.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case s.fail(err):
			return
		case s.leavesOut(path, info, how):
		case info.IsDir() && e.Name() == "testdata":
			s.addFolder(path, everything)
		case info.IsDir():
			s.addFolder(path, how)
		case info.Mode().IsRegular():
			s.addFile(path)
		case info.Mode()&fs.ModeSymlink != 0:
			s.addLink(path, how)
		case how == everything:
			s.fail(fmt.Errorf("cannot send %s to a worker: it is no regular file", path))
		}
	}
}

// bookkeeping names the folders of version control, and that of vscheck run's traces.
var bookkeeping = []string{".git", ".hg", ".svn", ".bzr", ".jj", "vscheck-out"}

func (s *selection) leavesOut(path string, info fs.FileInfo, how extent) bool {
	switch {
	case slices.ContainsFunc(s.ignored, func(ignored os.FileInfo) bool { return os.SameFile(ignored, info) }):
		return true
	case how == everything:
		return false
	case slices.Contains(bookkeeping, info.Name()):
		return true
	case info.Name()[0] == '.' && !s.lists && !s.spelt[hiddenStem().FindString(info.Name())]:
		return true
	case !info.IsDir():
		return !s.withGo && filepath.Ext(path) == ".go" && filepath.Dir(path) != s.tested
	case info.Name() == "testdata":
		return false
	}
	return exists(filepath.Join(path, "go.mod")) || holdsResults(path)
}

func holdsResults(folder string) bool {
	results, err := store.Open(folder)
	if err == nil {
		results.Close()
	}
	return err == nil || errors.Is(err, store.ErrUnplanned)
}

// addLink adds a link and what it leads to. One to a device, or to nothing, stays as it is.
func (s *selection) addLink(path string, how extent) {
	text, err := os.Readlink(path)
	if s.fail(err) {
		return
	}
	s.others[path] = entry{Link: text}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return
	}
	target := resolve(filepath.Dir(path), text)
	if there, err := os.Stat(target); err != nil || !os.SameFile(there, info) { // its ".." is out of another link
		if target, err = filepath.EvalSymlinks(path); s.fail(err) {
			return
		}
		text = target
	}
	if filepath.IsAbs(text) {
		text, err = filepath.Rel(filepath.Dir(path), target)
		s.fail(err)
		s.others[path] = entry{Link: text}
	}
	switch there, err := os.Lstat(target); {
	case s.fail(err) || s.leavesOut(target, there, everything):
	case there.Mode()&fs.ModeSymlink != 0:
		if _, known := s.others[target]; !known {
			s.addLink(target, how)
		}
	case info.IsDir():
		s.addFolder(target, how)
	default:
		s.addFile(target)
	}
}

func (s *selection) pack(into *tree) error {
	if s.err != nil {
		return s.err
	}
	folders := map[string]bool{}
	for path := range s.texts {
		s.files[path] = 0
	}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		data, err := s.texts[path], error(nil)
		if data == nil {
			data, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrPermission) { // a test could not read it either
			continue
		} else if s.fail(err) || s.fail(checkName(path)) || s.fail(into.add(nameOf(path), data, s.files[path]&0o100 != 0)) {
			return s.err
		}
		for folder := filepath.Dir(path); !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for path, other := range s.others {
		// A link through which sources are compiled has been packed as what it leads to.
		if _, isFile := s.files[path]; !isFile && !folders[path] && !s.fail(checkName(path+other.Link)) {
			into.Files[nameOf(path)] = other
		}
	}
	return s.err
}

func checkName(path string) error {
	if !utf8.ValidString(path) {
		return fmt.Errorf("cannot send %q to a worker: its name is not UTF-8", path)
	}
	return nil
}

// nameOf returns the name that an absolute path has in a tree.
func nameOf(path string) string {
	return strings.TrimLeft(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/")
}

// contains reports whether a path is a folder, or lies in it.
func contains(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
