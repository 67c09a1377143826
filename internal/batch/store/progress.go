package store

import (
	"encoding/json"
	"time"
)

const progressFile = "progress.json"

// Progress is what only a live run knows. What is done is told by the results.
type Progress struct {
	Started time.Time `json:"started"` // this run
	Updated time.Time `json:"updated"` // set by [Writer.SetProgress]
	// Finished counts the jobs that this run has done.
	Finished int       `json:"finished"`
	Running  []Running `json:"running"`
	Workers  []Worker  `json:"workers"`
}

// Running is a job that some worker is at.
type Running struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Since time.Time `json:"since,omitzero"`
	// Worker has the job, unless that is divided. Then Parts are out, and those that are back had so many Executions.
	Worker     string `json:"worker,omitzero"`
	Parts      int    `json:"parts,omitzero"`
	Executions int64  `json:"executions,omitzero"`
}

// A Worker is a process that takes tasks, so many at once.
type Worker struct {
	Name  string `json:"name"`
	Slots int    `json:"slots"`
}

type storedProgress struct {
	Format int `json:"format"`
	Progress
}

// SetProgress tells readers how the run is going. Once a second is often enough.
func (w *Writer) SetProgress(p Progress) error {
	p.Updated = time.Now()
	data, err := json.Marshal(storedProgress{format, p})
	if err != nil {
		return err
	}
	return w.write(progressFile, append(data, '\n'))
}

// Progress returns nil if no run is alive. It is zero while the run has not yet set any.
func (r *Reader) Progress() (*Progress, error) {
	if !r.Alive() {
		return nil, nil
	}
	data, err := r.read(progressFile)
	if err != nil {
		return nil, err
	}
	var stored storedProgress
	_, err = r.decode(progressFile, data, &stored)
	return &stored.Progress, err
}
