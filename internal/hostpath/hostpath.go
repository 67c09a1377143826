// Package hostpath makes paths that lead where the user's do. Package filepath cancels a ".." against
// the name before it, which is another place than the system's if that name is a symbolic link.
package hostpath

import (
	"os"
	"path/filepath"
	"strings"
)

// Abs is as [filepath.Abs], but for the links that a ".." leaves.
func Abs(path string) (string, error) {
	if up, _ := CutUp(path); up == "" {
		return filepath.Abs(path)
	} else if filepath.IsAbs(path) {
		return clean(path), nil
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return Join(here, path), nil
}

// Join is as [filepath.Join], but for the links that a ".." leaves.
func Join(folder, path string) string { return clean(folder + string(filepath.Separator) + path) }

// CutUp cuts a path after its last "..". Up is "" if it has none.
func CutUp(path string) (up, rest string) {
	at := strings.LastIndex("/"+filepath.ToSlash(path)+"/", "/../")
	if at < 0 {
		return "", path
	}
	return path[:at+len("..")], path[at+len(".."):]
}

// clean keeps the user's spelling, links and all, unless that would lead elsewhere.
func clean(path string) string {
	up, rest := CutUp(path)
	if meant, err := os.Stat(up); err == nil {
		if got, err := os.Stat(filepath.Clean(up)); err != nil || !os.SameFile(meant, got) {
			if resolved, err := filepath.EvalSymlinks(up); err == nil {
				return filepath.Join(resolved, rest)
			}
		}
	}
	return filepath.Clean(path)
}
