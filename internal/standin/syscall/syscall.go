// Package syscall has what rewritten code gets in place of syscall.Exit, which has no body to divert.
package syscall

import "os"

func Exit(code int) { os.Exit(code) }
