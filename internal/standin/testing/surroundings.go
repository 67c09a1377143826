package testing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/vscheck/vscheck/ipc"
)

// TempDir returns a new folder in the model.
func (c *common) TempDir() string {
	c.alter("make folder for", c.state)
	if c.thread != nil { // a fault is for the code under test
		t := ipc.Current()
		defer t.Spare(t.Spare(true))
	}
	c.folders++
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' {
			return r
		}
		return -1
	}, c.name[:min(len(c.name), 64)])
	// The name is the same in every schedule, and draws no random number.
	folder := filepath.Join(os.TempDir(), fmt.Sprint(name, c.state.ID), fmt.Sprintf("%03d", c.folders))
	if err := scaffold(func() error { return os.MkdirAll(folder, 0o777) }); err != nil {
		c.Fatalf("TempDir: %v", err)
	}
	c.Cleanup(func() {
		if err := scaffold(func() error { return os.RemoveAll(folder) }); err != nil {
			c.Errorf("TempDir RemoveAll cleanup: %v", err)
		}
	})
	return folder
}

// scaffold does work that is not the test's own, out of the reach of faults and of the adversary.
func scaffold(work func() error) error {
	t := ipc.Current()
	defer t.Spare(t.Spare(true))
	return work()
}

func (c *common) ArtifactDir() string {
	if c.alter("make folder for", c.state); c.artifacts == "" {
		c.artifacts = c.TempDir()
	}
	return c.artifacts
}

func (c *common) Setenv(key, value string) {
	before, wasSet := os.LookupEnv(key)
	if err := os.Setenv(key, value); err != nil {
		c.Fatalf("cannot set environment variable: %v", err)
	}
	c.Cleanup(func() {
		if wasSet {
			os.Setenv(key, before)
		} else {
			os.Unsetenv(key)
		}
	})
}

func (c *common) Chdir(dir string) {
	must := func(err error) {
		if err != nil {
			c.Fatal(err)
		}
	}
	before, err := os.Getwd()
	must(err)
	dir, err = filepath.Abs(dir)
	must(err)
	must(os.Chdir(dir))
	c.Setenv("PWD", dir)
	c.Cleanup(func() {
		if err := os.Chdir(before); err != nil {
			panic("testing.Chdir: " + err.Error())
		}
	})
}
