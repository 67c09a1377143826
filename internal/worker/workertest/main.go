// Package workertest lets a test binary stand in for the command, which starts itself as a worker.
package workertest

import (
	"os"
	"testing"

	"github.com/vscheck/vscheck/internal/worker"
)

// Main is the body of a TestMain.
func Main(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != worker.Argument {
		m.Run()
	} else if worker.Serve() != nil {
		os.Exit(2)
	}
}
