// Package time stands in for the one function of the standard library's that
// has no body, and so cannot be diverted.
package time

import (
	"time"

	"github.com/vscheck/vscheck/internal/hook"
)

// Model is what a thread calls in place of [time.Sleep].
var Model func(time.Duration)

// Sleep is [time.Sleep].
func Sleep(d time.Duration) {
	if hook.Active() {
		Model(d)
	} else {
		time.Sleep(d)
	}
}
