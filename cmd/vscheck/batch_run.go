package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"runtime"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch/campaign"
	"github.com/vscheck/vscheck/internal/batch/coordinator"
	"github.com/vscheck/vscheck/internal/batch/queue"
	reports "github.com/vscheck/vscheck/internal/batch/report"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/crew"
)

type batchRunFlags struct {
	networkFlags
	out        string
	slots      int
	json       bool
	splitAfter int64
}

func newBatchRunCommand() *cobra.Command {
	var f batchRunFlags
	cmd := &cobra.Command{
		Use:   "run FILE --out DIR [flags]",
		Short: "Run the jobs of a campaign that have no result yet",
		Long: `Stop it at will: the same command goes on from there, and also redoes the jobs whose inputs have changed.

` + batchStatuses,
		Example: `  vscheck batch run night.toml --out results
  vscheck batch run night.toml --out results --listen 127.0.0.1:4222`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.out, "out", "", "keep the results, traces and reports in `DIR`")
	flags.IntVarP(&f.slots, "jobs", "j", runtime.GOMAXPROCS(0), "do at most `N` tasks at once on this machine; 0 only coordinates")
	flags.Lookup("jobs").DefValue = "all cores"
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.Int64Var(&f.splitAfter, "split-after", coordinator.DefaultSplitAfter, "divide a search into tasks of `N` steps; 0 keeps it on one worker")
	f.addToCoordinator(cmd)
	return cmd
}

func (f *batchRunFlags) validate(args []string) error {
	switch {
	case len(args) != 1:
		return errors.New("name one campaign: vscheck batch run FILE --out DIR")
	case f.out == "":
		return errors.New("--out needs the name of a folder, for the results")
	case f.slots < 0 || f.slots > crew.MaxSize:
		return fmt.Errorf("-j is %d: it must be from 0 to %d", f.slots, crew.MaxSize)
	case f.slots == 0 && !f.shared():
		return errors.New("-j 0 leaves all the work to other workers, which need --listen or --nats to join")
	case f.splitAfter < 0:
		return fmt.Errorf("--split-after is %d: it must not be negative", f.splitAfter)
	}
	return f.check()
}

func (f *batchRunFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(args); err != nil {
		return err
	}
	status, err := f.runCampaign(cmd, args[0])
	if err != nil && !errors.Is(err, context.Cause(cmd.Context())) {
		return err
	} else if err != nil {
		cmd.PrintErrln("vscheck: interrupted: " + howToResume)
	}
	return exitStatus(status)
}

const howToResume = "what is finished is kept, and the same command goes on from there"

// runCampaign returns the exit status too, which holds if the error is none, or an interrupt.
func (f *batchRunFlags) runCampaign(cmd *cobra.Command, path string) (status int, err error) {
	const unfinished = 3
	ctx := cmd.Context()
	c, err := campaign.Load(ctx, path)
	if err != nil {
		return unfinished, cmp.Or(context.Cause(ctx), err)
	}
	w, err := store.Create(f.out)
	if err != nil {
		return unfinished, err
	}
	defer w.Close()
	display := newCampaignDisplay(cmd, c.Len(), f.slots == 0)
	defer display.close()
	if err := coordinator.Plan(ctx, c, w, display.planned); err != nil {
		return unfinished, err
	}
	err = f.coordinate(cmd, w, display)
	if display.close(); err != nil && !errors.Is(err, context.Cause(ctx)) {
		return unfinished, fmt.Errorf("%w\nthe campaign has stopped: %s", err, howToResume)
	}
	status, unreported := f.report(cmd, w)
	return status, cmp.Or(unreported, err)
}

// coordinate starts the queue and this machine's worker once there is work, and ends them when there is no more.
func (f *batchRunFlags) coordinate(cmd *cobra.Command, w *store.Writer, display *campaignDisplay) error {
	ctx, stop := context.WithCancelCause(cmd.Context())
	var q *queue.Queue
	var local sync.WaitGroup
	options := queue.Options{Folder: w.QueueFolder(), Blob: w.Blob, Log: display.notice}
	connect := func() (_ coordinator.Queue, err error) {
		if q, err = f.open(ctx, f.out, options); err != nil {
			return nil, err
		}
		if f.shared() {
			display.notice("workers join with: " + f.workerCommand(q))
		}
		if f.slots == 0 {
			return q, nil
		}
		worker, err := q.Local(ctx)
		if err != nil {
			return nil, err
		}
		local.Go(func() {
			defer worker.Close()
			if err := serve(ctx, worker, f.slots); err != nil {
				stop(err)
			}
		})
		return q, nil
	}
	err := coordinator.Run(ctx, w, coordinator.Options{Connect: connect, SplitAfter: f.splitAfter, Watch: display.update})
	if err == nil && q == nil && f.shared() { // there was nothing to do, but workers may be waiting
		var unopened error
		if q, unopened = f.open(ctx, f.out, options); unopened != nil {
			display.notice("no worker can be told that the campaign is finished: " + unopened.Error())
		}
	}
	stop(nil)
	if local.Wait(); q == nil {
		return err
	}
	if err == nil {
		q.Dismiss()
	}
	if err := q.Close(); err != nil {
		display.notice(err.Error())
	}
	return err
}

// report leaves the reports in the folder and prints one, also after Ctrl-C. Only a second Ctrl-C cuts that short.
func (f *batchRunFlags) report(cmd *cobra.Command, w *store.Writer) (status int, err error) {
	context.AfterFunc(cmd.Context(), func() { signal.Reset() })
	ctx, out, format := context.WithoutCancel(cmd.Context()), cmd.OutOrStdout(), reports.Table
	if f.json {
		format = reports.JSON
	}
	// The files come first: whoever reads the output may close it.
	_, unsaved := reports.SaveAll(ctx, w)
	summary, err := reports.Write(ctx, out, w.Reader, format, printedOn(out))
	return summary.Status(), cmp.Or(unsaved, err)
}
