package harness

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/snapshot"
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
)

// A host is the only way from a harness file to the user's files, so that a snapshot misses none.
type host struct{ snapshot.Snapshot }

func (h host) text(path string) ([]byte, error) {
	return h.Ask("text "+path, func() ([]byte, error) { return tomldoc.ReadText(path, ipc.MaxFile>>20) })
}

func (h host) file(path string) ([]byte, error) {
	return h.Ask("file "+path, func() ([]byte, error) { return ReadHostFile(path) })
}

// paths returns a list of paths, in which patterns such as src/*.c stand for their files.
func (h host) paths(list value) (paths []string) {
	for _, element := range list.List("a list of paths") {
		matches, err := h.AskPaths("pattern "+element.HostPath(), func() ([]string, error) { return element.Glob(), nil })
		if err != nil {
			element.Complain("%v", err)
		}
		paths = append(paths, matches...)
	}
	return paths
}

// tree returns the names of all that is in a folder. Those of folders end in a slash.
func (h host) tree(folder string) ([]string, error) {
	return h.AskPaths("tree "+folder, func() (names []string, err error) {
		err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || name == "." {
				return err
			}
			if entry.IsDir() {
				name += "/"
			} else if info, err := os.Stat(filepath.Join(folder, name)); err != nil || !info.Mode().IsRegular() {
				return fmt.Errorf("%s is no regular file", name)
			}
			names = append(names, name)
			return nil
		})
		return names, err
	})
}

// isBinary takes a snapshot's word: it would not have been made otherwise.
func (h host) isBinary(path string) bool { return h.Folder != "" || cbuild.IsBinary(path) }
