package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// core returns the type under a type; or under all that a type parameter allows, if they are of one kind.
func core(t types.Type) types.Type {
	parameter, ok := types.Unalias(t).(*types.TypeParam)
	if t == nil {
		return nil
	} else if !ok {
		return t.Underlying()
	}
	terms := termsOf(parameter.Constraint())
	if len(terms) == 0 {
		return nil
	}
	found := terms[0]
	for _, term := range terms[1:] {
		a, _ := found.(*types.Chan)
		switch b, _ := term.(*types.Chan); {
		case types.Identical(found, term):
		case a == nil || b == nil || !types.Identical(a.Elem(), b.Elem()):
			return nil
		case a.Dir() == types.SendRecv:
			found = b
		}
	}
	return found
}

// mayBeChannel reports whether a type is a parameter that allows a channel.
func mayBeChannel(t types.Type) bool {
	parameter, ok := types.Unalias(t).(*types.TypeParam)
	return ok && slices.ContainsFunc(termsOf(parameter.Constraint()), func(term types.Type) bool {
		_, isChannel := term.(*types.Chan)
		return isChannel
	})
}

func termsOf(t types.Type) (terms []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if allowed := termsOf(embedded); terms == nil {
				terms = allowed
			} else if allowed != nil {
				terms = slices.DeleteFunc(terms, func(term types.Type) bool {
					return !slices.ContainsFunc(allowed, func(other types.Type) bool { return types.Identical(term, other) })
				})
			}
		}
	case *types.Union:
		for term := range t.Terms() {
			terms = append(terms, termsOf(term.Type())...)
		}
	default:
		terms = append(terms, t)
	}
	return terms
}

// typeName returns a type as this file can write it.
func (f *file) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == f.Types {
			return ""
		}
		return f.importAs(p.Path())
	})
}

// nameOf returns the last name of x, p.x or x[T], or nil.
func nameOf(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return nameOf(e.X)
	case *ast.IndexListExpr:
		return nameOf(e.X)
	}
	return nil
}

// isFixed reports whether it makes no difference when an expression is evaluated.
func (f *file) isFixed(e ast.Expr) bool {
	if _, isLiteral := ast.Unparen(e).(*ast.FuncLit); isLiteral {
		return true
	}
	if selector, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && f.isC(selector.X) {
		return f.isCalled(e)
	}
	function, isFunction := f.info.Uses[nameOf(e)].(*types.Func)
	value := f.info.Types[e]
	return value.Value != nil || value.IsNil() || value.IsBuiltin() || isFunction && function.Signature().Recv() == nil
}

func (f *file) isC(e ast.Expr) bool {
	name, _ := e.(*ast.Ident)
	imported, ok := f.info.Uses[name].(*types.PkgName)
	return ok && imported.Imported().Path() == "C"
}

// isCalled reports whether an expression is the function of the go statement in hand.
func (f *file) isCalled(e ast.Expr) bool {
	s, ok := f.stack[len(f.stack)-1].(*ast.GoStmt)
	return ok && s.Call.Fun == e
}

// isPath reports whether an expression can be evaluated twice, since it only selects and indexes.
func isPath(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	case *ast.SelectorExpr:
		return isPath(e.X)
	case *ast.StarExpr:
		return isPath(e.X)
	case *ast.IndexExpr:
		return isPath(e.X) && isPath(e.Index)
	}
	return false
}

// isAssigned reports whether the expression at a depth of the stack is the target of an assignment.
func (f *file) isAssigned(depth int) bool {
	e, _ := f.stack[depth].(ast.Expr)
	switch parent := f.stack[depth-1].(type) {
	case *ast.ParenExpr:
		return f.isAssigned(depth - 1)
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, e)
	case *ast.IncDecStmt:
		return true
	case *ast.RangeStmt:
		return e == parent.Key || e == parent.Value
	}
	return false
}

func isBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && name.Name == "_"
}

func isComparison(operator token.Token) bool { return operator.Precedence() == token.EQL.Precedence() }
