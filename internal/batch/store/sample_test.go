package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

// readWhole fails for a member that has lost its field.
func readWhole(t *testing.T, data []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.DisallowUnknownFields(); decoder.Decode(into) != nil {
		t.Errorf("not all of this is read: %s", data)
	}
}

// The sample is never made again: it stands for the folders that users have. Of the blobs, it has kept one.
func TestTheSampleOfFormat1OpensWhole(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "copy")
	check(os.CopyFS(folder, os.DirFS("testdata/v1")))
	w := must(Create(folder))
	defer w.Close()

	head, jobs, _ := bytes.Cut(must(w.read(manifestFile)), []byte("\n"))
	readWhole(t, head, new(struct {
		Format int
		Manifest
	}))
	for line := range bytes.Lines(jobs) {
		readWhole(t, line, new(batch.Job))
	}
	verdicts, traces := map[string]scheduler.Verdict{}, 0
	for job, err := range w.Jobs() {
		check(err)
		readWhole(t, must(w.read(resultFile(job.ID))), new(result))
		o := must(w.Get(job.ID))
		if verdicts[job.Name] = o.Verdict(); must(w.Has(job.ID)) != (job.Name != "broken") {
			t.Errorf("Has is wrong about %s", job.Name)
		}
		if job.Name == "door[depth=100]" && o.Searches[0].Result.Outcomes[0] != "shut \xff\n" {
			t.Errorf("the outputs are %q", o.Searches[0].Result.Outcomes)
		}
		for path := range (&result{Outcome: *o}).paths() {
			if filepath.Ext(*path) == ".json" && must(tracefile.Load(*path)).Finding.At == "door.c:11" {
				traces++
			}
		}
	}
	want := map[string]scheduler.Verdict{
		"door[depth=1]": "bounded", "door[depth=100]": "verified", "bits": "failed", "broken": "",
		"fix[input=quiet]": "verified", "fix[input=forced]": "failed", "fix[input=quiet,change=exit]": "verified", "fix[input=forced,change=exit]": "verified",
	}
	if diff := cmp.Diff(want, verdicts); diff != "" || traces != 2 {
		t.Errorf("there are %d traces, and the verdicts:\n%s", traces, diff)
	}
	if got := must(w.Blob(batch.Hash([]byte("0")))); string(got) != "0" {
		t.Errorf("the blob is %q", got)
	}
	var state string
	if !must(w.LoadSearch(idOf(1), &state)) || state != "ledger" {
		t.Errorf("the checkpoint is %q", state)
	}
}
