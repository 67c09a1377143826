package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	reports "github.com/vscheck/vscheck/internal/batch/report"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/hostpath"
)

const reportFormats = "table, json, junit, sarif, html"

// reportExtensions gives the format that a file's name implies.
var reportExtensions = map[string]reports.Format{
	".txt": reports.Table, ".json": reports.JSON, ".xml": reports.JUnit, ".sarif": reports.SARIF, ".html": reports.HTML, ".htm": reports.HTML,
}

type batchReportFlags struct{ format, output string }

func newBatchReportCommand() *cobra.Command {
	var f batchReportFlags
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Report a campaign's results as a table, JSON, JUnit XML, SARIF or a page",
		Long: `Report a campaign's results, as far as they are stored. Nothing is run.

` + batchStatuses,
		Example: `  vscheck batch report out
  vscheck batch report out --format sarif -o findings.sarif
  vscheck batch report out -o overview.html`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.format, "format", "", "the `FORMAT`: "+reportFormats+" (default: by the extension of -o, or else table)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to `FILE`, not to standard output")
	return cmd
}

func (f *batchReportFlags) run(cmd *cobra.Command, args []string) error {
	if f.output == "-" {
		f.output = ""
	}
	implied := reportExtensions[filepath.Ext(strings.Replace(strings.ToLower(cmp.Or(f.output, ".txt")), ".sarif.json", ".sarif", 1))]
	format := cmp.Or(reports.Format(f.format), implied)
	if format == "" {
		return fmt.Errorf("the name %s implies no format: give --format, as one of %s", f.output, reportFormats)
	} else if !slices.Contains(reports.Formats, format) {
		return fmt.Errorf("unknown format %q: choose from %s", format, reportFormats)
	}
	results, err := store.Open(args[0])
	if err != nil {
		return err
	}
	defer results.Close()

	var options reports.Options
	out, file := cmd.OutOrStdout(), &lateFile{path: f.output}
	if f.output == "" {
		options = printedOn(out)
	} else {
		path, err := hostpath.Abs(f.output)
		if results.Holds(path) || sameFile(path, results.Manifest.Path) {
			return fmt.Errorf("-o %s would overwrite a file of the campaign's", f.output)
		} else if err = cmp.Or(err, checkWritable("-o", f.output)); err != nil {
			return err
		}
		if out = file; format == reports.HTML {
			options.Folder = filepath.Dir(path)
		}
	}
	summary, err := reports.Write(cmd.Context(), out, results, format, options)
	return cmp.Or(err, file.Close(), error(exitStatus(summary.Status())))
}

// A lateFile is made when it is first written, so a folder that cannot be read leaves an earlier report as it was.
type lateFile struct {
	path string
	file io.WriteCloser
}

func (l *lateFile) Write(data []byte) (int, error) {
	if l.file == nil {
		file, err := os.Create(l.path)
		if err != nil {
			return 0, err
		}
		l.file = file
	}
	n, err := l.file.Write(data)
	if err != nil {
		return n, fmt.Errorf("cannot write the report %s: %w", l.path, errors.Unwrap(err))
	}
	return n, nil
}

func (l *lateFile) Close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
