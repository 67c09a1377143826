package standin

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Any test file must compile against our package testing. The two cannot be linked into one binary, so their sources are compared.
func TestTestingHasGosAPI(t *testing.T) {
	real, err := build.Import("testing", "", 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := build.ImportDir("testing", 0)
	if err != nil {
		t.Fatal(err)
	}
	want, got := exports(t, real), exports(t, ours)
	want["MainStart"] = strings.Replace(want["MainStart"], "testDeps", "any", 1)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Go's against ours:\n%s", diff)
	}
}

// exports returns the type of each exported function, method and field.
func exports(t *testing.T, p *build.Package) map[string]string {
	files, positions := []*ast.File{}, token.NewFileSet()
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	docs, err := doc.NewFromFiles(positions, files, "testing", doc.AllMethods)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	addFunctions := func(prefix string, functions []*doc.Func) {
		for _, f := range functions {
			found[prefix+f.Name] = spell(f.Decl.Type)
		}
	}
	addFunctions("", docs.Funcs)
	for _, named := range docs.Types {
		found[named.Name] = "type"
		addFunctions("", named.Funcs)
		addFunctions(named.Name+".", named.Methods)
		ast.Inspect(named.Decl, func(n ast.Node) bool {
			field, isField := n.(*ast.Field)
			if isField {
				for _, name := range field.Names {
					found[named.Name+"."+name.Name] = spell(field.Type)
				}
			}
			return !isField
		})
	}
	return found
}

// spell leaves out the names of parameters.
func spell(e ast.Expr) string {
	f, ok := e.(*ast.FuncType)
	if !ok {
		return types.ExprString(e)
	}
	text := "func"
	for _, list := range []*ast.FieldList{f.Params, f.Results} {
		if text += " |"; list != nil {
			for _, field := range list.List {
				text += strings.Repeat(" "+spell(field.Type), max(1, len(field.Names)))
			}
		}
	}
	return text
}
