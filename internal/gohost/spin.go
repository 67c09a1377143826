package gohost

import (
	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/internal/standin/runtime"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	spin.Model = func(loop spin.Loop) spin.Loop {
		if t := ipc.Current(); t.Spinner().Round(&loop) {
			t.Park()
		}
		return loop
	}
	runtime.Yield = func() {
		t := ipc.Current()
		t.Yield()
		t.Park()
	}
}
