package crew

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

// How long a worker that was asked to stop has, before it is killed: while it
// searches, and once it has only its traces to finish.
const grace, longGrace = 500 * time.Millisecond, 10 * time.Second

const progressEvery = 100 * time.Millisecond

// A process is a worker. It does one job after another, all for one target unless it passes through a [Pool].
type process struct {
	cmd     *exec.Cmd
	journal *job.Journal
	release func()
	orders  chan job.Order
	reports chan job.Report // closed when it is gone
	briefed bool            // it has been sent the target
	kin     string          // of the crew that has left it in a pool
	crews   int             // that have had it

	// Once it is gone:
	absent bool // it ended by itself, without having served
	death  string
	site   string // the user's line at which it died, if it has told
}

// An outcome is all that is known of a job, once it is done or its worker is gone.
type outcome struct {
	job.Report // its last, if Done
	verdict    *scheduler.Result
	findings   []scheduler.Finding

	absent  bool
	counts  scheduler.Counts
	choices []scheduler.Choice
	flips   int // that had begun
	death   string
	site    string
}

func start(cmd *exec.Cmd) (*process, error) {
	journal, release, err := prepare(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot make the worker's journal: %w", err)
	}
	var complaints head
	cmd.Stderr, cmd.WaitDelay = &complaints, grace
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		release()
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	volunteer(cmd.Process.Pid)
	p := &process{cmd: cmd, journal: journal, release: release, orders: make(chan job.Order, 4), reports: make(chan job.Report)}
	// A failure to write or read means that the worker has died, which Wait tells.
	go func() {
		encoder := gob.NewEncoder(in)
		for order := range p.orders {
			_ = encoder.Encode(order)
		}
	}()
	go func() {
		defer close(p.reports)
		greeted := p.listen(out)
		p.death = complaints.cause(cmd.Wait())
		p.site = complaints.site()
		p.absent = !greeted && cmd.ProcessState.Exited()
	}()
	return p, nil
}

func (p *process) listen(out io.Reader) (greeted bool) {
	lines := bufio.NewReader(out)
	for !greeted {
		line, err := lines.ReadString('\n')
		if greeted = strings.HasSuffix(line, job.Greeting); err != nil {
			return greeted
		}
	}
	for reports := gob.NewDecoder(lines); ; {
		var r job.Report
		if err := reports.Decode(&r); err != nil {
			if !errors.Is(err, io.EOF) {
				_ = p.cmd.Process.Kill() // it would wait for an order, and this for its end
			}
			return true
		}
		p.reports <- r
	}
}

// do sees a job through. When hurry is closed or ctx ends, it asks the worker to
// stop; and in the second case kills one that does not.
func (p *process) do(ctx context.Context, j job.Job, hurry <-chan struct{}, progress func(scheduler.Counts)) *outcome {
	if p.briefed {
		j.Target = tracefile.Target{} // it may hold large files
	}
	p.journal.Clear()
	p.briefed = true
	p.orders <- job.Order{Job: &j}

	o := new(outcome)
	var asked time.Time
	for ticks, stop := time.Tick(progressEvery), ctx.Done(); !o.Done; {
		select {
		case <-hurry:
			p.orders <- job.Order{Stop: true}
			hurry = nil
		case <-stop:
			p.orders <- job.Order{Stop: true}
			asked, stop = time.Now(), nil
		case <-ticks:
			if waited := time.Since(asked); !asked.IsZero() && (waited > longGrace || waited > grace && o.verdict == nil) {
				_ = p.cmd.Process.Kill()
			}
			progress(p.journal.Counts())
		case r, alive := <-p.reports:
			if !alive {
				o.absent, o.death, o.site = p.absent, p.death, p.site
				o.counts, o.choices, o.flips = p.journal.Counts(), p.journal.LastExecution(), p.journal.Flips()
				return o
			}
			if o.Report = r; r.Finding != nil {
				o.findings = append(o.findings, *r.Finding)
			} else if r.Verdict != nil {
				o.verdict = r.Verdict
			}
		}
	}
	return o
}

// close ends the worker, which has nothing to save, and waits until it is gone.
func (p *process) close() {
	close(p.orders)
	_ = p.cmd.Process.Kill()
	for range p.reports {
	}
	p.release()
}

// A head keeps the beginning of what is written to it.
type head struct{ text bytes.Buffer }

func (h *head) Write(data []byte) (int, error) {
	h.text.Write(data[:min(len(data), max(0, 32<<10-h.text.Len()))])
	return len(data), nil
}

// cause picks, from a dead worker's complaints, the line that says why it died.
func (h *head) cause(status error) string {
	for line := range strings.Lines(h.text.String()) {
		if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "SIG") {
			return strings.TrimSpace(line)
		}
	}
	return fmt.Sprint(status)
}

// site picks the innermost of the user's lines from the stack of the goroutine that has died.
func (h *head) site() string {
	_, stack, _ := strings.Cut(h.text.String(), "\ngoroutine ")
	stack, _, _ = strings.Cut(stack, "\n\n")
	before, _, found := strings.Cut(h.text.String(), "/src/runtime/")
	if !found {
		return ""
	}
	standard := before[strings.LastIndexByte(before, '\t')+1:] + "/src/"
	var function string
	for line := range strings.Lines(stack) {
		place, isPlace := strings.CutPrefix(line, "\t")
		if !isPlace {
			function = line
			continue
		}
		own := strings.HasPrefix(function, "vscheck/") || strings.HasPrefix(function, "github.com/vscheck/vscheck/")
		if place = framePlace.FindString(place); place != "" && !own && !strings.HasPrefix(place, standard) {
			return place
		}
	}
	return ""
}

var framePlace = regexp.MustCompile(`^.*\.go:\d+`)
