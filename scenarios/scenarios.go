// Package scenarios holds the harnesses that ship with vscheck. Each file
// registers its own.
package scenarios

import (
	"cmp"
	"slices"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

// A Scenario is a harness with a name and a known verdict.
type Scenario struct {
	Name   string            `json:"name"`
	About  string            `json:"about"`
	Expect scheduler.Verdict `json:"expect"`          // with the default parameters
	Kind   scheduler.Kind    `json:"kind,omitzero"`   // of the finding, if it is expected to fail
	Params []string          `json:"params,omitzero"` // the names that -D may set
	// Inspection is what the scenario is always run with.
	ipc.Inspection

	Harness func() `json:"-"`
	// Files, by path, are what the harness writes unless they are there already. Their bits can be flipped.
	Files map[string][]byte `json:"-"`

	prepare func(param func(name, fallback string) string) error
	source  func() (path string, err error)
}

// Source returns the file from which the scenario's C is compiled, or "" if it has none. It lies in the cache.
func (s Scenario) Source() (path string, err error) {
	if s.source == nil {
		return "", nil
	}
	return s.source()
}

// Prepare compiles any C that the scenario needs for these parameters. The harness
// would do so itself, but a slow compiler could then be taken for a blocked thread.
func (s Scenario) Prepare(params map[string]string) error {
	if s.prepare == nil {
		return nil
	}
	return s.prepare(func(name, fallback string) string {
		if value, ok := params[name]; ok {
			return value
		}
		return fallback
	})
}

// HasC reports whether the scenario loads a C program.
func (s Scenario) HasC() bool { return s.prepare != nil }

// Options are those with which [vs.Explore] runs the harness as the command does.
func (s Scenario) Options() []vs.Option {
	return []vs.Option{vs.Detect(s.Detect...), vs.Adversary(s.Adversary), vs.Faults(s.MaxFaults, s.Faults...)}
}

var all []Scenario

// All returns the scenarios, by name.
func All() []Scenario {
	return slices.SortedFunc(slices.Values(all), func(a, b Scenario) int { return cmp.Compare(a.Name, b.Name) })
}

// Find returns the scenario of this name.
func Find(name string) (Scenario, bool) {
	if i := slices.IndexFunc(all, func(s Scenario) bool { return s.Name == name }); i >= 0 {
		return all[i], true
	}
	return Scenario{}, false
}

// register adds a scenario, which is expected to fail if it names a kind of finding.
func register(s Scenario) {
	if s.Expect = scheduler.Verified; s.Kind != "" {
		s.Expect = scheduler.Failed
	}
	all = append(all, s)
}

// registerTwins adds a faulty scenario and, as NAME-fixed, the same with the fault mended.
func registerTwins(faulty Scenario, fix string, harness func(fixed bool)) {
	faulty.Harness = func() { harness(false) }
	register(faulty)
	register(Scenario{Name: faulty.Name + "-fixed", About: fix, Params: faulty.Params, Inspection: faulty.Inspection, Harness: func() { harness(true) }})
}
