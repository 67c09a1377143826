package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

// A statusView says how far a campaign has come. Done, Running and Waiting add up to its jobs.
type statusView struct {
	table  tableView
	asJSON bool
	// busy has the running jobs by ID, until each is met in the manifest.
	busy map[string]store.Running

	Format  int             `json:"format"`
	Name    string          `json:"name"`
	State   string          `json:"state"`
	Jobs    int             `json:"jobs"`
	Done    int             `json:"done"`
	Running int             `json:"running"`
	Waiting int             `json:"waiting"`
	Summary Summary         `json:"summary"`
	Started time.Time       `json:"started,omitzero"`
	Workers []store.Worker  `json:"workers"`
	Active  []store.Running `json:"active"`
	Targets []*group        `json:"targets"`
}

// The states of a campaign.
const (
	planning = "planning"
	running  = "running"
	stopped  = "stopped"
	finished = "finished"
)

// WriteStatus says how far the campaign in a folder has come, whether or not it is running.
func WriteStatus(ctx context.Context, w io.Writer, folder string, asJSON bool, options Options) error {
	r, err := store.Open(folder)
	unplanned := errors.Is(err, store.ErrUnplanned)
	if err != nil && !unplanned {
		return err
	}
	defer r.Close()
	progress, err := r.Progress()
	if err != nil {
		return err
	}
	c := newCensus(r)
	defer c.spool.close()
	s := &statusView{
		table: tableView{census: c, Options: options}, asJSON: asJSON, busy: map[string]store.Running{},
		Format: jsonFormat, Name: r.Manifest.Name, Workers: []store.Worker{}, Active: []store.Running{},
	}
	if progress != nil {
		s.Started, s.Workers = progress.Started, append(s.Workers, progress.Workers...)
		for _, job := range progress.Running {
			s.busy[job.ID] = job
		}
	}
	if err := c.take(ctx, s); err != nil {
		return err
	}
	s.Jobs, s.Summary, s.Targets = c.Jobs, c.Summary, append([]*group{}, c.groups...)
	switch {
	case progress != nil && unplanned:
		s.State = planning
	case progress != nil:
		s.State = running
	case s.Waiting > 0 || unplanned:
		s.State = stopped
	default:
		s.State = finished
	}
	return render(ctx, w, s)
}

func (s *statusView) addCard(score.Card) error { return nil }

func (s *statusView) addJob(j *judged) error {
	// The progress may be older than a result. And a job with an error in its result may be running again.
	if job, ok := s.busy[j.ID]; ok && (j.outcome == nil || !j.outcome.Final()) {
		delete(s.busy, j.ID)
		s.Running, s.Active = s.Running+1, append(s.Active, job)
	} else if j.pending() {
		s.Waiting++
	} else {
		s.Done++
	}
	return nil
}

func (s *statusView) write(_ context.Context, out *bufio.Writer) error {
	slices.SortStableFunc(s.Active, func(a, b store.Running) int { return a.Since.Compare(b.Since) })
	if s.asJSON {
		return s.table.spool.writeJSON(out, unclosed{s}, "}\n")
	}
	if s.Jobs == 0 {
		fmt.Fprintf(out, "%s: no jobs are listed yet\n", s.State)
		return nil
	}
	fmt.Fprintf(out, "%s: %s", viz.Printable(s.Name), s.table.paint(bold, s.State))
	if !s.Started.IsZero() {
		fmt.Fprintf(out, " for %s", since(s.Started))
	} else if s.State == stopped {
		out.WriteString(": the same batch run resumes it")
	}
	fmt.Fprintf(out, "\n%s of %s done, %s running, %s waiting; %s unmet so far\n\n",
		prose.Number(s.Done), prose.Count(s.Jobs, "job"), prose.Number(s.Running), prose.Number(s.Waiting), prose.Number(s.Summary.Unmet))
	if s.State == running {
		s.writeWork(out)
	}
	s.table.writeGroups(out)
	s.table.writeAttention(out)
	return nil
}

func (s *statusView) writeWork(out *bufio.Writer) {
	slots := 0
	rows := [][]field{headings("worker", "slots")}
	for _, w := range s.Workers {
		slots, rows = slots+w.Slots, append(rows, []field{{text: w.Name}, {text: prose.Number(w.Slots), right: true}})
	}
	fmt.Fprintf(out, "%s with %s\n", prose.Count(len(s.Workers), "worker"), prose.Count(slots, "slot"))
	s.writeSome(out, rows)

	rows = [][]field{headings("running", "for", "on")}
	for _, job := range s.Active {
		where := job.Worker
		if job.Parts > 0 {
			where = prose.Count(job.Parts, "subtree") + ", after " + prose.Count(job.Executions, "execution")
		}
		rows = append(rows, []field{{text: job.Name}, {text: since(job.Since), right: true}, {text: where}})
	}
	s.writeSome(out, rows)
	out.WriteString("\n")
}

func (s *statusView) writeSome(out *bufio.Writer, rows [][]field) {
	if len(rows) == 1 {
		return
	}
	out.WriteString("\n")
	s.table.writeColumns(out, "  ", rows[:min(len(rows), 1+mostShown)])
	if more := len(rows) - 1 - mostShown; more > 0 {
		fmt.Fprintf(out, "  and %s more\n", prose.Number(more))
	}
}

func since(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return time.Since(t).Round(time.Second).String()
}
