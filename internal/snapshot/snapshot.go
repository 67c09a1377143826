// Package snapshot keeps what a build has learnt from the user's files, so that
// the same build can be made later or elsewhere, without them and under their names.
package snapshot

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vscheck/vscheck/internal/cache"
)

// A Snapshot stands between a build and the files. The zero value lets each question through.
type Snapshot struct {
	// Keep, if set, is given each answer, and the name of a file for it.
	Keep func(name string, answer []byte) error
	// Folder, if set, holds such files. They are the only answers.
	Folder string
}

// Ask returns the answer to a question, which look finds in the user's files.
func (s Snapshot) Ask(question string, look func() ([]byte, error)) ([]byte, error) {
	name := cache.Hash(question)
	if s.Folder != "" {
		return os.ReadFile(filepath.Join(s.Folder, name))
	}
	answer, err := look()
	if err == nil && s.Keep != nil {
		err = s.Keep(name, answer)
	}
	return answer, err
}

// AskPaths is [Snapshot.Ask] for a list of paths.
func (s Snapshot) AskPaths(question string, look func() ([]string, error)) ([]string, error) {
	answer, err := s.Ask(question, func() ([]byte, error) {
		paths, err := look()
		return []byte(strings.Join(paths, "\x00")), err
	})
	return strings.FieldsFunc(string(answer), func(r rune) bool { return r == 0 }), err
}
