package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// goStatement evaluates the function and its arguments where the statement stands, and leaves the call to the new thread.
func (f *file) goStatement(s *ast.GoStmt) {
	call := s.Call
	var statements, variables, values []string
	flush := func() {
		if len(values) > 0 {
			statements = append(statements, strings.Join(variables, ", ")+" := "+strings.Join(values, ", ")+"; ")
		}
		variables, values = nil, nil
	}
	for i, operand := range append([]ast.Expr{call.Fun}, call.Args...) {
		if f.isFixed(operand) {
			continue
		}
		names, value := []string{fmt.Sprint("_vsa", i)}, f.placed(operand)
		if results, ok := f.info.TypeOf(operand).(*types.Tuple); ok {
			flush()
			for n := 1; n < results.Len(); n++ {
				names = append(names, fmt.Sprint("_vsa", i+n))
			}
		} else if f.takesTypeFromContext(operand) {
			value = f.typeName(f.info.TypeOf(operand)) + "(" + value + ")"
		}
		variables, values = append(variables, names...), append(values, value)
		f.replaceNode(operand, "%s", strings.Join(names, ", "))
	}
	flush()
	body := "func() { " + f.placed(call) + " }"
	if literal, ok := call.Fun.(*ast.FuncLit); ok && literal.Type.Params.NumFields()+literal.Type.Results.NumFields() == 0 {
		body = f.placed(literal)
	}
	f.replaceNode(s, "{ %s%s%s.Go(%q, %s) }", strings.Join(statements, ""), f.at(s.Go), f.lang(), f.threadName(s), body)
}

// threadName is the function's, or else tells the line of the statement.
func (f *file) threadName(s *ast.GoStmt) string {
	if name := nameOf(s.Call.Fun); name != nil {
		return name.Name
	}
	return fmt.Sprint("go@", f.positions.Position(s.Go).Line)
}

// takesTypeFromContext reports whether an expression is untyped, as a comparison and 1<<n are.
func (f *file) takesTypeFromContext(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident, *ast.SelectorExpr:
		constant, ok := f.info.Uses[nameOf(e)].(*types.Const)
		return ok && strings.HasPrefix(constant.Type().String(), "untyped ")
	case *ast.UnaryExpr:
		return e.Op != token.AND && e.Op != token.ARROW && f.takesTypeFromContext(e.X)
	case *ast.BinaryExpr:
		return isComparison(e.Op) || f.takesTypeFromContext(e.X) && (e.Op == token.SHL || e.Op == token.SHR || f.takesTypeFromContext(e.Y))
	}
	return false
}
