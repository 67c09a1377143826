package campaign

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/cbuild"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/testplan"
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/scenarios"
)

// readProgram returns a setting for each scenario or package that a value names, or for its one C program or harness file.
func (r *reader) readProgram(v value) (programs settings) {
	if list, isList := v.Data.([]any); isList && len(list) == 0 {
		v.Complain("%s is an empty list", v.Name)
		return nil
	}
	var targets []job.Target
	switch v.Name {
	case "scenario":
		targets = readScenarios(v)
	case "sources":
		targets = readSources(v)
	case "harness":
		targets = r.readHarness(v)
	case "packages":
		targets = r.readPackages(v)
	}
	seen := map[string]bool{}
	for _, t := range targets {
		if seen[t.Name] {
			continue
		}
		seen[t.Name] = true
		programs = append(programs, setting{
			option: optionsByKey[v.Name], slot: slot{key: programSlot}, at: v, kind: t.Kind, title: t.Name,
			apply: func(s *batch.Spec) {
				s.Target.Kind, s.Target.Name, s.Target.Files = t.Kind, t.Name, t.Files
				s.Target.Folder, s.Target.Root, s.Target.Packages = t.Folder, t.Root, t.Packages
			},
		})
	}
	return programs
}

// only is for where a value must name one program.
func only(programs settings) settings {
	if len(programs) > 1 {
		at := programs[0].at
		at.Complain("%s names %d, and in a case or as a value of a matrix it must name one", at.Name, len(programs))
	}
	return programs[:min(1, len(programs))]
}

func readScenarios(v value) (targets []job.Target) {
	var names []string
	for _, s := range scenarios.All() {
		names = append(names, s.Name)
	}
	for _, element := range v.OneOrMore() {
		pattern, before := element.Text(), len(targets)
		for _, name := range names {
			// A star may stand for slashes too.
			if matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")); matches {
				targets = append(targets, job.Target{Kind: job.Scenario, Name: name})
			}
		}
		if len(targets) == before && element.Data == pattern {
			element.Complain("unknown scenario %q%s: vscheck list shows them", pattern, tomldoc.Hint(pattern, names))
		}
	}
	return targets
}

func readSources(v value) []job.Target {
	files := readPaths(v, func(v value, path string) bool {
		if filepath.Ext(path) == ".toml" {
			v.Complain("%s is no C source: name a harness file with the key harness", path)
		} else if checkFile(v, path) && filepath.Ext(path) != ".c" && !cbuild.IsBinary(path) {
			v.Complain("%s is neither a .c file nor a built program", path)
		}
		return true
	})
	// A file may be named, to come first, and then matched by a pattern.
	seen := map[string]bool{}
	files = slices.DeleteFunc(files, func(file string) (again bool) {
		again, seen[file] = seen[file], true
		return again
	})
	if len(files) == 0 {
		return nil
	}
	return []job.Target{{Kind: job.CProgram, Name: filepath.Base(files[0]), Files: files}}
}

func (r *reader) readHarness(v value) []job.Target {
	if readText(v) == "" || !checkFile(v, v.HostPath()) {
		return nil
	}
	file := v.HostPath()
	if _, known := r.checked[file]; !known {
		r.checked[file] = harness.Check(file)
	}
	if err := r.checked[file]; err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			v.Complain("%s", line)
		}
	}
	return []job.Target{{Kind: job.Harness, Name: filepath.Base(file), Files: []string{forWorkers(absolute(file))}}}
}

// forWorkers takes the links out of the folder of a harness file that may climb out of it, since a worker has none to follow.
func forWorkers(file string) string {
	if text, _ := os.ReadFile(file); bytes.Contains(text, []byte("..")) {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
			return filepath.Join(folder, filepath.Base(file))
		}
	}
	return file
}

// noteTags finds each set of build tags that a target or a case has, since they decide which packages have tests.
func (r *reader) noteTags(defaults, table value) {
	r.tags = nil
	switch axis := table.At("matrix").At("tags"); axis.Data.(type) {
	case []any:
		for _, v := range axis.List("") {
			r.tags = append(r.tags, readTags(v))
		}
	case map[string]any:
		for _, v := range axis.Entries() {
			r.tags = append(r.tags, readTags(v))
		}
	default:
		if !table.At("tags").Given() {
			table = defaults
		}
		r.tags = []string{readTags(table.At("tags"))}
	}
}

// A listing is the packages with tests that a pattern matches.
type listing struct {
	targets []job.Target
	err     error
}

func (r *reader) readPackages(v value) (targets []job.Target) {
	for _, element := range v.OneOrMore() {
		pattern, before := readText(element), len(targets)
		if pattern == "" {
			continue
		}
		var err error
		for _, tags := range r.tags {
			key := tags + "\x00" + pattern
			if _, known := r.listings[key]; !known {
				r.listings[key] = r.list(tags, pattern)
			}
			targets, err = append(targets, r.listings[key].targets...), r.listings[key].err
		}
		if len(targets) == before && err != nil {
			element.Complain("%v", err)
		} else if len(targets) == before {
			element.Complain("no package with tests matches %s", pattern)
		}
	}
	return targets
}

// list runs the go command in the folder that a pattern begins with, which may be in any module.
func (r *reader) list(tags, pattern string) (l listing) {
	folder := filepath.Dir(r.Path)
	stem, rest := pattern, "."
	if before, isTree := strings.CutSuffix(pattern, "/..."); isTree {
		stem, rest = before, "./..."
	}
	if !filepath.IsAbs(stem) {
		stem = hostpath.Join(folder, stem)
	}
	switch {
	case isFolder(stem):
		folder, pattern = stem, rest
	case (filepath.IsAbs(pattern) || pattern[0] == '.') && !strings.Contains(stem, "...") || pattern[0] == '-':
		return listing{err: fmt.Errorf("there is no folder %s", stem)}
	}
	packages, err := gobuild.Load(r.ctx, gobuild.Settings{Dir: folder, Tags: tags}, []string{pattern})
	if err != nil {
		return listing{err: fmt.Errorf("%s", strings.Join(strings.Fields(err.Error()), " "))}
	}
	for _, p := range packages {
		if p.HasTests() && p.Folder != "" {
			l.targets = append(l.targets, job.Target{Kind: batch.GoPackage, Name: p.Path, Folder: p.Folder, Root: p.Root, Packages: p.Patterns})
			r.tests[p.Folder] = append(r.tests[p.Folder], sync.OnceValues(p.Tests))
		}
	}
	return l
}

// isIdle reports whether a target is a package in which run and skip are known to leave no test.
func (r *reader) isIdle(g *group) bool {
	if !g.sound || slices.ContainsFunc(g.axes, func(a axis) bool { return a.key == "run" || a.key == "skip" || a.slot.key == programSlot }) {
		return false
	}
	t := slices.Clone(g.base).inForce().spec().Target
	run, _ := testplan.ParsePattern("", t.Run) // both have been checked
	skip, _ := testplan.ParsePattern("", t.Skip)
	return t.Kind == batch.GoPackage && !slices.ContainsFunc(r.tests[t.Folder], func(list func() ([]string, error)) bool {
		names, err := list() // an error is for the job to report
		return err != nil || slices.ContainsFunc(names, func(name string) bool { return testplan.Selects(run, skip, name) })
	})
}
