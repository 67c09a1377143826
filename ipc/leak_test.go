package ipc_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

func sleepUntil(deadline time.Duration) {
	t := ipc.Current()
	t.SleepUntil(deadline)
	t.Park()
}

func waitForEver() {
	t := ipc.Current()
	t.Kernel().NewSemaphore(ipc.Name{Text: "work"}, 0).Acquire(t)
	t.Park()
}

func tickForEver() {
	for now := time.Second; ; now += time.Second {
		sleepUntil(now)
	}
}

func panicLate() {
	sleepUntil(time.Minute)
	panic("late")
}

// Whatever keeps a leak from being reported is named.
func TestWhatIsSaidOfLeftGoroutines(t *testing.T) {
	for name, c := range map[string]struct {
		beside func()
		want   string
	}{
		"nothing":      {func() {}, `^leak: worker, started at leak_test.go:\d+, is blocked in acquire work\n`},
		"a ticker":     {tickForEver, `(?s)^no leak of worker, which still waits in acquire at leak_test.go:\d+ while a timer runs\n.*only 8 times`},
		"a late panic": {panicLate, `^the process exits within 1s of the test's end, before leak_test.go:\d+ would fail; no leak check\n`},
	} {
		t.Run(name, func(t *testing.T) {
			program := ipc.Func(func() {
				for _, f := range []func(){waitForEver, c.beside} {
					ipc.Current().Go("worker", f)
					ipc.Current().Park()
				}
			})
			result, err := ipc.Explore(ipc.Test("TestWorkers", false, program), ipc.Config{}, scheduler.Options{})
			if err != nil {
				t.Fatal(err)
			}
			said := ""
			for _, f := range result.Findings {
				said += string(f.Kind) + ": " + f.Message + "\n"
			}
			for _, assumption := range result.Assumptions {
				if strings.Contains(assumption, "leak") || strings.Contains(assumption, "test") {
					said += assumption + "\n"
				}
			}
			if !regexp.MustCompile(c.want).MatchString(said) {
				t.Errorf("got\n%swant\n%s", said, c.want)
			}
		})
	}
}
