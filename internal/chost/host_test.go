//go:build cgo && linux && amd64

package chost_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

var arguments = []string{"program", "one", "two words"}

func load(t testing.TB, file string, defines ...string) ipc.Program {
	t.Helper()
	return loadProgram(t, file, defines...).Main(arguments)
}

func loadProgram(t testing.TB, file string, defines ...string) *chost.Program {
	t.Helper()
	object, err := cbuild.Build(cbuild.Source{Files: []string{file}, Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	program, err := chost.Load(object)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func explore(program ipc.Program, config ipc.Config) (scheduler.Result, error) {
	return ipc.Explore(program, config, scheduler.Options{Outcomes: true})
}

func verify(t testing.TB, program ipc.Program) scheduler.Result {
	t.Helper()
	result, err := explore(program, ipc.Config{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != scheduler.Verified {
		t.Fatalf("the verdict is %s: %+v", result.Verdict, result.Findings)
	}
	return result
}

// A line that ends in "// 3: crash: text" is where the program fails when BUG
// is 3, with that kind of finding and that text in its message.
var expectation = regexp.MustCompile(`// (\d+): (\w+): (.*)`)

func TestBugs(t *testing.T) {
	files, _ := filepath.Glob("testdata/bugs/*.c")
	for _, file := range append(files, "testdata/refused.c") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(file)
		for i, line := range strings.Split(string(text), "\n") {
			if want := expectation.FindStringSubmatch(line); want != nil {
				t.Run(name+"/"+want[1], func(t *testing.T) {
					checkBug(t, load(t, file, "BUG="+want[1]), want[2], fmt.Sprintf("%s:%d", name, i+1), want[3])
				})
			}
		}
		t.Run(name+"/fixed", func(t *testing.T) { verify(t, load(t, file, "BUG=0")) })
	}
}

func checkBug(t *testing.T, program ipc.Program, kind, at, text string) {
	var config ipc.Config
	if kind == "divergence" {
		config.Divergence = 200 * time.Millisecond
	}
	result, err := explore(program, config)
	if kind == "refused" {
		if err == nil || !strings.Contains(err.Error(), at) || !strings.Contains(err.Error(), text) {
			t.Fatalf("got the error %v, want a refusal of %q at %s", err, text, at)
		}
		return
	}
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v; want one finding", result, err)
	}
	got := result.Findings[0]
	if string(got.Kind) != kind || got.At != at || !strings.Contains(fmt.Sprint(got.Message, got.Waits), text) {
		t.Errorf("got %s at %s: %s %v\nwant %s at %s: %s", got.Kind, got.At, got.Message, got.Waits, kind, at, text)
	}
}

// The real kernel and libc are the oracle. A program starts in an empty directory, and has
// one outcome unless its text says "several outcomes", of which the native one is then one.
func TestAgainstNativeRun(t *testing.T) {
	files, _ := filepath.Glob("testdata/native/*.c")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			binary := filepath.Join(t.TempDir(), "native")
			if out, err := exec.Command("cc", "-w", "-fno-builtin", "-pthread", "-o", binary, file, "-latomic", "-lm").CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			native := exec.Command(binary, arguments[1:]...)
			native.Env, native.Dir = []string{}, t.TempDir()
			want, err := native.Output()
			if err != nil {
				t.Fatal(err)
			}
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			program := load(t, file)
			for range 2 { // the second search must find everything as new
				got := verify(t, program).Outcomes
				if bytes.Contains(text, []byte("several outcomes")) && slices.Contains(got, string(want)) {
					continue
				}
				if diff := cmp.Diff([]string{string(want)}, got); diff != "" {
					t.Fatalf("-native +model:\n%s", diff)
				}
			}
		})
	}
}

func TestOutcomes(t *testing.T) {
	for file, want := range map[string][]string{
		"attribution.c": {"main\nfirst 1\nfirst 2\nsecond 1\nsecond 2\n"},
		"early_exit.c":  {"", "late\n"},
		"clean_start.c": {"0 0 0\n"},
	} {
		if diff := cmp.Diff(want, verify(t, load(t, "testdata/"+file)).Outcomes); diff != "" {
			t.Errorf("%s: -want +got:\n%s", file, diff)
		}
	}
}

func TestAddressesDependOnNeitherScheduleNorProcess(t *testing.T) {
	if os.Getenv("PRINT_ADDRESSES") == "" {
		verify(t, load(t, "testdata/native/threads.c")) // a history that the other process lacks
	}
	result := verify(t, load(t, "testdata/addresses.c"))
	if len(result.Outcomes) != 1 || result.Executions < 2 {
		t.Fatalf("%d executions printed %q", result.Executions, result.Outcomes)
	}
	if os.Getenv("PRINT_ADDRESSES") != "" {
		fmt.Print(result.Outcomes[0])
		return
	}
	other := exec.Command(os.Args[0], "-test.run", t.Name())
	other.Env = append(os.Environ(), "PRINT_ADDRESSES=1")
	if out, err := other.Output(); err != nil || !strings.Contains(string(out), result.Outcomes[0]) {
		t.Errorf("this process saw\n%sand another (%v) saw\n%s", result.Outcomes[0], err, out)
	}
}

// migrating resumes a body from a new OS thread every time.
type migrating struct{ ipc.Body }

func (m migrating) Resume(t *ipc.Thread) {
	done := make(chan struct{})
	go func() {
		runtime.LockOSThread() // the thread ends with the goroutine
		m.Body.Resume(t)
		close(done)
	}()
	<-done
}

func TestSearchMovesBetweenOSThreads(t *testing.T) {
	migrate := func(program ipc.Program) ipc.Program {
		return func(main *ipc.Thread) ipc.Body { return migrating{program(main)} }
	}
	threads := load(t, "testdata/native/threads.c")
	if diff := cmp.Diff(verify(t, threads).Outcomes, verify(t, migrate(threads)).Outcomes); diff != "" {
		t.Error(diff)
	}
	checkBug(t, migrate(load(t, "testdata/bugs/faults.c", "BUG=15")), "divergence", "faults.c:45", "CPU time")
}

func TestGoStillHandlesItsOwnFaults(t *testing.T) {
	verify(t, load(t, "testdata/clean_start.c"))
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("a nil dereference did not panic")
		}
	}()
	var nowhere *int
	t.Log(*nowhere)
}

func TestOneExecutionForEachOrder(t *testing.T) {
	if got := verify(t, load(t, "testdata/counter.c", "THREADS=3", "ROUNDS=3")).Executions; got != 1680 {
		t.Errorf("got %d executions, want 9!/(3!)³ = 1680", got)
	}
}

func TestHostHasNoWarnings(t *testing.T) {
	files, _ := filepath.Glob("*.c")
	flags := []string{"-O2", "-Wall", "-Wextra", "-Werror", "-fPIC", "-shared", "-o", filepath.Join(t.TempDir(), "host.so")}
	if out, err := exec.Command("cc", append(flags, files...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTraceNamesThreadsObjectsAndLines(t *testing.T) {
	program := load(t, "testdata/named.c")
	result, err := explore(program, ipc.Config{})
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v; want one finding", result, err)
	}
	var got []string
	trace := result.Findings[0].Trace
	for _, step := range trace.Steps {
		line := fmt.Sprintln(filepath.Base(step.At), trace.Threads[step.Thread].Name, step.Op, step.Object, step.Value)
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	want := []string{
		"named.c:16 main start",
		"named.c:18 main spawn teller",
		"named.c:8 teller start",
		"named.c:9 teller lock accounts[1].lock",
		"named.c:10 teller add accounts[1].balance 5, was 0",
		"named.c:11 teller update the seed of rand",
		"named.c:12 teller print paid 5",
		"named.c:13 teller end",
		"named.c:19 main join teller",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if again, err := ipc.Replay(program, ipc.Config{}, result.Findings[0], scheduler.Options{}); err != nil || again.Verdict != scheduler.Failed {
		t.Errorf("the replay gave %s, %v", again.Verdict, err)
	}
}

func TestGoalsDaemonsAndAssumptions(t *testing.T) {
	const weak = "a weak compare-and-swap never fails spuriously"
	if got := verify(t, load(t, "testdata/goals.c", "WANTED=2")).Assumptions; !slices.Contains(got, weak) {
		t.Errorf("the assumptions %q lack %q", got, weak)
	}
	checkBug(t, load(t, "testdata/goals.c", "WANTED=3"), "unreached", "goals.c:8", "wanted")
}
