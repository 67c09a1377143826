package main

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/campaign"
	"github.com/vscheck/vscheck/internal/batch/coordinator"
	"github.com/vscheck/vscheck/internal/batch/parcel"
	reports "github.com/vscheck/vscheck/internal/batch/report"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

func newBatchScoreCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "score DIR [FILE] [flags]",
		Short: "Score stored results again, without running anything",
		Long: `With FILE, the results are held to that campaign's expectations and rules, which may have been edited.
Without it, they are held to those of the last run, and the sources are not needed. DIR is left as it is.

` + batchStatuses,
		Example: `  vscheck batch score results
  vscheck batch score results night.toml`,
		RunE: func(cmd *cobra.Command, args []string) error { return rescore(cmd, args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func rescore(cmd *cobra.Command, args []string, asJSON bool) error {
	if len(args) != 1 && len(args) != 2 {
		return errors.New("name a folder of results, and perhaps a campaign: vscheck batch score DIR [FILE]")
	}
	stored, err := store.Open(args[0])
	if err != nil {
		return err
	}
	defer stored.Close()
	ctx, out, results, format := cmd.Context(), cmd.OutOrStdout(), stored, reports.Table
	if asJSON {
		format = reports.JSON
	}
	var missing missingResults
	if len(args) == 2 {
		c, err := campaign.Load(ctx, args[1])
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		// The IDs are those of the build that made the results, so that a later one can score them.
		last := stored.Manifest
		packer := parcel.NewPacker(func(data []byte) (string, error) { return batch.Hash(data), nil }, stored.Root(), c.Path, last.Path)
		jobs := missing.among(coordinator.Identify(ctx, c.Jobs(), packer, last.Build), stored)
		results = stored.With(store.Manifest{Name: c.Name, Path: c.Path, Build: last.Build, Jobs: c.Len(), Cases: c.Cases}, jobs)
	}
	summary, err := reports.Write(ctx, out, results, format, printedOn(out))
	if err != nil {
		return err
	}
	missing.tell(cmd)
	return exitStatus(summary.Status())
}

// missingResults are the jobs of an edited campaign that have none.
type missingResults struct {
	count int
	first []string // names
}

// among passes the jobs on, and notes those that the folder has nothing for.
func (m *missingResults) among(jobs iter.Seq2[batch.Job, error], stored *store.Reader) iter.Seq2[batch.Job, error] {
	const mostNamed = 20
	return func(yield func(batch.Job, error) bool) {
		for job, err := range jobs {
			if err == nil && job.Unfit == "" {
				var outcome *batch.Outcome
				if outcome, err = stored.Get(job.ID); outcome == nil {
					if m.count++; m.count <= mostNamed {
						m.first = append(m.first, job.Name)
					}
				}
			}
			if !yield(job, err) {
				return
			}
		}
	}
}

func (m *missingResults) tell(cmd *cobra.Command) {
	if m.count == 0 {
		return
	}
	cmd.PrintErrf("vscheck: no result is stored for %s (never run, or with other sources or options):\n", prose.Count(m.count, "job"))
	for _, name := range m.first {
		cmd.PrintErrln("  " + viz.Printable(name))
	}
	if more := m.count - len(m.first); more > 0 {
		cmd.PrintErrf("  and %s more, which --json lists\n", prose.Number(more))
	}
}
