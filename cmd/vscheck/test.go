package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/testplan"
	"github.com/vscheck/vscheck/internal/tracefile"
)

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
	f.job.Options.TimeLimit, flags.Lookup("time-limit").DefValue = testplan.DefaultBudget, testplan.DefaultBudget.String()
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
	plan, err := f.plan(cmd)
	if err != nil {
		return err
	}
	packages, err := gobuild.Load(cmd.Context(), gobuild.Settings{Tags: target.Tags, Race: target.Race}, patterns)
	if err != nil {
		return err
	} else if len(packages) == 0 {
		return fmt.Errorf("no package matches %s", strings.Join(patterns, " "))
	} else if len(packages) > 1 && f.job.Checkpoint != "" {
		return testplan.ErrOneSearch
	}
	printer := &testPrinter{testFlags: f, cmd: cmd}
	return printer.print(plan.Start(cmd.Context(), packages))
}

// plan checks the flags, and completes the job that each test gets a copy of.
func (f *testFlags) plan(cmd *cobra.Command) (*testplan.Plan, error) {
	given := cmd.Flags().Changed
	for _, refused := range notForTests {
		if given(refused[0]) {
			return nil, fmt.Errorf("vscheck test has no --%s: %s", refused[0], refused[1])
		}
	}
	if err := f.validateSearch(cmd); err != nil {
		return nil, err
	}
	if f.races == "explore" {
		return nil, errors.New("--races explore is for C programs: in Go a race can only be reported")
	}
	target := &f.job.Target
	target.Depth, target.AnyTimers = f.job.Options.Depth, f.timers == "any"
	target.Race, target.NoRaces = f.race || f.races == "report", f.races == "off"
	if err := cmp.Or(target.Validate(), readContents(target, f.files)); err != nil {
		return nil, err
	}
	return testplan.New(f.job, testplan.Given{Depth: given("depth"), Strategy: given("strategy"), Divergence: given("divergence"), TimeLimit: given("time-limit")})
}
