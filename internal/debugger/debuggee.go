package debugger

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
)

// Argument is the argument with which the command starts itself under a debugger.
const Argument = "__debuggee"

// prepare returns the process that replays a trace.
func prepare(ctx context.Context, file *tracefile.File, scratch string) (*exec.Cmd, error) {
	binary := filepath.Join(scratch, "debuggee.exe")
	switch file.Target.Kind {
	case tracefile.GoTest, tracefile.GoRewritten:
		return prepareTest(ctx, file, scratch)
	case tracefile.Scenario:
		// A scenario is part of this program, which was optimised.
		_, source, _, _ := runtime.Caller(0)
		err := goCommand(ctx, filepath.Dir(source), "build", gobuild.Unoptimised, "-o", binary, "../../cmd/vscheck")
		if err == nil || ctx.Err() != nil {
			return exec.Command(binary, Argument), err
		}
		fmt.Fprintln(os.Stderr, "vscheck: some variables will be missing, since vscheck cannot be built again without optimisation:", err)
	}
	self, err := os.Executable()
	return exec.Command(self, Argument), err
}

const building = "vscheck: building without optimisation"

func prepareTest(ctx context.Context, file *tracefile.File, scratch string) (*exec.Cmd, error) {
	p, err := worker.PackageOf(ctx, file.Target)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, building)
	rewritten := file.Target.Kind == tracefile.GoRewritten
	binary, err := p.Debuggable(rewritten)
	if err != nil {
		return nil, err
	}
	cmd := binary.Command(ctx, worker.TestArguments(file.Target)...)
	if !rewritten {
		return cmd, nil
	}
	path := filepath.Join(scratch, "job")
	cmd.Env = append(cmd.Env, job.DebugVariable+"="+path)
	return cmd, job.WriteFile(path, job.Job{Target: file.Target, Replay: &file.Finding})
}

func goCommand(ctx context.Context, folder string, arguments ...string) error {
	fmt.Fprintln(os.Stderr, building)
	cmd := exec.CommandContext(ctx, "go", arguments...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s in %s: %w\n%s", arguments[0], folder, err, output)
	}
	return nil
}
