package store

import "os"

// Lock makes a file if need be, and holds it until it is closed or its process dies. It returns nil if another does.
func Lock(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if locked, err := tryLock(f, true); !locked {
		f.Close()
		return nil, err
	}
	return f, nil
}
