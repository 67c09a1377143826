// Package vscheck exports nothing. A harness imports package vs, and the command is in cmd/vscheck.
//
// It holds the sources that the command links into rewritten tests, since only a
// package at the module's root can embed them all.
package vscheck

import (
	"embed"

	"github.com/vscheck/vscheck/internal/embedded"
)

//go:embed scheduler/*.go ipc wrappers/*/*.go wrappers/internal
//go:embed internal/gohost internal/hook internal/job internal/lang internal/standin
var sources embed.FS

func init() { embedded.Sources = sources }
