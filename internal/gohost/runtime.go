package gohost

import (
	"io"
	"runtime/pprof"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/runtime"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	runtime.Model = goRuntime{}
	if runtime.Yield == nil {
		runtime.Yield = func() {
			t := ipc.Current()
			t.Yield()
			t.Park()
		}
	}
	beginnings = append(beginnings, runtime.Restart)
	hook.Divert("runtime/debug.Stack", func() []byte { return []byte(goRuntime{}.Stacks(false)) })
	hook.Divert("runtime/debug.FreeOSMemory", goRuntime{}.Collect)
	hook.Divert("runtime/pprof.Profile.Count", countProfile)
	hook.Divert("runtime/pprof.Profile.WriteTo", writeProfile)
}

type goRuntime struct{ threads }

func (goRuntime) Collect()                 { ipc.Current().Kernel().Collect() }
func (goRuntime) Finalize(function string) { ipc.Current().Kernel().Finalize(function) }
func (goRuntime) Measure(function string)  { ipc.Current().Kernel().Measure(function) }

func (goRuntime) Goroutines() int { return len(census()) }

func (goRuntime) Stacks(all bool) string {
	t := ipc.Current()
	dump := t.Stack()
	if all {
		for _, other := range census()[1:] {
			dump += "\n" + other.Stack()
		}
	}
	return dump
}

// census lists the goroutines, the caller first. Those that are about to end would
// pass for leaks, and every step would conflict with a look at them, so it waits for them.
func census() []*ipc.Thread {
	t := ipc.Current()
	if !t.IsAlone() {
		t.Kernel().Assume("goroutines are counted only when no other can run")
		t.Settle()
		t.Park()
	}
	return t.Census()
}

func countProfile(p *pprof.Profile) int {
	if p.Name() != "goroutine" {
		refuse("the " + p.Name() + " profile is not modelled")
	}
	return len(census())
}

func writeProfile(p *pprof.Profile, w io.Writer, debug int) error {
	if p.Name() != "goroutine" || debug == 0 {
		refuse("of the profiles of runtime/pprof, only that of goroutines as text is modelled")
	}
	_, err := io.WriteString(w, goRuntime{}.Stacks(true))
	return err
}
