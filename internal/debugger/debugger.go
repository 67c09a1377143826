// Package debugger runs a replay under gdb or Delve. The replaying process traps
// where it is told to (see ipc.Debug), and a script in the debugger then selects
// the user's frame.
package debugger

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
)

var (
	//go:embed init.gdb
	gdbScript []byte
	//go:embed init.star
	delveScript []byte
)

// A debugger knows how to start on a program, with its script in a scratch folder.
type debugger struct {
	program, install string
	arguments        func(scratch string, debuggee []string) ([]string, error)
}

var gdb = debugger{"gdb", "install it with your system's packages, as in: apt install gdb",
	func(scratch string, debuggee []string) ([]string, error) {
		script := filepath.Join(scratch, "init.gdb")
		// Go's own script for gdb is of no use for C, and gdb warns of it at length.
		options := []string{"-quiet", "-iex", "set auto-load off", "-iex", "set auto-load libthread-db on", "-x", script, "--args"}
		return append(options, debuggee...), os.WriteFile(script, gdbScript, 0o600)
	}}

var delve = debugger{"dlv", "install it with: go install github.com/go-delve/delve/cmd/dlv@latest",
	func(scratch string, debuggee []string) ([]string, error) {
		// --init takes only commands, of which one loads the script.
		commands, script := filepath.Join(scratch, "init"), filepath.Join(scratch, "init.star")
		options := []string{"exec", "--allow-non-terminal-interactive", "--init", commands, debuggee[0], "--"}
		return append(options, debuggee[1:]...),
			errors.Join(os.WriteFile(commands, []byte("source "+script), 0o600), os.WriteFile(script, delveScript, 0o600))
	}}

// Run debugs the replay of a trace file, which is at an absolute path, until the user leaves the debugger.
// The stop is as for [job.ParseStop].
func Run(ctx context.Context, path string, file *tracefile.File, stop string) error {
	step, err := job.ParseStop(stop, file.Finding)
	if err != nil {
		return err
	}
	site := file.Finding.At
	if step > 0 {
		site = file.Finding.Trace.Steps[step-1].At
	}
	if line := filepath.Base(site); step > 0 && file.Target.Kind == tracefile.Harness && strings.HasPrefix(line, file.Target.Name+":") {
		return fmt.Errorf("step %d is the harness file's own, at %s, and has no code to stop in: give a step of a program", step, line)
	}
	d := choose(file, site)
	program, err := d.find()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "vscheck")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	debuggee, err := prepare(ctx, file, scratch)
	if err != nil {
		return err
	}
	arguments, err := d.arguments(scratch, debuggee.Args)
	if err != nil {
		return err
	}

	// From here on Ctrl-C is the debugger's.
	ctx, release := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM)
	defer release()
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = file.Target.Folder, os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(debuggee.Environ(), tracefile.ReplayVariable+"="+path, job.StopVariable+"="+stop)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", d.program, err)
	}
	return nil
}

// choose goes by the line to stop at, where a Go test may have started C programs.
func choose(file *tracefile.File, site string) debugger {
	if file.Target.IsC() || site != "" && !strings.Contains(filepath.Base(site), ".go:") {
		return gdb
	}
	return delve
}

// find also looks where go install puts programs, which often is not on the path.
func (d debugger) find() (string, error) {
	path, err := exec.LookPath(d.program)
	if !errors.Is(err, exec.ErrNotFound) {
		return path, err
	}
	if folder, err := exec.Command("go", "env", "GOPATH").Output(); err == nil {
		if path, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(folder)), "bin", d.program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("stopping there needs %s, which is not on the path: %s", d.program, d.install)
}
