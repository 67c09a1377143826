// Package weak has what rewritten code gets in place of weak.Make.
package weak

import (
	"weak"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/internal/standin/runtime"
)

// Make keeps the value for the rest of the execution. A real collection comes at any time, and would not come again in a replay.
func Make[T any](p *T) weak.Pointer[T] {
	if hook.Active() {
		runtime.Model.Finalize("weak.Make", p)
	}
	return weak.Make(p)
}
