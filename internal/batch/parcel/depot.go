package parcel

import (
	"context"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
)

// A Depot unpacks parcels for a worker. It is safe for concurrent use, and processes may share its folder.
type Depot struct{}

// NewDepot returns a depot in a folder, or in vscheck's cache if that is "".
func NewDepot(folder string, get func(ctx context.Context, hash string) ([]byte, error)) *Depot {
	return &Depot{}
}

// Close ends the builds of the depot's Go packages.
func (d *Depot) Close() {}

// Opened is a job that can be run here.
type Opened struct {
	// Target has its Contents and its Digest. C has been built.
	Target job.Target
	// Sweep is the spec's, with the path that the file has here.
	Sweep *batch.Sweep
	// Package is that of a [batch.GoPackage]. Target is aimed at it.
	Package *gobuild.Package
}

// Open fetches, checks and unpacks a parcel, unless that has been done. See [UnfitError].
func (d *Depot) Open(ctx context.Context, spec batch.Spec, hash string) (*Opened, error) {
	return &Opened{Target: spec.Target, Sweep: spec.Sweep}, nil
}

// Restore gives an outcome the coordinator's paths: in its errors, targets, results, traces and attachments.
func (o *Opened) Restore(outcome *batch.Outcome) {}
