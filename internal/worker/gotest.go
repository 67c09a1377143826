package worker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// testPackages holds the packages that have been loaded, by [packageKey].
var testPackages sync.Map

func packageKey(t tracefile.Target) string {
	return fmt.Sprintf("%q %q %q %q %v", t.Folder, t.Root, t.Packages, t.Tags, t.Race)
}

// Aim points a target at a package that has been loaded with the target's tags.
func Aim(target *tracefile.Target, p *gobuild.Package) (err error) {
	target.Folder, target.Root, target.Packages = p.Folder, p.Root, p.Patterns
	testPackages.Store(packageKey(*target), p)
	target.Digest, err = p.Digest()
	return err
}

// PackageOf returns the package of a Go test, as it is now.
func PackageOf(ctx context.Context, target tracefile.Target) (*gobuild.Package, error) {
	if p, ok := testPackages.Load(packageKey(target)); ok {
		return p.(*gobuild.Package), nil
	}
	patterns := target.Packages
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	matched, err := gobuild.Load(ctx, gobuild.Settings{Dir: cmp.Or(target.Root, target.Folder), Tags: target.Tags, Race: target.Race}, patterns)
	if err != nil {
		return nil, err
	}
	if len(matched) != 1 || !matched[0].HasTests() {
		return nil, testIsGone(target)
	}
	testPackages.Store(packageKey(target), matched[0])
	return matched[0], nil
}

func binaryOf(ctx context.Context, target tracefile.Target) (*gobuild.Binary, error) {
	p, err := PackageOf(ctx, target)
	switch {
	case err != nil:
		return nil, err
	case target.Kind == tracefile.GoTest:
		return p.Plain()
	}
	return p.Rewritten()
}

// IdentifyTest builds a Go test, and returns the digest of its sources.
func IdentifyTest(ctx context.Context, target tracefile.Target) (digest string, err error) {
	p, err := PackageOf(ctx, target)
	if err == nil {
		_, err = binaryOf(ctx, target)
	}
	if err != nil {
		return "", err
	}
	return p.Digest()
}

// TestArguments returns the arguments with which a test binary comes to a target.
func TestArguments(target tracefile.Target) []string {
	if target.Kind == tracefile.GoRewritten {
		return target.Args
	}
	return plainArguments(target, tracefile.TestPattern(target.Name))
}

func plainArguments(target tracefile.Target, run string) []string {
	args := []string{"-test.run=" + run}
	if target.Short {
		args = append(args, "-test.short")
	}
	if target.Skip != "" {
		args = append(args, "-test.skip="+target.Skip)
	}
	return append(args, target.Args...)
}

// testCommand returns the test binary that is to serve as the worker.
func testCommand(ctx context.Context, target tracefile.Target) (*exec.Cmd, error) {
	binary, err := binaryOf(ctx, target)
	if err != nil {
		return nil, err
	}
	cmd := binary.Command(context.WithoutCancel(ctx), TestArguments(target)...) // the crew ends it
	if target.Kind == tracefile.GoTest {
		cmd.Env = append(cmd.Env, job.TestVariable+"="+job.TestKey(target))
	}
	return cmd, nil
}

func testIsGone(target tracefile.Target) error {
	if target.Kind == tracefile.GoTest {
		return fmt.Errorf("%w: %s in %s no longer makes that check", scheduler.ErrStale, target.Name, target.Folder)
	}
	return fmt.Errorf("%w: %s no longer has the test %s", scheduler.ErrStale, target.Folder, target.Name)
}

// startLimit is how long a test binary may run outside any search.
const startLimit = time.Minute

// ListTests returns the names of the tests in the rewritten binary of a target's package.
func ListTests(ctx context.Context, target tracefile.Target) ([]string, error) {
	binary, err := binaryOf(ctx, target)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("its packages are still being initialised after %v", startLimit))
	defer cancel()
	cmd := binary.Command(ctx, target.Args...)
	var output bytes.Buffer
	var complaints strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(cmd.Env, job.ListVariable+"=1"), &output, &complaints, time.Second
	crew.Tether(cmd)
	err = cmd.Run()
	printed, names, greeted := strings.Cut(output.String(), job.Greeting)
	if !greeted {
		err = cmp.Or(context.Cause(ctx), err, errors.New("exit status 0"))
		return nil, fmt.Errorf("the test binary ends before it comes to its tests (%w)\n%s", err, excerpt(printed+complaints.String()))
	}
	names, _, _ = strings.Cut(names, "\n\n")
	return strings.Fields(names), nil
}

// excerpt keeps the first lines of what a test binary has printed.
func excerpt(output string) string {
	const most = 40
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("(%d more lines)", len(lines)-most))
	}
	for i := range lines {
		lines[i] = viz.Printable(strings.ReplaceAll(lines[i], "\t", "    "))
	}
	return strings.Join(lines, "\n")
}
