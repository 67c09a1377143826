// Package testing takes the place of Go's own in a test binary that vscheck has
// built. The binary is then a worker, and each execution runs one test as a
// program of the model. The package is not rewritten, and takes its steps by hand.
package testing

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/gohost"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// VscheckMain is the package's TestMain, which the rewriter has hidden from go test so that each execution can call it.
var VscheckMain func(*M)

type InternalTest struct {
	Name string
	F    func(*T)
}

// An M is the tests of a binary, or the one test of an execution.
type M struct {
	tests    []InternalTest
	chosen   *InternalTest
	filter   filter
	exitCode int // the generated main may read it by name
}

// An execution is the state of this package that lasts for one.
type execution struct {
	main    *ipc.Thread
	started bool // m.Run has been called
	ended   bool // and has returned
	ran     bool // a test that has no subtests has ended
	helpers []uintptr
	log     []entry
}

var current execution

// MainStart is called by the main function that go test generates. Benchmarks are not run.
func MainStart(deps any, tests []InternalTest, _ []InternalBenchmark, targets []InternalFuzzTarget, examples []InternalExample) *M {
	m := &M{tests: slices.Clone(tests)}
	for _, target := range targets {
		m.tests = append(m.tests, target.asTest(deps))
	}
	for _, example := range examples {
		m.tests = append(m.tests, InternalTest{example.Name, example.run})
	}
	return m
}

// Run serves the supervisor. Called by TestMain, it runs the execution's test.
func (m *M) Run() (code int) {
	if m.chosen != nil {
		parseFlags()
		current.started, current.ended = true, false
		gohost.SetUp(false)
		newT(nil, m.chosen.Name, &m.filter).nest(m.chosen.F)
		gohost.SetUp(true)
		current.ended = true
		return 0
	}
	lendFrames(runExamples())
	if err := m.serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		m.exitCode = 2
	}
	return m.exitCode
}

func (m *M) serve() error {
	if os.Getenv(job.ListVariable) == "" {
		return job.Serve(m.open)
	}
	var names []string
	for _, test := range m.tests {
		names = append(names, test.Name)
	}
	return job.List(names)
}

func (m *M) open(j *job.Job) (ipc.Program, ipc.Config, error) {
	target := j.Target
	at := slices.IndexFunc(m.tests, func(test InternalTest) bool { return test.Name == target.Name })
	if at < 0 {
		return nil, ipc.Config{}, fmt.Errorf("the package has no test %s", target.Name)
	}
	filter, err := newFilter(target.Run, target.Skip)
	if err == nil {
		err = adoptFlags(target)
	}
	if err != nil {
		return nil, ipc.Config{}, err
	}
	gohost.Exit, gohost.Seed = exit, target.Seed
	one := &M{chosen: &m.tests[at], filter: filter}
	return ipc.Test(target.Name, target.AllowLeaks, gohost.Program(one.execute)), target.Config(), nil
}

func (m *M) execute() {
	current = execution{main: ipc.Current(), helpers: current.helpers[:0], log: current.log[:0]}
	if VscheckMain == nil {
		current.started = true
		newT(nil, m.chosen.Name, &m.filter).run(m.chosen.F)
		return
	}
	gohost.SetUp(true)
	VscheckMain(m)
	noteUnrun()
}

func noteUnrun() {
	if !current.started {
		ipc.Current().Kernel().Note(job.Skipped + "TestMain did not call m.Run")
	}
}

// exit is os.Exit. Only TestMain may call it, and then goroutines run on to show their leaks.
func exit(status int) {
	t, reason := ipc.Current(), ""
	if words := strings.TrimSpace(gohost.LastWords()); words != "" {
		reason = "\nstderr: " + words
	}
	switch {
	case current.started && !current.ended:
		fail(scheduler.Assertion, fmt.Sprintf("the test calls os.Exit(%d)%s", status, reason), callers())
	case status != 0:
		fail(scheduler.Assertion, fmt.Sprintf("TestMain exits with status %d%s", status, reason), callers())
	}
	if noteUnrun(); t == current.main {
		t.EndTest()
	} else {
		t.Kernel().Assume("no leak check: a goroutine of TestMain's ends the process")
		t.Exit(0)
	}
	t.Park()
}

// Main is what go test once called. It runs the tests apart from the execution's own, as [RunTests] does.
func Main(match func(pattern, name string) (bool, error), tests []InternalTest, _ []InternalBenchmark, examples []InternalExample) {
	if !RunTests(match, tests) || !RunExamples(match, examples) {
		os.Exit(1)
	}
	os.Exit(0)
}

// RunTests runs tests whose failures are no findings, but only its result.
func RunTests(_ func(pattern, name string) (bool, error), tests []InternalTest) (ok bool) {
	root := newT(nil, "", &filter{})
	root.judged = false
	root.nest(func(root *T) {
		for _, test := range tests {
			root.Run(test.Name, test.F)
		}
	})
	return !root.failed
}

func Testing() bool { return true }
