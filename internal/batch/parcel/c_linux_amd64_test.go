//go:build cgo

package parcel

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scheduler"
)

const project = `
-- main.c --
#include <vs.h>
#include <outer.h>
int open(const char *, int, ...);
long read(int, void *, unsigned long);
int main(void) {
	char first = 0;
	read(open("/data/sub/table", 0), &first, 1);
	check(first + VS_toss(2));
}
-- second/outer.h --
#include "inner.h"
static void check(int n) { VS_assert(n != LIMIT); }
-- second/inner.h --
#define LIMIT ('a' + STEP)
-- first/unused.h --
-- data/sub/table --
a
-- motd --
hello
-- site.toml --
format = 1
[[program]]
sources = ["*.c"]
includes = ["first", "second"]
[[folder]]
path = "/data"
from = "data"
[[file]]
path = "/etc/motd"
from = "motd"
`

func programIn(dir string) batch.Spec {
	return batch.Spec{
		Target: job.Target{
			Kind: job.CProgram, Name: "main.c", Defines: []string{"STEP=1"},
			Files: []string{filepath.Join(dir, "main.c")}, Includes: []string{filepath.Join(dir, "first"), filepath.Join(dir, "second")},
		},
		Files: map[string]string{"/data/sub/table": filepath.Join(dir, "data/sub/table")},
	}
}

func harnessIn(dir string) batch.Spec {
	return batch.Spec{Target: job.Target{Kind: job.Harness, Name: "site.toml", Defines: []string{"STEP=1"}, Files: []string{filepath.Join(dir, "site.toml")}}}
}

func TestCRunsWithoutItsFiles(t *testing.T) {
	search := func(target job.Target) scheduler.Result {
		result, err := worker.Run(t.Context(), worker.Job{Target: target}, nil)
		must(t, err)
		result.Seconds = 0
		return result
	}
	for _, specIn := range []func(string) batch.Spec{programIn, harnessIn} {
		dir, b := write(t, t.TempDir(), project), newBlobs()
		spec := specIn(dir)
		hash, direct := b.pack(t, spec), spec.Target
		direct.Contents = map[string][]byte{"/data/sub/table": []byte("a\n")}
		digest, _, err := worker.Identify(direct)
		must(t, err)
		want := search(direct)

		must(t, os.RemoveAll(dir))
		opened := b.open(t, spec, hash)
		if diff := cmp.Diff(want, search(opened.Target)); diff != "" || opened.Target.Digest != digest {
			t.Errorf("%s: the digest is %s, want %s\n%s", direct.Name, opened.Target.Digest, digest, diff)
		}
		if len(want.Findings) != 1 || want.Findings[0].Source != filepath.Join(dir, "second/outer.h:2") {
			t.Errorf("%s: got %+v", direct.Name, want.Findings)
		}
	}
}

func TestTheHashFollowsWhatTheCompilerReads(t *testing.T) {
	dir := write(t, t.TempDir(), project)
	checkEdits(t, dir, programIn(dir), []edit{
		{"the same files", false, project},
		{"a header that is not included", false, "-- first/unused.h --\nint x;\n"},
		{"a nested header", true, "-- second/inner.h --\n#define LIMIT 3\n"},
		{"a header that shadows another", true, "-- first/outer.h --\n#define check(n)\n#if __has_include(<extra.h>)\nint extra;\n#endif\n"},
		{"the one that it shadows", false, "-- second/outer.h --\n"},
		{"a header that is only asked about", true, "-- second/extra.h --\n"},
	})
	b := newBlobs()
	hash := b.pack(t, programIn(dir))
	t.Chdir(dir)
	t.Setenv("VSCHECK_CACHE", t.TempDir())
	if b.pack(t, programIn(dir)) != hash {
		t.Error("the hash depends on the current folder or on the cache")
	}
}

func TestTheHashFollowsWhatAHarnessFileNames(t *testing.T) {
	dir := write(t, t.TempDir(), project)
	checkEdits(t, dir, harnessIn(dir), []edit{
		{"a file beside it", false, "-- notes --\n"},
		{"a file's contents", true, "-- motd --\n"},
		{"a file in a folder", true, "-- data/sub/table --\nb\n"},
		{"a new file in a folder", true, "-- data/new --\n"},
		{"a new match of a pattern", true, "-- more.c --\n"},
		{"a header", true, "-- second/inner.h --\n"},
		{"its own text", true, "-- site.toml --\nformat = 1\n[[program]]\nsources = ['more.c']\n"},
	})
}

func TestUnfitC(t *testing.T) {
	for text, want := range map[string]string{
		`#include "absent.h"`:           "absent.h: No such file",
		`__asm__(".incbin \"table\"");`: "main.c has the assembler read a file with .incbin",
		"int main(void) { return x; }":  "main.c:1:",
		"int x;":                        "no function main in",
	} {
		spec, b := programIn(write(t, t.TempDir(), "-- data/sub/table --\n-- main.c --\n"+text)), newBlobs()
		hash, err := NewPacker(b.put).Pack(t.Context(), spec)
		if err == nil {
			_, err = NewDepot(t.TempDir(), b.get).Open(t.Context(), spec, hash)
		}
		wantUnfit(t, err, want)
	}
}

func TestADepotMendsItsFolder(t *testing.T) {
	spec, b, folder := programIn(write(t, t.TempDir(), project)), newBlobs(), t.TempDir()
	hash, depot := b.pack(t, spec), NewDepot(folder, b.get)
	opened, err := depot.Open(t.Context(), spec, hash)
	must(t, err)
	must(t, os.RemoveAll(opened.Target.Snapshot))
	_, err = depot.Open(t.Context(), spec, hash)
	must(t, err)
	files, _ := filepath.Glob(filepath.Join(opened.Target.Snapshot, "*"))
	must(t, os.Truncate(files[0], 0))
	_, err = NewDepot(folder, b.get).Open(t.Context(), spec, hash)
	must(t, err)
}

// BenchmarkKnownInputs measures what each further job over the same files costs.
func BenchmarkKnownInputs(b *testing.B) {
	spec, store := programIn(write(b, b.TempDir(), project)), newBlobs()
	packer, depot, hash := NewPacker(store.put), NewDepot(b.TempDir(), store.get), store.pack(b, spec)
	for name, step := range map[string]func() error{
		"pack": func() error { _, err := packer.Pack(b.Context(), spec); return err },
		"open": func() error { _, err := depot.Open(b.Context(), spec, hash); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for must(b, step()); b.Loop(); {
				must(b, step())
			}
		})
	}
}

func TestAnotherCompilerIsAnotherInputAndIsRefused(t *testing.T) {
	dir, b := write(t, t.TempDir(), project), newBlobs()
	spec := programIn(dir)
	hash := b.pack(t, spec)

	other := filepath.Join(dir, "other-cc")
	must(t, os.WriteFile(other, []byte("#!/bin/sh\n[ \"$1\" = -dumpfullversion ] && echo 99.1.0 || exec cc \"$@\"\n"), 0o755))
	t.Setenv("VSCHECK_CC", other)
	if b.pack(t, spec) == hash {
		t.Error("the parcel is the same under another compiler")
	}
	depot := NewDepot(t.TempDir(), b.get)
	defer depot.Close()
	_, err := depot.Open(t.Context(), spec, hash)
	if _, isTheJobs := errors.AsType[*UnfitError](err); err == nil || isTheJobs || !strings.Contains(err.Error(), "version 99.1.0") {
		t.Errorf("got %#v, and want the machine's compiler to be blamed", err)
	}
}
