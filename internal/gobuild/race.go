package gobuild

import (
	"fmt"
	"path/filepath"
)

// raceTag has the checker hand over between threads in a way that the detector does not see.
const raceTag = "vscheck_race"

// raceFlags keep the detector out of the checker. The last that matches a package wins.
var raceFlags = []string{
	"-gcflags=vscheck/...=-race=false",
	"-gcflags=vscheck/hook/...=-race=false -l",
	"-gcflags=vscheck/lang=-race=false -l",
	"-gcflags=vscheck/standin/...=-race=false -l",
	"-gcflags=testing=-race=false -l",
}

// raceEnvironment has each race reported in every execution, to a file in a folder, where the worker reads it.
func raceEnvironment(folder string) []string {
	const options = "suppress_equal_stacks=0 suppress_equal_addresses=0 history_size=64 exitcode=0 atexit_sleep_ms=0"
	return []string{fmt.Sprintf(`GORACE=log_path="%s" %s`, filepath.Join(folder, "race"), options)}
}
