//go:build amd64 || arm64

package gohost

import (
	"os"

	"github.com/vscheck/vscheck/internal/hook"
)

// Printing is no step, so the order in which goroutines print is not explored.
// The lock of the file must then not order them for the race detector.
func init() {
	stdout, stderr := os.Stdout, os.Stderr
	hook.DivertSettled("os.File.Write", func(f *os.File, b []byte) (int, error) {
		if f == stderr {
			complain(b)
		}
		if f == stdout || f == stderr {
			hook.Mute()
			defer hook.Unmute()
		}
		hook.Bypass()
		return f.Write(b)
	})
}
