// Package campaign reads a campaign's file, and puts its jobs in order. docs/campaign.md describes the format.
package campaign

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
)

// A Campaign is a file that has been read and found sound.
type Campaign struct {
	Name  string
	Path  string // absolute
	Cases []batch.Case

	jobs []batch.Job
}

// Load reads a campaign's file. The error lists every mistake with its line.
func Load(ctx context.Context, path string) (*Campaign, error) {
	return nil, errors.ErrUnsupported
}

// Len is the number of jobs.
func (c *Campaign) Len() int { return len(c.jobs) }

// Jobs yields the jobs, without ID and Parcel, in the order in which to run them.
func (c *Campaign) Jobs() iter.Seq[batch.Job] { return slices.Values(c.jobs) }
