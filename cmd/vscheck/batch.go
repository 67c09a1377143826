package main

import (
	"io"

	"github.com/spf13/cobra"

	reports "github.com/vscheck/vscheck/internal/batch/report"
	"github.com/vscheck/vscheck/internal/terminal"
)

func newBatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Run and score a campaign of many searches, on one machine or many",
		Long: `A campaign is a TOML file of targets, each with budgets, an expected verdict and a matrix.

` + batchStatuses,
		// Without these two, cobra answers an unknown subcommand with the help and status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newBatchRunCommand(), newBatchPlanCommand(), newBatchStatusCommand(), newBatchReportCommand(), newBatchScoreCommand())
	return cmd
}

const batchStatuses = "Exit status: 0 every expectation is met, 1 one is not, 2 a job has no verdict, 3 jobs are unfinished."

// printedOn suits a report to out, which may be a terminal.
func printedOn(out io.Writer) reports.Options {
	text := terminal.Options(out)
	return reports.Options{Width: text.Width, Color: text.Color}
}
