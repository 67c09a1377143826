package coordinator

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/campaign"
	"github.com/vscheck/vscheck/internal/batch/parcel"
	"github.com/vscheck/vscheck/internal/batch/store"
)

// Plan packs the inputs of a campaign's jobs into a folder, and lists the jobs there. It calls planned after each.
func Plan(ctx context.Context, c *campaign.Campaign, w *store.Writer, planned func()) error {
	build, err := batch.Build()
	if err != nil {
		return err
	}
	manifest := store.Manifest{Name: c.Name, Path: c.Path, Build: build, Jobs: c.Len(), Cases: c.Cases}
	return w.WriteManifest(manifest, func(yield func(batch.Job, error) bool) {
		for job, err := range Identify(ctx, c.Jobs(), parcel.NewPacker(w.PutBlob, w.Root(), c.Path), build) {
			if planned(); !yield(job, err) {
				return
			}
		}
	})
}

// Identify gives each job its parcel and its ID under a build, or else the reason why it is unfit.
// It keeps their order, but packs on all cores, since that may take a compiler.
func Identify(ctx context.Context, jobs iter.Seq[batch.Job], packer *parcel.Packer, build string) iter.Seq2[batch.Job, error] {
	identify := func(job batch.Job) (_ batch.Job, err error) {
		job.Parcel, err = packer.Pack(ctx, job.Spec)
		unfit, isUnfit := errors.AsType[*parcel.UnfitError](err)
		switch {
		case ctx.Err() != nil:
			return job, context.Cause(ctx) // a compiler that is interrupted says nothing of the job
		case isUnfit:
			job.Unfit, err = unfit.Reason, nil
		default:
			job.ID = batch.Identify(job.Spec, job.Parcel, build)
		}
		return job, err
	}
	return func(yield func(batch.Job, error) bool) {
		var ahead []func() (batch.Job, error)
		defer func() {
			for _, await := range ahead {
				await()
			}
		}()
		for job := range jobs {
			await := sync.OnceValues(func() (batch.Job, error) { return identify(job) })
			go await()
			if ahead = append(ahead, await); len(ahead) == 2*runtime.GOMAXPROCS(0) {
				if !yield(ahead[0]()) {
					return
				}
				ahead = ahead[1:]
			}
		}
		for _, await := range ahead {
			if !yield(await()) {
				return
			}
		}
	}
}
