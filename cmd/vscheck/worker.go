package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch/queue"
	"github.com/vscheck/vscheck/internal/batch/runner"
	"github.com/vscheck/vscheck/internal/crew"
)

type workerFlags struct {
	networkFlags
	options queue.JoinOptions
	slots   int
}

func newWorkerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker --nats URL [flags]",
		Short: "Do the jobs of a campaign that runs elsewhere",
		Long: `A worker compiles and runs whatever its coordinator sends, with your rights.
It must be the same executable. vscheck batch run --listen prints the command that joins it.

Exit status: 0 the campaign is finished, or Ctrl-C has handed the tasks back; 2 any error.`,
		Example: `  vscheck worker --nats nats://127.0.0.1:4222 --token-file results/token
  vscheck worker --nats tls://hub:4222 --token-file token --tls-ca cert.pem -j 16`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addShared(cmd)
	flags.IntVarP(&f.slots, "jobs", "j", runtime.GOMAXPROCS(0), "do at most `N` tasks at once")
	flags.Lookup("jobs").DefValue = "all cores"
	flags.StringVar(&f.options.Campaign, "campaign", "", "on a server with several campaigns, work for the one with this `ID`")
	flags.DurationVar(&f.options.Wait, "wait", 5*time.Minute, "give up after this `DURATION` without a coordinator; 0 waits for ever")
	return cmd
}

func (f *workerFlags) run(cmd *cobra.Command, _ []string) error {
	switch {
	case f.network.URL == "":
		return errors.New("a worker needs --nats URL, which vscheck batch run --listen prints")
	case f.slots < 1 || f.slots > crew.MaxSize:
		return fmt.Errorf("-j is %d: it must be from 1 to %d", f.slots, crew.MaxSize)
	case f.options.Wait < 0:
		return errors.New("--wait must not be negative")
	}
	if err := f.findToken(); err != nil {
		return err
	}
	ctx := cmd.Context()
	f.options.Network, f.options.Log = f.network, notices(cmd)
	w, err := queue.Join(ctx, f.options)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer w.Close()
	return serve(ctx, w, f.slots)
}

// serve has a worker do its tasks, here or in the coordinator's process.
func serve(ctx context.Context, w *queue.Worker, slots int) error {
	r := runner.New(w.Blob)
	defer r.Close()
	return w.Serve(ctx, slots, r.Do)
}
