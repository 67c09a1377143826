package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

// An Answer is the result for one target, or else why there is none.
type Answer struct {
	Target tracefile.Target
	Result scheduler.Result
	Err    error
}

// RunChecks runs a test in the plain binary, with a value for -test.run, and returns an answer for
// each call of vs.Check. A test that comes to no search is ordinary, and has an answer only if it has failed.
func RunChecks(ctx context.Context, request job.Request, run string) (answers []Answer, ordinary bool) {
	request.Target.Kind, request.Target.Race = tracefile.GoTest, false
	heard := hearing{target: request.Target}
	err := heard.run(ctx, request, run)
	if ctx.Err() != nil {
		return heard.answers, false
	}
	return heard.conclude(err), heard.searches == 0 && !heard.skipped
}

// A hearing is what one run of a plain binary has told.
type hearing struct {
	target   tracefile.Target
	answers  []Answer
	searches int // that have begun
	underway int
	skipped  bool
	printed  strings.Builder
}

var errStalled = fmt.Errorf("it has run for %v outside any check", startLimit)

func (h *hearing) run(ctx context.Context, request job.Request, run string) error {
	binary, err := binaryOf(ctx, request.Target)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "vscheck")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "request")
	if err := job.WriteFile(path, request); err != nil {
		return err
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd := binary.Command(ctx, append([]string{"-test.v", "-test.paniconexit0"}, plainArguments(request.Target, run)...)...)
	var complaints strings.Builder
	out, in := io.Pipe()
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, job.RequestVariable+"="+path), in, &complaints
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 2*time.Second
	crew.Tether(cmd)
	go func() { in.CloseWithError(cmd.Run()) }()
	err = h.listen(out, time.AfterFunc(startLimit, func() { cancel(errStalled) }))
	h.printed.WriteString(complaints.String())
	return cmp.Or(context.Cause(ctx), err)
}

// listen reads to the end, and keeps a watchdog running for as long as no search does.
func (h *hearing) listen(out io.Reader, watchdog *time.Timer) (garbled error) {
	defer watchdog.Stop()
	for lines := bufio.NewReader(out); ; {
		line, end := lines.ReadString('\n')
		printed, news, err := job.CutNews(line)
		h.read(printed)
		switch {
		case err != nil:
			garbled = fmt.Errorf("cannot read a check's result: %w", err)
		case news == nil:
		case news.Began:
			h.searches, h.underway = h.searches+1, h.underway+1
			watchdog.Stop()
		default:
			if h.hear(*news); h.underway == 0 {
				watchdog.Reset(startLimit)
			}
		}
		if errors.Is(end, io.EOF) {
			return garbled
		} else if end != nil {
			return end
		}
	}
}

// read keeps what the test has printed, and not what package testing has.
func (h *hearing) read(line string) {
	const most = 1 << 20
	text := strings.TrimSpace(line)
	h.skipped = h.skipped || strings.HasPrefix(line, "--- SKIP: ") || text == "testing: warning: no tests to run"
	if !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") && text != "PASS" && text != "FAIL" && h.printed.Len() < most {
		h.printed.WriteString(strings.TrimPrefix(line, "    "))
	}
}

func (h *hearing) hear(news job.News) {
	if h.underway--; news.Target.Name == "" {
		return
	}
	answer := Answer{Target: news.Target, Result: news.Result}
	if news.Error != "" {
		answer.Err = errors.New(news.Error)
	}
	h.answers = append(h.answers, answer)
}

// conclude adds what the checks have not told, given how the binary has ended.
func (h *hearing) conclude(status error) []Answer {
	own, printed := Answer{Target: h.target}, excerpt(h.printed.String())
	exit, exited := errors.AsType[*exec.ExitError](status)
	blamed := slices.IndexFunc(h.answers, func(a Answer) bool { return a.Err != nil || a.Result.Verdict == scheduler.Failed })
	switch {
	case status != nil && (!exited || h.underway > 0):
		own.Err = fmt.Errorf("the test was cut short: %w\n%s", status, printed)
	case blamed >= 0 && (status == nil || exit.ExitCode() == 1):
		if printed != "" {
			h.answers[blamed].Result.Notes = append(h.answers[blamed].Result.Notes, strings.Split(printed, "\n")...)
		}
		return h.answers
	case status != nil:
		own.Result = scheduler.Result{Verdict: scheduler.Failed, Findings: []scheduler.Finding{
			{Kind: scheduler.Assertion, Count: 1, Message: "the test fails outside its checks\n" + printed},
		}}
	case len(h.answers) > 0:
		return h.answers
	case h.skipped:
		own.Result = Skipped(printed)
	case h.searches > 0:
		own.Result = Skipped("it passes, and judges its own searches")
	default:
		return nil
	}
	return append(h.answers, own)
}

// Skipped is the result of a test that has nothing to explore.
func Skipped(why string) scheduler.Result {
	return scheduler.Result{Verdict: scheduler.Verified, Notes: []string{job.Skipped + why}}
}
