//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// tryLock takes a lock that lasts until the file is closed, or its process dies.
func tryLock(f *os.File, exclusive bool) (locked bool, err error) {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	if err = unix.Flock(int(f.Fd()), how|unix.LOCK_NB); err == unix.EWOULDBLOCK {
		return false, nil
	}
	return err == nil, err
}
