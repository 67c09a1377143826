package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// named returns the arguments for a channel: itself, and what traces call it.
func (f *file) named(channel ast.Expr) string {
	return fmt.Sprintf("%s, %.40q", f.placed(channel), types.ExprString(channel))
}

func (f *file) send(s *ast.SendStmt) {
	if !f.selected[s] {
		f.replaceNode(s, "%s.To(%s).%sSend(%s)", f.lang(), f.named(s.Chan), f.at(s.Arrow), f.placed(s.Value))
	}
}

func (f *file) receive(e *ast.UnaryExpr) {
	if e.Op != token.ARROW || f.selected[e] {
		return
	}
	function := "Receive"
	if results, ok := f.info.TypeOf(e).(*types.Tuple); ok {
		function = "ReceiveOK"
		if kind := results.At(1).Type(); kind != kind.Underlying() && kind.Underlying() == types.Typ[types.Bool] {
			function = "ReceiveAs[" + f.typeName(kind) + "]"
		}
	}
	f.replaceNode(e, "%s.%s(%s)", f.lang(), function, f.named(e.X))
}

// builtinCall rewrites close and len. It leaves the argument in its place, for a go statement to take.
func (f *file) builtinCall(call *ast.CallExpr) {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if _, ok := f.info.Uses[name].(*types.Builtin); !ok || len(call.Args) != 1 {
		return
	}
	kind := f.info.TypeOf(call.Args[0])
	channel, isChannel := core(kind).(*types.Chan)
	function := map[string]string{"close": "Close", "len": "Len"}[name.Name]
	switch {
	case function == "":
		return
	case mayBeChannel(kind):
		function += "Any"
	case name.Name == "close":
	case !isChannel:
		return
	case channel.Dir() == types.SendOnly:
		function = "LenOfSender"
	}
	f.replaceNode(call.Fun, "%s.%s", f.lang(), function)
	f.replace(call.Args[0].End(), call.End(), ", %.40q)", types.ExprString(call.Args[0]))
}

// operationOf returns a case's send statement or receive expression.
func operationOf(clause *ast.CommClause) ast.Node {
	switch s := clause.Comm.(type) {
	case *ast.ExprStmt:
		return ast.Unparen(s.X)
	case *ast.AssignStmt:
		return ast.Unparen(s.Rhs[0])
	}
	return clause.Comm
}

// selectStatement makes a switch, in which labels and breaks mean the same. It always has
// a default, so that it ends a function where the select did.
func (f *file) selectStatement(s *ast.SelectStmt) {
	clauses := s.Body.List
	if len(clauses) == 0 {
		f.replaceNode(s, "for { %s.Select(%[1]s.True) }", f.lang())
		return
	}
	waits := true
	for _, clause := range clauses {
		waits = waits && clause.(*ast.CommClause).Comm != nil
	}
	var variables, operands, cases []string
	for i, statement := range clauses {
		clause := statement.(*ast.CommClause)
		heading, variable := fmt.Sprintf("case %d:", len(cases)), fmt.Sprint("_vsc", len(cases))
		if waits && i == len(clauses)-1 {
			heading = "default:"
		}
		switch operation := operationOf(clause).(type) {
		case nil:
			continue
		case *ast.SendStmt:
			operands = append(operands, fmt.Sprintf("%s.To(%s).Case(%s)", f.lang(), f.named(operation.Chan), f.placed(operation.Value)))
			cases = append(cases, "&"+variable)
		case *ast.UnaryExpr:
			operands = append(operands, fmt.Sprintf("%s.From(%s)", f.lang(), f.named(operation.X)))
			cases = append(cases, "&"+variable+".Case")
		}
		if assignment, ok := clause.Comm.(*ast.AssignStmt); ok {
			heading += " " + f.assign(assignment.Lhs, assignment.Tok, variable+".Received()", variable+".OK == "+f.lang()+".True") + ";"
		}
		variables = append(variables, variable)
		f.replace(clause.Case, clause.Colon+1, "%s", heading)
	}
	declaration := ""
	if len(cases) > 0 {
		declaration = strings.Join(variables, ", ") + " := " + strings.Join(operands, ", ") + ";"
	}
	waiting := f.lang() + ".True"
	if !waits {
		waiting = "!" + waiting
	}
	f.replace(s.Select, s.Body.Lbrace, "switch %s %s%s.Select(%s, %s) ", declaration, f.at(s.Select), f.lang(), waiting, strings.Join(cases, ", "))
}

// assign returns the statement that gives each target its value. Any further values are left out.
func (f *file) assign(targets []ast.Expr, operator token.Token, values ...string) string {
	var texts []string
	for _, target := range targets {
		texts = append(texts, f.placed(target))
	}
	return fmt.Sprintf("%s %s %s", strings.Join(texts, ", "), operator, strings.Join(values[:len(targets)], ", "))
}
