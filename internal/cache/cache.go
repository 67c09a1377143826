// Package cache is the folder in which builds of C and of Go are kept.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
)

// Folder returns a folder of the cache, and makes it if need be.
func Folder(names ...string) (folder string, err error) {
	if folder = os.Getenv("VSCHECK_CACHE"); folder == "" {
		folder, err = os.UserCacheDir()
		folder = filepath.Join(folder, "vscheck")
	}
	if err == nil {
		folder = filepath.Join(folder, filepath.Join(names...))
		err = os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return "", noPlace(err)
	}
	return filepath.Abs(folder)
}

func noPlace(err error) error {
	return fmt.Errorf("no place to cache builds (set VSCHECK_CACHE): %w", err)
}

// Make has fill make an entry. It appears whole, by a rename, so concurrent runs need no lock.
func Make(entry string, fill func(dir string) error) error {
	scratch, err := os.MkdirTemp(filepath.Dir(entry), "tmp-")
	if err != nil {
		return noPlace(err)
	}
	defer os.RemoveAll(scratch)
	if err := fill(scratch); err != nil {
		return err
	}
	if err := os.Rename(scratch, entry); err != nil {
		if _, absent := os.Stat(entry); absent != nil {
			return err
		}
	}
	return nil
}

// Hash names an entry by all that it depends on.
func Hash(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
