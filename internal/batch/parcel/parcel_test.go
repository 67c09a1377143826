package parcel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker/workertest"
	"github.com/vscheck/vscheck/scheduler"
)

func TestMain(m *testing.M) { workertest.Main(m) }

// blobs is a store in memory.
type blobs struct {
	mu         sync.Mutex
	data       map[string][]byte
	puts, gets int
}

func newBlobs() *blobs { return &blobs{data: map[string][]byte{}} }

func (b *blobs) put(data []byte) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.puts++
	b.data[batch.Hash(data)] = data
	return batch.Hash(data), nil
}

func (b *blobs) get(_ context.Context, hash string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.gets++
	return b.data[hash], nil
}

func (b *blobs) pack(t testing.TB, spec batch.Spec, ignored ...string) string {
	t.Helper()
	hash, err := NewPacker(b.put, ignored...).Pack(t.Context(), spec)
	must(t, err)
	return hash
}

func (b *blobs) open(t testing.TB, spec batch.Spec, hash string) *Opened {
	t.Helper()
	depot := NewDepot(t.TempDir(), b.get)
	t.Cleanup(depot.Close)
	opened, err := depot.Open(t.Context(), spec, hash)
	must(t, err)
	t.Cleanup(opened.Close)
	return opened
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes the files of an archive in a folder, for which $DIR stands.
func write(t testing.TB, dir, archive string) string {
	t.Helper()
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "$DIR", dir))).Files {
		path := filepath.Join(dir, file.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, file.Data, 0o666))
	}
	return dir
}

// An edit writes files, and must change the hash or else leave it.
type edit struct {
	name    string
	changes bool
	archive string
}

func checkEdits(t *testing.T, dir string, spec batch.Spec, edits []edit, ignored ...string) {
	t.Helper()
	b := newBlobs()
	last := b.pack(t, spec, ignored...)
	for _, e := range edits {
		write(t, dir, e.archive)
		next := b.pack(t, spec, ignored...)
		if (next != last) != e.changes {
			t.Errorf("%s: the hash has changed: %v", e.name, next != last)
		}
		last = next
	}
}

func wantUnfit(t *testing.T, err error, text string) {
	t.Helper()
	if reason, ok := errors.AsType[*UnfitError](err); !ok || !strings.Contains(reason.Reason, text) {
		t.Errorf("got %#v, want an UnfitError with %q", err, text)
	}
}

func withTable(dir string) batch.Spec {
	return batch.Spec{Target: job.Target{Kind: job.Scenario, Name: "any"}, Files: map[string]string{"/etc/table": filepath.Join(dir, "table")}}
}

func TestModelFiles(t *testing.T) {
	dir, b := write(t, t.TempDir(), "-- table --\none\n"), newBlobs()
	if hash := b.pack(t, batch.Spec{Target: withTable(dir).Target}); hash != "" {
		t.Errorf("a scenario alone has the parcel %s", hash)
	}
	hash := b.pack(t, withTable(dir))
	must(t, os.Chtimes(filepath.Join(dir, "table"), time.Time{}, time.Unix(1, 0)))
	checkEdits(t, dir, withTable(dir), []edit{{"the same text", false, "-- table --\none\n"}, {"other text", true, "-- table --\ntwo\n"}})
	if got := b.open(t, withTable(dir), hash).Target.Contents["/etc/table"]; string(got) != "one\n" {
		t.Errorf("a job that was packed before the edit has %q", got)
	}

	_, err := NewPacker(b.put).Pack(t.Context(), withTable(t.TempDir()))
	wantUnfit(t, err, "table: no such file")
}

func TestEachInputIsPackedAndFetchedOnce(t *testing.T) {
	spec, b := withTable(write(t, t.TempDir(), "-- table --\none\n")), newBlobs()
	packer, depot := NewPacker(b.put), NewDepot(t.TempDir(), b.get)
	var jobs sync.WaitGroup
	for range 20 {
		jobs.Go(func() {
			hash, err := packer.Pack(t.Context(), spec)
			if _, unopened := depot.Open(t.Context(), spec, hash); err != nil || unopened != nil {
				t.Error(err, unopened)
			}
		})
	}
	if jobs.Wait(); b.puts != 2 || b.gets != 2 {
		t.Errorf("%d blobs were put and %d fetched, want the file and the parcel", b.puts, b.gets)
	}
}

func TestMemoIsBounded(t *testing.T) {
	m := memo[int]{limit: 10}
	for i := range 100 {
		if got, _ := m.get(t.Context(), fmt.Sprint(i), func() (int, error) { return i, nil }); got != i || len(m.answers) > 10 {
			t.Fatalf("got %d for %d, with %d kept", got, i, len(m.answers))
		}
	}
}

func TestDamagedBlobIsRefusedAndAskedForAgain(t *testing.T) {
	spec, b := withTable(write(t, t.TempDir(), "-- table --\none\n")), newBlobs()
	hash, depot := b.pack(t, spec), NewDepot(t.TempDir(), b.get)
	b.data[batch.Hash([]byte("one\n"))] = []byte("two\n")
	if _, err := depot.Open(t.Context(), spec, hash); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("got %v", err)
	}
	b.pack(t, spec)
	_, err := depot.Open(t.Context(), spec, hash)
	must(t, err)
}

func TestNoPathLeavesTheFolder(t *testing.T) {
	b, outer := newBlobs(), t.TempDir()
	blob, _ := b.put([]byte("text"))
	folder, depot := filepath.Join(outer, "tree"), NewDepot("", b.get)
	must(t, os.Mkdir(folder, 0o777))
	must(t, depot.mend(t.Context(), folder, map[string]entry{"up": {Link: ".."}}))
	for _, name := range []string{"../file", filepath.Join(outer, "file"), "up/file"} {
		if err := depot.mend(t.Context(), folder, map[string]entry{name: {Blob: blob}}); err == nil || exists(filepath.Join(outer, "file")) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFullDiskIsNoFaultOfTheJob(t *testing.T) {
	spec := packageIn(write(t, t.TempDir(), "-- go.mod --\nmodule m\n-- a_test.go --\npackage a\n"))
	b, full := newBlobs(), true
	packer := NewPacker(func(data []byte) (string, error) {
		if full {
			return "", syscall.ENOSPC
		}
		return b.put(data)
	})
	if _, err := packer.Pack(t.Context(), spec); err != syscall.ENOSPC {
		t.Errorf("got %#v", err)
	}
	full = false
	_, err := packer.Pack(t.Context(), spec)
	must(t, err)
}

func TestStoredSample(t *testing.T) {
	b := newBlobs()
	blob, _ := b.put([]byte("one\n"))
	for version, ok := range map[int]bool{1: true, 2: false} {
		hash, _ := b.put(fmt.Appendf(nil, `{"format":%d,"contents":{"/etc/table":%q}}`, version, blob))
		if opened, err := NewDepot("", b.get).Open(t.Context(), withTable(""), hash); (err == nil) != ok || ok && len(opened.Target.Contents) != 1 {
			t.Errorf("format %d: got %v", version, err)
		}
	}
}

func TestRestore(t *testing.T) {
	o := &Opened{paths: []twoPaths{{"/depot/1/home/m", "/home/m"}, {"/depot/1", ""}, {"/go", "/home/go"}}}
	outcome := func(module, other, modules string) *batch.Outcome {
		trace := &scheduler.Trace{Steps: []scheduler.Step{{At: module + "/a.go:3", Object: `"` + other + `/data"`}}}
		findings := []scheduler.Finding{{Source: modules + "/x.go:1", Trace: trace}, {Message: "/gopher, /x/go/y and " + modules, Trace: trace}}
		target := job.Target{Folder: module, Contents: map[string][]byte{module + "/f": []byte("/depot/1/stays")}}
		text, _ := json.Marshal("at\n" + module)
		return &batch.Outcome{
			Searches:    []batch.Search{{Target: target, Result: scheduler.Result{Findings: findings}}},
			Attachments: map[string][]byte{"trace.json": text},
		}
	}
	got := outcome("/depot/1/home/m", "/depot/1/other", "/go")
	o.Restore(got)
	if diff := cmp.Diff(outcome("/home/m", "/other", "/home/go"), got); diff != "" {
		t.Error(diff)
	}
}

func TestAScenarioInCNamesTheCoordinatorsCopy(t *testing.T) {
	spec, b, there := batch.Spec{Target: job.Target{Kind: job.Scenario, Name: "netacl/c"}}, newBlobs(), t.TempDir()
	t.Setenv("VSCHECK_CACHE", there)
	hash := b.pack(t, spec)
	t.Setenv("VSCHECK_CACHE", t.TempDir())
	opened := b.open(t, spec, hash)
	place := opened.paths[0].here + ":7"
	if opened.Restore(&place); !strings.HasPrefix(place, there) || !exists(strings.TrimSuffix(place, ":7")) {
		t.Errorf("got %s, want a file in %s", place, there)
	}
	if opened.Localize(&place); place != opened.paths[0].here+":7" {
		t.Errorf("it comes back as %s", place)
	}
}
