package crew

import (
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/vscheck/vscheck/internal/job"
)

// prepare gives the worker a journal, and makes sure that it cannot outlive this process.
func prepare(cmd *exec.Cmd) (j *job.Journal, release func(), err error) {
	fd, err := unix.MemfdCreate("vscheck journal", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), "journal")
	var unmap func()
	if err = file.Truncate(int64(unsafe.Sizeof(*j))); err == nil {
		j, unmap, err = job.MapJournal(fd)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	cmd.ExtraFiles = []*os.File{file}
	Tether(cmd)
	return j, func() {
		unmap()
		file.Close()
	}, nil
}
