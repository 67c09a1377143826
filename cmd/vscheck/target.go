package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/internal/worker"
	"github.com/vscheck/vscheck/scenarios"
)

// resolve completes a target from the command's arguments, and builds it if it is C.
func resolve(target *tracefile.Target, args []string) error {
	notC := slices.IndexFunc(args, func(arg string) bool { return !isC(arg) })
	switch {
	case len(args) == 0:
		return errors.New("run needs a target: the C files of one program, or a scenario from vscheck list")
	case notC < 0:
		return resolveC(target, tracefile.CProgram, args)
	case len(args) == 1 && isHarness(args[0]):
		return resolveHarness(target, args[0])
	case len(args) > 1:
		return fmt.Errorf("%s is not a C file: run takes the .c files of one program, or one scenario; the program's own arguments go after --", args[notC])
	}
	return resolveScenario(target, args[0])
}

// isC reports whether an argument names a C file or a built program. A scenario hides a program of its name.
func isC(arg string) bool {
	_, isScenario := scenarios.Find(arg)
	return filepath.Ext(arg) == ".c" || !isScenario && cbuild.IsBinary(arg)
}

func resolveC(target *tracefile.Target, kind string, files []string) (err error) {
	target.Kind, target.Name = kind, filepath.Base(files[0])
	if target.Files, err = absolute(files); err != nil {
		return err
	}
	if target.Includes, err = absolute(target.Includes); err != nil {
		return err
	}
	if target.Wrappers, err = absolute(target.Wrappers); err != nil {
		return err
	}
	target.Digest, _, err = worker.Identify(*target)
	return err
}

func isHarness(arg string) bool { return strings.EqualFold(filepath.Ext(arg), ".toml") }

func resolveHarness(target *tracefile.Target, file string) error {
	if len(target.Args)+len(target.Wrappers) > 0 {
		return fmt.Errorf("%s is a harness file: it gives each program its own args and wrappers", file)
	}
	return resolveC(target, tracefile.Harness, []string{file})
}

// absolute makes paths that a trace can be replayed with from any folder.
func absolute(paths []string) (whole []string, err error) {
	for _, path := range paths {
		if path, err = hostpath.Abs(path); err != nil {
			return nil, err
		}
		whole = append(whole, path)
	}
	return whole, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func resolveScenario(target *tracefile.Target, name string) error {
	scenario, ok := scenarios.Find(name)
	switch {
	case !ok && filepath.Ext(name) == ".go":
		return fmt.Errorf("%s is Go: its tests run under vscheck test, and a harness that calls vs.Check also under go test", name)
	case !ok && isFile(name):
		return fmt.Errorf("%s is no C file, harness file or built program (if it is libtool's script, the program is in .libs)", name)
	case !ok:
		return fmt.Errorf("unknown scenario %q: vscheck list shows them, and a C file's name ends in .c", name)
	case len(target.Includes) > 0 || len(target.Args) > 0:
		return fmt.Errorf("%s is a scenario: -I and arguments after -- are for C programs", name)
	}
	if len(target.Wrappers) > 0 {
		return fmt.Errorf("%s is a scenario: --wrap is for C programs", name)
	}
	var given []string
	for _, define := range target.Defines {
		param, _, _ := strings.Cut(define, "=")
		switch {
		case !slices.Contains(scenario.Params, param):
			return fmt.Errorf("%s has no parameter %q: it has [%s]", name, param, strings.Join(scenario.Params, ", "))
		case slices.Contains(given, param):
			return fmt.Errorf("-D %s is given twice: a parameter has one value, and a list goes in one, with commas", param)
		}
		given = append(given, param)
	}
	target.Kind, target.Name, target.Inspection = tracefile.Scenario, name, scenario.With(target.Inspection)
	return nil
}
