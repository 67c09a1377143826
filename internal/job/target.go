package job

import (
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/ipc"
)

// The kinds of target.
const (
	Scenario    = "scenario"
	CProgram    = "c"
	Harness     = "harness"
	GoTest      = "go-test"      // a call of vs.Check
	GoRewritten = "go-rewritten" // an ordinary test
)

// A Target says what was explored, well enough to start it again.
type Target struct {
	Kind string `json:"kind"`
	Name string `json:"name"`

	Defines    []string      `json:"defines,omitzero"` // NAME=VALUE: macros, or a scenario's parameters
	Depth      int           `json:"depth,omitzero"`   // of the search that found it
	Divergence time.Duration `json:"divergence_ns,omitzero"`
	AnyTimers  bool          `json:"any_timers,omitzero"`
	NoRaces    bool          `json:"no_races,omitzero"`

	ExploreRaces    bool `json:"explore_races,omitzero"`
	SpuriousWakeups bool `json:"spurious_wakeups,omitzero"`

	ipc.Inspection

	RacingLines []string `json:"racing_lines,omitzero"` // whose accesses are steps

	// Contents holds the files that were put into the model, by their paths there.
	Contents map[string][]byte `json:"contents,omitzero"`
	// Flipped is the bit in which one of them differs from the user's file.
	Flipped *FlippedBit `json:"flipped,omitzero"`

	// A C program, or a harness file.
	Files    []string `json:"files,omitzero"`
	Includes []string `json:"includes,omitzero"`
	Wrappers []string `json:"wrappers,omitzero"`
	Args     []string `json:"args,omitzero"`
	Digest   string   `json:"digest,omitzero"` // of its sources
	// Snapshot, if set, is a folder that is read in place of the files. A worker of a campaign has one.
	Snapshot string `json:"-"`

	// A Go test.
	Folder string `json:"folder,omitzero"`
	Check  int    `json:"check,omitzero"` // which of the test's calls of vs.Check, from 1

	// A Go test that vscheck test has run. Its Args are the test binary's.
	Root       string   `json:"root,omitzero"`     // the folder in which the go command finds Packages
	Packages   []string `json:"packages,omitzero"` // one import path, or files
	Tags       string   `json:"tags,omitzero"`
	Race       bool     `json:"race,omitzero"`
	Short      bool     `json:"short,omitzero"`
	Run        string   `json:"run,omitzero"`  // the whole of --run: the part before the first slash has chosen Name
	Skip       string   `json:"skip,omitzero"` // the whole of --skip
	AllowLeaks bool     `json:"allow_leaks,omitzero"`
	Seed       uint64   `json:"seed,omitzero"`     // of the test's own random numbers
	Patience   int      `json:"patience,omitzero"` // see [ipc.Config]
}

// A FlippedBit is a bit of one of [Target.Contents].
type FlippedBit struct {
	Name string `json:"path"`
	Byte int    `json:"byte"`
	Bit  int    `json:"bit"`
}

// IsC reports whether the target's programs are C.
func (t Target) IsC() bool { return t.Kind == CProgram || t.Kind == Harness }

// IsTest reports whether the target is in a Go test binary.
func (t Target) IsTest() bool { return t.Kind == GoTest || t.Kind == GoRewritten }

// Config returns what the target asks of its kernel.
func (t Target) Config() ipc.Config {
	config := ipc.Config{
		Divergence: t.Divergence, Params: map[string]string{}, Files: t.Contents, AnyTimers: t.AnyTimers,
		NoRaces: t.NoRaces, ExploreRaces: t.ExploreRaces, SpuriousWakeups: t.SpuriousWakeups,
		RacingLines: t.RacingLines, Patience: t.Patience, Inspection: t.Inspection,
	}
	if f := t.Flipped; f != nil && f.Byte >= 0 && f.Byte < len(t.Contents[f.Name]) {
		intact := slices.Clone(t.Contents[f.Name])
		intact[f.Byte] ^= 1 << (f.Bit & 7)
		config.Intact = map[string][]byte{f.Name: intact}
	}
	if !t.IsC() {
		for _, define := range t.Defines {
			name, value, valued := strings.Cut(define, "=")
			if config.Params[name] = value; !valued {
				config.Params[name] = "1"
			}
		}
	}
	return config
}
