// Package gobuild builds the tests of Go packages, rewritten to run on the model
// and with the checker linked in. The user's files stay as they are: the go
// command is given an overlay. Every stage is cached by its inputs, so a run in
// which nothing has changed only lists the packages.
package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/vscheck/vscheck/internal/cache"
)

// listedFiles is the path of the package that patterns make if they are files.
const listedFiles = "command-line-arguments"

// A Package is one that a pattern has matched.
type Package struct {
	Path   string
	Folder string
	// Root and Patterns find the package again, from any folder.
	Root     string
	Patterns []string

	builder *builder
	main    *unit // the one that go test generates, or nil
	fault   error // why it cannot be loaded

	rewritten, plain func() (*Binary, error)
	digest           func() (string, error)
}

// HasTests reports whether the package has test files. One that cannot be loaded may have.
func (p *Package) HasTests() bool { return p.main != nil || p.fault != nil }

// A builder is what the packages of one [Load] share.
type builder struct {
	*toolchain
	ctx     context.Context
	cores   chan struct{} // one is held to check or rewrite a package
	checker func() (overlay, error)
	warm    sync.Once // the first build, which compiles what all need
}

// Load lists the packages that go test's patterns match. When ctx ends, so do their builds.
func Load(ctx context.Context, s Settings, patterns []string) ([]*Package, error) {
	go cache.OwnBuild()
	t, err := findToolchain(ctx, s)
	if err != nil {
		return nil, err
	}
	b := &builder{toolchain: t, ctx: ctx, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	b.checker = sync.OnceValues(b.overlayChecker)
	roots, err := b.list(true, patterns)
	if err != nil {
		return nil, err
	}
	mains := map[string]*unit{}
	for _, u := range roots {
		if u.isTestMain() {
			mains[strings.TrimSuffix(u.ID, ".test")] = u
		}
	}
	var matched []*Package
	for _, u := range roots {
		if u.ForTest == "" && !u.isTestMain() {
			matched = append(matched, b.newPackage(u, mains[u.ID], patterns))
		}
	}
	slices.SortFunc(matched, func(p, q *Package) int { return strings.Compare(p.Path, q.Path) })
	return matched, nil
}

func (b *builder) newPackage(u, main *unit, patterns []string) *Package {
	p := &Package{Path: u.ID, Folder: u.Dir, Root: b.root(u), Patterns: []string{u.ID}, builder: b, main: main}
	p.rewritten, p.plain = sync.OnceValues(p.buildRewritten), sync.OnceValues(p.buildPlain)
	p.digest = sync.OnceValues(p.findDigest)
	if u.ID == listedFiles {
		p.Patterns = nil
		for _, file := range patterns {
			p.Patterns = append(p.Patterns, filepath.Join(u.Dir, filepath.Base(file)))
		}
	}
	if u.standard && main != nil {
		p.fault = errors.New("the tests of the standard library cannot be explored")
	} else if main == nil && len(u.Errors) > 0 {
		p.fault = u.Errors[0]
	}
	return p
}

// root returns a folder in which the go command sees the same modules as it does now.
func (b *builder) root(u *unit) string {
	if file := cmp.Or(b.file("GOWORK"), b.file("GOMOD")); file != "" {
		return filepath.Dir(file)
	}
	return u.Dir
}

// list loads the names of files and imports, and no more: most packages are never parsed.
func (b *builder) list(tests bool, patterns []string) ([]*unit, error) {
	roots, err := packages.Load(&packages.Config{
		Context: b.ctx, Dir: b.Dir, Tests: tests, BuildFlags: b.listFlags(), Env: slices.Concat(os.Environ(), b.Env, []string{"GOPACKAGESDRIVER=off"}),
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedEmbedFiles | packages.NeedImports | packages.NeedDeps |
			packages.NeedModule | packages.NeedForTest,
	}, patterns...)
	if err != nil {
		if _, complaint, ok := strings.Cut(err.Error(), "stderr: "); ok {
			err = errors.New(complaint)
		}
		return nil, fmt.Errorf("cannot list the packages: %w", err)
	}
	units := map[*packages.Package]*unit{}
	for p := range packages.Postorder(roots) {
		units[p] = b.newUnit(p, units)
	}
	var listed []*unit
	for _, p := range roots {
		listed = append(listed, units[p])
	}
	return listed, nil
}
