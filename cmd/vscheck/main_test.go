package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vscheck": main})
}

func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	cache := cmp.Or(os.Getenv("VSCHECK_CACHE"), t.TempDir())
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("ROOT", root)
			env.Setenv("VSCHECK_CACHE", cache)
			env.Setenv("HOME", os.Getenv("HOME")) // for the go command's caches
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "need": need, "only": only, "publish": publish},
	})
}

// status N COMMAND... runs a command that must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// need PROGRAM... skips a script that lacks an outside program, except in CI.
func need(ts *testscript.TestScript, _ bool, programs []string) {
	t := ts.Value(testKey{}).(testscript.T)
	for _, program := range programs {
		_, err := exec.LookPath(program)
		switch {
		case program == "cc" && runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64":
			t.Skip("C programs are hosted on linux/amd64")
		case err != nil && os.Getenv("CI") != "":
			ts.Fatalf("%v", err)
		case err != nil:
			t.Skip(err)
		}
	}
}

type testKey struct{}

// only VARIABLE PATTERN sets a variable to the one file that matches.
func only(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	if err != nil || len(files) != 1 {
		ts.Fatalf("%s matches %v, want one file (%v)", args[1], files, err)
	}
	ts.Setenv(args[0], files[0])
}
