package rewrite

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/types"
	"go/version"
	"path"
	"slices"
	"strconv"
)

// importAs returns the name by which the file knows a further package.
func (f *file) importAs(importPath string) string {
	name := identifier("import", importPath)
	if isUnder(importPath, Root) {
		name = "_vs_" + path.Base(importPath)
	}
	if spec := fmt.Sprintf("%s %q", name, importPath); !slices.Contains(f.imports, spec) {
		f.imports = append(f.imports, spec)
	}
	return name
}

func (f *file) lang() string { return f.importAs(Root + "/lang") }
func (f *file) hook() string { return f.importAs(Root + "/hook") }

// standIn replaces the name of a function that has a stand-in.
func (f *file) standIn(name *ast.Ident) {
	object := f.info.Uses[name]
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return
	}
	switch from := object.Pkg().Path(); {
	case standIns[from] == nil:
	case slices.Contains(standIns[from], name.Name):
		f.replaceNode(f.stack[f.qualified()], "%s.%s", f.importAs(Root+"/standin/"+from), name.Name)
	default:
		f.needed[from] = true
	}
}

// qualified returns where in the stack the name in hand is, with its package's if it has that.
func (f *file) qualified() int {
	depth := len(f.stack) - 1
	if selector, ok := f.stack[depth-1].(*ast.SelectorExpr); ok && selector.Sel == f.stack[depth] {
		return depth - 1
	}
	return depth
}

func (f *file) swapImports() {
	for _, spec := range f.syntax.Imports {
		from, _ := strconv.Unquote(spec.Path.Value)
		if to, ok := swapped[from]; ok {
			f.replaceNode(spec.Path, "%q", Root+"/standin/"+to)
		} else if standIns[from] != nil && !f.needed[from] {
			f.replaceNode(spec, "_ %q", from)
		}
	}
}

// oldest is the first version of the language in which the rewritten code compiles. Its loops still share their variables.
const oldest = "go1.21"

func (f *file) isBefore(v string) bool {
	own := f.info.FileVersions[f.syntax]
	return own != "" && version.Compare(own, v) < 0
}

// allowGenerics raises an old file's version. Its own constraint has been met, or it would not be here.
func (f *file) allowGenerics() {
	if !f.isBefore(oldest) {
		return
	}
	f.header = "//go:build " + oldest + "\n\n//line :1:1\n"
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < f.syntax.Package && constraint.IsGoBuild(comment.Text) {
				f.replaceNode(comment, "//")
			}
		}
	}
}

// takeOverTestMain hands TestMain to package testing, which calls it in every execution.
func (f *file) takeOverTestMain() {
	for _, declaration := range f.syntax.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Name.Name != "TestMain" || function.Recv != nil || !isTest(f.path) {
			continue
		}
		if p := f.info.Defs[function.Name].(*types.Func).Signature().Params(); p.Len() == 1 && p.At(0).Type().String() == "*testing.M" {
			f.replaceNode(function.Name, "_vs_TestMain")
			f.declare("func init() { %s.VscheckMain = _vs_TestMain }", f.importAs("testing"))
		}
	}
}
