package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/batch/store"
)

// settled counts the executions of a run's divided searches.
func settled(out string) (executions int64) {
	r, err := store.Open(out)
	if err != nil {
		return 0
	}
	defer r.Close()
	if p, _ := r.Progress(); p != nil {
		for _, job := range p.Running {
			executions += job.Executions
		}
	}
	return executions
}

func filesIn(out, pattern string) map[string]os.FileInfo {
	paths, _ := filepath.Glob(filepath.Join(out, pattern))
	files := map[string]os.FileInfo{}
	for _, path := range paths {
		files[path], _ = os.Stat(path)
	}
	return files
}

func TestCampaignSurvivesKills(t *testing.T) {
	const jobs, results = 1 + 6 + 8 + 8, "results/*/*"
	file, calm := writeCampaign(t, `
[[target]]
name = "large"
scenario = "bench/readers"
define.N = 16

[[target]]
scenario = "philosophers"
expect = "failed"
matrix.define.N = [2, 3, 4, 5, 6, 7]

[[target]]
scenario = ["bench/readers", "bench/lastzero"]
matrix.define.N = [2, 4, 6, 8]
matrix.depth = [12, 1000]
`)
	run := func(out string, flags ...string) *process {
		return launch(t, "vscheck", append([]string{"batch", "run", file, "--out", out, "--json", "--split-after", "200000"}, flags...)...)
	}
	want := run(calm, "-j", "2").exits(0, "").facts(calm)

	address, out := freeAddress(t), t.TempDir()
	flags := []string{"-j", "0", "--listen", address, "--patience", "1s"}
	coordinator := run(out, flags...)
	coordinator.awaitNotice("waiting for a worker")
	run(out).exits(2, "another vscheck batch run is using")
	launch(t, "vscheck", "worker", "--nats", "nats://"+address).exits(2, "credentials")

	victim, survivor := joinWorker(coordinator, address, out), joinWorker(coordinator, address, out)
	for _, worker := range []*process{victim, survivor} {
		coordinator.awaitNotice(fmt.Sprintf("/%d has joined", worker.Process.Pid))
	}
	coordinator.await("the division of a search", func() bool { return settled(out) > 0 })
	victim.kill()
	survivor.Process.Signal(syscall.SIGSTOP) // so that the campaign is not over meanwhile
	coordinator.awaitNotice(fmt.Sprintf("/%d has been silent", victim.Process.Pid))
	coordinator.await("a checkpoint", func() bool { return len(filesIn(out, "searches/*")) > 0 })
	executions := settled(out)
	survivor.Process.Signal(syscall.SIGCONT)
	coordinator.await("a result and more of the search", func() bool { return len(filesIn(out, results)) > 0 && settled(out) > executions })
	coordinator.kill()
	before := filesIn(out, results)
	if len(before) == jobs {
		t.Fatal("the campaign was over before its coordinator was killed")
	}

	coordinator = run(out, flags...)
	if diff := cmp.Diff(want, coordinator.exits(0, "").facts(out)); diff != "" {
		t.Errorf("the report differs from that of an undisturbed run:\n%s", diff)
	}
	survivor.exits(0, "the campaign is finished")
	after := filesIn(out, results)
	if left := filesIn(out, "searches/*"); len(after) != jobs || len(left) > 0 {
		t.Errorf("%d jobs have left %d results and %d checkpoints", jobs, len(after), len(left))
	}
	for path, first := range before {
		if !os.SameFile(first, after[path]) || !first.ModTime().Equal(after[path].ModTime()) {
			t.Errorf("%s was stored twice", path)
		}
	}

	late := joinWorker(coordinator, address, out)
	late.awaitNotice("waiting")
	// On a loaded machine it may sleep through a run that has nothing to do.
	late.await("its dismissal", func() bool { run(out, flags...).exits(0, ""); return late.hasEnded() })
	late.exits(0, "the campaign is finished")
}

// A terminal's Ctrl-C reaches the whole group, and no search that it stops may pass for a result.
func TestCampaignIsInterrupted(t *testing.T) {
	file, out := writeCampaign(t, `
[[target]]
scenario = "bench/readers"
define.N = 40
matrix.strategy = ["dpor", "random"]
time_limit = "1h"
`)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := launch(t, "vscheck", "batch", "run", file, "--out", out, "-j", "2", "--split-after", "1000")
		p.await("the division of a search", func() bool { return settled(out) > 0 })
		syscall.Kill(-p.Process.Pid, signal)
		p.exits(3, "the same command goes on from there")
		if results, searches := filesIn(out, "results/*/*"), filesIn(out, "searches/*"); len(results) != 0 || len(searches) != 1 {
			t.Errorf("%v has left %d results and %d checkpoints, want one checkpoint", signal, len(results), len(searches))
		}
	}
}

func TestUnmetOutranksAnInterrupt(t *testing.T) {
	file, out := writeCampaign(t, `
[[target]]
scenario = "bench/readers"
expect = "failed"
matrix.define.N = [1, 40]
`)
	p := launch(t, "vscheck", "batch", "run", file, "--out", out, "-j", "1", "--split-after", "1000")
	p.await("a result", func() bool { return len(filesIn(out, "results/*/*")) > 0 })
	p.Process.Signal(syscall.SIGTERM)
	p.exits(1, "the same command goes on from there")
}

// A limit on the size of files stands for a full disk. As it rises, one kind of file after another comes to fit.
func TestCampaignOnFullDisk(t *testing.T) {
	file, calm := writeCampaign(t, `
[[target]]
scenario = "philosophers"
expect = "failed"
matrix.define.N = [2, 3, 8]
`)
	want, out := launch(t, "vscheck", "batch", "run", file, "--out", calm, "--json").exits(0, "").facts(calm), t.TempDir()
	for _, blocks := range []string{"1", "4", "16"} {
		launch(t, "sh", "-c", `ulimit -f "$0" && exec vscheck batch run "$1" --out "$2"`, blocks, file, out).exits(2, "file too large")
	}
	if diff := cmp.Diff(want, launch(t, "vscheck", "batch", "run", file, "--out", out, "--json").exits(0, "").facts(out)); diff != "" {
		t.Errorf("the report differs from that of an undisturbed run:\n%s", diff)
	}
}
