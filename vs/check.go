package vs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/terminal"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// A Result is the verdict of a search, with its counts and findings.
type Result = scheduler.Result

// Explore searches the harness's schedules, and leaves the judgement to the
// caller. An error means that there is no verdict: the harness is not
// deterministic, or needs something that the model lacks.
func Explore(harness func(), options ...Option) (Result, error) {
	defer announce()()
	s := newSettings(options)
	if s.workers != 0 {
		return Result{}, errors.New("vs.Jobs needs vs.Check: a worker finds its harness by the name of a test")
	}
	return s.learn(func() (Result, error) { return ipc.Explore(ipc.Func(harness), s.kernel, s.search) })
}

// Check searches the harness's schedules, and fails the test unless the verdict
// is verified or bounded. It prints the trace of each finding, and saves it in
// the folder $VSCHECK_OUT, or else under the system's temporary folder. With
// VSCHECK_REPLAY set to such a file, the check that wrote it runs only its steps.
//
// Checks take turns, even in parallel tests. Calling t.Error or t.Fatal inside
// the harness counts as a failed assertion, and ends the search.
func Check(t testing.TB, harness func(), options ...Option) Result {
	t.Helper()
	s := newSettings(options)
	if !t.Failed() {
		s.kernel.Failed = t.Failed
	}
	if test, ok := t.(*testing.T); ok && request() != nil {
		return s.checkForCommand(test, request(), ipc.Func(harness))
	}
	defer announce()()
	s.respectDeadline(t)
	result, err := s.run(t, targetOf(t), ipc.Func(harness))
	if err != nil {
		t.Fatalf("vscheck: no verdict: %v", err)
		return result
	}
	var report strings.Builder
	view := terminal.Options(&report)
	view.Replay = func(file string) string {
		return fmt.Sprintf("%s=%s go test -run %s", tracefile.ReplayVariable, viz.Quote(file), viz.Quote(tracefile.TestPattern(t.Name())))
	}
	viz.Text(&report, t.Name(), result, view)
	text := strings.TrimSuffix(report.String(), "\n")
	switch {
	case result.Verdict == scheduler.Failed:
		t.Errorf("\n%s", text)
	case result.Verdict == scheduler.Incomplete && !s.allowIncomplete:
		t.Errorf("%s\nraise the limit, or accept a partial search with vs.AllowIncomplete()", text)
	default:
		t.Logf("%s", text)
	}
	return result
}

// learn runs a search, and under [ExploreRaces] runs it again until it meets no new race.
func (s *settings) learn(search func() (Result, error)) (Result, error) {
	if !s.kernel.ExploreRaces {
		return search()
	}
	return ipc.LearnRaces(nil, s.search, func(lines []string, options scheduler.Options) (Result, error) {
		s.kernel.RacingLines, s.search = lines, options
		return search()
	})
}

// respectDeadline stops the search in time to report, before go test's -timeout ends the binary.
func (s *settings) respectDeadline(t testing.TB) {
	test, ok := t.(*testing.T)
	if !ok {
		return
	}
	if deadline, ok := test.Deadline(); ok {
		left := max(time.Until(deadline)/20*19, time.Millisecond).Round(time.Millisecond)
		s.search.TimeLimit = min(cmp.Or(s.search.TimeLimit, left), left)
	}
}

// checks counts the calls of Check by each test.
var checks = struct {
	sync.Mutex
	made map[testing.TB]int
}{made: map[testing.TB]int{}}

// packageFolder is where go test runs this binary, whatever a test does later.
var packageFolder, _ = os.Getwd()

func targetOf(t testing.TB) tracefile.Target {
	checks.Lock()
	defer checks.Unlock()
	checks.made[t]++
	return tracefile.Target{Kind: tracefile.GoTest, Name: t.Name(), Folder: packageFolder, Check: checks.made[t]}
}

// run explores the program and saves its traces, or replays the one that it is asked to.
func (s *settings) run(t testing.TB, target tracefile.Target, program ipc.Program) (Result, error) {
	if os.Getenv(job.TestVariable) == job.TestKey(target) {
		// A supervisor has started this test, to work on its check.
		if err := job.Serve(func(j *job.Job) (ipc.Program, ipc.Config, error) {
			s.obey(j.Target)
			return program, s.kernel, nil
		}); err != nil {
			return Result{}, err
		}
		os.Exit(0)
	}
	if path := os.Getenv(tracefile.ReplayVariable); path != "" {
		file, err := tracefile.Load(path)
		if err != nil {
			return Result{}, err
		}
		if file.Target.Name == target.Name && file.Target.Check == target.Check {
			s.obey(file.Target)
			result, err := job.Retake(program, s.kernel, file.Finding, os.Getenv(job.StopVariable))
			for i := range result.Findings {
				result.Findings[i].TraceFile = path
			}
			return result, err
		}
	}
	result, err := s.searchFor(t, &target, program)
	if err != nil {
		return result, err
	}
	if err := tracefile.SaveAll(tracefile.TestFolder(), target, result.Findings); err != nil {
		// The verdict stands, and the trace is still printed.
		fmt.Fprintln(os.Stderr, "vscheck:", err)
	}
	return result, nil
}

// searchFor explores the program, and notes in the target what its traces need.
func (s *settings) searchFor(t testing.TB, target *tracefile.Target, program ipc.Program) (Result, error) {
	result, err := s.learn(func() (Result, error) {
		target.RacingLines = s.kernel.RacingLines
		return s.explore(t, *target, program)
	})
	target.Depth = result.Depth
	return result, err
}
