package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// checkReport refuses a --report that could not be written, so that no search
// is spent on it. It leaves an earlier report as it is.
func checkReport(path string) error {
	// Without this, "--report a.c b.c" would overwrite a source.
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("--report is %q: it must be a file whose name ends in .html", path)
	}
	return checkWritable("--report", path)
}

func checkWritable(flag, path string) error {
	_, err := os.Lstat(path)
	fresh := errors.Is(err, fs.ErrNotExist)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("%s: cannot write %s: %w", flag, path, errors.Unwrap(err))
	}
	f.Close()
	if fresh {
		return os.Remove(path)
	}
	return nil
}

// saveReport writes the page of --report.
func saveReport(path, name string, result scheduler.Result) error {
	var page bytes.Buffer
	if err := writePage(&page, name, result); err != nil {
		return fmt.Errorf("cannot make the report: %w", err)
	}
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		return fmt.Errorf("cannot write the report %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// writePage writes a result as an HTML page. The result need not have a review or a tree.
func writePage(w io.Writer, name string, result scheduler.Result) error {
	return viz.HTML(w, name, result, tracefile.Sources(result))
}
