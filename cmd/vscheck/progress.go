package main

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// runWithProgress does a job, and shows its progress.
func runWithProgress(cmd *cobra.Command, job worker.Job) (scheduler.Result, error) {
	display := newProgressDisplay("", time.Now(), job.Options)
	defer display.close()
	return worker.Run(cmd.Context(), job, display.update)
}

// A progressDisplay shows the counts and the outlook of a search that takes a
// while, in two lines on standard error, if that is a terminal.
type progressDisplay struct {
	heading           string
	began             time.Time
	ahead             outlook
	counted, expected atomic.Value
	screen            *mpb.Progress
	lines             []*mpb.Bar
}

func newProgressDisplay(heading string, began time.Time, options scheduler.Options) *progressDisplay {
	return &progressDisplay{heading: heading, began: began, ahead: outlook{limit: options.TimeLimit, most: options.MaxExecutions}}
}

func (d *progressDisplay) update(counts scheduler.Counts) {
	elapsed := time.Since(d.began)
	d.show(fmt.Sprintf(" %s%s, %v", d.heading, viz.Coverage(counts), elapsed.Truncate(time.Second)), "  "+d.ahead.describe(counts, elapsed))
}

func (d *progressDisplay) show(counted, expected string) {
	d.counted.Store(counted)
	d.expected.Store(expected)
	if d.screen == nil {
		d.screen = mpb.New(mpb.WithOutput(os.Stderr))
		d.lines = []*mpb.Bar{d.screen.AddSpinner(0, mpb.BarWidth(1), showing(&d.counted)), d.screen.New(0, mpb.NopStyle(), showing(&d.expected))}
	}
}

// close takes the lines away, if there are any.
func (d *progressDisplay) close() {
	if d == nil || d.screen == nil {
		return
	}
	for _, line := range d.lines {
		line.Abort(true)
	}
	d.screen.Wait()
}

func showing(text *atomic.Value) mpb.BarOption {
	return mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return text.Load().(string) }))
}
