package wrappers_test

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/net"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// connectedPair returns the ends of a connection that no fault has touched.
func connectedPair() (client, server net.Conn) {
	vs.Spare(true)
	defer vs.Spare(false)
	listener, _ := net.Listen("tcp", ":7")
	client, _ = net.Dial("tcp", "127.0.0.1:7")
	server, _ = listener.Accept()
	return client, server
}

// brokenByFault has for each fault a program that only it breaks, unless that is fixed.
var brokenByFault = map[string]func(fixed bool){
	"short-read": func(fixed bool) {
		client, server := connectedPair()
		client.Write([]byte("root"))
		name := make([]byte, 4)
		if fixed {
			io.ReadFull(server, name)
		} else {
			server.Read(name)
		}
		vs.Assert(string(name) == "root", "the name is %q", name)
	},
	"short-write": func(fixed bool) {
		file, _ := os.Create("log")
		if fixed {
			file.WriteString("ent")
			file.WriteAt([]byte("ry"), 3)
		} else {
			syscall.Write(int(file.Fd()), []byte("entry"))
		}
		text, _ := os.ReadFile("log")
		vs.Assert(string(text) == "entry", "the log has %q", text)
	},
	"eintr": func(fixed bool) {
		r, w, _ := os.Pipe()
		vs.Go("writer", func() { w.WriteString("x") })
		_, err := syscall.Read(int(r.Fd()), make([]byte, 1))
		vs.Assert(err == nil, "a read is not restarted")
		_, err = syscall.Select(0, nil, nil, nil, &syscall.Timeval{Sec: 1})
		vs.Assert(err == nil || fixed && errors.Is(err, syscall.EINTR), "the wait is cut short")
	},
	"reset": func(fixed bool) {
		client, server := connectedPair()
		server.Write([]byte("deny"))
		server.Close()
		answer, err := io.ReadAll(client)
		vs.Assert(string(answer) == "deny" || fixed && errors.Is(err, syscall.ECONNRESET), "access is granted")
	},
	"full-disk": func(fixed bool) {
		if err := os.WriteFile("banned", []byte("eve"), 0o600); fixed && errors.Is(err, syscall.ENOSPC) {
			return
		}
		text, _ := os.ReadFile("banned")
		vs.Assert(string(text) == "eve", "the ban is lost")
	},
	"fork": func(fixed bool) {
		vs.Install("/bin/audit", func([]string) int { return 0 })
		vs.Fork("harness", func() int { return 0 }).Wait()
		_, err := os.StartProcess("/bin/audit", []string{"audit"}, &os.ProcAttr{})
		vs.Assert(err == nil || fixed && errors.Is(err, syscall.EAGAIN), "there is no audit")
	},
	"setuid": func(fixed bool) {
		if err := syscall.Setuid(7); err == nil || !fixed {
			vs.Assert(os.Getuid() == 7, "it goes on as root")
		}
	},
	"kill": func(fixed bool) {
		vs.Install("/bin/check", func([]string) int { return 1 })
		child, _ := os.StartProcess("/bin/check", []string{"check"}, &os.ProcAttr{})
		state, _ := child.Wait()
		vs.Assert(state.ExitCode() == 1 || fixed && !state.Success(), "access is granted")
	},
}

func TestInjectedFaults(t *testing.T) {
	for fault, program := range brokenByFault {
		t.Run(fault, func(t *testing.T) {
			run := func(fixed bool, want scheduler.Verdict, options ...vs.Option) scheduler.Result {
				t.Helper()
				result, err := vs.Explore(func() { program(fixed) }, options...)
				if err != nil || result.Verdict != want {
					t.Fatalf("fixed is %v: got %s, %+v, %v; want %s", fixed, result.Verdict, result.Findings, err, want)
				}
				return result
			}
			run(false, scheduler.Verified)
			if result := run(true, scheduler.Verified, vs.Faults(2, fault)); !slices.Contains(result.Assumptions, "at most 2 faults in an execution: "+fault) {
				t.Errorf("the assumptions %q do not name the fault", result.Assumptions)
			}
			var faults []string
			for _, step := range run(false, scheduler.Failed, vs.Faults(2, fault)).Findings[0].Trace.Steps {
				if step.Fault != "" {
					faults = append(faults, step.Fault)
				}
			}
			if !slices.Equal(faults, []string{fault}) {
				t.Errorf("the trace has the faults %v", faults)
			}
		})
	}
}
