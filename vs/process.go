package vs

import "github.com/vscheck/vscheck/ipc"

// A Process is a program that the harness has started.
type Process struct {
	binding
	pid int
}

// Start runs a program as a child process. Package cprog starts C programs with it.
func Start(name string, program ipc.Program) *Process {
	t := current()
	t.Launch(name, program)
	pid, _ := step(t)
	return &Process{binding{t.Kernel().Execution()}, pid}
}

// Fork runs main as a child process, which exits with its result. The child
// inherits descriptors, credentials, folders, environment and address. Go's
// memory is not copied: all processes share it.
func Fork(name string, main func() int) *Process {
	current().Kernel().Assume("no race check: Go processes share variables only under synchronisation")
	t := current()
	p := Start(name, ipc.Main(func([]string) int { return main() }))
	t.Child().Spare(t.Spared()) // it runs no new program
	return p
}

// Install makes main a program that the stand-ins can exec and start: an
// executable file of root's at this path, with the folders above it.
func Install(path string, main func(args []string) int) { InstallProgram(path, ipc.Main(main)) }

// InstallProgram is [Install] for a program in any language. Package cprog installs C programs with it.
func InstallProgram(path string, program ipc.Program) {
	t := current()
	t.Install(path, program)
	t.Park()
}

// OpenTerminal returns two descriptors, each of which gives what is written to
// the other. They are character devices, with no echo and no line editing.
func OpenTerminal() (user, program uintptr) {
	t := current()
	if t.OpenTerminal(true); !succeeds(t) {
		refuse(t, "there is no free descriptor for a terminal")
	}
	ends := t.Answer().([2]ipc.FD)
	return uintptr(ends[0].Number), uintptr(ends[1].Number)
}

// PID returns the process's number.
func (p *Process) PID() int { return p.pid }

// Kill sends the process SIGKILL, if it is still there and the caller has the right.
func (p *Process) Kill() {
	t := current()
	p.check(t, "the process")
	t.Kill(p.pid, ipc.SIGKILL)
	t.Park()
}

// Wait waits until the process has exited, and returns its exit status.
func (p *Process) Wait() int {
	t := current()
	p.check(t, "the process")
	if t.Wait(p.pid, false); !succeeds(t) {
		refuse(t, "a process can be waited for only once, and only by its parent")
	}
	return t.Child().Process().Status()
}
