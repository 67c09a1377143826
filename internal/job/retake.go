package job

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// StopVariable, beside the trace to replay, tells a test that it runs
// under a debugger, and where to stop: see [ParseStop].
const StopVariable = "VSCHECK_STOP"

// DebugVariable, in a rewritten test binary's environment, names a file that holds a
// [Job] to replay, as a gob. The binary then runs under a debugger, and serves nobody.
const DebugVariable = "VSCHECK_DEBUG"

// ParseStop reads the number of a step of a trace, or "end". That is 0, for no
// step but only the finding; or the last step, if no thread comes to rest in the finding.
func ParseStop(stop string, saved scheduler.Finding) (step int, err error) {
	step, err = strconv.Atoi(stop)
	switch length := len(saved.Trace.Steps); {
	case stop == "end" && saved.Kind != "" && !leavesThread(saved):
		return length, nil
	case stop == "end" && saved.Kind != "", err == nil && step >= 1 && step <= length:
		return step, nil
	case length == 0:
		return 0, fmt.Errorf("cannot stop at %q: the trace has no steps", stop)
	case saved.Kind == "":
		return 0, fmt.Errorf("cannot stop at %q: the trace has steps 1 to %d, and no finding at its end", stop, length)
	default:
		return 0, fmt.Errorf("cannot stop at %q: give a step from 1 to %d, or end", stop, length)
	}
}

// leavesThread reports whether a finding leaves a thread failed or blocked, to be looked at.
func leavesThread(f scheduler.Finding) bool {
	return f.Kind != scheduler.Divergence && f.Kind != scheduler.Livelock && (f.Thread != "" || len(f.Waits) > 0)
}

// Retake takes a trace file's steps in this process. With a stop, it pauses for the debugger that runs it.
func Retake(program ipc.Program, config ipc.Config, saved scheduler.Finding, stop string) (scheduler.Result, error) {
	switch {
	case stop != "":
		step, err := ParseStop(stop, saved)
		if err != nil {
			return scheduler.Result{}, err
		}
		say := func(why string) { fmt.Fprintln(os.Stderr, "vscheck:", strings.Map(graphic, why)) }
		return Judge(ipc.Debug(program, config, saved.Trace, step, say))
	case saved.Kind == "":
		return Judge(ipc.Visit(program, config, saved.Trace, nil))
	}
	return ipc.Replay(program, config, saved, scheduler.Options{})
}

// retakeSaved does the job that [DebugVariable] names.
func retakeSaved(path string, open func(*Job) (ipc.Program, ipc.Config, error)) error {
	var job Job
	if err := ReadFile(path, &job); err != nil {
		return err
	}
	program, config, err := open(&job)
	if err == nil {
		_, err = Retake(program, config, *job.Replay, os.Getenv(StopVariable))
	}
	return err
}

// graphic keeps a program's control codes from the terminal.
func graphic(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

// Judge gives a visit the verdict of a replay. One schedule verifies nothing, so without a finding that is incomplete.
func Judge(visit scheduler.Result, err error) (scheduler.Result, error) {
	if err != nil {
		return visit, err
	}
	steps := int64(len(visit.State.Trace.Steps))
	visit.Counts = scheduler.Counts{Executions: 1, States: steps + 1, Transitions: steps}
	if f := visit.State.Finding; f != nil {
		visit.Verdict, visit.Findings = scheduler.Failed, []scheduler.Finding{*f}
		return visit, nil
	}
	visit.Verdict, visit.Stopped = scheduler.Incomplete, "the saved steps end here"
	if len(visit.State.Moves) > 0 {
		visit.Executions, visit.Cut = 0, 1
	}
	return visit, nil
}
