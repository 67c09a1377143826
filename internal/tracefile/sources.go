package tracefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// Sources reads the files that a result's page may quote. The page says so where one is missing.
func Sources(result scheduler.Result) map[string][]byte {
	sources := map[string][]byte{}
	for _, path := range viz.SourcePaths(result) {
		if info, err := os.Stat(path); err == nil && isSource(info) && !editedSince(info, result.Findings) {
			sources[path], _ = os.ReadFile(path)
		}
	}
	return sources
}

const maxSource = 16 << 20

var sourceSuffixes = []string{".go", ".c", ".h", ".i", ".inc", ".def", ".l", ".y"}

// isSource tells whether a page may quote a file. A trace from someone else can
// name any path, and a page is made to be passed on.
func isSource(file fs.FileInfo) bool {
	return file.Mode().IsRegular() && file.Size() <= maxSource && slices.Contains(sourceSuffixes, filepath.Ext(file.Name()))
}

// editedSince tells whether a source is newer than a saved trace that could not
// be run again, whose line numbers may then be those of other lines.
func editedSince(source fs.FileInfo, findings []scheduler.Finding) bool {
	return slices.ContainsFunc(findings, func(f scheduler.Finding) bool {
		if f.Review != nil {
			return false
		}
		trace, err := os.Stat(f.TraceFile)
		return err == nil && source.ModTime().After(trace.ModTime())
	})
}
