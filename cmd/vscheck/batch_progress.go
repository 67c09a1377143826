package main

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch/coordinator"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/terminal"
	"github.com/vscheck/vscheck/viz"
)

// A campaignDisplay prints notices on standard error. If that is a terminal, it keeps two lines of progress below them.
type campaignDisplay struct {
	out         io.Writer
	began       time.Time
	jobs, ready int
	dependent   bool // this machine does no jobs
	waiting     bool // for a worker, as the user has been told

	lock  sync.Mutex
	lines *progressDisplay // nil without a terminal
}

func newCampaignDisplay(cmd *cobra.Command, jobs int, dependent bool) *campaignDisplay {
	d := &campaignDisplay{out: cmd.ErrOrStderr(), began: time.Now(), jobs: jobs, dependent: dependent}
	if terminal.Is(d.out) {
		d.lines = new(progressDisplay)
	}
	return d
}

func (d *campaignDisplay) planned() {
	d.ready++
	d.show(fmt.Sprintf("%d of %d jobs planned", d.ready, d.jobs), "")
}

func (d *campaignDisplay) update(s coordinator.Status) {
	deserted := d.dependent && s.Deserted
	if deserted && !d.waiting {
		d.notice("waiting for a worker to join")
	}
	d.waiting = deserted
	oldest := ""
	if i := slices.IndexFunc(s.Running, func(r store.Running) bool { return r.Executions > 0 }); i >= 0 {
		oldest = fmt.Sprintf("%s: %d executions", s.Running[i].Name, s.Running[i].Executions)
	} else if len(s.Running) > 0 {
		oldest = s.Running[0].Name
	}
	d.show(fmt.Sprintf("%d of %d jobs done", s.Done, d.jobs), viz.Printable(oldest))
}

func (d *campaignDisplay) show(counted, detail string) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if elapsed := time.Since(d.began); d.lines != nil && elapsed > 300*time.Millisecond {
		d.lines.show(fmt.Sprintf(" %s, %v", counted, elapsed.Truncate(time.Second)), "  "+detail)
	}
}

// notice prints a line, which may hold what others have sent, from any goroutine.
func (d *campaignDisplay) notice(line string) {
	d.lock.Lock()
	defer d.lock.Unlock()
	out := d.out
	if d.lines != nil && d.lines.screen != nil {
		out = d.lines.screen
	}
	fmt.Fprintln(out, viz.Printable(line))
}

func (d *campaignDisplay) close() {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.lines.close()
	d.lines = nil
}
