// Package report shows a campaign's results with their judgement: for a terminal,
// as JSON, JUnit XML or SARIF, and as a page. docs/results.md describes each.
//
// The folder is read once, so a report agrees with itself even while a run goes on.
// Memory grows with the campaign's file, and not with its jobs: a view keeps counts
// and a bounded choice of examples, and puts what it has for every job in a spool.
package report

import (
	"bufio"
	"context"
	"io"

	"github.com/vscheck/vscheck/internal/batch/score"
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

// Formats lists them all.
var Formats = []Format{Table, JSON, JUnit, SARIF, HTML}

// Options suit a report to where it goes.
type Options struct {
	// Width and Color are a terminal's, as internal/terminal finds them.
	Width int
	Color bool
	// Folder, if set, is the absolute path of where the report will lie. Traces are then named relative to it.
	Folder string
}

// A view is told of every job and every card, and then writes. An error in writing to out shows when that is flushed.
type view interface {
	addJob(*judged) error
	addCard(score.Card) error
	write(ctx context.Context, out *bufio.Writer) error
}

func newView(format Format, c *census, options Options) view {
	switch format {
	case JSON:
		return &jsonView{census: c, Options: options}
	case JUnit:
		return &junitView{census: c, Options: options, suites: map[*group]*reel{}}
	case SARIF:
		return newSARIFView(c, options)
	case HTML:
		return newHTMLView(c, options)
	}
	return &tableView{census: c, Options: options, scores: map[string][]scoreLine{}}
}

// Write writes one report. For [HTML] it adds the pages that the folder's traces lack.
func Write(ctx context.Context, w io.Writer, r *store.Reader, format Format, options Options) (Summary, error) {
	c := newCensus(r)
	defer c.spool.close()
	v := newView(format, c, options)
	if err := c.take(ctx, v); err != nil {
		return Summary{}, err
	}
	return c.Summary, render(ctx, w, v)
}

// SaveAll leaves the reports that are files in the folder.
func SaveAll(ctx context.Context, w *store.Writer) (Summary, error) {
	c := newCensus(w.Reader)
	defer c.spool.close()
	names := []string{store.JSONReport, store.JUnitReport, store.SARIFReport, store.HTMLReport}
	var views []view
	for _, format := range []Format{JSON, JUnit, SARIF, HTML} {
		views = append(views, newView(format, c, Options{Folder: w.Root()}))
	}
	if err := c.take(ctx, views...); err != nil {
		return Summary{}, err
	}
	for i, v := range views {
		if err := w.SaveReport(names[i], func(out io.Writer) error { return render(ctx, out, v) }); err != nil {
			return c.Summary, err
		}
	}
	return c.Summary, nil
}

func render(ctx context.Context, w io.Writer, v view) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := v.write(ctx, out); err != nil {
		return err
	}
	return out.Flush()
}
