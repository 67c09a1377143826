package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A scope works out what code may change, other than the variables that
// are declared in a round or a call, and other than by steps, which the model sees.
type scope struct {
	*job
	own ast.Node
	// change tells what it means that a statement assigns to something that lasts.
	change func(target ast.Expr, s ast.Node) spin.Effects
}

// ofNode returns the effects of all under a node, which may be nil.
func (s scope) ofNode(root ast.Node) (effects spin.Effects) {
	if root == nil {
		return 0
	}
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			effects |= s.ofCall(n)
		case *ast.IncDecStmt:
			effects |= s.ofTarget(n.X, n)
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				effects |= s.ofTarget(target, n)
			}
		case *ast.RangeStmt:
			effects |= s.ofRange(n)
		case *ast.DeferStmt:
			if _, isRound := s.own.(*ast.BlockStmt); isRound {
				effects |= spin.Doubts
			}
		case *ast.GoStmt:
			effects |= spin.Doubts
		case *ast.BranchStmt:
			if n.Tok == token.GOTO { // which may jump past a mark
				effects |= spin.Doubts
			}
		}
		return true
	})
	return effects
}

func (s scope) ofExpressions(list []ast.Expr) (effects spin.Effects) {
	for _, e := range list {
		effects |= s.ofNode(e)
	}
	return effects
}

func (s scope) ofRange(r *ast.RangeStmt) (effects spin.Effects) {
	switch core(s.TypesInfo.TypeOf(r.X)).(type) {
	case *types.Signature, nil:
		return spin.Doubts
	}
	for _, target := range []ast.Expr{r.Key, r.Value} {
		if target != nil {
			effects |= s.ofTarget(target, r)
		}
	}
	return effects
}

func (s scope) ofTarget(target ast.Expr, statement ast.Node) spin.Effects {
	if s.owns(target) {
		return 0
	}
	return s.change(target, statement)
}

// owns reports whether an expression is one of the scope's variables, or lies inside one.
func (s scope) owns(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		object := s.TypesInfo.ObjectOf(e)
		return object == nil || e.Name == "_" || encloses(s.own, object.Pos()) && object.Pkg() == s.Types
	case *ast.SelectorExpr:
		selection := s.TypesInfo.Selections[e]
		return selection != nil && !selection.Indirect() && s.owns(e.X)
	case *ast.IndexExpr:
		_, isArray := core(s.TypesInfo.TypeOf(e.X)).(*types.Array)
		return isArray && s.owns(e.X)
	}
	return false
}

var harmlessBuiltins = []string{"cap", "close", "complex", "imag", "len", "make", "max", "min", "new", "panic", "real", "Add", "Alignof", "Offsetof", "Sizeof"}

func (s scope) ofCall(call *ast.CallExpr) spin.Effects {
	if s.TypesInfo.Types[call.Fun].IsType() {
		return 0
	}
	if literal, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
		return s.ofBody(literal, literal.Body)
	}
	switch callee := s.TypesInfo.Uses[nameOf(call.Fun)].(type) {
	case *types.Builtin:
		if slices.Contains(harmlessBuiltins, callee.Name()) {
			return 0
		}
	case *types.Func:
		return s.ofFunction(callee.Origin())
	}
	return spin.Doubts
}

func (j *job) ofBody(function ast.Node, body *ast.BlockStmt) spin.Effects {
	return scope{j, function, func(ast.Expr, ast.Node) spin.Effects { return spin.Doubts }}.ofNode(body)
}

// harmless has the beginnings of the full names of other packages' functions that change nothing but by steps.
var harmless = []string{
	"sync/atomic.", "(*sync/atomic.", "(*go.uber.org/atomic.", "(*sync.Mutex).", "(*sync.RWMutex).", "(*sync.Map).Load",
	"runtime.Gosched", "time.Sleep", "(time.Duration).", "(time.Time).Is", "(time.Time).Equal", "(time.Time).Before", "(time.Time).After",
	"math.", "math/bits.", "strings.Has", "bytes.Equal", "(*container/list.List).Len", "(*container/list.List).Front", "(*bytes.Buffer).Len",
}

// trusted has those that change nothing unless the context is of the user's own type.
var trusted = []string{"(context.Context).Done", "(context.Context).Err", "context.Cause"}

func (j *job) ofFunction(function *types.Func) spin.Effects {
	switch name := function.FullName(); {
	case slices.Contains(trusted, name):
		return spin.Trusts
	case slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		return 0
	case function.Pkg() != j.Types:
		return spin.Doubts
	}
	if j.effects == nil {
		j.effects = map[*types.Func]spin.Effects{}
	}
	effects, known := j.effects[function]
	if !known {
		effects, j.effects[function] = spin.Doubts, spin.Doubts // as it stays for a recursive call
		if declaration := j.declarationOf(function); declaration != nil && declaration.Body != nil {
			effects = j.ofBody(declaration, declaration.Body)
		}
		if effects&spin.Doubts != 0 {
			effects = spin.Doubts // whichever function of a cycle was asked about first
		}
		j.effects[function] = effects
	}
	return effects
}

func (j *job) declarationOf(function *types.Func) *ast.FuncDecl {
	for _, syntax := range j.Syntax {
		if !encloses(syntax, function.Pos()) {
			continue
		}
		for _, declaration := range syntax.Decls {
			if declaration, ok := declaration.(*ast.FuncDecl); ok && declaration.Name.Pos() == function.Pos() {
				return declaration
			}
		}
	}
	return nil
}

// calledBy returns the full name of the function whose call is a statement, or "".
func (j *job) calledBy(s ast.Stmt) string {
	if statement, ok := s.(*ast.ExprStmt); ok {
		if call, ok := ast.Unparen(statement.X).(*ast.CallExpr); ok {
			if function, ok := j.TypesInfo.Uses[nameOf(call.Fun)].(*types.Func); ok {
				return function.FullName()
			}
		}
	}
	return ""
}
