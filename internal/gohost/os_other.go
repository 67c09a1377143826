//go:build !linux || !(amd64 || arm64)

package gohost

import (
	"os"

	"github.com/vscheck/vscheck/internal/hook"
	"github.com/vscheck/vscheck/ipc"
)

// The model has Linux's system calls. Elsewhere a thread has only the standard output and error.
func init() {
	stdout, stderr := os.Stdout, os.Stderr
	hook.DivertSettled("os.File.Write", func(f *os.File, data []byte) (int, error) {
		switch f {
		case stdout:
			ipc.Current().Output(data)
		case stderr:
			complain(data)
		default:
			refuse("files are modelled only on Linux, for amd64 and arm64")
		}
		return len(data), nil
	})
}
