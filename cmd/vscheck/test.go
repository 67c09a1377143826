package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
)

// defaultBudget is the time for each test, so that ./... ends.
const defaultBudget = 10 * time.Second

// longRuns is how far two schedules of a long test are followed, unless a depth is given.
const longRuns = 300_000

var errOneSearch = errors.New("--checkpoint saves one search: name one package, and with --run one test that does not call vs.Check")

type testFlags struct {
	runFlags
	verbose bool
}

// notForTests has the flags of run and of go test that test refuses, with the reasons.
var notForTests = [][2]string{
	{"include", "it is for C programs"},
	{"wrap", "it is for C programs"},
	{"count", "a test runs once for each schedule, and no result is cached"},
	{"timeout", "each test has its own --time-limit"},
	{"parallel", "parallel subtests are interleaved in every way, and -j sets the number of processes"},
}

func newTestCommand() *cobra.Command {
	f := new(testFlags)
	cmd := &cobra.Command{
		Use:   "test [PACKAGES] [flags] [-- ARGS]",
		Short: "Explore ordinary Go tests, and harnesses that call vs.Check",
		Long: `Explore the tests of Go packages, with no change to their code. Packages are
named as for go test, and ARGS go to the test binary.

Exit status: 1 if a test has failed; or else 2 if one has no verdict; or else 3
if one is incomplete; or else 0.`,
		Example: `  vscheck test ./...
  vscheck test --run 'TestPool/resize' --race
  vscheck test ./queue --timers any --time-limit 1m`,
		RunE: f.test,
	}
	flags, target := cmd.Flags(), &f.job.Target
	flags.StringVar(&target.Run, "run", "", "explore only the tests and subtests that match `RE`, as in go test")
	flags.StringVar(&target.Skip, "skip", "", "leave out the tests and subtests that match `RE`")
	flags.StringVar(&target.Tags, "tags", "", "build with the tags of this `LIST`, separated by commas")
	flags.BoolVar(&target.Short, "short", false, "make testing.Short true")
	flags.BoolVar(&target.AllowLeaks, "allow-leaks", false, "let a test leave goroutines blocked")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "give each test's verdict in full")
	f.declare(cmd)
	for name, usage := range map[string]string{
		"define":     "give vs.Param a value, as `NAME=VALUE`",
		"time-limit": "stop each test after this `DURATION`; 0 for no limit",
		"report":     "write the first test that fails, or else the first, to `FILE.html`, as one offline page",
		"json":       "print each test's result as one line of JSON",
		"seed":       "seed the random choices of samples, and the tests' random numbers, with `N`",
		"jobs":       "run at most `N` worker processes",
		"races":      "the `MODE` of the check for data races: off (the default) or report",
	} {
		flags.Lookup(name).Usage = usage
	}
	f.job.Options.TimeLimit, flags.Lookup("time-limit").DefValue = defaultBudget, defaultBudget.String()
	f.out, flags.Lookup("out").DefValue = tracefile.TestFolder(), tracefile.TestFolder()
	for _, refused := range notForTests {
		if flags.Lookup(refused[0]) == nil {
			flags.String(refused[0], "", "")
		}
		flags.Lookup(refused[0]).Hidden = true
	}
	return cmd
}

// withGoSpelling lets the flags of vscheck test have one dash, as those of go test do.
func withGoSpelling(args []string) []string {
	if len(args) == 0 || args[0] != "test" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case arg == "--" || arg == "-args":
			args[i] = "--"
			return args
		case name == "-" || name == "-v" || name == "-j" || name == "-h":
		case strings.HasPrefix(name, "-") && strings.Trim(name[1:], "abcdefghijklmnopqrstuvwxyz-") == "" && !strings.HasPrefix(name, "--"):
			args[i] = "-" + arg
		}
	}
	return args
}

func (f *testFlags) test(cmd *cobra.Command, patterns []string) error {
	target := &f.job.Target
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		patterns, target.Args = patterns[:dash], patterns[dash:]
	}
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	if err := f.prepare(cmd); err != nil {
		return err
	}
	target.Seed = f.job.Options.Seed
	run, runErr := parsePattern("--run", target.Run)
	skip, skipErr := parsePattern("--skip", target.Skip)
	if err := cmp.Or(runErr, skipErr); err != nil {
		return err
	}
	packages, err := gobuild.Load(cmd.Context(), gobuild.Settings{Tags: target.Tags, Race: target.Race}, patterns)
	if err != nil {
		return err
	} else if len(packages) == 0 {
		return fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	} else if len(packages) > 1 && f.job.Checkpoint != "" {
		return errOneSearch
	}
	plan := &testPlan{job: f.job, request: f.request(cmd), run: run, skip: skip}
	printer := &testPrinter{testFlags: f, cmd: cmd}
	return printer.print(plan.start(cmd.Context(), packages))
}

// prepare checks the flags, and completes the job that each test gets a copy of.
func (f *testFlags) prepare(cmd *cobra.Command) error {
	for _, refused := range notForTests {
		if cmd.Flags().Changed(refused[0]) {
			return fmt.Errorf("vscheck test has no --%s: %s", refused[0], refused[1])
		}
	}
	if err := f.validateSearch(cmd); err != nil {
		return err
	}
	if f.races == "explore" {
		return errors.New("--races explore is for C programs: in Go a race can only be reported")
	}
	target, options := &f.job.Target, &f.job.Options
	options.KeepBudget = !cmd.Flags().Changed("time-limit")
	if !cmd.Flags().Changed("depth") {
		options.LongRuns = longRuns
	}
	target.Kind, target.Depth, target.AnyTimers = tracefile.GoRewritten, options.Depth, f.timers == "any"
	target.Race, target.NoRaces = f.race || f.races == "report", f.races == "off"
	return cmp.Or(target.Validate(), readContents(target, f.files))
}

// request leaves out the defaults, which give way to a harness's own options.
func (f *testFlags) request(cmd *cobra.Command) job.Request {
	r, given := job.Request{Target: f.job.Target, Options: f.job.Options, Workers: f.job.Workers}, cmd.Flags().Changed
	if !given("depth") {
		r.Options.Depth, r.Options.LongRuns = 0, 0
	}
	if !given("strategy") {
		r.Options.Strategy = ""
	}
	if !given("divergence") {
		r.Target.Divergence = 0
	}
	if !given("time-limit") {
		r.Options.TimeLimit, r.Budget = 0, defaultBudget
	}
	return r
}
