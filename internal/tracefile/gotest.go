package tracefile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ReplayVariable, in a Go test's environment, names a trace that the check which saved it is to replay.
const ReplayVariable = "VSCHECK_REPLAY"

// TestFolder is where the traces of Go tests go by default. It is outside the user's tree.
func TestFolder() string {
	return cmp.Or(os.Getenv("VSCHECK_OUT"), filepath.Join(os.TempDir(), fmt.Sprint("vscheck-", os.Getuid())))
}

// TestPattern returns the value of go test's -run that selects just this test.
func TestPattern(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
