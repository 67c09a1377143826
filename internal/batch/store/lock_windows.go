package store

import (
	"os"

	"golang.org/x/sys/windows"
)

// tryLock takes a lock that lasts until the file is closed, or its process dies.
func tryLock(f *os.File, exclusive bool) (locked bool, err error) {
	var how uint32 = windows.LOCKFILE_FAIL_IMMEDIATELY
	if exclusive {
		how |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	// A locked byte cannot be read, so this one lies far past the end.
	err = windows.LockFileEx(windows.Handle(f.Fd()), how, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	if err == windows.ERROR_LOCK_VIOLATION {
		return false, nil
	}
	return err == nil, err
}
