package store

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"os"

	"github.com/vscheck/vscheck/internal/batch"
)

const manifestFile = "manifest.jsonl"

// A Manifest says what campaign was last run in a folder. It is the first line of a file, and each job has a line after it.
type Manifest struct {
	Name  string       `json:"name"`
	Path  string       `json:"path"` // of the campaign file, absolute
	Build string       `json:"build"`
	Jobs  int          `json:"jobs"` // their number
	Cases []batch.Case `json:"cases,omitzero"`
}

// WriteManifest replaces the list of jobs, which must be m.Jobs long. Each has an ID, or is unfit.
// If jobs yields an error, that is returned and the earlier manifest stays. Results always stay.
func (w *Writer) WriteManifest(m Manifest, jobs iter.Seq2[batch.Job, error]) error {
	err := w.writeSynced(manifestFile, func(out io.Writer) error {
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		err := lines.Encode(struct {
			Format int `json:"format"`
			Manifest
		}{format, m})
		if err != nil {
			return err
		}
		n := 0
		for job, err := range jobs {
			if err == nil && job.Unfit == "" {
				err = checkHash(job.ID)
			}
			if err == nil {
				err = lines.Encode(job)
			}
			if n++; err != nil {
				return err
			}
		}
		if n != m.Jobs {
			return fmt.Errorf("the campaign has %d jobs, and %d were listed", m.Jobs, n)
		}
		w.Reader.Close() // Windows replaces no file that is open
		// If this run is killed, the last one's reports must not pass for its own.
		return w.dropReports()
	})
	if err != nil {
		return err
	}
	return w.openManifest()
}

func (r *Reader) openManifest() (err error) {
	f, err := os.Open(r.path(manifestFile))
	if err != nil {
		return err
	}
	var m Manifest
	whole := false
	line, err := bufio.NewReader(f).ReadBytes('\n')
	if err == nil || err == io.EOF {
		whole, err = r.decode(manifestFile, line, &m)
	}
	if whole {
		r.manifest, r.Manifest = f, m
		return nil
	}
	f.Close()
	if err != nil {
		return err
	}
	return r.damaged(1)
}

func (r *Reader) damaged(line int) error {
	return fmt.Errorf("%s is truncated or damaged at line %d: run the campaign again, which keeps its results", r.path(manifestFile), line)
}

// With returns a reader of the same results that has another manifest, such as that of an edited campaign. It need not be closed.
func (r *Reader) With(m Manifest, jobs iter.Seq2[batch.Job, error]) *Reader {
	return &Reader{Manifest: m, root: r.root, instead: jobs}
}

// Jobs reads the manifest's jobs, in the order in which they are run. An error is the last thing that it yields.
func (r *Reader) Jobs() iter.Seq2[batch.Job, error] {
	if r.instead != nil {
		return r.instead
	}
	return func(yield func(batch.Job, error) bool) {
		if r.manifest == nil {
			return
		}
		lines := bufio.NewScanner(io.NewSectionReader(r.manifest, 0, math.MaxInt64))
		lines.Buffer(make([]byte, 64<<10), math.MaxInt32)
		lines.Scan()
		n := 0
		for ; lines.Scan(); n++ {
			var job batch.Job
			if n >= r.Manifest.Jobs || json.Unmarshal(lines.Bytes(), &job) != nil || job.Unfit == "" && checkHash(job.ID) != nil {
				yield(batch.Job{}, r.damaged(n+2))
				return
			}
			if !yield(job, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(batch.Job{}, fmt.Errorf("cannot read %s: %w", r.path(manifestFile), cause(err)))
		} else if n < r.Manifest.Jobs {
			yield(batch.Job{}, r.damaged(n+2))
		}
	}
}

// Outcome is [Reader.Get] for any job. That of an unfit one has the reason as its Error.
func (r *Reader) Outcome(job batch.Job) (*batch.Outcome, error) {
	if job.Unfit != "" {
		return &batch.Outcome{Error: job.Unfit}, nil
	}
	return r.Get(job.ID)
}
