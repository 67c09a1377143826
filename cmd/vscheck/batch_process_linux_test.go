package main

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A process is a vscheck that runs beside a test, in a process group of its own.
type process struct {
	*exec.Cmd
	t      testing.TB
	stdout bytes.Buffer // to be read once it has ended
	log    string       // the file of its standard error
	ended  chan struct{}
}

func launch(t testing.TB, program string, args ...string) *process {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p := &process{Cmd: exec.Command(program, args...), t: t, log: log.Name(), ended: make(chan struct{})}
	p.Stdout, p.Stderr, p.SysProcAttr = &p.stdout, log, &syscall.SysProcAttr{Setpgid: true}
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { p.Wait(); close(p.ended) }()
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	p.Process.Kill()
	<-p.ended
}

func (p *process) stderr() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// await returns once something has come true. It fails if the process ends first, or if it seems stuck.
func (p *process) await(what string, happened func() bool) {
	p.t.Helper()
	for stuck := time.After(3 * time.Minute); !happened(); {
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-stuck:
		case <-p.ended:
			if happened() {
				return
			}
		}
		p.t.Fatalf("%v: waited in vain for %s:\n%s", p.Args, what, p.stderr())
	}
}

func (p *process) awaitNotice(text string) {
	p.t.Helper()
	p.await(text, func() bool { return strings.Contains(p.stderr(), text) })
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// exits awaits the process's end, which must come with this status and this text on standard error.
func (p *process) exits(status int, text string) *process {
	p.t.Helper()
	if p.await("its end", p.hasEnded); p.ProcessState.ExitCode() != status || !strings.Contains(p.stderr(), text) {
		p.t.Fatalf("%v: %v, want status %d and %q:\n%s%s", p.Args, p.ProcessState, status, text, &p.stdout, p.stderr())
	}
	return p
}

// facts returns the JSON that a process has printed, without its times and the folder of its results.
func (p *process) facts(folder string) (facts any) {
	p.t.Helper()
	if err := json.Unmarshal(bytes.ReplaceAll(p.stdout.Bytes(), []byte(folder), nil), &facts); err != nil {
		p.t.Fatal(err)
	}
	var strip func(any)
	strip = func(value any) {
		object, _ := value.(map[string]any)
		delete(object, "seconds")
		for _, member := range object {
			strip(member)
		}
		list, _ := value.([]any)
		for _, element := range list {
			strip(element)
		}
	}
	strip(facts)
	return facts
}

// writeCampaign returns the path of a new campaign's file, and one for its results.
func writeCampaign(t testing.TB, text string) (file, out string) {
	folder := t.TempDir()
	file = filepath.Join(folder, "campaign.toml")
	if err := os.WriteFile(file, []byte("format = 1\n"+text), 0o666); err != nil {
		t.Fatal(err)
	}
	return file, filepath.Join(folder, "out")
}

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// joinWorker starts a worker with one slot, once its coordinator listens.
func joinWorker(coordinator *process, address, out string) *process {
	coordinator.t.Helper()
	coordinator.awaitNotice("workers join with")
	return launch(coordinator.t, "vscheck", "worker", "-j", "1", "--nats", "nats://"+address, "--token-file", filepath.Join(out, "token"))
}
