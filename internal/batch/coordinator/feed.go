package coordinator

import (
	"fmt"
	"iter"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/batch/store"
)

// A feed gives the manifest's jobs in order, but holds each job of stage 2 until its stage 1 is over.
type feed struct {
	store    *store.Reader
	pull     func() (batch.Job, error, bool)
	stop     func()
	gates    map[string]*gate
	released []batch.Job
	ended    bool // the manifest has
}

// A gate stands between the stages of one cell of a case.
type gate struct {
	left     int // jobs of stage 1 that are not over
	first    []score.Run
	held     []batch.Job
	admitted bool
}

func newFeed(r *store.Reader) (*feed, error) {
	f := &feed{store: r, gates: map[string]*gate{}}
	if len(r.Manifest.Cases) > 0 {
		for job, err := range r.Jobs() {
			if err != nil {
				return nil, err
			} else if inStage(job, 1) {
				f.gateOf(job).left++
			}
		}
	}
	f.pull, f.stop = iter.Pull2(r.Jobs())
	return f, nil
}

func inStage(job batch.Job, stage int) bool { return job.Trial != nil && job.Trial.Stage == stage }

func (f *feed) gateOf(job batch.Job) *gate {
	key := fmt.Sprintf("%q %q", job.Group, job.Cell)
	if f.gates[key] == nil {
		f.gates[key] = new(gate)
	}
	return f.gates[key]
}

// dry reports whether there is no job to give now. The end of one may release more.
func (f *feed) dry() bool { return f.ended && len(f.released) == 0 }

// next returns a job, unless it finds the feed dry.
func (f *feed) next() (job batch.Job, ok bool, err error) {
	if len(f.released) > 0 {
		job, f.released = f.released[0], f.released[1:]
		return job, true, nil
	}
	for {
		if job, err, ok = f.pull(); !inStage(job, 2) {
			f.ended = !ok
			return job, ok, err
		}
		g := f.gateOf(job)
		if g.left == 0 {
			return job, true, nil
		}
		g.held = append(g.held, job)
	}
}

// barred reports whether a job that the feed has given is not to be run, since its stage 1 does not admit it.
func (f *feed) barred(job batch.Job) bool { return inStage(job, 2) && !f.gateOf(job).admitted }

// finish notes that a job of stage 1 is over, and opens its gate after the last.
func (f *feed) finish(job batch.Job) (err error) {
	g := f.gateOf(job)
	g.first = append(g.first, score.Run{Job: job})
	if g.left--; g.left > 0 {
		return nil
	}
	for i, run := range g.first {
		if g.first[i].Outcome, err = f.store.Outcome(run.Job); err != nil {
			return err
		}
	}
	f.released = append(f.released, g.held...)
	*g = gate{admitted: score.Admits(g.first).Standing == score.Met}
	return nil
}
