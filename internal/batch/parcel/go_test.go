package parcel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
)

func packageIn(dir string) batch.Spec {
	return batch.Spec{Target: job.Target{Kind: batch.GoPackage, Folder: dir}}
}

const module = `
-- m/go.mod --
module m
go 1.26
require lib v0.0.0
replace lib => $DIR/lib
-- m/a/a_test.go --
package a
import _ "m/b"
-- m/a/testdata/seed --
-- m/b/b.go --
package b
import (_ "embed"; _ "lib")
//go:embed text
var text string
-- m/b/text --
-- m/c/c.go --
package c
-- lib/go.mod --
module lib
-- lib/lib.go --
package lib
`

func TestTheHashFollowsWhatGoTestsCanReach(t *testing.T) {
	dir := write(t, t.TempDir(), module)
	older, err := store.Create(filepath.Join(dir, "m/older"))
	must(t, err)
	must(t, older.Close())
	const unrelated = "-- m/c/c.go --\npackage c // ?\n-- m/b/b_test.go --\npackage b // ?\n-- m/a/out/result --\n?\n-- m/older/result --\n?\n-- m/.git/index --\n?\n"
	others := func(text string) string { return strings.ReplaceAll(unrelated, "?", text) }
	checkEdits(t, dir, packageIn(filepath.Join(dir, "m/a")), []edit{
		{"files of tests that open none", false, module + others("1") + "-- m/a/notes --\n"},
		{"an embedded file", true, "-- m/b/text --\nnew\n"},
		{"a new file of a replaced module", true, "-- lib/more.go --\npackage lib\n"},
		{"testdata", true, "-- m/a/testdata/more/x.go --\n"},
		{"a test that opens files", true, "-- m/a/open_test.go --\npackage a\nimport _ \"os\"\n"},
		{"a file beside it", true, "-- m/a/notes --\nnew\n"},
		{"a file above it", false, "-- m/config --\n"},
		{"a test that climbs", true, "-- m/a/up_test.go --\npackage a\nconst up = \"..\"\n"},
		{"the file above it", true, "-- m/config --\nnew\n"},
		{"a test of bad paths", true, "-- m/a/bad_test.go --\npackage a\nconst bad = \"" + strings.Repeat("../", 30) + nameOf(dir) + "/secret\"\n"},
		{"the file that it must not get", false, "-- secret --\n"},
		{"hidden files", false, "-- m/.env.test --\n-- m/a/.aws/key --\n"},
		{"a test that names one", true, "-- m/a/env_test.go --\npackage a\nconst prefix = \".env.\"\n"},
		{"that one", true, "-- m/.env.test --\nnew\n"},
		{"the other", false, "-- m/a/.aws/key --\nnew\n"},
		{"a test that lists a folder", true, "-- m/a/list_test.go --\npackage a\nimport \"os\"\nvar _, _ = os.ReadDir(\".\")\n"},
		{"the other, now", true, "-- m/a/.aws/key --\nnewer\n"},
		{"other packages and results", false, others("2")},
	}, filepath.Join(dir, "m/a/out"))
}

func TestGoBuildsWithoutItsFiles(t *testing.T) {
	for name, extra := range map[string]string{
		"replaced": "",
		"workspace": "-- m/go.mod --\nmodule m\ngo 1.26\n-- go.work --\ngo 1.26\nuse (\n./m\n$DIR/lib\n./idle\n)\n" +
			"-- idle/go.mod --\nmodule idle\n",
		"vendored": "-- m/vendor/modules.txt --\n# lib v0.0.0 => $DIR/lib\n## explicit\nlib\n# lib => $DIR/lib\n" +
			"-- m/vendor/lib/lib.go --\npackage lib\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOFLAGS", "-tags=extra")
			dir, b := write(t, t.TempDir(), module+extra+`-- m/a/up_test.go --
//go:build extra
package a
import "path/filepath"
var shared = filepath.Join("..", "..", "shared", "data")
-- shared/data --
outside the module
-- elsewhere --
by a link
`), newBlobs()
			spec := packageIn(filepath.Join(dir, "m/a"))
			must(t, os.Symlink(filepath.Join(dir, "elsewhere"), filepath.Join(dir, "m/a/testdata/link")))
			direct, err := loadOne(t.Context(), gobuild.Settings{Dir: spec.Target.Folder}, []string{"."})
			must(t, err)
			digest, err := direct.Digest()
			must(t, err)
			hash := b.pack(t, spec)

			must(t, os.RemoveAll(dir))
			t.Setenv("GOFLAGS", "")
			opened := b.open(t, spec, hash)
			target := opened.Target
			for file, want := range map[string]string{"../../shared/data": "outside the module\n", "testdata/link": "by a link\n"} {
				if got, err := os.ReadFile(filepath.Join(target.Folder, file)); string(got) != want {
					t.Errorf("%s: got %q, %v", file, got, err)
				}
			}
			if opened.Restore(&target); target.Digest != digest || target.Folder != direct.Folder || target.Root != direct.Root {
				t.Errorf("got %+v, want the digest %s in %s", target, digest, direct.Root)
			}
		})
	}
}

func TestGoJobsTakeTurnsOnAFolder(t *testing.T) {
	dir, b, folder := write(t, t.TempDir(), module+"-- m/a/testdata/old/file --\n"), newBlobs(), t.TempDir()
	spec, depot, other := packageIn(filepath.Join(dir, "m/a")), NewDepot(folder, b.get), NewDepot(folder, b.get)
	defer depot.Close()
	defer other.Close()
	open := func(d *Depot, hash string) *Opened {
		opened, err := d.Open(t.Context(), spec, hash)
		must(t, err)
		t.Cleanup(opened.Close)
		return opened
	}
	before := b.pack(t, spec)
	must(t, os.RemoveAll(filepath.Join(dir, "m/a/testdata/old")))
	write(t, dir, "-- m/a/testdata/old --\nnow a file\n-- m/b/text --\nnew\n")
	after := b.pack(t, spec)

	first := open(depot, before)
	if open(other, after).Target.Folder == first.Target.Folder {
		t.Fatal("two jobs have one folder")
	}
	write(t, first.Target.Folder, "-- testdata/seed --\nspoilt\n-- left/behind.go --\n")
	first.Close()
	second := open(depot, after)
	if second.Target.Folder != first.Target.Folder || second.Target.Digest == first.Target.Digest || exists(filepath.Join(second.Target.Folder, "left")) {
		t.Errorf("after %+v comes %+v", first.Target, second.Target)
	}
	for file, want := range map[string]string{"testdata/seed": "", "testdata/old": "now a file\n", "../b/text": "new\n"} {
		if got, err := os.ReadFile(filepath.Join(second.Target.Folder, file)); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", file, got, err)
		}
	}
}

func TestTooLargeAFileIsRefusedBeforeAnyIsRead(t *testing.T) {
	dir, b := write(t, t.TempDir(), module), newBlobs()
	must(t, os.Truncate(filepath.Join(dir, "m/a/testdata/seed"), maxFileSize+1))
	_, err := NewPacker(b.put).Pack(t.Context(), packageIn(filepath.Join(dir, "m/a")))
	if wantUnfit(t, err, "testdata/seed to a worker: an input is past the limit of 64 MiB"); b.puts > 0 {
		t.Errorf("%d blobs were put", b.puts)
	}
}
