package os

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/wrappers/internal/sys"
)

// ProcAttr is [os.ProcAttr], without its Sys.
type ProcAttr struct {
	Dir   string
	Env   []string
	Files []*File
}

// A Process is an [os.Process].
type Process struct {
	Pid  int
	real *os.Process
}

// StartProcess is [os.StartProcess]. As there, it returns once the child's exec is done.
func StartProcess(name string, argv []string, attr *ProcAttr) (*Process, error) {
	t := ipc.Current()
	if t == nil {
		return startOnHost(name, argv, attr)
	}
	env := attr.Env
	if env == nil {
		env = Environ()
	}
	report, reporter, err := Pipe()
	if err != nil {
		return nil, err
	}
	var failure error // the child's; the pipe, which its exec or its exit closes, tells when to look
	t.Launch(path.Base(name), ipc.Main(func([]string) int {
		child := ipc.Current()
		if failure = attr.apply(child, reporter); failure == nil {
			child.Exec(name, argv, env)
			failure = sys.Done(child)
		}
		return 253
	}))
	t.MayFail()
	pid, err := sys.Step(t)
	if reporter.Close(); err != nil {
		report.Close()
		return nil, pathError("fork/exec", name, err)
	}
	report.Read(make([]byte, 1))
	report.Close()
	p := &Process{Pid: int(pid)}
	if failure != nil {
		p.Wait()
		return nil, pathError("fork/exec", name, failure)
	}
	return p, nil
}

// apply gives a child its folder and its descriptors, and keeps the reporter open until exec.
func (attr *ProcAttr) apply(t *ipc.Thread, reporter *File) (err error) {
	then := func() int64 {
		value, failure := sys.Step(t)
		err = cmp.Or(err, failure)
		return value
	}
	if attr.Dir != "" {
		t.Chdir(attr.Dir)
		then()
	}
	// First what would be overwritten is moved out of the way.
	count, sources := max(3, len(attr.Files)), make([]ipc.FD, len(attr.Files)+1)
	for i, f := range append(slices.Clip(attr.Files), reporter) {
		if f == nil {
			continue
		}
		if f.host(); int(f.model.Number) < count {
			t.Dup(f.model.FD, count, true)
			sources[i] = ipc.FDOf(then())
		} else {
			sources[i] = f.model.FD
		}
	}
	for i := range count {
		if i < len(attr.Files) && attr.Files[i] != nil {
			t.Dup2(sources[i], i)
			then()
		} else {
			t.Close(ipc.FD{Number: int32(i)})
			t.Park()
		}
	}
	return err
}

func startOnHost(name string, argv []string, attr *ProcAttr) (*Process, error) {
	files := make([]*os.File, len(attr.Files))
	for i, f := range attr.Files {
		if f != nil {
			files[i] = f.real
		}
	}
	real, err := os.StartProcess(name, argv, &os.ProcAttr{Dir: attr.Dir, Env: attr.Env, Files: files})
	if err != nil {
		return nil, err
	}
	return &Process{real.Pid, real}, nil
}

// Wait is [os.Process.Wait].
func (p *Process) Wait() (*ProcessState, error) {
	if p.real != nil {
		sys.Real()
		state, err := p.real.Wait()
		if err != nil {
			return nil, err
		}
		return &ProcessState{pid: p.Pid, code: state.ExitCode(), real: state}, nil
	}
	t := ipc.Current()
	t.Wait(p.Pid, false)
	if err := sys.Done(t); err != nil {
		return nil, os.NewSyscallError("wait", err)
	}
	child := t.Child().Process()
	if signal := child.WaitStatus() & 0x7f; signal != 0 {
		return &ProcessState{pid: p.Pid, code: -1, signal: syscall.Signal(signal)}, nil
	}
	return &ProcessState{pid: p.Pid, code: child.Status()}, nil
}

// Release is [os.Process.Release].
func (p *Process) Release() error {
	if p.real != nil {
		return p.real.Release()
	}
	return nil
}

// A ProcessState is an [os.ProcessState].
type ProcessState struct {
	pid, code int
	signal    syscall.Signal // that killed it
	real      *os.ProcessState
}

func (s *ProcessState) Pid() int      { return s.pid }
func (s *ProcessState) ExitCode() int { return s.code }
func (s *ProcessState) Exited() bool  { return s.code >= 0 }
func (s *ProcessState) Success() bool { return s.code == 0 }

func (s *ProcessState) String() string {
	if s.real != nil {
		return s.real.String()
	}
	if s.signal != 0 {
		return fmt.Sprint("signal: ", s.signal)
	}
	return fmt.Sprint("exit status ", s.code)
}
