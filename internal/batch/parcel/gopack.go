package parcel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/gobuild"
	"github.com/vscheck/vscheck/internal/job"
)

// goSettings say how to build a Go package from its tree. The paths are the coordinator's.
type goSettings struct {
	Root      string   `json:"root"`
	Patterns  []string `json:"patterns"`
	Workspace string   `json:"workspace,omitzero"`
	Env       []string `json:"env"`
	// Named are the files and folders in the tree to which the job's arguments lead by absolute paths.
	Named []string `json:"named,omitzero"`
	// Headers says that cgo or the assembler may read files whose changes the go command does not notice.
	Headers bool `json:"headers,omitzero"`
	// Digest covers the version of Go, and those of the downloaded modules.
	Digest    string   `json:"digest"`
	Installed []string `json:"installed"`
}

// namedBy returns the files and folders that the tests may be told to read.
func namedBy(spec batch.Spec) (paths []string) {
	for _, arg := range slices.Concat(spec.Target.Args, spec.Target.Defines) {
		paths = append(paths, arg[strings.IndexByte(arg, '=')+1:])
	}
	if spec.Sweep != nil && spec.Files[spec.Sweep.Path] == "" {
		paths = append(paths, spec.Sweep.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || !exists(resolve(spec.Target.Folder, path)) })
}

func loadOne(ctx context.Context, settings gobuild.Settings, patterns []string) (*gobuild.Package, error) {
	matched, err := gobuild.Load(ctx, settings, patterns)
	if err != nil {
		return nil, err
	} else if len(matched) != 1 {
		return nil, fmt.Errorf("%s matches %d packages, and a job has one", strings.Join(patterns, " "), len(matched))
	}
	return matched[0], nil
}

func (p *Packer) packGo(ctx context.Context, into *tree, t job.Target, named []string) error {
	if len(t.Packages) == 0 {
		t.Root, t.Packages = t.Folder, []string{"."}
	}
	tested, err := loadOne(ctx, gobuild.Settings{Dir: cmp.Or(t.Root, t.Folder), Tags: t.Tags, Race: t.Race}, t.Packages)
	if err != nil {
		return err
	}
	inputs, err := tested.Inputs()
	if err != nil {
		return err
	} else if inputs.Module == "" && inputs.Workspace == "" {
		return fmt.Errorf("%s is in no module, so it cannot be sent to a worker: run go mod init there", tested.Folder)
	}
	into.Go = &goSettings{Root: tested.Root, Patterns: tested.Patterns, Workspace: inputs.Workspace, Env: inputs.Env}
	if into.Go.Digest, err = tested.Digest(); err != nil {
		return err
	}
	if into.Go.Installed, err = tested.Installed(); err != nil {
		return err
	}

	s := p.newSelection(ctx, tested.Folder)
	if inputs.Workspace != "" {
		s.addWorkspace(inputs.Workspace)
	} else {
		s.addModule(inputs.Module, s.addVendor(inputs.Module))
	}
	for _, input := range inputs.Packages {
		if !input.Downloaded {
			for _, file := range input.Files {
				s.addFile(file)
			}
			if input.Module != "" {
				s.addIfThere(filepath.Join(input.Module, "go.mod"))
			}
		}
	}
	s.addData(inputs.Packages, named)
	into.Go.Headers = s.headers
	for _, path := range named {
		if _, isFile := s.files[path]; isFile || s.walked[path] != 0 {
			into.Go.Named = append(into.Go.Named, path)
		}
	}
	return s.pack(into)
}

// addVendor reports whether the go command will read a vendor folder beside this file, in place of other modules.
func (s *selection) addVendor(beside string) bool {
	return s.addIfThere(filepath.Join(filepath.Dir(beside), "vendor", "modules.txt"))
}

// addModule adds the files of a main module that tell the go command where packages are.
func (s *selection) addModule(path string, vendored bool) {
	data, err := os.ReadFile(path)
	if s.fail(err) {
		return
	}
	file, err := modfile.Parse(path, data, nil)
	if s.fail(err) {
		return
	}
	s.addIfThere(filepath.Join(filepath.Dir(path), "go.sum"))
	if s.addReplacements(path, file.Replace, vendored) {
		data = modfile.Format(file.Syntax)
	}
	s.texts[path] = data
}

func (s *selection) addWorkspace(path string) {
	data, err := os.ReadFile(path)
	if s.fail(err) {
		return
	}
	file, err := modfile.ParseWork(path, data, nil)
	if s.fail(err) {
		return
	}
	s.addIfThere(path + ".sum")
	vendored := s.addVendor(path)
	for _, use := range file.Use {
		s.addModule(filepath.Join(resolve(filepath.Dir(path), use.Path), "go.mod"), vendored)
		makeRelative(path, use.Path, use.Syntax)
	}
	s.addReplacements(path, file.Replace, vendored)
	s.texts[path] = modfile.Format(file.Syntax)
}

// addReplacements adds the go.mod of each local module, since even one that is not imported
// has a say in the versions. It reports whether it has changed a line.
func (s *selection) addReplacements(path string, replacements []*modfile.Replace, vendored bool) (changed bool) {
	for _, r := range replacements {
		if r.New.Version == "" {
			s.addIfThere(filepath.Join(resolve(filepath.Dir(path), r.New.Path), "go.mod"))
			// The list of vendored modules must have the same words.
			changed = !vendored && makeRelative(path, r.New.Path, r.Syntax) || changed
		}
	}
	return changed
}

// makeRelative changes the folder at the end of a line of a file, if it is absolute, to one that a worker has too.
func makeRelative(file, folder string, line *modfile.Line) bool {
	relative, err := filepath.Rel(filepath.Dir(file), folder)
	if err != nil || !filepath.IsAbs(folder) {
		return false
	}
	line.Token = append(slices.Clone(line.Token[:len(line.Token)-1]), modfile.AutoQuote("./"+filepath.ToSlash(relative)))
	return true
}

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
