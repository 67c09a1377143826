package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/campaign"
	"github.com/vscheck/vscheck/viz"
)

func newBatchPlanCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "plan FILE.toml",
		Short: "Check a campaign's file, and list its jobs in order without running any",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := campaign.Load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			encoder, n := json.NewEncoder(out), 0
			for j := range c.Jobs() {
				if n++; asJSON {
					err = encoder.Encode(struct {
						Format int `json:"format"`
						batch.Job
					}{1, j})
				} else {
					_, err = fmt.Fprintf(out, "%*d  %s: %s\n", len(fmt.Sprint(c.Len())), n, viz.Printable(j.Name), viz.Printable(describeExpectation(j)))
				}
				if err != nil {
					return err
				} else if cmd.Context().Err() != nil {
					return context.Cause(cmd.Context())
				}
			}
			return out.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each job as one line of JSON")
	return cmd
}

func describeExpectation(j batch.Job) string {
	var verdicts, facts []string
	for _, v := range j.Expect.Verdicts {
		verdicts = append(verdicts, string(v))
	}
	text, fault := "expects "+strings.Join(verdicts, " or "), j.Expect.Fault
	if t := j.Trial; t != nil && t.Bad {
		text, fault = fmt.Sprintf("stage %d, bad input", t.Stage), t.Fault
	} else if t != nil {
		text = fmt.Sprintf("stage %d, good input", t.Stage)
	}
	if fault.Kind != "" {
		facts = append(facts, string(fault.Kind))
	}
	if fault.CWE != 0 {
		facts = append(facts, fmt.Sprint("CWE-", fault.CWE))
	}
	if fault.At != "" {
		facts = append(facts, "at "+fault.At)
	}
	if len(facts) > 0 {
		text += " (" + strings.Join(facts, ", ") + ")"
	}
	return text
}
