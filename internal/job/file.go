package job

import (
	"encoding/gob"
	"errors"
	"os"
)

// WriteFile saves a value as a gob, for a process whose standard input is not ours to use.
func WriteFile(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(value), file.Close())
}

// ReadFile reads what [WriteFile] has saved.
func ReadFile(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(value)
}
