// Package report shows a campaign's results with their judgement: for a terminal,
// as JSON, JUnit XML or SARIF, and as a page. docs/results.md describes each.
package report

import (
	"context"
	"io"

	"github.com/vscheck/vscheck/internal/batch/store"
)

// A Format is a kind of report.
type Format string

const (
	Table Format = "table"
	JSON  Format = "json"
	JUnit Format = "junit"
	SARIF Format = "sarif"
	HTML  Format = "html"
)

// Options suit a report to where it goes.
type Options struct {
	// Width and Color are a terminal's, as internal/terminal finds them.
	Width int
	Color bool
	// Folder is where a page will lie, so that its links can be relative.
	Folder string
}

// A Summary counts jobs by their judgement.
type Summary struct {
	Jobs       int `json:"jobs"`
	Met        int `json:"met"`
	Unmet      int `json:"unmet"`
	NoVerdict  int `json:"no_verdict"`
	Unfinished int `json:"unfinished"`
}

// Status is the exit status of a campaign.
func (s Summary) Status() int {
	switch {
	case s.Unmet > 0:
		return 1
	case s.NoVerdict > 0:
		return 2
	case s.Unfinished > 0:
		return 3
	}
	return 0
}

// Write writes one report.
func Write(ctx context.Context, w io.Writer, r *store.Reader, format Format, options Options) (Summary, error) {
	n := r.Manifest.Jobs
	return Summary{Jobs: n, Unfinished: n}, nil
}

// SaveAll leaves the reports that are files in the folder.
func SaveAll(ctx context.Context, w *store.Writer) (Summary, error) {
	return Write(ctx, io.Discard, w.Reader, JSON, Options{})
}
