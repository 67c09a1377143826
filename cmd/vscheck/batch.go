package main

import "github.com/spf13/cobra"

func newBatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Run and score a campaign of many searches, on one machine or many",
		Long: `A campaign is a TOML file of targets, each with budgets, an expected verdict and a matrix.

Exit status: 0 every expectation is met, 1 one is not, 2 a job has no verdict, 3 jobs are unfinished.`,
		// Without these two, cobra answers an unknown subcommand with the help and status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newBatchRunCommand())

	cmd.AddCommand(newBatchPlanCommand())

	cmd.AddCommand(newBatchStatusCommand(), newBatchReportCommand())

	cmd.AddCommand(newBatchScoreCommand())

	return cmd
}
