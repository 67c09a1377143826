package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// counters sorts the variables that a loop changes by what depends on them.
type counters struct {
	backOffs variables // only for how long it pauses
	tallies  variables // that, and what comes after it
	bounds   variables // whether it ends
}

type variables map[types.Object]bool

func (l *loop) effectOfChange(target ast.Expr, s ast.Node) spin.Effects {
	object := l.TypesInfo.ObjectOf(nameOf(target))
	_, isName := ast.Unparen(target).(*ast.Ident)
	switch {
	case isName && l.counters.backOffs[object]:
		return 0
	case isName && l.counters.tallies[object]:
		return spin.Tallies
	case l.counters.bounds[object] && l.isUpdate(s, object):
		return spin.Advances
	}
	return spin.Doubts
}

// isUpdate reports whether a statement works a variable's new value out from its old one.
func (j *job) isUpdate(s ast.Node, object types.Object) bool {
	switch s := s.(type) {
	case *ast.IncDecStmt:
		return true
	case *ast.AssignStmt:
		return s.Tok != token.ASSIGN || slices.ContainsFunc(s.Rhs, func(e ast.Expr) bool { return j.mentions(e, object) })
	}
	return false
}

func (f *file) countersOf(s *ast.ForStmt) counters {
	c, outermost := counters{tallies: variables{}, bounds: variables{}}, f.stack[1]
	for n := range ast.Preorder(s) {
		switch n := n.(type) {
		case *ast.IncDecStmt:
			f.addCounter(c.tallies, n.X)
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				f.addCounter(c.tallies, target)
			}
		case *ast.IfStmt:
			if mayLeave(n) {
				f.addMentioned(c.bounds, n.Cond)
			}
		case *ast.SwitchStmt:
			if mayLeave(n) {
				eachPart(n, func(part ast.Node) { f.addMentioned(c.bounds, part) }, func([]ast.Stmt) {})
			}
		}
	}
	f.addMentioned(c.bounds, s.Cond)
	f.keepPauses(c.tallies, s.Cond, s.Post, s.Body)
	maps.DeleteFunc(c.tallies, func(object types.Object, _ bool) bool { return f.isAddressed(outermost, object.(*types.Var)) })
	c.backOffs = maps.Clone(c.tallies)
	maps.DeleteFunc(c.backOffs, func(object types.Object, _ bool) bool { return object.(*types.Var).Kind() == types.ResultVar })
	f.keepPauses(c.backOffs, outermost)
	return c
}

func (f *file) addCounter(set variables, target ast.Expr) {
	name, _ := ast.Unparen(target).(*ast.Ident)
	v, ok := f.info.ObjectOf(name).(*types.Var)
	if !ok || v.Pkg() != f.Types || !encloses(f.stack[1], v.Pos()) || v.Kind() == types.PackageVar {
		return
	}
	if basic, ok := v.Type().Underlying().(*types.Basic); ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 {
		set[v] = true
	}
}

func (f *file) addMentioned(set variables, root ast.Node) {
	if root == nil {
		return
	}
	for n := range ast.Preorder(root) {
		if name, ok := n.(*ast.Ident); ok && f.info.Uses[name] != nil {
			set[f.info.Uses[name]] = true
		}
	}
}

// mayLeave reports whether a statement looks as if it could end the loop around it.
func mayLeave(s ast.Stmt) bool {
	return has(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BranchStmt:
			return n.Tok == token.BREAK || n.Label != nil
		case *ast.CallExpr:
			name := nameOf(n.Fun)
			return name != nil && slices.ContainsFunc([]string{"panic", "Panic", "Fatal", "Fail", "Skip", "Exit", "Goexit"},
				func(prefix string) bool { return strings.HasPrefix(name.Name, prefix) })
		}
		return false
	})
}

// keepPauses takes out of a set each variable that is used under the roots for more than to pause, or to set another of the set.
func (f *file) keepPauses(set variables, roots ...ast.Node) {
	for size := 0; size != len(set); {
		size = len(set)
		for _, root := range roots {
			if root == nil {
				continue
			}
			ast.Inspect(root, func(n ast.Node) bool {
				if name, ok := n.(*ast.Ident); ok {
					delete(set, f.info.Uses[name])
				}
				s, ok := n.(ast.Stmt)
				return !ok || !f.isPause(s, set)
			})
		}
	}
}

// isPause reports whether a statement only yields, sleeps and sets variables of a set, and is sure to end.
func (f *file) isPause(s ast.Stmt, set variables) bool {
	inSet := func(e ast.Expr) bool {
		name, _ := ast.Unparen(e).(*ast.Ident)
		return isBlank(e) || set[f.info.ObjectOf(name)]
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return true
	case *ast.ExprStmt:
		name := f.calledBy(s)
		return name == "runtime.Gosched" || name == "time.Sleep" && f.isArithmetic(ast.Unparen(s.X).(*ast.CallExpr).Args...)
	case *ast.IncDecStmt:
		return inSet(s.X)
	case *ast.AssignStmt:
		return !slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return !inSet(e) }) && f.isArithmetic(s.Rhs...) &&
			(s.Tok != token.QUO_ASSIGN && s.Tok != token.REM_ASSIGN || f.isFixed(s.Rhs[0]))
	case *ast.BlockStmt:
		return !slices.ContainsFunc(s.List, func(inner ast.Stmt) bool { return !f.isPause(inner, set) })
	case *ast.IfStmt:
		return f.isPause(s.Init, set) && f.isArithmetic(s.Cond) && f.isPause(s.Body, set) && f.isPause(s.Else, set)
	case *ast.ForStmt:
		return s.Cond != nil && s.Post != nil && f.isPause(s.Init, set) && f.isArithmetic(s.Cond) && f.isPause(s.Post, set) && f.isPause(s.Body, set)
	case *ast.RangeStmt:
		_, overNumbers := core(f.info.TypeOf(s.X)).(*types.Basic)
		return overNumbers && s.Tok != token.ASSIGN && f.isArithmetic(s.X) && f.isPause(s.Body, set)
	case *ast.SwitchStmt:
		return f.isPause(s.Init, set) && (s.Tag == nil || f.isArithmetic(s.Tag)) && f.isPause(s.Body, set)
	case *ast.CaseClause:
		return f.isArithmetic(s.List...) && f.isPause(&ast.BlockStmt{List: s.Body}, set)
	}
	return false
}

// isArithmetic reports whether expressions take no step and change nothing, and no number makes them panic.
func (f *file) isArithmetic(list ...ast.Expr) bool {
	return !slices.ContainsFunc(list, func(e ast.Expr) bool {
		return has(e, func(e ast.Expr) bool {
			switch e := e.(type) {
			case *ast.Ident, *ast.BasicLit, *ast.ParenExpr, *ast.SelectorExpr:
				return false
			case *ast.UnaryExpr:
				return e.Op == token.ARROW || e.Op == token.AND
			case *ast.BinaryExpr:
				return (e.Op == token.QUO || e.Op == token.REM) && !f.isFixed(e.Y)
			case *ast.CallExpr:
				builtin, _ := f.info.Uses[nameOf(e.Fun)].(*types.Builtin)
				return !f.info.Types[e.Fun].IsType() && (builtin == nil || builtin.Name() != "min" && builtin.Name() != "max")
			}
			return true
		})
	})
}
