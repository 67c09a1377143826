package report

import (
	"bytes"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A run is a job and its outcome, or nil.
type run struct {
	batch.Job
	outcome *batch.Outcome
}

// folderOf stores so many runs. Those with one outcome share an ID.
func folderOf(t testing.TB, name string, n int, runs iter.Seq2[int, run], cases ...batch.Case) *store.Writer {
	w := must(store.Create(filepath.Join(t.TempDir(), "out #1")))
	t.Cleanup(func() { w.Close() })
	ids := map[*batch.Outcome]string{}
	m := store.Manifest{Name: name, Path: filepath.Join(filepath.Dir(w.Root()), "night.toml"), Build: "0123", Jobs: n, Cases: cases}
	must(0, w.WriteManifest(m, func(yield func(batch.Job, error) bool) {
		for _, r := range runs {
			var err error
			if r.ID = ids[r.outcome]; r.ID == "" {
				r.ID = batch.Hash(fmt.Append(nil, len(ids)))[:32]
				if ids[r.outcome] = r.ID; r.outcome != nil {
					err = w.Put(r.ID, r.outcome)
				}
			}
			if !yield(r.Job, err) {
				return
			}
		}
	}))
	return w
}

func written(t testing.TB, w *store.Writer, format Format) string {
	var out bytes.Buffer
	must(Write(t.Context(), &out, w.Reader, format, Options{Folder: w.Root()}))
	return out.String()
}

// jobOf takes axes and their values by turns.
func jobOf(group string, line int, settings ...any) batch.Job {
	job := batch.Job{Name: group, Group: group, Line: line}
	for i := 0; i < len(settings); i += 2 {
		job.Cell = append(job.Cell, batch.Setting{Axis: fmt.Sprint(settings[i]), Value: fmt.Sprint(settings[i+1])})
	}
	if job.Cell != nil {
		job.Name += "[" + cellWords(job.Cell) + "]"
	}
	return job
}

func trialOf(job batch.Job, input, change string) batch.Job {
	job.Name += "/" + input + "/" + change
	if job.Trial = (&batch.Trial{Input: input, Bad: strings.HasPrefix(input, "bad"), Stage: 1, Change: change}); change != "" {
		job.Trial.Stage = 2
	}
	return job
}

func ending(verdict scheduler.Verdict, outputs ...string) *batch.Outcome {
	result := scheduler.Result{Verdict: verdict, Counts: scheduler.Counts{Executions: 1200}, Endings: &scheduler.Endings{Outcomes: outputs, FewestSteps: 4, MostSteps: 4}}
	return &batch.Outcome{Searches: []batch.Search{{Result: result}}, Seconds: 0.25}
}

// failing has a finding whose every text is the one given.
func failing(text string) *batch.Outcome {
	source := "/src/" + text + ".c"
	trace := &scheduler.Trace{
		Threads: []scheduler.Thread{{ID: "0", Name: text}, {ID: "0.1", Name: "other"}, {ID: "0.2", Name: "idle"}},
		Steps:   []scheduler.Step{{Op: "access", Object: text, At: source + ":3", Mark: "check"}, {Thread: 1, Op: "rename", Value: text}, {Op: "open", At: source + ":4"}},
	}
	o := ending(scheduler.Failed)
	o.Searches[0].Target = tracefile.Target{Kind: tracefile.CProgram, Name: text}
	o.Searches[0].Result.Assumptions = []string{text}
	o.Searches[0].Result.Findings = []scheduler.Finding{{
		Kind: scheduler.Toctou, CWE: 367, Message: text, At: filepath.Base(source) + ":4", Source: source + ":4", Thread: "0", Steps: 3, Trace: trace,
	}}
	return o
}

func sweeping(text string) *batch.Outcome {
	failed := failing(text).Searches[0]
	finding := failed.Result.Findings[0]
	data := must(tracefile.File{Target: failed.Target, Finding: finding}.Encode())
	finding.TraceFile = "bit.json"
	return &batch.Outcome{Attachments: map[string][]byte{"bit.json": data, "bits.svg": []byte("<svg/>")}, Sweep: &flip.Result{
		Path: text, Clean: scheduler.Verified, Bits: "..V..FF.", Counts: flip.Counts{Vulnerability: 1, FailedLoad: 2, NoEffect: 5}, Picture: "bits.svg",
		Dangerous: []flip.Danger{{Bit: 2, Line: 1, Before: "deny", After: "`eny", Finding: finding}},
	}}
}

// everything has jobs of each standing, a sweep and a case. The text is wherever a user's can be.
func everything(t testing.TB, text string) *store.Writer {
	expected, unfit, sweep := jobOf("known", 5), jobOf("unfit", 20), jobOf("sweep", 25)
	expected.Expect.Verdicts = []scheduler.Verdict{scheduler.Failed}
	unfit.Unfit = text
	sweep.Spec.Sweep, sweep.Spec.Files = &batch.Sweep{Path: text}, map[string]string{text: "/src/table"}
	safe := jobOf("safe", 8)
	safe.Expect = expected.Expect
	fix := jobOf("fix", 30)
	runs := []run{
		{jobOf(text, 1, text, text, "depth", 10), failing(text)},
		{trialOf(fix, "good", text), ending(scheduler.Verified, "other", text)},
		{jobOf(text, 1, text, text, "depth", 9), ending(scheduler.Bounded)},
		{jobOf(text, 1, text, "off", "depth", 10), ending(scheduler.Verified)},
		{jobOf(text, 1, text, "off", "depth", 9), nil},
		{trialOf(fix, "bad", ""), failing("overflow")},
		{expected, failing("known")},
		{safe, ending(scheduler.Verified)},
		{jobOf("broken", 10), &batch.Outcome{Error: "a.c:1: error\n" + text}},
		{jobOf("slow", 12), ending(scheduler.Incomplete)},
		{jobOf("lost", 15), &batch.Outcome{Lost: "no worker has answered"}},
		{unfit, nil},
		{sweep, sweeping(text)},
		{trialOf(fix, "good", ""), ending(scheduler.Verified, "hello")},
		{trialOf(fix, "bad", text), nil},
	}
	return folderOf(t, text, len(runs), slices.All(runs), batch.Case{Name: "fix", Line: 30, Changes: []batch.Change{{Name: text}}})
}

// crowd has so many jobs, by turns of three targets and a case. Those at depth 7 fail.
func crowd(t testing.TB, n int) *store.Writer {
	passes, fails := ending(scheduler.Verified, "hello"), failing("overflow")
	return folderOf(t, "crowd", n, func(yield func(int, run) bool) {
		for i := range n {
			at := i / 4
			r := run{jobOf(fmt.Sprint("target", i%4), 1+i%4, "depth", at%10, "seed", at/10), passes}
			if i%4 == 3 { // a cell's two jobs lie half the manifest apart
				r.Job = trialOf(jobOf("fix", 9, "seed", at%(n/8)), "good", []string{"", "patch"}[at/(n/8)])
			} else if at%10 == 7 {
				r.outcome = fails
			}
			if !yield(i, r) {
				return
			}
		}
	}, batch.Case{Name: "fix", Line: 9, Changes: []batch.Change{{Name: "patch"}}})
}
