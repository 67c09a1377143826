package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/debugger"
	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

type replayFlags struct {
	json bool
	stop string
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay TRACE",
		Short: "Run a saved trace again, and show its finding or stop in a debugger",
		Args:  cobra.ExactArgs(1),
		RunE:  f.run,
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one line of JSON")
	cmd.Flags().StringVar(&f.stop, "stop", "", "start gdb or Delve in the thread that is about to take step `N`; end stops at the finding")
	cmd.MarkFlagsMutuallyExclusive("json", "stop")
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, args []string) error {
	file, err := tracefile.Load(args[0])
	if err != nil {
		return err
	}
	path, err := hostpath.Abs(args[0])
	if err != nil {
		return err
	}
	// Even for a debugger: a stale trace would show it some other step, or none.
	result, err := replay(cmd, path, file)
	if err != nil {
		return fmt.Errorf("cannot replay %s: %w", args[0], err)
	}
	if cmd.Flags().Changed("stop") {
		return debugger.Run(cmd.Context(), path, file, f.stop)
	}
	if !f.json && len(result.Findings) == 0 && result.State != nil {
		viz.Steps(cmd.OutOrStdout(), &result.State.Trace, textOptions(cmd))
		fmt.Fprintln(cmd.OutOrStdout())
	}
	return report(cmd, file.Target.Name, result, f.json, false)
}

const sourcesChanged = "vscheck: the sources have changed since this trace was saved"

// replay takes the steps of the trace file at a path. Any finding names that file.
func replay(cmd *cobra.Command, path string, file *tracefile.File) (scheduler.Result, error) {
	changed, err := rebuild(cmd.Context(), &file.Target)
	if err != nil {
		return scheduler.Result{}, err
	}
	var result scheduler.Result
	if file.Finding.Kind == "" {
		result, err = job.Judge(runWithProgress(cmd, worker.Job{Target: file.Target, Visit: file.Finding.Trace}))
	} else {
		result, err = runWithProgress(cmd, worker.Job{Target: file.Target, Replay: &file.Finding})
	}
	switch {
	case !changed:
	case err != nil:
		err = fmt.Errorf("its sources have changed, and %w", err)
	case file.Finding.Kind == "":
		cmd.PrintErrln(sourcesChanged)
	default:
		cmd.PrintErrln(sourcesChanged + "; its steps still lead to a finding")
	}
	if f := file.Target.Flipped; f != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("bit %d of byte %d of %s is flipped", f.Bit, f.Byte, f.Name))
	}
	for i := range result.Findings {
		result.Findings[i].TraceFile = path
	}
	return result, err
}

// rebuild brings a saved target up to date, and reports whether its sources have changed.
func rebuild(ctx context.Context, target *tracefile.Target) (changed bool, err error) {
	digest := target.Digest
	if target.IsC() {
		digest, _, err = worker.Identify(*target)
	} else if target.IsTest() {
		digest, err = worker.IdentifyTest(ctx, *target)
	}
	if err != nil {
		return false, err
	}
	// A check that go test has run saves no digest.
	changed, target.Digest = digest != target.Digest && target.Digest != "", digest
	return changed, nil
}
