//go:build !linux

package crew

import (
	"os/exec"

	"github.com/vscheck/vscheck/internal/job"
)

// Elsewhere than on Linux the journal is not shared: there is no progress to
// show, and a wrecked worker is an error without a trace.
func prepare(*exec.Cmd) (j *job.Journal, release func(), err error) {
	return new(job.Journal), func() {}, nil
}
