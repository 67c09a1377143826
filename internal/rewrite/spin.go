package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A loop is a for statement that may be a busy wait. It tells the model of each round, and
// each of its statements that has an effect beyond the round first says so.
type loop struct {
	*ast.ForStmt
	scope
	name     string // of its spin.Loop
	counters counters
}

// planSpin decides how a loop is to be marked, as the walk enters it.
func (f *file) planSpin(s *ast.ForStmt) {
	whole, ok := f.labelled()
	if !ok || !f.mayTakeSteps(s) {
		return
	}
	l := &loop{ForStmt: s, name: fmt.Sprint("_vss", f.positions.Offset(s.For))}
	l.scope = scope{f.job, s.Body, l.effectOfChange}
	l.counters = f.countersOf(s)
	always := l.ofNode(s.Cond) | l.ofNode(s.Post)
	if always&spin.Advances != 0 || l.alwaysAdvances() {
		return
	}
	boundary := l.relocks()
	if boundary >= 0 && slices.ContainsFunc(s.Body.List[:boundary], declares) {
		always |= spin.Doubts
	}
	round := fmt.Sprintf("%s.Round(%d)", l.name, always)
	switch {
	case boundary >= 0:
		f.precede(s.Body.List[boundary], round)
	case s.Cond != nil:
		f.afterChildren(s, func() { f.replaceNode(s.Cond, "%s == %s.True && (%s)", round, f.lang(), f.text(s.Cond)) })
	default:
		f.afterChildren(s, func() { f.prepend(s.Body, "%s", round) })
	}
	f.markEffects(l, s.Body.List)
	f.afterChildren(whole, func() {
		f.replaceNode(whole, "{ var %s %s.Loop; %s }", l.name, f.importAs(Root+"/lang/spin"), f.text(whole))
	})
}

// afterChildren has an edit made as the walk leaves a node, after the node's own.
func (f *file) afterChildren(n ast.Node, edit func()) {
	if f.spinEdits == nil {
		f.spinEdits = map[ast.Node][]func(){}
	}
	f.spinEdits[n] = append(f.spinEdits[n], edit)
}

// markSpin makes those edits.
func (f *file) markSpin(n ast.Node) {
	if _, ok := n.(ast.Stmt); !ok {
		return
	}
	for _, edit := range f.spinEdits[n] {
		edit()
	}
	for _, statement := range f.preceding[n] {
		f.replaceNode(n, "%s; %s", statement, f.text(n))
	}
}

// precede puts a statement before one of a list.
func (f *file) precede(s ast.Stmt, statement string) {
	if f.preceding == nil {
		f.preceding = map[ast.Node][]string{}
	}
	f.preceding[s] = append(f.preceding[s], statement)
}

// labelled returns the statement in hand with its labels. It reports false if a goto may jump to one, and so not into a block.
func (f *file) labelled() (whole ast.Node, ok bool) {
	depth := len(f.stack) - 1
	for {
		parent, isLabel := f.stack[depth-1].(*ast.LabeledStmt)
		if !isLabel {
			return f.stack[depth], true
		}
		if depth--; has(f.stack[1], func(b *ast.BranchStmt) bool { return b.Tok == token.GOTO && b.Label.Name == parent.Label.Name }) {
			return nil, false
		}
	}
}

// has reports whether some node of a type passes a test, at or under a root.
func has[N ast.Node](root ast.Node, test func(N) bool) bool {
	for n := range ast.Preorder(root) {
		if n, ok := n.(N); ok && test(n) {
			return true
		}
	}
	return false
}

func (f *file) mayTakeSteps(s *ast.ForStmt) bool {
	return has(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectStmt:
			return true
		case *ast.UnaryExpr:
			return n.Op == token.ARROW
		case *ast.CallExpr:
			function := f.info.Types[n.Fun]
			if function.IsBuiltin() && len(n.Args) == 1 {
				_, isChannel := core(f.info.TypeOf(n.Args[0])).(*types.Chan)
				return isChannel
			}
			return !function.IsBuiltin() && !function.IsType()
		}
		return false
	})
}

// alwaysAdvances reports whether no round can leave out a step towards the loop's end.
func (l *loop) alwaysAdvances() bool {
	return slices.ContainsFunc(l.Body.List, func(s ast.Stmt) bool { return lists(s) == nil && l.ofNode(s)&spin.Advances != 0 }) &&
		!has(l.Body, func(b *ast.BranchStmt) bool { return b.Tok == token.CONTINUE || b.Tok == token.GOTO })
}

// relocks finds the statement at which a loop that holds a lock takes it back, or
// returns -1. Its rounds must begin there, where it keeps no other thread waiting.
func (l *loop) relocks() int {
	released := false
	for i, s := range l.Body.List {
		switch name := l.calledBy(s); name {
		case "(*sync.Mutex).Unlock", "(*sync.RWMutex).Unlock", "(*sync.RWMutex).RUnlock", "(sync.Locker).Unlock":
			released = true
		case "(*sync.Mutex).Lock", "(*sync.RWMutex).Lock", "(*sync.RWMutex).RLock", "(sync.Locker).Lock":
			if !released {
				return -1
			}
			return i
		}
	}
	return -1
}

func declares(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.DEFINE
	case *ast.LabeledStmt:
		return declares(s.Stmt)
	}
	_, ok := s.(*ast.DeclStmt)
	return ok
}

// lists returns the lists of statements that are directly inside one.
func lists(s ast.Stmt) (inner [][]ast.Stmt) {
	eachPart(s, func(ast.Node) {}, func(list []ast.Stmt) { inner = append(inner, list) })
	return inner
}

// eachPart visits what a statement evaluates itself, and the lists of statements in it.
func eachPart(s ast.Stmt, own func(ast.Node), list func([]ast.Stmt)) {
	each := func(nodes ...ast.Node) {
		for _, n := range nodes {
			own(n)
		}
	}
	clauses := func(body *ast.BlockStmt) {
		for _, clause := range body.List {
			eachPart(clause, own, list)
		}
	}
	switch s := s.(type) {
	case nil:
	case *ast.LabeledStmt:
		eachPart(s.Stmt, own, list)
	case *ast.BlockStmt:
		list(s.List)
	case *ast.IfStmt:
		each(s.Init, s.Cond)
		list(s.Body.List)
		eachPart(s.Else, own, list)
	case *ast.ForStmt:
		each(s.Init, s.Cond, s.Post)
		list(s.Body.List)
	case *ast.RangeStmt:
		header := *s
		header.Body = &ast.BlockStmt{}
		own(&header)
		list(s.Body.List)
	case *ast.SwitchStmt:
		each(s.Init, s.Tag)
		clauses(s.Body)
	case *ast.TypeSwitchStmt:
		each(s.Init, s.Assign)
		clauses(s.Body)
	case *ast.SelectStmt:
		clauses(s.Body)
	case *ast.CaseClause:
		for _, e := range s.List {
			own(e)
		}
		list(s.Body)
	case *ast.CommClause:
		own(s.Comm)
		list(s.Body)
	default:
		own(s)
	}
}

func (f *file) markEffects(l *loop, list []ast.Stmt) {
	for _, s := range list {
		var effects spin.Effects
		eachPart(s, func(n ast.Node) { effects |= l.ofNode(n) }, func(inner []ast.Stmt) { f.markEffects(l, inner) })
		if effects&spin.Doubts != 0 && f.watchAssignment(l, s) {
			effects = l.ofExpressions(s.(*ast.AssignStmt).Rhs)
		}
		if effects != 0 {
			f.precede(s, fmt.Sprintf("%s.Effects |= %d", l.name, effects))
		}
	}
}

// watchAssignment has an assignment to the function's own variables tell whether it changes them, if it is one.
func (f *file) watchAssignment(l *loop, s ast.Stmt) bool {
	assignment, ok := s.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.ASSIGN || l.ofNode(s)&spin.Advances != 0 {
		return false
	}
	var before, after string
	for i, target := range assignment.Lhs {
		if l.ofTarget(target, s) == 0 {
			continue
		}
		name, _ := target.(*ast.Ident)
		if variable, ok := f.info.Uses[name].(*types.Var); !ok || !isWord(variable.Type()) || !f.isPrivate(variable) {
			return false
		}
		before += fmt.Sprintf("_vso%d := %s; ", i, name.Name)
		after += fmt.Sprintf("; if _vso%d != %s { %s.Effects |= %d }", i, name.Name, l.name, spin.Doubts)
	}
	if before != "" {
		f.afterChildren(s, func() { f.replaceNode(s, "{ %s%s%s }", before, f.text(s), after) })
	}
	return before != ""
}

// isWord reports whether values of a type that are equal cannot be told apart.
func isWord(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsBoolean|types.IsInteger|types.IsString) != 0
	case *types.Pointer, *types.Chan:
		return true
	}
	return false
}

// isPrivate reports whether only the statements of the function in hand can reach a variable.
func (f *file) isPrivate(v *types.Var) bool {
	for _, n := range slices.Backward(f.stack) {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			captures := func(literal *ast.FuncLit) bool { return literal != n && f.mentions(literal, v) }
			return encloses(n, v.Pos()) && !f.isAddressed(n, v) && !has(n, captures)
		}
	}
	return false
}

func encloses(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

func (j *job) mentions(n ast.Node, object types.Object) bool {
	return has(n, func(name *ast.Ident) bool { return j.TypesInfo.Uses[name] == object })
}

// isAddressed reports whether a pointer may be made to a variable that has no parts.
func (j *job) isAddressed(root ast.Node, v *types.Var) bool {
	is := func(e ast.Expr) bool {
		name, _ := ast.Unparen(e).(*ast.Ident)
		return j.TypesInfo.Uses[name] == v
	}
	_, isPointer := v.Type().Underlying().(*types.Pointer)
	return has(root, func(e *ast.UnaryExpr) bool { return e.Op == token.AND && is(e.X) }) ||
		!isPointer && has(root, func(e *ast.SelectorExpr) bool { return is(e.X) })
}
