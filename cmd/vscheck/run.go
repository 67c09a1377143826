package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

type runFlags struct {
	job    worker.Job
	out    string
	page   string
	json   bool
	races  string
	race   bool
	timers string
	files  []string
}

func newRunCommand() *cobra.Command { return new(runFlags).command() }

func (f *runFlags) command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run TARGET... [flags] [-- ARGS]",
		Short: "Explore a C program, a harness file, or a scenario",
		Example: `  vscheck run server.c --depth 50
  vscheck run main.c queue.c -D WORKERS=3 -I include -- --port 21
  vscheck run site.toml
  vscheck run philosophers -D N=5`,
		RunE: f.run,
	}
	f.declare(cmd)
	return cmd
}

// declare gives a command the flags of a search.
func (f *runFlags) declare(cmd *cobra.Command) {
	flags, options, target := cmd.Flags(), &f.job.Options, &f.job.Target
	flags.SortFlags = false
	options.Depth = scheduler.DefaultDepth
	flags.Var(depthFlag{options}, "depth", "report every finding within `N` steps; FIRST..LAST deepens step by step")
	flags.StringArrayVarP(&target.Defines, "define", "D", nil, "a C macro or a scenario's parameter, as `NAME=VALUE`")
	flags.StringArrayVarP(&target.Includes, "include", "I", nil, "look for C headers in `DIR`")
	flags.StringArrayVar(&target.Wrappers, "wrap", nil, "let the functions of `FILE` replace or surround those of the program, or of libc")
	flags.StringArrayVar(&f.files, "file", nil, "put a copy of a host file into the model, as `MODEL_PATH=HOST_PATH`")
	flags.StringVar(&f.timers, "timers", "idle", "`WHEN` time passes: idle (only if nothing else can run) or any")
	flags.BoolVar(&options.KeepGoing, "keep-going", false, "report each distinct kind and place of finding, not only the first")
	flags.Int64Var(&options.MaxExecutions, "max-executions", 0, "stop after `N` complete and cut executions")
	flags.DurationVar(&options.TimeLimit, "time-limit", 0, "stop after this `DURATION`, such as 30s")
	flags.IntVar(&options.Livelock, "livelock", 0, "run each cut execution for `N` more steps, and report a lack of progress")
	flags.DurationVar(&target.Divergence, "divergence", ipc.DefaultDivergence, "let a thread compute for this `DURATION` of CPU time between two steps")
	flags.StringVar(&options.Strategy, "strategy", "dpor", "the search, by `NAME`: "+strings.Join(scheduler.Strategies(), ", "))
	flags.Var(preemptionsFlag{options}, "preemptions", "end --strategy preempt after the schedules with at most `N` preemptions")
	flags.BoolVar(&options.NoSampling, "no-sampling", false, "run no samples beside the systematic search")
	flags.BoolVar(&options.Outcomes, "outcomes", false, "list the distinct standard outputs of the executions")
	flags.BoolVar(&options.Unshrunk, "no-shrink", false, "show each trace as it was found")
	flags.StringVar(&f.out, "out", "vscheck-out", "save traces in `DIR`")
	flags.StringVar(&f.page, "report", "", "write the whole run to `FILE.html`, as one offline page")
	flags.BoolVar(&f.json, "json", false, "print the result as one line of JSON")
	flags.IntVarP(&f.job.Workers, "jobs", "j", runtime.GOMAXPROCS(0), "spread a long search over at most `N` worker processes")
	flags.Lookup("jobs").DefValue = "all cores"
	flags.StringVar(&f.job.Checkpoint, "checkpoint", "", "save the search in `FILE` as it goes, and resume from there")
	flags.Uint64Var(&options.Seed, "seed", 0, "seed the random choices of samples with `N`")
	flags.StringVar(&f.races, "races", "", "the `MODE` of the check for data races: report (the default for C), explore or off")
	flags.BoolVar(&f.race, "race", false, "the same as --races report")
	flags.BoolVar(&target.SpuriousWakeups, "spurious-wakeups", false, "let a wait on a condition variable end without a signal")
	flags.StringSliceVar(&target.Detect, "detect", nil, "look for the protection errors of this `LIST`: "+strings.Join(ipc.Detectors(), ", ")+" or all")
	flags.StringVar(&target.Adversary, "adversary", "", "add a process of this `USER` that swaps the paths that the program touches")
	flags.StringSliceVar(&target.Faults, "faults", nil, "let calls fail in the ways of this `LIST`: "+strings.Join(ipc.Faults(), ", ")+" or all")
	flags.IntVar(&target.MaxFaults, "max-faults", 0, "allow at most `N` faults in an execution")
	flags.Lookup("max-faults").DefValue = "1"
}

func (f *runFlags) validate() error {
	switch {
	case f.job.Options.Depth < 1:
		return fmt.Errorf("--depth is %d: it must be at least 1", f.job.Options.Depth)
	case f.job.Workers < 1 || f.job.Workers > crew.MaxSize:
		return fmt.Errorf("-j is %d: it must be at least 1, and at most %d", f.job.Workers, crew.MaxSize)
	case f.job.Target.Divergence <= 0:
		return fmt.Errorf("--divergence is %v: it must be positive", f.job.Target.Divergence)
	case f.races != "" && f.races != "off" && f.races != "report" && f.races != "explore":
		return fmt.Errorf("--races is %q: it must be off, report or explore", f.races)
	case f.race && f.races != "" && f.races != "report":
		return fmt.Errorf("--race and --races %s contradict each other", f.races)
	case f.timers != "idle" && f.timers != "any":
		return fmt.Errorf("--timers is %q: it must be idle or any", f.timers)
	case f.out == "":
		return errors.New("--out needs the name of a folder")
	}
	return f.job.Options.Validate()
}

// aim completes the job's target from the flags and the arguments.
func (f *runFlags) aim(cmd *cobra.Command, args []string) error {
	target := &f.job.Target
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, target.Args = args[:dash], args[dash:]
	}
	target.Depth, target.AnyTimers = f.job.Options.Depth, f.timers == "any"
	if err := readContents(target, f.files); err != nil {
		return err
	}
	target.NoRaces, target.ExploreRaces = f.races == "off", f.races == "explore"
	if err := resolve(target, args); err != nil {
		return err
	}
	if err := target.Validate(); err != nil {
		return err
	}
	if !target.IsC() && (f.race || f.races == "report" || target.ExploreRaces) {
		return fmt.Errorf("%s is Go: there is no check for data races in Go, except in the ordinary tests of vscheck test", target.Name)
	}
	return nil
}

// validateSearch also checks the files that a search writes.
func (f *runFlags) validateSearch(cmd *cobra.Command) error {
	if err := f.validate(); err != nil {
		return err
	}
	if most := f.job.Target.MaxFaults; cmd.Flags().Changed("max-faults") && most < 1 {
		return fmt.Errorf("--max-faults is %d: it must be at least 1", most)
	}
	if cmd.Flags().Changed("checkpoint") && f.job.Checkpoint == "" {
		return errors.New("--checkpoint needs the name of a file")
	}
	if f.job.Options.Review = cmd.Flags().Changed("report"); f.job.Options.Review {
		return checkReport(f.page)
	}
	return nil
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validateSearch(cmd); err != nil {
		return err
	}
	if err := f.aim(cmd, args); err != nil {
		return err
	}
	target := &f.job.Target
	result, err := runWithProgress(cmd, f.job)
	if err != nil {
		return err
	}
	target.Depth = cmp.Or(result.Depth, target.Depth) // a deepening search may have ended sooner
	target.RacingLines = result.RacingLines
	// A trace that cannot be saved is still shown, and the verdict stands.
	if err := tracefile.SaveAll(f.out, *target, result.Findings); err != nil {
		cmd.PrintErrln("vscheck:", err)
	}
	if f.page != "" {
		// So it does if the page cannot be written. That is said last, where a long trace cannot bury it.
		if err := saveReport(f.page, target.Name, result); err != nil {
			defer cmd.PrintErrln("vscheck:", err)
		}
	}
	return report(cmd, target.Name, result, f.json, f.job.Options.Outcomes)
}
