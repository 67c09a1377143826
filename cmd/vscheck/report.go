package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/terminal"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// resultFormat is the version of the JSON result.
const resultFormat = 1

var statuses = map[scheduler.Verdict]exitStatus{scheduler.Failed: 1, scheduler.Incomplete: 3}

// report prints a result, and returns the exit status that its verdict implies.
func report(cmd *cobra.Command, name string, result scheduler.Result, asJSON, withOutcomes bool) error {
	if !asJSON {
		viz.Text(cmd.OutOrStdout(), name, withLists(result, withOutcomes), textOptions(cmd))
	} else if err := writeResult(cmd, "", name, result, withOutcomes); err != nil {
		return err
	}
	return statuses[result.Verdict]
}

// withLists restores the empty lists, which come back from a worker as nil.
func withLists(result scheduler.Result, withOutcomes bool) scheduler.Result {
	result.Assumptions = append([]string{}, result.Assumptions...)
	result.Findings = append([]scheduler.Finding{}, result.Findings...)
	if withOutcomes {
		result.Outcomes = append([]string{}, result.Outcomes...)
	}
	return result
}

// writeResult prints a result as JSON. Only a test has a package.
func writeResult(cmd *cobra.Command, goPackage, name string, result scheduler.Result, withOutcomes bool) error {
	return writeJSON(cmd, struct {
		Format  int    `json:"format"`
		Name    string `json:"name"`
		Package string `json:"package,omitzero"`
		Skipped bool   `json:"skipped,omitzero"`
		scheduler.Result
	}{resultFormat, name, goPackage, goPackage != "" && isSkipped(result), withLists(result, withOutcomes)})
}

// textOptions suits the text view to the command's standard output.
func textOptions(cmd *cobra.Command) viz.TextOptions {
	options := terminal.Options(cmd.OutOrStdout())
	options.Replay = func(file string) string { return "vscheck replay " + viz.Quote(file) }
	return options
}

func writeJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
