package atomic

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// exports has the type of each exported function and method, and the layout of each exported type.
func exports(p *types.Package) map[string]any {
	found, unqualified := map[string]any{}, func(*types.Package) string { return "" }
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		named, isType := object.Type().(*types.Named)
		switch {
		case !object.Exported():
		case !isType:
			found[name] = types.TypeString(object.Type(), unqualified)
		default:
			var layout []int64
			for _, architecture := range []string{"amd64", "386"} {
				sizes := types.SizesFor("gc", architecture)
				layout = append(layout, sizes.Sizeof(named.Underlying()), sizes.Alignof(named.Underlying()))
			}
			found[name] = [4]int64(layout)
			for method := range named.Methods() {
				if method.Exported() {
					found[name+"."+method.Name()] = types.TypeString(method.Type(), unqualified)
				}
			}
		}
	}
	return found
}

func TestExportsAreTheOriginals(t *testing.T) {
	positions := token.NewFileSet()
	paths, _ := filepath.Glob("*.go")
	var files []*ast.File
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(positions, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	imports := importer.Default()
	original, err := imports.Import("sync/atomic")
	if err != nil {
		t.Fatal(err)
	}
	// The checker's own packages cannot be imported here, and nothing exported needs them.
	config := types.Config{Importer: imports, IgnoreFuncBodies: true, Error: func(error) {}}
	standIn, _ := config.Check("atomic", positions, files, nil)
	got, want := exports(standIn), exports(original)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		if got[name] != want[name] {
			t.Errorf("%s is %v, and in the original %v", name, got[name], want[name])
		}
	}
}
