package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/stepper"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
)

// targetFlags are those of run that make a target what it is. A trace has its own values for them.
var targetFlags = []string{"define", "include", "wrap", "file", "timers", "races", "spurious-wakeups", "divergence", "detect", "adversary", "faults", "max-faults"}

func newStepCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "step TARGET...|TRACE [flags] [-- ARGS]",
		Short: "Choose each step by hand, or follow a trace",
		Long:  "Step reads these commands from a terminal or a pipe:\n\n" + stepper.Help(),
		Example: `  vscheck step philosophers -D N=2
  vscheck step vscheck-out/transfer-deadlock-1a2b3c4d.json
  vscheck step server.c < commands.txt`,
		RunE: f.step,
	}
	cmd.Flags().SortFlags = false
	ofRun := f.command().Flags()
	for _, name := range slices.Concat(targetFlags, []string{"depth", "out"}) {
		cmd.Flags().AddFlag(ofRun.Lookup(name))
	}
	cmd.Flag("depth").Usage = "explore for `N` steps from the current state"
	return cmd
}

func (f *runFlags) step(cmd *cobra.Command, args []string) error {
	err := f.validate()
	session := &stepper.Session{
		Folder: f.out, Out: cmd.OutOrStdout(), Text: textOptions(cmd),
		Run: func(ctx context.Context, job worker.Job) (scheduler.Result, error) {
			if job.Visit != nil { // there is nothing to count
				return worker.Run(ctx, job, func(scheduler.Counts) {})
			}
			cmd.SetContext(ctx)
			return runWithProgress(cmd, job)
		},
	}
	switch {
	case err != nil:
	case f.job.Options.FirstDepth > 0:
		err = errors.New("step cannot deepen: give --depth one number")
	case len(args) == 0 || cmd.ArgsLenAtDash() == 0:
		err = errors.New("step needs the C files of one program, a scenario from vscheck list, or a trace file")
	case isTrace(args[0]):
		err = f.openTrace(cmd, args, session)
	default:
		err = f.aim(cmd, args)
		session.Target = f.job.Target
	}
	switch {
	case err != nil:
		return err
	case term.IsTerminal(int(os.Stdin.Fd())):
		return session.Converse(os.Stdin)
	}
	return session.Script(cmd.Context(), os.Stdin)
}

// isTrace allows for a trace that was saved under any name.
func isTrace(arg string) bool {
	extension := filepath.Ext(arg)
	if _, ok := scenarios.Find(arg); ok || extension == ".c" || extension == ".go" || isHarness(arg) {
		return false
	}
	if cbuild.IsBinary(arg) {
		return false
	}
	_, err := os.Stat(arg)
	return err == nil || extension == ".json"
}

func (f *runFlags) openTrace(cmd *cobra.Command, args []string, session *stepper.Session) error {
	file, err := tracefile.Load(args[0])
	if err != nil {
		return err
	}
	if len(args) > 1 {
		return fmt.Errorf("%s cannot follow a trace, which names its own target and arguments", args[1])
	}
	if at := slices.IndexFunc(targetFlags, cmd.Flags().Changed); at >= 0 {
		return fmt.Errorf("--%s cannot go with a trace, which names its own target", targetFlags[at])
	}
	if changed, err := rebuild(cmd.Context(), &file.Target); err != nil {
		return err
	} else if changed {
		cmd.PrintErrln(sourcesChanged)
	}
	if cmd.Flags().Changed("depth") {
		file.Target.Depth = f.job.Options.Depth
	}
	file.Target.Depth = cmp.Or(file.Target.Depth, scheduler.DefaultDepth)
	session.Target, session.Guide = file.Target, &file.Finding
	return nil
}
