package gohost

import (
	"io"
	"runtime/pprof"
	"strings"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/runtime"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	runtime.Model = goRuntime{}
	beginnings = append(beginnings, runtime.Restart)
	hook.Divert("runtime/debug.Stack", func() []byte { return []byte(goRuntime{}.Stacks(false)) })
	hook.Divert("runtime/debug.FreeOSMemory", runtime.GC)
	hook.Divert("runtime/pprof.Profile.Count", countProfile)
	hook.Divert("runtime/pprof.Profile.WriteTo", writeProfile)
}

type goRuntime struct{ threads }

func (goRuntime) Collect()                { ipc.Current().Kernel().Collect() }
func (goRuntime) Measure(function string) { ipc.Current().Kernel().Measure(function) }

func (goRuntime) Finalize(function string, object any) {
	ipc.Current().Kernel().Finalize(function, object)
}

func (goRuntime) Goroutines() int {
	if ipc.Current().IsAlone() {
		return 1
	}
	return len(census(false))
}

func (goRuntime) Stacks(all bool) string {
	if t := ipc.Current(); !all || t.IsAlone() {
		return t.Stack()
	}
	return strings.Join(census(true), "\n")
}

func census(stacks bool) []string {
	t := ipc.Current()
	t.Census(stacks)
	t.Park()
	return t.Answer().([]string)
}

func countProfile(p *pprof.Profile) int {
	if p.Name() != "goroutine" {
		refuse("the " + p.Name() + " profile is not modelled")
	}
	return goRuntime{}.Goroutines()
}

func writeProfile(p *pprof.Profile, w io.Writer, debug int) error {
	if p.Name() != "goroutine" || debug == 0 {
		refuse("of the profiles of runtime/pprof, only that of goroutines as text is modelled")
	}
	_, err := io.WriteString(w, goRuntime{}.Stacks(true))
	return err
}
