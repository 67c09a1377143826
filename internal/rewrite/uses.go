package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A package starts afresh only after an execution that may have changed its variables. Each function
// that could, or that could get hold of what they point to, says so as it begins.

func (f *file) noteUse(name *ast.Ident) {
	variable, ok := f.info.Uses[name].(*types.Var)
	if !ok || !f.resets || variable.Pkg() == nil || variable.Parent() != variable.Pkg().Scope() || f.onlyLooks(f.qualified()) {
		return
	}
	path := variable.Pkg().Path()
	for _, n := range slices.Backward(f.stack) {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			f.used[n] = appendNew(f.used[n], path)
			return
		}
	}
	f.added.joined = appendNew(f.added.joined, path)
}

// borrow has a variable put back after the execution, if it is set here and its package may not start afresh.
func (f *file) borrow(name *ast.Ident) {
	variable, ok := f.info.Uses[name].(*types.Var)
	if !ok || !f.resets || variable.Pkg() == nil || variable.Pkg() == f.Types || variable.Parent() != variable.Pkg().Scope() {
		return
	}
	path, depth := variable.Pkg().Path(), f.qualified()
	host, _, _ := strings.Cut(path, "/")
	unary, _ := f.stack[depth-1].(*ast.UnaryExpr)
	if !strings.Contains(host, ".") && !policyOf(path, true).resets && (f.isAssigned(depth) || unary != nil && unary.Op == token.AND) {
		f.replaceNode(f.stack[depth], "(*%s.Borrow(&%s))", f.lang(), f.text(f.stack[depth]))
	}
}

func (f *file) announceUses(function ast.Node, body *ast.BlockStmt) {
	for _, path := range f.used[function] {
		variable := identifier("use", fmt.Sprint(path, isTest(f.path)))
		f.added.declareFirst("lang", fmt.Sprintf("var %s = _vs_lang.Use{Path: %q}", variable, path))
		f.prepend(body, "%s.Note()", variable)
	}
}

// onlyLooks reports whether the variable, or the part of one, at a depth of the stack is only read,
// and for nothing through which it could be changed.
func (f *file) onlyLooks(depth int) bool {
	e := f.stack[depth].(ast.Expr)
	kind := f.info.TypeOf(e)
	if kind == nil || f.isAssigned(depth) {
		return false
	}
	switch parent := f.stack[depth-1].(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return f.onlyLooks(depth - 1)
	case *ast.IndexExpr:
		if parent.X == e {
			return f.onlyLooks(depth - 1)
		}
	case *ast.SelectorExpr:
		selection := f.info.Selections[parent]
		if selection == nil || selection.Kind() == types.FieldVal {
			return f.onlyLooks(depth - 1)
		}
		_, byAddress := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
		return isImmutable(kind) || !byAddress && isInert(kind)
	case *ast.UnaryExpr:
		return parent.Op != token.AND && isInert(kind)
	case *ast.SliceExpr:
		_, isBasic := kind.Underlying().(*types.Basic)
		return isBasic
	case *ast.BinaryExpr:
		return true
	case *ast.CallExpr:
		if builtin, ok := f.info.Uses[nameOf(parent.Fun)].(*types.Builtin); ok && (builtin.Name() == "len" || builtin.Name() == "cap") {
			_, isChannel := core(kind).(*types.Chan)
			return !isChannel
		}
	case *ast.RangeStmt:
		switch container := kind.Underlying().(type) {
		case *types.Slice:
			return isInert(container.Elem())
		case *types.Map:
			return isInert(container.Key()) && isInert(container.Elem())
		}
	}
	return isInert(kind)
}

// isInert reports whether nothing can be changed through a copy of a value of this type.
func isInert(t types.Type) bool {
	if isImmutable(t) {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer && t.Kind() != types.Invalid
	case *types.Array:
		return isInert(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return !isInert(field.Type()) })
	}
	return false
}

// isImmutable knows the references whose targets do not change.
func isImmutable(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Named, *types.Pointer:
		return slices.Contains([]string{"error", "*regexp.Regexp", "reflect.Type", "*time.Location"}, t.String())
	}
	return false
}
