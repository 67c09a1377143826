package job

import (
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A Journal is memory that a worker writes and its supervisor reads, even
// after the worker's death. Only the pages that are written take up room.
type Journal struct {
	counts  scheduler.Counts
	flips   int64 // how many of the job's have begun
	length  int64
	choices [1 << 23]scheduler.Choice // more than an execution may have
}

func (j *Journal) Taking(index int, c scheduler.Choice) {
	j.choices[index], j.length = c, int64(index+1)
}

func (j *Journal) Retaking(choices []scheduler.Choice) { j.length = int64(copy(j.choices[:], choices)) }

func (j *Journal) Counted(counts scheduler.Counts) { j.counts = counts }

// Clear forgets a worker's last job, before its next.
func (j *Journal) Clear() { j.counts, j.flips, j.length = scheduler.Counts{}, 0, 0 }

// Flips returns how many of the job's flips have begun.
func (j *Journal) Flips() int { return int(j.flips) }

// LastExecution returns the steps so far, or nil if the worker has overwritten their number.
func (j *Journal) LastExecution() []scheduler.Choice {
	if j.length <= 0 || j.length > int64(len(j.choices)) {
		return nil
	}
	return slices.Clone(j.choices[:j.length])
}

// Counts returns those of the search so far.
func (j *Journal) Counts() scheduler.Counts { return j.counts }
