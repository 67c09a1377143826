package runner

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

func childrenOf(pid int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			pids = append(pids, child)
		}
	}
	return pids
}

// awaitEnd leaves it to the test's own timeout if a process lives on.
func awaitEnd(pid int) {
	for ; ; time.Sleep(5 * time.Millisecond) {
		if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)); err != nil || strings.Contains(string(status), "zombie") {
			return
		}
	}
}

func TestOneChildDoesManyJobsAndIsReplaced(t *testing.T) {
	b, spec := newBench(t), scenario("philosophers")
	want, first := b.outcome(spec), childrenOf(os.Getpid())
	b.outcome(scenario("philosophers-fixed"))
	if now := childrenOf(os.Getpid()); len(first) != 1 || !slices.Equal(now, first) {
		t.Fatalf("the children are %v, and then %v", first, now)
	}
	if err := syscall.Kill(first[0], syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if diff := differences(want, b.outcome(spec)); diff != "" {
		t.Errorf("after the child's death:\n%s", diff)
	}
	if b.Close(); len(childrenOf(os.Getpid())) > 0 {
		t.Error("a child is left")
	}
}

func TestChildrenDieWithTheirWorker(t *testing.T) {
	const variable = "VSCHECK_TEST_DOOMED"
	if os.Getenv(variable) != "" {
		b := newBench(t)
		if b.outcome(scenario("philosophers-fixed")).Verdict() == scheduler.Verified {
			fmt.Println("ready")
			b.outcome(scenario("bench/counter", "N=4", "K=8"))
		}
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(cmd.Environ(), variable+"=1")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	children := childrenOf(cmd.Process.Pid)
	_ = cmd.Process.Kill()
	if _ = cmd.Wait(); line != "ready\n" || len(children) != 1 {
		t.Fatalf("the worker says %q, and has the children %v", line, children)
	}
	awaitEnd(children[0])
}
