package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// An editor changes a file's text, from the innermost parts outwards.
type editor struct {
	positions *token.File
	source    []byte
	edits     []edit // in order, and disjoint
	header    string
	trailer   strings.Builder
}

type edit struct {
	from, to token.Pos
	text     string
}

// within returns the range of the edits that lie between two positions.
func (e *editor) within(from, to token.Pos) (first, end int) {
	startsAt := func(x edit, at token.Pos) int { return int(x.from - at) }
	first, _ = slices.BinarySearchFunc(e.edits, from, startsAt)
	end, _ = slices.BinarySearchFunc(e.edits, to, startsAt)
	return first, end
}

// between returns the text between two positions, as it now is.
func (e *editor) between(from, to token.Pos) string {
	var text strings.Builder
	first, end := e.within(from, to)
	for _, x := range e.edits[first:end] {
		text.Write(e.source[e.positions.Offset(from):e.positions.Offset(x.from)])
		text.WriteString(x.text)
		from = x.to
	}
	text.Write(e.source[e.positions.Offset(from):e.positions.Offset(to)])
	return text.String()
}

func (e *editor) text(n ast.Node) string { return e.between(n.Pos(), n.End()) }

// placed returns a node's text, fit to stand on another line.
func (e *editor) placed(n ast.Node) string { return e.at(n.Pos()) + e.text(n) }

// at is the directive that puts what follows at a position.
func (e *editor) at(pos token.Pos) string {
	p := e.positions.Position(pos)
	return fmt.Sprintf("/*line :%d:%d*/", p.Line, max(p.Column, 1))
}

// replace puts new text in place of a range and the edits in it. What follows keeps its line.
func (e *editor) replace(from, to token.Pos, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.Contains(text, "\n") || strings.Contains(text, "/*line ") || e.positions.Line(from) != e.positions.Line(to) {
		text += e.at(to)
	}
	first, end := e.within(from, to)
	e.edits = slices.Replace(e.edits, first, end, edit{from, to, text})
}

func (e *editor) replaceNode(n ast.Node, format string, args ...any) {
	e.replace(n.Pos(), n.End(), format, args...)
}

// insertAfter adds text after a token, and after what was added to it before.
func (e *editor) insertAfter(from, to token.Pos, text string) {
	e.replace(from, to, "%s%s", e.between(from, to), text)
}

// prepend puts statements at the beginning of a block, before those that were put there earlier.
func (e *editor) prepend(block *ast.BlockStmt, format string, args ...any) {
	brace := block.Lbrace
	e.replace(brace, brace+1, "{ %s; %s", fmt.Sprintf(format, args...), e.between(brace, brace+1)[1:])
}

// declare adds a declaration at the end of the file.
func (e *editor) declare(format string, args ...any) {
	fmt.Fprintf(&e.trailer, "\n"+format+"\n", args...)
}

func (e *editor) changed() bool { return len(e.edits) > 0 || e.trailer.Len() > 0 }

func (e *editor) result() []byte {
	start := token.Pos(e.positions.Base())
	text := e.between(start, start+token.Pos(len(e.source)))
	return []byte(e.header + strings.TrimPrefix(text, "\uFEFF") + e.trailer.String())
}
