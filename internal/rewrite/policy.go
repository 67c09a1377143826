package rewrite

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Treatment is what is done to a package.
type Treatment uint8

const (
	Untouched Treatment = iota
	// Patched is for most of the standard library: its diverted functions get a prologue,
	// and its go statements a guard. It needs PkgPath, Name and GoFiles.
	Patched
	// Rewritten also needs Fset, Types, TypesInfo, and the Syntax of each file as it is written, before cgo.
	Rewritten
)

type policy struct {
	treatment Treatment
	resets    bool     // its variables start afresh in every execution
	only      []string // the files that are rewritten, if the others are just patched
}

var (
	whole = policy{treatment: Rewritten, resets: true}
	// The checker uses these too, or their variables never change.
	lasting = policy{treatment: Rewritten}
	pipes   = policy{treatment: Rewritten, only: []string{"pipe.go"}}
)

// rewrittenStandard has the standard packages that start goroutines, wait, hold a lock while
// they call their user, or keep a registry. The others keep the real package sync, and take no steps.
var rewrittenStandard = map[string]policy{
	"context":            lasting,
	"maps":               lasting,
	"io":                 pipes,
	"net":                {treatment: Rewritten, only: []string{"pipe.go", "unixsock.go"}},
	"encoding/gob":       {treatment: Rewritten, only: []string{"encoder.go", "decoder.go"}},
	"net/textproto":      {treatment: Rewritten, only: []string{"pipeline.go"}},
	"archive/zip":        whole,
	"crypto/tls":         whole,
	"log/slog":           whole,
	"log/syslog":         whole,
	"net/http":           whole,
	"net/http/cgi":       whole,
	"net/http/cookiejar": whole,
	"net/http/fcgi":      whole,
	"net/http/httptest":  whole,
	"net/http/httputil":  whole,
	"net/http/pprof":     whole,
	"net/rpc":            whole,
	"net/rpc/jsonrpc":    whole,
	"database/sql":       whole,
	"expvar":             whole,
	"flag":               whole,
	"log":                whole,
}

// swapped has the packages whose stand-ins are imported in their place.
var swapped = map[string]string{"sync": "sync", "sync/atomic": "atomic"}

// standIns has the functions that come from a stand-in of the same name as their package.
var standIns = map[string][]string{
	"iter": {"Pull", "Pull2"},
	"runtime": {
		"AddCleanup", "Callers", "GC", "GOMAXPROCS", "Gosched", "LockOSThread", "NumCPU", "NumGoroutine",
		"ReadMemStats", "SetDefaultGOMAXPROCS", "SetFinalizer", "Stack", "UnlockOSThread",
	},
	"syscall": {"Exit"},
	"time":    {"Sleep"},
	"weak":    {"Make"},
}

// TreatmentOf tells what is done to the package with this import path.
func TreatmentOf(path string, standard bool) Treatment { return policyOf(path, standard).treatment }

func policyOf(path string, standard bool) policy {
	listed, isListed := rewrittenStandard[path]
	switch {
	case !standard:
		return whole
	case isListed:
		return listed
	case isUnder(path, "runtime", "internal", "sync", "unique", "unsafe", Root) && len(diversionsOf(path)) == 0, path == "testing":
		return policy{}
	}
	return policy{treatment: Patched}
}

func isUnder(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

func (p policy) rewrites(path string) bool {
	return p.treatment == Rewritten && (p.only == nil || slices.Contains(p.only, filepath.Base(path)))
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }
