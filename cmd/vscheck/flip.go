package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
)

type flipFlags struct {
	testFlags
	sweep   flip.Sweep
	picture string
}

// notForFlips has the flags of run that flip refuses, with the reasons.
var notForFlips = [][2]string{
	{"keep-going", "each flip's search goes on until it finds a vulnerability"},
	{"strategy", "a flip's class needs the systematic search"},
	{"preemptions", "a flip's class needs the systematic search"},
	{"no-sampling", "no flip is sampled"},
	{"seed", "no flip is sampled"},
	{"outcomes", "a flip is judged by its findings, not by its output"},
	{"report", "open a dangerous bit's trace with vscheck show"},
	{"checkpoint", "a sweep cannot be resumed"},
}

func newFlipCommand() *cobra.Command {
	f := new(flipFlags)
	cmd := &cobra.Command{
		Use:   "flip TARGET... --in MODEL_PATH [flags] [-- ARGS]",
		Short: "Flip each bit of a file in turn, and class what comes of it",
		Long: `Check that a target passes with a file as it is. Then invert each bit of the file
in turn, explore the target, and class the bit by the worst that any schedule does:
vulnerability, failed load, denial of service or no effect.

TARGET is what vscheck run takes, or with --run a Go package.

Exit status: 1 if a flip is a vulnerability; or else 3 if one is undecided, cut
short or not run; or else 0. It is 2 for an error, and if the clean file does not pass.`,
		Example: `  vscheck flip netacl/policy --in /etc/netperm-table -D strict=1
  vscheck flip gate.c --in /etc/gate.conf --file /etc/gate.conf=gate.conf
  vscheck flip site.toml --in /etc/passwd --json
  vscheck flip ./acl --run TestPolicy --in testdata/policy.txt`,
		RunE: f.flip,
	}
	flags, target := cmd.Flags(), &f.job.Target
	flags.StringVar(&f.sweep.Path, "in", "", "flip the bits of the file at `MODEL_PATH`")
	flags.StringVar(&f.picture, "picture", "", "draw where the classes lie in `FILE.svg`, in place of a file in the folder of --out")
	flags.DurationVar(&f.sweep.TimePerFlip, "time-per-flip", 0, "leave a flip undecided after this `DURATION` (default 100 times the clean file's, and at least 10s)")
	flags.IntVar(&f.sweep.MaxTraces, "max-traces", 0, "save the traces of at most `N` dangerous bits (default as many as fit in 256 MiB)")
	flags.StringVar(&target.Run, "run", "", "take TARGET as a Go package, and explore its one test that matches `RE`")
	flags.StringVar(&target.Tags, "tags", "", "build that test with the tags of this `LIST`, separated by commas")
	flags.BoolVar(&target.AllowLeaks, "allow-leaks", false, "let that test leave goroutines blocked")
	f.declare(cmd)
	for name, usage := range map[string]string{
		"depth":          "class each flip by the findings within `N` steps",
		"max-executions": "leave a flip undecided after `N` executions (default 100 times the clean file's, and at least 10000)",
		"time-limit":     "stop the whole sweep after this `DURATION`, such as 30s",
		"out":            "save traces and the picture in `DIR`",
		"jobs":           "flip in at most `N` worker processes",
		"races":          "the `MODE` of the check for data races in C: report (the default) or off",
	} {
		flags.Lookup(name).Usage = usage
	}
	target.Divergence, flags.Lookup("divergence").DefValue = flip.DefaultDivergence, flip.DefaultDivergence.String()
	for _, refused := range notForFlips {
		flags.Lookup(refused[0]).Hidden = true
	}
	return cmd
}

func (f *flipFlags) validateSweep(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, refused := range notForFlips {
		if given(refused[0]) {
			return fmt.Errorf("vscheck flip has no --%s: %s", refused[0], refused[1])
		}
	}
	switch {
	case f.sweep.Path == "":
		return errors.New("flip needs --in MODEL_PATH: the file whose bits are to be flipped")
	case f.job.Options.FirstDepth > 0:
		return errors.New("vscheck flip takes one --depth, not a range")
	case f.races == "explore":
		return errors.New("vscheck flip has no --races explore: each flip might need other steps")
	case given("time-per-flip") && f.sweep.TimePerFlip <= 0:
		return fmt.Errorf("--time-per-flip is %v: it must be positive", f.sweep.TimePerFlip)
	case given("max-traces") && f.sweep.MaxTraces < 0:
		return fmt.Errorf("--max-traces is %d: it must not be negative", f.sweep.MaxTraces)
	case !given("run") && (given("tags") || given("allow-leaks")):
		return errors.New("--tags and --allow-leaks are for a Go test, which --run names")
	case given("picture"):
		if err := checkPicture(f.picture); err != nil {
			return err
		}
	}
	return f.validateSearch(cmd)
}

// checkPicture refuses a --picture that could not be written, so that no sweep is spent on it.
func checkPicture(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".svg") {
		return fmt.Errorf("--picture is %q: it must be a file whose name ends in .svg", path)
	}
	return checkWritable("--picture", path)
}

func (f *flipFlags) flip(cmd *cobra.Command, args []string) error {
	if err := f.validateSweep(cmd); err != nil {
		return err
	}
	if err := f.aimSweep(cmd, args); err != nil {
		return err
	}
	sweep, options := f.sweep.Of(f.job), f.job.Options
	sweep.Out = f.out
	if cmd.Flags().Changed("max-traces") && sweep.MaxTraces == 0 {
		sweep.Out = ""
	}
	display := newProgressDisplay("the clean file: ", time.Now(), options)
	sweep.Progress = display.updateSweep
	result, err := flip.Run(cmd.Context(), sweep)
	display.close()
	if clean, ok := errors.AsType[*flip.CleanError](err); ok {
		if status := report(cmd, sweep.Target.Name, clean.Result, f.json, false); !errors.As(status, new(exitStatus)) {
			return status
		}
	}
	if err != nil {
		return err
	}
	// The classes stand even if the picture cannot be saved.
	if err := result.SavePicture(sweep.Target, f.out, f.picture); err != nil {
		defer cmd.PrintErrln("vscheck: cannot save the picture:", err)
	}
	if !f.json {
		result.WriteText(cmd.OutOrStdout(), textOptions(cmd))
	} else if err := result.WriteJSON(cmd.OutOrStdout()); err != nil {
		return err
	}
	switch counts := result.Counts; {
	case counts.Vulnerability > 0:
		return statuses[scheduler.Failed]
	case counts.Undecided+counts.Unrun+result.CutShort > 0:
		return statuses[scheduler.Incomplete]
	}
	return nil
}

// aimSweep completes the job's target.
func (f *flipFlags) aimSweep(cmd *cobra.Command, args []string) error {
	targets := args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		targets = args[:dash]
	}
	switch {
	case cmd.Flags().Changed("run"):
		f.job.Target.Args = append(f.job.Target.Args, args[len(targets):]...)
		return f.aimAtTest(cmd, targets)
	case len(targets) == 0:
		return errors.New("flip needs a target: the C files of one program, a harness file, a scenario from vscheck list, or with --run a Go package")
	case isFolder(targets[0]) && !isScenario(targets[0]) || filepath.Ext(targets[0]) == ".go":
		return fmt.Errorf("%s is taken for Go: name one of its tests with --run", targets[0])
	}
	return f.aim(cmd, args)
}

func (f *flipFlags) aimAtTest(cmd *cobra.Command, patterns []string) error {
	ctx, target := cmd.Context(), &f.job.Target
	plan, err := f.plan(cmd)
	if err != nil {
		return err
	}
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	packages, err := gobuild.Load(ctx, gobuild.Settings{Tags: target.Tags}, patterns)
	if err != nil {
		return err
	} else if len(packages) != 1 {
		return fmt.Errorf("%d packages match %s: flip takes one", len(packages), strings.Join(patterns, " "))
	}
	*target, f.job.Options.Depth, err = plan.ToFlip(ctx, packages[0])
	return err
}

func (d *progressDisplay) updateSweep(p flip.Progress) {
	total, elapsed := p.Counts.Total(), time.Since(d.began)
	if total == 0 {
		d.update(p.Clean)
		return
	}
	done := total - p.Counts.Unrun
	counted := fmt.Sprintf(" %d of %d bits, %d dangerous, %v", done, total, p.Counts.Vulnerability, elapsed.Truncate(time.Second))
	if p.Traces > 0 {
		d.show(counted, fmt.Sprintf("  %d of %d traces", p.Traced, p.Traces))
		return
	}
	left := time.Duration(float64(elapsed) * float64(p.Counts.Unrun) / float64(max(1, done)))
	d.show(counted, fmt.Sprintf("  about %v to go", left.Round(time.Second)))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isScenario(name string) bool {
	_, ok := scenarios.Find(name)
	return ok
}
