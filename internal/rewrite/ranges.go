package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// rangeStatement makes a loop of three clauses, if the range is over a channel or a map.
func (f *file) rangeStatement(s *ast.RangeStmt) {
	targets := slices.DeleteFunc([]ast.Expr{s.Key, s.Value}, func(e ast.Expr) bool { return e == nil })
	blind := !slices.ContainsFunc(targets, func(e ast.Expr) bool { return !isBlank(e) })
	var begin string
	switch core(f.info.TypeOf(s.X)).(type) {
	case *types.Chan:
		begin = "RangeChannel(" + f.named(s.X) + ")"
	case *types.Map:
		if blind {
			return
		}
		begin = "RangeMap(" + f.placed(s.X) + ")"
	default:
		return
	}
	variables, operator := "_vsr", s.Tok
	if !blind && operator == token.DEFINE && f.isBefore("go1.22") {
		names := []string{"_", "_"}
		for i, target := range targets {
			names[i] = f.text(target)
		}
		variables, begin, operator = "_vsr, "+names[0]+", "+names[1], begin+".Range()", token.ASSIGN
	}
	if !blind {
		// The body may declare the same names again.
		brace := s.Body.Lbrace
		f.replace(brace, brace+1, "{ %s; %s", f.assign(targets, operator, "_vsr.Key()", "_vsr.Value()"), f.between(brace, brace+1))
		f.insertAfter(s.Body.Rbrace, s.Body.Rbrace+1, "}")
	}
	f.replace(s.For, s.Body.Lbrace, "for %s := %s.%s; %s_vsr.Next(); ", variables, f.lang(), begin, f.at(s.For))
}

// mapStore notes the insertion of a key that is ranged over in that order.
func (f *file) mapStore(e *ast.IndexExpr) {
	if !f.isAssigned(len(f.stack)-1) || !f.goesByInsertion(f.info.TypeOf(e.X), e.Index) {
		return
	}
	m := f.lang() + ".Nil"
	if isPath(e.X) {
		m = f.text(e.X)
	}
	f.replaceNode(e.Index, "%s.Key(%s, %s)", f.lang(), m, f.placed(e.Index))
}

func (f *file) mapLiteral(literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && f.goesByInsertion(f.info.TypeOf(literal), pair.Key) {
			text := f.text(pair.Key)
			if key, ok := pair.Key.(*ast.CompositeLit); ok && key.Type == nil {
				written, ok := literal.Type.(*ast.MapType)
				if !ok {
					continue // its type may have no name here
				}
				if text = f.text(written.Key) + text; text[0] == '*' {
					text = "&" + text[1:]
				}
			}
			f.replaceNode(pair.Key, "%s.Key(%[1]s.Nil, %s)", f.lang(), text)
		}
	}
}

func (f *file) goesByInsertion(container types.Type, key ast.Expr) bool {
	m, ok := core(container).(*types.Map)
	return ok && mayHoldAddress(m.Key()) && !f.isFixed(key) && !f.takesTypeFromContext(key)
}

// mayHoldAddress is [lang.MayHoldAddress]. A type parameter has an interface under it.
func mayHoldAddress(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer || t.Kind() == types.Uintptr
	case *types.Array:
		return mayHoldAddress(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return mayHoldAddress(field.Type()) })
	}
	return true
}
