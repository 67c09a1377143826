package gobuild

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/vscheck/vscheck/internal/cache"
	"github.com/vscheck/vscheck/internal/rewrite"
)

// A unit is a package as it is compiled: one with its test files is another than the one without.
type unit struct {
	*packages.Package
	b        *builder
	standard bool
	imports  map[string]*unit // by the path in the source

	key     func() (string, error)  // covers its files, and those of all that it imports
	checked func() (*result, error) // parses it
	types   func() ([]byte, error)  // as export data
	changes func() (overlay, error)
}

// A result is what checking a unit yields.
type result struct {
	types []byte
	files map[string][]byte // if it is [rewrite.Rewritten]
}

func (b *builder) newUnit(p *packages.Package, known map[*packages.Package]*unit) *unit {
	u := &unit{Package: p, b: b, imports: map[string]*unit{}}
	_, u.standard = within(b.standard(""), p.Dir)
	for path, imported := range p.Imports {
		if known[imported] != nil { // or else it closes a cycle
			u.imports[path] = known[imported]
		}
	}
	u.key, u.checked = sync.OnceValues(u.identify), sync.OnceValues(u.check)
	u.types, u.changes = sync.OnceValues(u.findTypes), sync.OnceValues(u.findChanges)
	return u
}

func (u *unit) isTestMain() bool {
	return u.Name == "main" && strings.HasSuffix(u.ID, ".test") && len(u.GoFiles) == 1 && filepath.Dir(u.GoFiles[0]) != u.Dir
}

// closure returns the units and all that they import, each after its imports.
func closure(roots ...*unit) (all []*unit) {
	seen := map[*unit]bool{}
	var visit func(*unit)
	visit = func(u *unit) {
		if !seen[u] {
			seen[u] = true
			for _, path := range slices.Sorted(maps.Keys(u.imports)) {
				visit(u.imports[path])
			}
			all = append(all, u)
		}
	}
	for _, u := range roots {
		visit(u)
	}
	return all
}

func (u *unit) treatment() rewrite.Treatment {
	if u.isTestMain() || u.standard && u.PkgPath == "testing" || u.PkgPath == vsPath {
		return rewrite.Untouched
	}
	return rewrite.TreatmentOf(u.PkgPath, u.likeStandard())
}

// likeStandard includes vscheck's own packages, which a harness imports. They are not rewritten either.
func (u *unit) likeStandard() bool {
	own, isOwn := strings.CutPrefix(u.PkgPath, ownModule+"/")
	return u.standard || isOwn && !strings.HasPrefix(own, "examples/")
}

// language returns the version of Go that the unit is written in, or "" for the toolchain's.
func (u *unit) language() string {
	if u.Module == nil {
		return ""
	}
	return "go" + cmp.Or(u.Module.GoVersion, "1.16")
}

func (u *unit) identify() (string, error) {
	if len(u.Errors) > 0 {
		return "", u.Errors[0]
	}
	parts := []string{u.b.env["GOVERSION"], u.b.env["GOARCH"], u.PkgPath, u.language()}
	for _, file := range u.files() {
		state, err := u.stateOf(file)
		if err != nil {
			return "", err
		}
		parts = append(parts, file, state)
	}
	for _, path := range slices.Sorted(maps.Keys(u.imports)) {
		key, err := u.imports[path].key()
		if err != nil {
			return "", err
		}
		parts = append(parts, path, key)
	}
	return hash(parts...), nil
}

// stateOf goes by the contents of a file that is there to be edited, and by the size and time of any other.
func (u *unit) stateOf(file string) (string, error) {
	if _, downloaded := within(u.b.env["GOMODCACHE"], file); !u.standard && !downloaded {
		return cache.HashFile(file)
	}
	info, err := os.Stat(file)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano()), nil
}

func (u *unit) findTypes() ([]byte, error) {
	key, err := u.key()
	if err != nil {
		return nil, err
	}
	dir, err := typesShelf.Entry(hash(key, runtime.Version()), func(dir string) error {
		checked, err := u.checked()
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, "types"), checked.types, 0o666)
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "types"))
}

// findChanges returns the files of the unit that a rewritten build has in place of the real ones.
func (u *unit) findChanges() (overlay, error) {
	treatment := u.treatment()
	if treatment == rewrite.Untouched {
		return u.disarmed()
	}
	key, err := u.key()
	if err != nil {
		return nil, err
	}
	return storedOverlay(key, func() (map[string][]byte, error) {
		if treatment == rewrite.Patched {
			defer u.b.occupy()()
			files, err := rewrite.Package(u.Package, u.likeStandard())
			return u.withOwnPaths(files), cmp.Or(err, u.unchanged())
		}
		checked, err := u.checked()
		if err != nil {
			return nil, err
		}
		return u.withOwnPaths(checked.files), nil
	})
}

func (b *builder) occupy() (release func()) {
	b.cores <- struct{}{}
	return func() { <-b.cores }
}

// check finds the unit's types, and rewrites it if that needs them. It sees its
// imports through their export data, so it shares nothing with another check.
func (u *unit) check() (*result, error) {
	if err := each(slices.Collect(maps.Values(u.imports)), func(imported *unit) error {
		if imported.PkgPath == "unsafe" {
			return nil
		}
		_, err := imported.types()
		return err
	}); err != nil {
		return nil, err
	}
	defer u.b.occupy()()
	if err := u.b.ctx.Err(); err != nil {
		return nil, err
	}
	p, whole := *u.Package, u.treatment() == rewrite.Rewritten
	p.Fset, p.CompiledGoFiles, p.TypesSizes = token.NewFileSet(), p.GoFiles, types.SizesFor("gc", u.b.env["GOARCH"])
	if err := errors.Join(parse(&p, whole), u.readImports(&p)); err != nil {
		return nil, err
	}
	if err := u.checkTypes(&p, whole); err != nil {
		return nil, err
	}
	var exported strings.Builder
	if err := gcexportdata.Write(&exported, p.Fset, p.Types); err != nil {
		return nil, fmt.Errorf("cannot keep the types of %s: %w", p.PkgPath, err)
	}
	r, err := &result{types: []byte(exported.String())}, error(nil)
	if whole {
		if r.files, err = rewrite.Package(&p, u.standard); err == nil {
			err = u.unchanged()
		}
	}
	return r, err
}

// unchanged keeps what was made from a file that has just been edited from being cached under the old key.
func (u *unit) unchanged() error {
	before, _ := u.key()
	if now, _ := u.identify(); now != before {
		return fmt.Errorf("%s has changed while it was being built: run the command again", u.PkgPath)
	}
	return nil
}

func parse(p *packages.Package, withComments bool) error {
	mode := parser.SkipObjectResolution
	if withComments {
		mode |= parser.ParseComments
	}
	for _, path := range p.GoFiles {
		file, err := parser.ParseFile(p.Fset, path, nil, mode)
		if err != nil {
			return err
		}
		p.Syntax = append(p.Syntax, file)
	}
	return nil
}

func (u *unit) readImports(p *packages.Package) error {
	p.Imports = map[string]*packages.Package{}
	known := map[string]*types.Package{}
	for path, imported := range u.imports {
		q := *imported.Package
		if q.Types = types.Unsafe; path != "unsafe" {
			data, err := imported.types()
			if err == nil {
				q.Types, err = gcexportdata.Read(strings.NewReader(string(data)), p.Fset, known, q.PkgPath)
			}
			if err != nil {
				return err
			}
		}
		p.Imports[path] = &q
	}
	return nil
}

type importer map[string]*packages.Package

func (i importer) Import(path string) (*types.Package, error) {
	if p := i[path]; p != nil {
		return p.Types, nil
	}
	return nil, fmt.Errorf("the go command does not list %s", path)
}

// checkTypes does not run cgo. What comes from C has no type, so where that is
// in reach the compiler is left to find the errors.
func (u *unit) checkTypes(p *packages.Package, withBodies bool) error {
	config := types.Config{
		Importer: importer(p.Imports), Sizes: p.TypesSizes, GoVersion: u.language(),
		IgnoreFuncBodies: !withBodies, FakeImportC: true, Error: func(error) {},
	}
	p.TypesInfo = &types.Info{}
	if withBodies {
		p.TypesInfo = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
			FileVersions: map[*ast.File]string{},
		}
	}
	var err error
	p.Types, err = config.Check(p.PkgPath, p.Fset, p.Syntax, p.TypesInfo)
	if err != nil && withBodies && !u.standard && !slices.ContainsFunc(closure(u), (*unit).usesC) {
		return err
	}
	return nil
}

func (u *unit) usesC() bool {
	return !u.standard && slices.ContainsFunc(u.GoFiles, func(path string) bool {
		file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		return file != nil && slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	})
}

// each calls f for all units at once, and returns the error of the first that has one.
func each(units []*unit, f func(*unit) error) error {
	errs := make([]error, len(units))
	var calls sync.WaitGroup
	for i, u := range units {
		calls.Go(func() { errs[i] = f(u) })
	}
	calls.Wait()
	return cmp.Or(errs...)
}
