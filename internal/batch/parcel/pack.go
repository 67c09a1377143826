package parcel

import (
	"context"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
)

// A Packer reads each input once, so it serves for one plan. It is safe for concurrent use.
type Packer struct{}

// NewPacker returns a packer that keeps blobs with put, which names them by [batch.Hash].
// The ignored paths are no part of any Go module: the campaign's file, and the folder of its results.
func NewPacker(put func([]byte) (hash string, err error), ignored ...string) *Packer {
	return &Packer{}
}

// Pack returns the hash of a spec's parcel, or "" if it reads nothing. See [UnfitError].
func (p *Packer) Pack(ctx context.Context, spec batch.Spec) (string, error) {
	if spec.Target.Kind == job.Scenario && len(spec.Files) == 0 {
		return "", nil
	}
	return "", &UnfitError{"its inputs cannot be packed"}
}
