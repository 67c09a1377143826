package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

// searchAgain explores a trace's target for its tree, which a trace file does
// not hold. It goes on past findings: a tree that ends at the first is often a line.
func searchAgain(cmd *cobra.Command, file *tracefile.File, limit time.Duration) (scheduler.Result, error) {
	result, err := runWithProgress(cmd, worker.Job{Target: file.Target, Options: scheduler.Options{
		Depth: file.Target.Depth, Livelock: file.Finding.Trace.Stalled, KeepGoing: true, Review: true, TimeLimit: limit,
	}})
	if err == nil && result.Tree == nil {
		if err = context.Cause(cmd.Context()); err == nil {
			err = fmt.Errorf("the search left no tree: %s", result.Stopped)
		}
	}
	return result, err
}

// reviewSaved gathers all that a page shows about a saved trace. The result is
// fit to show even with an error, which then says what it lacks.
func reviewSaved(cmd *cobra.Command, file *tracefile.File, limit time.Duration) (scheduler.Result, error) {
	saved, err := retrace(cmd, file)
	if err != nil {
		return asSaved(file), fmt.Errorf("the page has only the saved steps, since they cannot be run again: %w", err)
	}
	search, err := searchAgain(cmd, file, limit)
	if err != nil {
		return saved, fmt.Errorf("the page has no tree: %w", err)
	}
	if len(saved.Findings) == 0 {
		search.Example = saved.Example
		return search, nil
	}
	return leadWith(saved.Findings[0], search), nil
}

// retrace runs a trace's steps again, for their review.
func retrace(cmd *cobra.Command, file *tracefile.File) (scheduler.Result, error) {
	job := worker.Job{Target: file.Target, Options: scheduler.Options{Depth: file.Target.Depth, Review: true}}
	if file.Finding.Kind == "" {
		job.Visit = file.Finding.Trace
	} else {
		job.Replay = &file.Finding
	}
	result, err := runWithProgress(cmd, job)
	switch {
	case err != nil:
		return result, err
	case result.State != nil:
		example := &scheduler.Example{Trace: result.State.Trace, Review: result.State.Review}
		result = asSaved(file)
		result.Example = example
	case len(result.Findings) == 0:
		return result, fmt.Errorf("the replay was stopped: %s", result.Stopped)
	default:
		result.Findings[0].TraceFile = file.Finding.TraceFile
	}
	return result, nil
}

// asSaved is the result that a trace file alone can vouch for.
func asSaved(file *tracefile.File) scheduler.Result {
	if file.Finding.Kind == "" {
		return scheduler.Result{Verdict: scheduler.Incomplete, Stopped: "these steps were saved by hand", Example: &scheduler.Example{Trace: *file.Finding.Trace}}
	}
	return scheduler.Result{Verdict: scheduler.Failed, Findings: []scheduler.Finding{file.Finding}}
}

// leadWith makes a finding the first of a search's, where the page opens. It
// takes the place of the search's own of that kind and place.
func leadWith(finding scheduler.Finding, search scheduler.Result) scheduler.Result {
	same := slices.IndexFunc(search.Findings, finding.Repeats)
	if same < 0 {
		same = len(search.Findings)
	} else {
		finding.Count = search.Findings[same].Count
		search.Findings = slices.Delete(search.Findings, same, same+1)
	}
	search.Verdict, search.Example, search.Findings = scheduler.Failed, nil, slices.Insert(search.Findings, 0, finding)
	for i := range search.Tree.Nodes {
		if at := &search.Tree.Nodes[i].Finding; *at == same {
			*at = 0
		} else if *at >= 0 && *at < same {
			*at++
		}
	}
	return search
}
