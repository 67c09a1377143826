package runner

import (
	"errors"
	"regexp"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
)

// ErrMachine marks a failure of the worker's own machine, which says nothing of the job: another machine may do it.
var ErrMachine = errors.New("this machine cannot run")

// A machineError is known to be the machine's.
type machineError struct{ error }

// A child process or a compiler tells of the machine's troubles only in words. A line with
// a bar in it is left out, since that is how a compiler quotes the user's source.
var trouble = regexp.MustCompile(`(?im)^[^|\n]*(` +
	`: (no space left on device|disk quota exceeded|read-only file system|too many open files( in system)?|cannot allocate memory|file too large)\W*$|` +
	`the C compiler "[^"]*" was not found|needs the go command|needs cgo|cannot run C programs|no place to cache builds|` +
	`cannot start a worker|cannot make the worker's journal|cannot reserve address space)`)

// machineFault returns the first of an outcome's errors that the machine is to blame for.
func machineFault(outcome *batch.Outcome) error {
	texts := []string{outcome.Error}
	for _, search := range outcome.Searches {
		texts = append(texts, search.Error)
	}
	if outcome.Sweep != nil {
		texts = append(texts, outcome.Sweep.Notes...) // one may say why a trace is not saved
	}
	if at := slices.IndexFunc(texts, trouble.MatchString); at >= 0 {
		return errors.New(texts[at])
	}
	return nil
}
