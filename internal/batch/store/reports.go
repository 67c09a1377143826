package store

import (
	"io"
	"os"
	"path/filepath"
	"slices"
)

// The reports that a run leaves in the folder. They last until the next manifest.
const (
	HTMLReport  = "report.html"
	JSONReport  = "report.json"
	JUnitReport = "junit.xml"
	SARIFReport = "report.sarif"
)

// SaveReport replaces one of the reports.
func (w *Writer) SaveReport(name string, fill func(io.Writer) error) error {
	return w.writeSynced(name, fill)
}

func (w *Writer) dropReports() error {
	for _, name := range []string{HTMLReport, JSONReport, JUnitReport, SARIFReport} {
		if err := w.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// Derive makes sure of a file that depends on nothing but its name, such as a trace's page.
// Its path lies in the folder. A reader may do this too, since all would write the same.
func (r *Reader) Derive(path string, contents func() ([]byte, error)) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return nil
	}
	name, err := filepath.Rel(r.root, path)
	if err != nil {
		return err
	}
	return r.replace("derived-", name, func(f *os.File) error {
		data, err := contents()
		if err == nil {
			_, err = f.Write(data)
		}
		return err
	})
}

// Holds reports whether an absolute path is, or could be, that of one of the folder's records. A report is none.
func (r *Reader) Holds(path string) bool {
	root, errRoot := os.Stat(r.root)
	for ; errRoot == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if parent, err := os.Stat(filepath.Dir(path)); err == nil && os.SameFile(parent, root) {
			return slices.Contains([]string{marker, manifestFile, progressFile, "results", "traces", "blobs", "searches", "queue"}, filepath.Base(path))
		}
	}
	return false
}
