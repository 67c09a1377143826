// Package batch holds the plain data of a campaign. The packages below it each do one part of the work:
//
//	campaign     reads the file, and puts its jobs in order
//	parcel       packs what a job reads, for any machine
//	queue        carries tasks, replies and parcels over NATS JetStream
//	runner       does tasks
//	coordinator  feeds the queue, and divides large searches
//	store        keeps the results in a folder
//	score        judges them
//	report       shows the judgement
//
// docs/batch.md is the manual.
package batch

import (
	"cmp"
	"fmt"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// A Job is one search, one package's tests or one sweep, and what the campaign says of it.
type Job struct {
	// Name is unique in the campaign, as in "netacl/policy[strict=1,depth=20]".
	Name string `json:"name"`
	// Group is the name of the target or case that it comes from, and Cell its place in that one's matrix.
	Group string    `json:"group"`
	Cell  []Setting `json:"cell,omitzero"`
	Line  int       `json:"line"` // in the campaign file

	Expect Expectation `json:"expect,omitzero"`
	Trial  *Trial      `json:"trial,omitzero"` // in place of Expect, for a job of a case

	Spec Spec `json:"spec"`
	// ID is a hash of the spec, of its inputs and of vscheck's build. Jobs with one ID share one outcome.
	ID string `json:"id,omitzero"`
	// Parcel is the hash of the packed inputs, if there are any. Unfit says why they could not be packed.
	Parcel string `json:"parcel,omitzero"`
	Unfit  string `json:"unfit,omitzero"`
}

// A Setting is one value of an axis of a matrix.
type Setting struct {
	Axis  string `json:"axis"`
	Value string `json:"value"`
}

// An Expectation says which outcomes are as they should be.
type Expectation struct {
	Verdicts []scheduler.Verdict `json:"verdicts,omitzero"` // any one of them
	// Fault, with the verdict failed, must fit one of the findings.
	Fault Fault `json:"fault,omitzero"`
}

// A Fault describes findings. A field that is not set fits any.
type Fault struct {
	Kind scheduler.Kind `json:"kind,omitzero"`
	At   string         `json:"at,omitzero"` // "file" or "file:line"
	CWE  int            `json:"cwe,omitzero"`
}

// FaultOf returns the narrowest fault that describes a finding.
func FaultOf(f scheduler.Finding) Fault { return Fault{Kind: f.Kind, At: f.At, CWE: f.CWE} }

// String is as "toctou (CWE-367) at mail.c:31".
func (f Fault) String() string {
	text := cmp.Or(string(f.Kind), "a finding")
	if f.CWE != 0 {
		text += fmt.Sprintf(" (CWE-%d)", f.CWE)
	}
	if f.At != "" {
		text += " at " + f.At
	}
	return text
}

// A Trial is the part of a job in a case: one input, under the original program or the changed one.
type Trial struct {
	Input string `json:"input"`
	Bad   bool   `json:"bad,omitzero"`
	Stage int    `json:"stage"`          // 1 for the original, 2 for the changed program
	Fault Fault  `json:"fault,omitzero"` // that a bad input must show in stage 1; its jobs of both stages have it
	// Change is the name of a [Change], in stage 2.
	Change string `json:"change,omitzero"`
}

// GoPackage is the kind of a [Spec]'s target that stands for the tests of one package.
const GoPackage = "go-package"

// A Spec is all that decides a job's outcome, except what its files hold. Its paths are absolute, and the coordinator's.
type Spec struct {
	// Target has no Contents and no Digest, and its Depth is the search's.
	Target job.Target `json:"target"`
	// Files are host files for the model, by their paths there.
	Files map[string]string `json:"files,omitzero"`

	FirstDepth  int    `json:"first_depth,omitzero"`
	Strategy    string `json:"strategy,omitzero"`
	Preemptions int    `json:"preemptions,omitzero"`
	Seed        uint64 `json:"seed,omitzero"`
	NoSampling  bool   `json:"no_sampling,omitzero"`
	KeepGoing   bool   `json:"keep_going,omitzero"`
	Outcomes    bool   `json:"outcomes,omitzero"`
	Endings     bool   `json:"endings,omitzero"`
	Unshrunk    bool   `json:"no_shrink,omitzero"`
	Livelock    int    `json:"livelock,omitzero"`

	MaxExecutions int64 `json:"max_executions,omitzero"`
	// TimeLimit counts the workers' time, and not the wait for them. For a package it holds for each test.
	TimeLimit time.Duration `json:"time_limit_ns,omitzero"`
	// Untimed lifts the limit that a package's tests have by default.
	Untimed bool `json:"untimed,omitzero"`

	Sweep *Sweep `json:"sweep,omitzero"`
}

// A Sweep asks for each bit of a file to be flipped, as vscheck flip does.
type Sweep struct {
	Path        string        `json:"path"`
	TimePerFlip time.Duration `json:"time_per_flip_ns,omitzero"`
	MaxTraces   int           `json:"max_traces,omitzero"`
}

// Options returns what the spec asks of a search.
func (s Spec) Options() scheduler.Options {
	return scheduler.Options{
		Depth: s.Target.Depth, FirstDepth: s.FirstDepth, Strategy: s.Strategy, Preemptions: s.Preemptions, Seed: s.Seed,
		NoSampling: s.NoSampling, KeepGoing: s.KeepGoing, Outcomes: s.Outcomes, Endings: s.Endings, Livelock: s.Livelock,
		MaxExecutions: s.MaxExecutions, TimeLimit: s.TimeLimit, Unshrunk: s.Unshrunk,
	}
}
