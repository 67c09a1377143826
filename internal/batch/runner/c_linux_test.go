package runner

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

func cProgram(t testing.TB, file string, args ...string) batch.Spec {
	_, err := exec.LookPath("cc")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err = errors.Join(err, chost.Supported()); err != nil {
		t.Skip(err)
	}
	path, _ := filepath.Abs(filepath.Join("testdata", file))
	return batch.Spec{Target: job.Target{Kind: job.CProgram, Name: file, Files: []string{path}, Args: args}, Outcomes: true}
}

func TestAProgramsFaultIsItsOwnJobs(t *testing.T) {
	b, calm := newBench(t), cProgram(t, "moods.c", "calm")
	first := b.outcome(calm)
	if first.Verdict() != scheduler.Verified {
		t.Fatalf("got %+v", first)
	}
	for mood, kind := range map[string]scheduler.Kind{"wild": scheduler.Crash, "stuck": scheduler.Divergence, "false": scheduler.Assertion, "odd": ""} {
		spec := cProgram(t, "moods.c", mood)
		spec.Target.Divergence = 100 * time.Millisecond
		switch outcome := b.outcome(spec); {
		case kind == "":
			if !strings.Contains(outcome.Error, "reboot") {
				t.Errorf("%s: got %+v", mood, outcome)
			}
		case outcome.Verdict() != scheduler.Failed || outcome.Searches[0].Result.Findings[0].Kind != kind:
			t.Errorf("%s: got %+v", mood, outcome)
		case kind == scheduler.Assertion:
			got := outcome.Searches[0]
			want, err := worker.Run(t.Context(), job.Job{Target: got.Target, Options: spec.Options()}, nil)
			if diff := differences(want, got.Result); err != nil || diff != "" {
				t.Errorf("%s (-from the user's files +from a parcel): %v\n%s", mood, err, diff)
			}
		}
		if diff := differences(first, b.outcome(calm)); diff != "" {
			t.Errorf("after %s:\n%s", mood, diff)
		}
	}
	broken := cProgram(t, "moods.c")
	broken.Target.Defines = []string{"runs=+"}
	if outcome := b.outcome(broken); !strings.Contains(outcome.Error, broken.Target.Files[0]+":") {
		t.Errorf("a build error gives %+v", outcome)
	}
}

func TestACrashInALotEndsTheSearch(t *testing.T) {
	spec := cProgram(t, "moods.c", "late")
	spec.NoSampling = true
	outcome, lots := newBench(t).divided(spec, 1)
	if lots == 0 || outcome.Verdict() != scheduler.Failed {
		t.Fatalf("%d lots give %+v", lots, outcome)
	}
	if f := outcome.Searches[0].Result.Findings[0]; f.Kind != scheduler.Crash || !strings.HasPrefix(f.Source, spec.Target.Files[0]) || f.Trace == nil {
		t.Errorf("found %+v", f)
	}
}

func TestAMissingCompilerIsTheMachinesFault(t *testing.T) {
	b := newBench(t)
	task := b.task(cProgram(t, "moods.c", "calm"))
	t.Setenv("CC", "no-such-compiler")
	if _, err := b.Do(t.Context(), task); !errors.Is(err, ErrMachine) || !strings.Contains(err.Error(), "no-such-compiler") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkOverheadOfC(b *testing.B) { overhead(b, cProgram(b, "moods.c", "calm")) }
