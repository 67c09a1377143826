package gobuild

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/cache"
)

// Digest identifies the sources of the package's tests, and of all that they import.
// It leaves out where they lie, so that a trace stays valid in another checkout.
func (p *Package) Digest() (string, error) { return p.digest() }

func (p *Package) findDigest() (string, error) {
	if _, err := p.key(); err != nil {
		return "", err
	}
	parts := []string{p.builder.env["GOVERSION"], p.builder.env["GOARCH"]}
	for _, u := range closure(p.main) {
		switch parts = append(parts, u.PkgPath, u.language()); {
		case u.standard || u.isTestMain():
		case u.downloaded():
			module := cmp.Or(u.Module.Replace, u.Module)
			parts = append(parts, module.Path, module.Version)
		default:
			for _, file := range u.files() {
				state, err := cache.HashFile(file)
				if err != nil {
					return "", err
				}
				parts = append(parts, strings.TrimPrefix(file, u.Dir), state)
			}
		}
	}
	return hash(parts...), nil
}

func (u *unit) files() []string { return slices.Concat(u.GoFiles, u.OtherFiles, u.EmbedFiles) }

func (u *unit) downloaded() bool {
	_, inCache := within(u.b.env["GOMODCACHE"], u.Dir)
	return inCache && u.Module != nil
}

// Inputs are what the go command reads to build a package's tests, beyond the standard library.
type Inputs struct {
	Packages []Input
	// Module and Workspace are the go.mod and the go.work that count. Either can be "".
	Module, Workspace string
	// Env makes the go command choose and compile the same files elsewhere. It has no GOWORK.
	Env []string
}

// An Input is one package.
type Input struct {
	Folder  string
	Module  string // its folder; "" for a vendored one
	Files   []string
	Imports []string // of the standard library and of vscheck
	// Downloaded says that it is in the module cache, and Own that it is part of vscheck.
	Downloaded, Own bool
}

// portable are the variables that choose files or code, and name nothing that another machine must have.
var portable = strings.Fields("GOFLAGS GOEXPERIMENT GOFIPS140 GOAMD64 GOARM64 GOARM GO386 CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS")

// Inputs returns those of both of the package's binaries.
func (p *Package) Inputs() (*Inputs, error) {
	if _, err := p.key(); err != nil {
		return nil, err
	}
	b, mains := p.builder, []*unit{p.main}
	if _, ok := b.flag("modfile"); ok {
		return nil, errors.New("GOFLAGS has -modfile, which cannot be sent to a worker")
	}
	if b.Race {
		plain, err := p.withoutRace()
		if err != nil {
			return nil, err
		} else if plain.main != nil {
			mains = append(mains, plain.main)
		}
	}
	inputs := &Inputs{Module: b.file("GOMOD"), Workspace: b.file("GOWORK")}
	for _, name := range portable {
		if value := b.env[name]; name == "GOFLAGS" {
			inputs.Env = append(inputs.Env, name+"="+cmp.Or(value, " ")) // an empty one would leave go env -w in force
		} else {
			inputs.Env = append(inputs.Env, name+"="+value)
		}
	}
	for _, u := range closure(mains...) {
		if u.standard || u.isTestMain() {
			continue
		}
		input := Input{Folder: u.Dir, Files: u.files(), Downloaded: u.downloaded(), Own: u.likeStandard()}
		if u.Module != nil {
			input.Module = u.Module.Dir
		}
		for _, path := range slices.Sorted(maps.Keys(u.imports)) {
			if u.imports[path].likeStandard() {
				input.Imports = append(input.Imports, path)
			}
		}
		inputs.Packages = append(inputs.Packages, input)
	}
	return inputs, nil
}

// file returns the file that a variable names, if it names one.
func (t *toolchain) file(variable string) string {
	if path := t.env[variable]; filepath.IsAbs(path) && path != os.DevNull {
		return path
	}
	return ""
}

// Installed returns the folders of what Go itself provides: the standard library, as the
// go command and as a rewritten build name it, and the downloaded modules.
func (p *Package) Installed() ([]string, error) {
	root, err := p.builder.overlaidRoot()
	return []string{p.builder.env["GOROOT"], root, p.builder.env["GOMODCACHE"]}, err
}
