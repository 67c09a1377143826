package gobuild

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// raceTag has the checker hand over between threads in a way that the detector does not see.
const raceTag = "vscheck_race"

// raceFlags keep the detector out of the checker. The last that matches a package wins.
//
// A report has a caller's line only if the function that it calls is instrumented, so the
// packages that rewritten code calls are. What is inlined takes on its caller's instrumentation.
//
// The linker keeps one copy of a generic function, perhaps the checker's. That of sync.Map must
// still call sync/atomic, which tells the detector, and not have instructions in its place.
// Package ipc has no such copy, and an atomic operation in every step.
var raceFlags = []string{
	"-gcflags=vscheck/...=-race=false -l -d=ssa/intrinsics/off",
	"-gcflags=vscheck/ipc=-race=false",
	"-gcflags=vscheck/scheduler=-race=false",
	"-gcflags=vscheck/lang=-l -d=checkptr=0",
	"-gcflags=vscheck/standin/sync=-l -d=checkptr=0",
	"-gcflags=vscheck/standin/atomic=-l -d=checkptr=0",
	"-gcflags=testing=-l -d=checkptr=0",
}

// raceEnvironment has each race reported in every execution, to a file in a folder, where the worker reads it.
// With one processor, a switch between threads wakes no other.
func raceEnvironment(folder string) []string {
	const options = "suppress_equal_stacks=0 suppress_equal_addresses=0 history_size=256 exitcode=0 atexit_sleep_ms=0"
	return []string{fmt.Sprintf(`GORACE=log_path="%s" %s`, filepath.Join(folder, "race"), options), "GOMAXPROCS=1"}
}

// overlayRace returns what --race changes in the checker's overlay.
func (t *toolchain) overlayRace(checker overlay) (overlay, error) {
	return storedOverlay(hash("race", t.env["GOROOT"], t.env["GOVERSION"]), func() (map[string][]byte, error) {
		pool := filepath.Join(t.standard("sync"), "pool.go")
		source, err := os.ReadFile(pool)
		if err != nil {
			return nil, err
		}
		files := map[string][]byte{}
		if files[pool], err = withEmptyPools(source); err != nil {
			return nil, err
		}
		for path, stored := range checker {
			if filepath.Dir(path) == t.standard("testing") && stored != "" {
				if source, err = os.ReadFile(stored); err != nil {
					return nil, err
				}
				files[path] = uninstrumentedButForLogs(source)
			}
		}
		return files, nil
	})
}

// withEmptyPools has the real sync.Pool keep nothing. Two goroutines that happen to draw
// the same buffer, as in package fmt, are ordered by it, which would hide their races.
func withEmptyPools(source []byte) ([]byte, error) {
	const put = "func (p *Pool) Put(x any) {"
	if !bytes.Contains(source, []byte(put)) {
		return nil, errors.New("this Go has no sync.Pool.Put in the form that --race needs")
	}
	return bytes.Replace(source, []byte(put), []byte(put+" return;"), 1), nil
}

// uninstrumentedButForLogs hides package testing's functions from the detector, except those that format the test's values.
func uninstrumentedButForLogs(source []byte) (marked []byte) {
	for line := range bytes.Lines(source) {
		if bytes.HasPrefix(line, []byte("func ")) && !bytes.Contains(line, []byte("...any)")) {
			marked = append(marked, "//go:norace\n"...)
		}
		marked = append(marked, line...)
	}
	return marked
}
