package runner

import (
	"errors"
	"os"
	"regexp"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/cache"
)

// ErrMachine marks a failure of the worker's own machine, which says nothing of the job: another machine may do it.
var ErrMachine = errors.New("this machine cannot run")

// A machineError is known to be the machine's.
type machineError struct{ error }

// A child process or a compiler tells of the machine's troubles only in words, and a job's own text may have any.
var (
	// lacks matches vscheck's own messages in full. A worker that does not start for its arguments is the job's affair.
	lacks = regexp.MustCompile(`\A.*(` +
		`the C compiler ".*" was not found: install gcc|building Go tests needs the go command|--race needs cgo: install|` +
		`this build of vscheck cannot run C programs|cannot reserve address space for C programs|no place to cache builds \(set|` +
		`cannot make the worker's journal: |cannot start a worker: (fork/exec .*|pipe2?): (permission denied|too many open files|cannot allocate memory|resource temporarily))`)
	// unwritable matches what is believed only if a trial bears it out.
	unwritable = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded|read-only file system|file too large`)
)

// machineFault returns the first of an outcome's errors that the machine is to blame for.
// One that it misses stays the job's, which has no verdict and is done again by the next run.
func machineFault(outcome *batch.Outcome) error {
	texts := []string{outcome.Error}
	for _, search := range outcome.Searches {
		texts = append(texts, search.Error)
	}
	if outcome.Sweep != nil {
		texts = append(texts, outcome.Sweep.Notes...) // one may say why a trace is not saved
	}
	for _, text := range texts {
		if lacks.MatchString(text) || unwritable.MatchString(text) && !hasRoom() {
			return errors.New(text)
		}
	}
	return nil
}

// room is about what a build takes. One that has failed has given its space back, so a smaller trial would pass.
const room = 64 << 20

// hasRoom tries to write where jobs do.
func hasRoom() bool {
	builds, err := cache.Folder()
	return err == nil && canFill(builds) && canFill(os.TempDir())
}

func canFill(folder string) bool {
	f, err := os.CreateTemp(folder, "vscheck-room")
	if err != nil {
		return false
	}
	defer os.Remove(f.Name())
	block := make([]byte, 1<<20)
	for size := 0; size < room && err == nil; size += len(block) {
		_, err = f.Write(block)
	}
	return errors.Join(err, f.Close()) == nil
}
