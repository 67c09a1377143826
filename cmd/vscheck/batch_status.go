package main

import (
	"github.com/spf13/cobra"

	reports "github.com/vscheck/vscheck/internal/batch/report"
)

func newBatchStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status DIR",
		Short: "Say how far a campaign has come, while it runs or afterwards",
		Long: `Say how far a campaign has come, while it runs or afterwards.

The exit status is 0 if DIR could be read. That of batch report says whether the expectations are met.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return reports.WriteStatus(cmd.Context(), cmd.OutOrStdout(), args[0], asJSON, printedOn(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
