//go:build !linux

package job

func inheritJournal() (*Journal, error) { return new(Journal), nil }
