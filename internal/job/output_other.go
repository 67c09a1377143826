//go:build !unix

package job

import "os"

func claimOutput() (*os.File, error) { return os.Stdout, nil }
