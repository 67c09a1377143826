package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func idOf(n int) string { return batch.Hash(fmt.Append(nil, n))[:32] }

func create(t testing.TB) *Writer {
	w := must(Create(filepath.Join(t.TempDir(), "new", "out")))
	t.Cleanup(func() { w.Close() })
	return w
}

// plan writes a manifest of the jobs with these numbers.
func plan(w *Writer, numbers ...int) error {
	return w.WriteManifest(Manifest{Name: "night", Jobs: len(numbers)}, func(yield func(batch.Job, error) bool) {
		for _, n := range numbers {
			if !yield(batch.Job{Name: fmt.Sprint("job ", n), ID: idOf(n)}, nil) {
				return
			}
		}
	})
}

func verified(outputs ...string) *batch.Outcome {
	return &batch.Outcome{Searches: []batch.Search{{Name: "ok", Result: scheduler.Result{Verdict: scheduler.Verified, Outcomes: outputs}}}}
}

func failed() *batch.Outcome {
	trace := &scheduler.Trace{Threads: []scheduler.Thread{{ID: "0", Name: "main"}}, Steps: []scheduler.Step{{Op: "toss", At: "/src/a.c:3"}}}
	return &batch.Outcome{Searches: []batch.Search{{
		Name: "a.c", Target: tracefile.Target{Kind: tracefile.CProgram, Name: "a.c"},
		Result: scheduler.Result{Verdict: scheduler.Failed, Findings: []scheduler.Finding{{Kind: scheduler.Assertion, At: "a.c:4", Steps: 1, Trace: trace}}},
	}}}
}

func sweep(picture string) *batch.Outcome {
	return &batch.Outcome{
		Sweep:       &flip.Result{Picture: picture, Dangerous: []flip.Danger{{Finding: scheduler.Finding{TraceFile: "bit.json"}}, {Finding: scheduler.Finding{TraceFile: "lost.json"}}}},
		Attachments: map[string][]byte{picture: []byte("<svg/>"), "bit.json": []byte("{}")},
	}
}

func traceOf(o *batch.Outcome) string { return o.Searches[0].Result.Findings[0].TraceFile }

func names(r *Reader) (all []string, _ error) {
	for job, err := range r.Jobs() {
		if err != nil {
			return all, err
		}
		all = append(all, job.Name)
	}
	return all, nil
}

func TestAMovedFolderHasItsTraces(t *testing.T) {
	w, put := create(t), failed()
	check(errors.Join(plan(w, 1, 2), w.Put(idOf(1), put), w.Put(idOf(2), sweep("bits.svg")), w.Close()))
	if diff := cmp.Diff(failed(), put); diff != "" {
		t.Errorf("Put changed the outcome:\n%s", diff)
	}
	moved := w.Root() + " moved"
	check(os.Rename(w.Root(), moved))
	r := must(Open(moved))
	defer r.Close()
	file := must(tracefile.Load(traceOf(must(r.Get(idOf(1))))))
	if diff := cmp.Diff(put.Searches[0].Result.Findings[0], file.Finding); diff != "" || file.Target.Name != "a.c" {
		t.Errorf("the trace of %s:\n%s", file.Target.Name, diff)
	}
	s := must(r.Get(idOf(2))).Sweep
	if got := string(must(os.ReadFile(s.Picture))) + string(must(os.ReadFile(s.Dangerous[0].Finding.TraceFile))) + s.Dangerous[1].Finding.TraceFile; got != "<svg/>{}" {
		t.Errorf("the sweep's files hold %q", got)
	}
}

func TestOnlyErrorsAndLostJobsAreReplaced(t *testing.T) {
	w := create(t)
	for i, c := range []struct {
		first *batch.Outcome
		stays bool
	}{
		{failed(), true},
		{&batch.Outcome{Searches: []batch.Search{{Result: scheduler.Result{Verdict: scheduler.Incomplete}}}}, true},
		{&batch.Outcome{Error: "no compiler"}, false},
		{&batch.Outcome{Lost: "no answer"}, false},
		{&batch.Outcome{Searches: []batch.Search{{Error: "killed"}}}, false},
	} {
		check(w.Put(idOf(i), c.first))
		has := must(w.Has(idOf(i)))
		check(w.Put(idOf(i), verified()))
		if got := must(w.Get(idOf(i))).Verdict(); has != c.stays || (got != scheduler.Verified) != c.stays {
			t.Errorf("%+v: Has is %v, and then the verdict is %q", c.first, has, got)
		}
	}
}

func TestOutputsThatAreNotUTF8StayApart(t *testing.T) {
	w, want := create(t), []string{"a", "\xfe", "\xff\x00"}
	check(w.Put(idOf(1), verified(want...)))
	if diff := cmp.Diff(want, must(w.Get(idOf(1))).Searches[0].Result.Outcomes); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsTornIsUnfinished(t *testing.T) {
	w := create(t)
	check(w.Put(idOf(1), failed()))
	for _, path := range []string{w.path(resultFile(idOf(1))), traceOf(must(w.Get(idOf(1))))} {
		whole := must(os.ReadFile(path))
		holed := append([]byte{}, whole...)
		clear(holed[20:40])
		for _, torn := range [][]byte{{}, whole[:len(whole)/2], make([]byte, len(whole)), holed} {
			check(os.WriteFile(path, torn, 0o666))
			// Get does not read traces, so it sees only that one is short.
			if must(w.Has(idOf(1))) || len(torn) < len(whole) && must(w.Get(idOf(1))) != nil {
				t.Errorf("the job is finished, though %s is %q", path, torn)
			}
			if check(w.Put(idOf(1), failed())); !must(w.Has(idOf(1))) {
				t.Errorf("%s was not mended", path)
			}
		}
	}

	hash := must(w.PutBlob([]byte("source")))
	check(os.Truncate(w.path(sharded("blobs", hash)), 2))
	_, err := w.Blob(hash)
	wantError(t, err, "missing or damaged")
	if got := must(w.Blob(must(w.PutBlob([]byte("source"))))); string(got) != "source" {
		t.Errorf("the blob is %q", got)
	}

	var state []int
	check(w.SaveSearch(idOf(2), []int{1, 2}))
	if !must(w.LoadSearch(idOf(2), &state)) || len(state) != 2 {
		t.Errorf("the checkpoint is %v", state)
	}
	saved := must(os.ReadFile(w.path(searchFile(idOf(2)))))
	saved[len(saved)-1] ^= 2
	if check(os.WriteFile(w.path(searchFile(idOf(2))), saved, 0o666)); must(w.LoadSearch(idOf(2), &state)) {
		t.Error("a damaged checkpoint was loaded")
	}
	check(errors.Join(w.DropSearch(idOf(2)), w.DropSearch(idOf(2))))
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	const newer, refusal = `{"format":2,"id":[]}` + "\n", "has format 2, and this vscheck reads up to 1"
	for _, name := range []string{marker, manifestFile, resultFile(idOf(1)), searchFile(idOf(1))} {
		w := create(t)
		check(errors.Join(plan(w, 1), w.write(name, []byte(newer)), w.Close()))
		again, err := Create(w.Root())
		if err == nil {
			_, err = again.LoadSearch(idOf(1), new(int))
			err = errors.Join(err, again.Put(idOf(1), verified()), again.Close())
		}
		wantError(t, err, filepath.Base(name)+" "+refusal)
		if got := must(os.ReadFile(w.path(name))); string(got) != newer {
			t.Errorf("%s is now %q", name, got)
		}
	}
}

func TestAStrangeFolderIsLeftAlone(t *testing.T) {
	folder := t.TempDir()
	notes := filepath.Join(folder, "notes.txt")
	check(os.WriteFile(notes, nil, 0o666))
	_, err := Create(folder)
	wantError(t, err, "is not empty")
	_, err = Open(folder)
	wantError(t, err, "is not the folder of a campaign's results")
	_, err = Create(notes)
	wantError(t, err, "cannot keep results in")
	if entries := must(os.ReadDir(folder)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	w := create(t)
	wantError(t, w.Put("../../0123456789abcdef", verified()), "neither the ID of a job")
	wantError(t, w.Put(idOf(1), sweep("../bits.svg")), `a file called "../bits.svg"`)
	_, err := w.Blob("")
	wantError(t, err, "nor the hash of a blob")
}

func TestANewManifestKeepsResultsAndReaders(t *testing.T) {
	w := create(t)
	if _, err := Open(w.Root()); !errors.Is(err, ErrUnplanned) {
		t.Errorf("before the plan, Open says %v", err)
	}
	check(errors.Join(plan(w, 1), w.Put(idOf(1), verified()), w.SaveReport(HTMLReport, func(io.Writer) error { return nil })))
	r := must(Open(w.Root()))
	defer r.Close()

	stop := errors.New("interrupted")
	if err := w.WriteManifest(Manifest{}, func(yield func(batch.Job, error) bool) { yield(batch.Job{}, stop) }); err != stop {
		t.Errorf("WriteManifest says %v", err)
	}
	before := must(names(w.Reader))
	check(plan(w, 2, 3))
	if diff := cmp.Diff([][]string{{"job 1"}, {"job 1"}, {"job 2", "job 3"}}, [][]string{before, must(names(r)), must(names(w.Reader))}); diff != "" {
		t.Error(diff)
	}
	if _, err := os.Stat(w.path(HTMLReport)); !errors.Is(err, fs.ErrNotExist) || !must(w.Has(idOf(1))) {
		t.Errorf("the old report is left, or the old result is not: %v", err)
	}
	if left := must(os.ReadDir(w.path(drafts))); len(left) > 0 {
		t.Errorf("drafts are left: %v", left)
	}
}

func TestAShortManifestIsNoShortCampaign(t *testing.T) {
	w := create(t)
	check(plan(w, 1, 2))
	lines := strings.SplitAfter(string(must(os.ReadFile(w.path(manifestFile)))), "\n")
	check(os.WriteFile(w.path(manifestFile), []byte(lines[0]+lines[1]), 0o666))
	_, err := names(w.Reader)
	wantError(t, err, "truncated or damaged at line 3")
}

func TestTheLockDiesWithItsProcess(t *testing.T) {
	if folder := os.Getenv("STORE_TEST_FOLDER"); folder != "" {
		w := must(Create(folder))
		check(errors.Join(plan(w, 1), w.SetProgress(Progress{Finished: 7})))
		fmt.Println("writing")
		for n := 0; ; n++ {
			check(w.Put(idOf(n), failed()))
		}
	}
	folder := t.TempDir()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	writer.Env = append(os.Environ(), "STORE_TEST_FOLDER="+folder)
	out := must(writer.StdoutPipe())
	check(writer.Start())
	must(bufio.NewReader(out).ReadString('\n'))

	r := must(Open(folder))
	defer r.Close()
	if p := must(r.Progress()); p == nil || p.Finished != 7 {
		t.Errorf("a live run's progress is %+v", p)
	}
	_, err := Create(folder)
	wantError(t, err, "another vscheck batch run is using")
	writer.Process.Kill()
	writer.Wait()
	if p := must(r.Progress()); p != nil {
		t.Errorf("a dead run's progress is %+v", p)
	}
	w := must(Create(folder))
	defer w.Close()
	if p, left := must(r.Progress()), must(os.ReadDir(w.path(drafts))); p.Finished != 0 || len(left) > 0 {
		t.Errorf("the next run has the progress %+v, and the drafts %v", p, left)
	}
}

func BenchmarkPut(b *testing.B) {
	for name, outcome := range map[string]*batch.Outcome{"verified": verified(), "trace": failed()} {
		b.Run(name, func(b *testing.B) {
			w := create(b)
			for n := 0; b.Loop(); n++ {
				check(w.Put(idOf(n), outcome))
			}
		})
	}
}
