// Package worker knows the command's targets: how to open each kind in a worker
// process, and how to start a crew of such workers.
package worker

import (
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/snapshot"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scenarios"
)

// A Job is a search of a target, a replay or a visit.
type Job = job.Job

// Argument is the first argument with which the command starts itself as a worker.
const Argument = "__worker"

// Serve is the main function of the command as a worker.
func Serve() error {
	return job.Serve(func(j *Job) (ipc.Program, ipc.Config, error) {
		return open(j.Target, j.Options.Lot != nil || j.Options.Resume != nil)
	})
}

// Build compiles a C target, or finds it in the cache.
func Build(target tracefile.Target) (*cbuild.Object, error) {
	if err := chost.Supported(); err != nil {
		return nil, err
	}
	return cbuild.BuildFrom(snapshot.Snapshot{Folder: target.Snapshot}, sourceOf(target))
}

func sourceOf(target tracefile.Target) cbuild.Source {
	return cbuild.Source{Files: target.Files, Defines: target.Defines, Includes: target.Includes, Wrappers: target.Wrappers}
}

// Record puts all that a C program or a harness file reads into a snapshot.
func Record(into snapshot.Snapshot, target tracefile.Target) error {
	if target.Kind == tracefile.Harness && len(target.Files) == 1 {
		return harness.Record(into, target.Files[0], target.Defines, target.Includes)
	}
	return cbuild.Record(into, sourceOf(target))
}

// Identify builds a C program or a harness file. It returns the digest of the
// sources, and a name that also covers the compiler and all that the compiler reads.
func Identify(target tracefile.Target) (digest, build string, err error) {
	if target.Kind == tracefile.Harness {
		h, err := loadHarness(target)
		if err != nil {
			return "", "", err
		}
		return h.Digest, h.Build, nil
	}
	object, err := Build(target)
	if err != nil {
		return "", "", err
	}
	return object.Digest, object.Key, nil
}

// Forget undoes [Aim] for a package that no job will run again.
func Forget(p *gobuild.Package) {
	testPackages.Range(func(key, _ any) bool {
		testPackages.CompareAndDelete(key, p)
		return true
	})
}

func loadHarness(target tracefile.Target) (*harness.Harness, error) {
	if len(target.Files) != 1 {
		return nil, fmt.Errorf("the target %s must name one harness file", target.Name)
	}
	return harness.LoadFrom(snapshot.Snapshot{Folder: target.Snapshot}, target.Files[0], target.Defines, target.Includes)
}

// open returns the target's program, and the configuration of its kernel. A
// worker that joins a search must have the very program that the others have.
func open(target tracefile.Target, joining bool) (ipc.Program, ipc.Config, error) {
	config := target.Config()
	switch target.Kind {
	case tracefile.Scenario:
		scenario, ok := scenarios.Find(target.Name)
		if !ok {
			return nil, config, fmt.Errorf("there is no scenario %q", target.Name)
		}
		return ipc.Func(scenario.Harness), config, scenario.Prepare(config.Params)
	case tracefile.Harness:
		h, err := lastHarness.get(target, loadHarness)
		if err != nil {
			return nil, config, err
		}
		if joining && h.Digest != target.Digest {
			return nil, config, changedMeanwhile(target)
		}
		program, err := h.Open(&config)
		return program, config, err
	case tracefile.CProgram:
		object, err := lastObject.get(target, Build)
		if err != nil {
			return nil, config, err
		}
		if joining && object.Digest != target.Digest {
			return nil, config, changedMeanwhile(target)
		}
		program, err := chost.Load(object)
		if err != nil {
			return nil, config, err
		}
		return program.Main(append([]string{strings.TrimSuffix(target.Name, ".c")}, target.Args...)), config, nil
	}
	return nil, config, fmt.Errorf("a target of kind %q cannot be run by this vscheck", target.Kind)
}

func changedMeanwhile(target tracefile.Target) error {
	return fmt.Errorf("the sources of %s have changed during the search, so no new worker can join it", target.Name)
}
