package gobuild

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// raceTag has the checker hand over between threads in a way that the detector does not see.
const raceTag = "vscheck_race"

// raceFlags keep the detector out of the checker. The last that matches a package wins.
//
// A report has a caller's line only if the function that it calls is instrumented, so the
// packages that rewritten code calls are. What is inlined takes on its caller's instrumentation.
var raceFlags = []string{
	"-gcflags=vscheck/...=-race=false",
	"-gcflags=vscheck/hook/...=-race=false -l",
	"-gcflags=vscheck/lang/...=-race=false -l",
	"-gcflags=vscheck/standin/...=-race=false -l",
	"-gcflags=testing=-race=false -l",
	"-gcflags=vscheck/lang=-l -d=checkptr=0",
	"-gcflags=vscheck/standin/sync=-l -d=checkptr=0",
	"-gcflags=vscheck/standin/atomic=-l -d=checkptr=0",
}

// raceEnvironment has each race reported in every execution, to a file in a folder, where the worker reads it.
// With one processor, a switch between threads wakes no other.
func raceEnvironment(folder string) []string {
	const options = "suppress_equal_stacks=0 suppress_equal_addresses=0 history_size=64 exitcode=0 atexit_sleep_ms=0"
	return []string{fmt.Sprintf(`GORACE=log_path="%s" %s`, filepath.Join(folder, "race"), options), "GOMAXPROCS=1"}
}

// overlayPools empties the real sync.Pool for good. Two goroutines that happen to draw
// the same buffer, as in package fmt, are ordered by it, which would hide their races.
func (t *toolchain) overlayPools() (overlay, error) {
	path := filepath.Join(t.standard("sync"), "pool.go")
	return storedOverlay(hash("pools", t.env["GOROOT"], t.env["GOVERSION"]), func() (map[string][]byte, error) {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		const put = "func (p *Pool) Put(x any) {"
		before, after, found := strings.Cut(string(source), put)
		if !found {
			return nil, errors.New("this Go has no sync.Pool.Put in the form that --race needs")
		}
		return map[string][]byte{path: []byte(before + put + " return;" + after)}, nil
	})
}
