package hostpath

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAPathLeadsWhereTheSystemGoes(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.MkdirAll(filepath.Join(top, "deep/real/sub"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("deep/real", filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(top, "link"))
	for path, want := range map[string]string{
		"a.c":                "link/a.c",
		"..a/b..":            "link/..a/b..",
		"sub/../a.c":         "link/a.c",
		"gone/../a.c":        "link/a.c",
		"..":                 "deep",
		"../a.c":             "deep/a.c",
		"sub/../../new/a.c":  "deep/new/a.c",
		top + "/link/../a.c": "deep/a.c",
	} {
		if got, err := Abs(path); err != nil || got != filepath.Join(top, want) {
			t.Errorf("%s: got %s, %v, want %s", path, got, err, want)
		}
	}
}
