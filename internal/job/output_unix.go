//go:build unix

package job

import (
	"os"
	"syscall"
)

// claimOutput returns standard output under another descriptor. What a package
// prints as it is initialised again then goes nowhere, and cannot garble the reports.
func claimOutput() (*os.File, error) {
	fd, err := syscall.Dup(syscall.Stdout)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	// A copy gets the lowest free number. Dup2 is missing on some systems, and Dup3 on others.
	_ = syscall.Close(syscall.Stdout)
	_, err = syscall.Dup(int(null.Fd()))
	return os.NewFile(uintptr(fd), "reports"), err
}
