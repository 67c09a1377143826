package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/parcel"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/job"
)

// sweep flips the bits of a file.
func sweep(ctx context.Context, spec batch.Spec, opened *parcel.Opened, j job.Job) (_ *batch.Outcome, err error) {
	if opened.Package != nil {
		plan, err := planOf(spec, j)
		if err != nil {
			return nil, err
		}
		if j.Target, j.Options.Depth, err = plan.ToFlip(ctx, opened.Package); err != nil {
			return nil, err
		}
	}
	s := flip.Sweep{Path: opened.Sweep.Path, TimePerFlip: opened.Sweep.TimePerFlip, MaxTraces: opened.Sweep.MaxTraces}.Of(j)
	s.Restore = opened.Restore
	if s.Out, err = os.MkdirTemp("", "vscheck-sweep"); err != nil {
		return nil, machineError{err}
	}
	defer os.RemoveAll(s.Out)
	result, err := flip.Run(ctx, s)
	if clean, ok := errors.AsType[*flip.CleanError](err); ok {
		for i := range clean.Result.Findings {
			clean.Result.Findings[i].TraceFile = "" // the store saves it, as for any search
		}
		clean.Result.Notes = append(clean.Result.Notes, clean.Error())
		return &batch.Outcome{Searches: []batch.Search{{Name: j.Target.Name, Target: clean.Target, Result: clean.Result}}}, nil
	} else if err != nil {
		return nil, err
	}
	opened.Restore(result) // the picture names the file
	outcome := &batch.Outcome{Sweep: result, Attachments: map[string][]byte{}}
	err = errors.Join(result.SavePicture(j.Target, s.Out, ""), attach(outcome, &result.Picture))
	for i := 0; i < len(result.Dangerous) && err == nil; i++ {
		err = attach(outcome, &result.Dangerous[i].Finding.TraceFile)
	}
	if err != nil {
		return nil, machineError{err}
	}
	return outcome, nil
}

// attach takes the file at a path, if there is one, and leaves its base name.
func attach(outcome *batch.Outcome, path *string) error {
	if *path == "" {
		return nil
	}
	data, err := os.ReadFile(*path)
	*path = filepath.Base(*path)
	outcome.Attachments[*path] = data
	return err
}
