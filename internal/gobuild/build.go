package gobuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/vscheck/vscheck/internal/cache"
)

// Unoptimised keeps the variables and lines of the main modules.
const Unoptimised = "-gcflags=work=-N -l"

// A Binary holds the tests of one package.
type Binary struct {
	Path   string
	folder string
	env    []string
}

// Command starts the binary as go test would.
func (b *Binary) Command(ctx context.Context, args ...string) *exec.Cmd {
	cache.Use(filepath.Dir(b.Path))
	cmd := exec.CommandContext(ctx, b.Path, args...)
	cmd.Dir = b.folder
	cmd.Env = append(cmd.Environ(), b.env...)
	return cmd
}

// Rewritten returns the binary whose tests run on the model.
func (p *Package) Rewritten() (*Binary, error) { return p.rewritten() }

// Plain returns the binary that go test would build, for the tests that are harnesses.
func (p *Package) Plain() (*Binary, error) { return p.plain() }

// Debuggable is [Package.Rewritten] or [Package.Plain] for a debugger.
func (p *Package) Debuggable(rewritten bool) (*Binary, error) { return p.build(rewritten, Unoptimised) }

func (p *Package) buildRewritten() (*Binary, error) { return p.build(true, p.builder.quickLink()...) }

func (p *Package) buildPlain() (*Binary, error) {
	b := p.builder
	if !b.Race {
		return p.build(false, b.quickLink()...)
	}
	// The detector sees nothing of a harness, and without it other files may be chosen.
	again, err := p.withoutRace()
	if err != nil {
		return nil, err
	}
	return again.Plain()
}

func (p *Package) withoutRace() (*Package, error) {
	b := p.builder
	again, err := Load(b.ctx, Settings{Dir: p.Root, Tags: b.Tags, Env: b.Env}, p.Patterns)
	if err != nil || len(again) != 1 {
		return nil, cmp.Or(err, fmt.Errorf("%s is gone", p.Path))
	}
	return again[0], nil
}

// key identifies the sources of the package's tests, and of all that they import, with their paths.
func (p *Package) key() (string, error) {
	if fault, ok := errors.AsType[packages.Error](p.fault); ok {
		return "", p.blame(fault)
	} else if p.main == nil || p.fault != nil {
		return "", cmp.Or(p.fault, fmt.Errorf("%s has no test files", p.Path))
	}
	key, err := p.main.key()
	if err != nil {
		return "", p.blame(err)
	}
	return key, nil
}

func (p *Package) build(rewritten bool, flags ...string) (*Binary, error) {
	b, binary := p.builder, &Binary{folder: p.Folder}
	if b.Race {
		flags = append(flags, raceFlags...)
	}
	key, err := p.binaryKey(rewritten, flags)
	if err != nil {
		return nil, err
	}
	const name = "test.exe"
	dir, err := testsShelf.Entry(key, func(dir string) (err error) {
		if !rewritten {
			err = p.compilePlain(filepath.Join(dir, name), flags)
		} else if err = p.compileRewritten(filepath.Join(dir, name), flags); err != nil {
			err = p.blame(err)
		}
		return cmp.Or(err, each(closure(p.main), (*unit).unchanged))
	})
	if binary.Path = filepath.Join(dir, name); b.Race {
		binary.env = raceEnvironment(dir)
	}
	return binary, cmp.Or(context.Cause(b.ctx), err)
}

func (p *Package) binaryKey(rewritten bool, flags []string) (string, error) {
	b := p.builder
	digest, err := p.key()
	if err != nil {
		return "", err
	}
	parts := slices.Concat([]string{digest, fmt.Sprint(b.env)}, b.listFlags(), flags)
	if settings, err := os.ReadFile(b.moduleFile()); err == nil { // for its godebug lines
		parts = append(parts, string(settings))
	}
	build, err := cache.OwnBuild()
	if err != nil {
		return "", err
	}
	parts = append(parts, build)
	// Each edit makes another version.
	return hash(p.Folder, fmt.Sprint(rewritten, b.listFlags(), flags)) + "-" + hash(parts...), nil
}

func (p *Package) compileRewritten(binary string, flags []string) error {
	b, units := p.builder, closure(p.main)
	// The checker's comes first, so that the standard packages that both need are then in the cache.
	checker, err := b.checker()
	if err != nil {
		return err
	}
	files, err := changesOf(units)
	if err != nil {
		return err
	}
	maps.Copy(files, checker)
	if b.Race {
		changes, err := b.overlayRace(checker)
		if err != nil {
			return err
		}
		maps.Copy(files, changes)
	}
	return p.compileWith(files, binary, flags)
}

func (p *Package) compileWith(files overlay, binary string, flags []string) error {
	b, units := p.builder, closure(p.main)
	scratch, err := os.MkdirTemp(filepath.Dir(binary), "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "overlay.json")
	cmd := b.compile(b.ctx, binary, append(flags, "-overlay="+index), p.patternsWith(files))
	if err := errors.Join(b.relinkToolchain(files, cmd), b.relinkModules(files, units, scratch)); err != nil {
		return err
	}
	if err := writeJSON(index, struct{ Replace overlay }{files}); err != nil {
		return err
	}
	// Builds that began together would each compile the standard library.
	first := false
	b.warm.Do(func() { first = true; _, err = run(cmd) })
	if !first {
		_, err = run(cmd)
	}
	return err
}

// patternsWith adds the rewriter's new files to a package that is given as a list of files.
func (p *Package) patternsWith(files overlay) []string {
	patterns := slices.Clone(p.Patterns)
	for path := range files {
		if p.Path == listedFiles && filepath.Dir(path) == p.Folder && !slices.Contains(patterns, path) {
			patterns = append(patterns, path)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// blame returns the go command's own words if the package does not build as it is, and otherwise owns up.
func (p *Package) blame(err error) error {
	b := p.builder
	if _, plain := run(b.compile(b.ctx, os.DevNull, b.quickLink(), p.Patterns)); plain != nil {
		return cmp.Or(context.Cause(b.ctx), plain)
	}
	return fmt.Errorf("go test builds %s, but vscheck cannot:\n%w", p.Path, err)
}
