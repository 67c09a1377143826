package tomldoc

import (
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A place is where a key or an element is first written.
type place struct {
	line, offset int
	below        map[string]*place // by key or index
	tables       int               // so far, if it is an array of tables
}

type locator struct {
	ends    []int // the offset of each line's end
	crowded *place
}

// locate finds each key and element as far as the document is valid, and a table that has too many keys.
func locate(text []byte) (root, crowded *place) {
	var l locator
	for offset, c := range text {
		if c == '\n' {
			l.ends = append(l.ends, offset)
		}
	}
	var parser unstable.Parser
	parser.Reset(text)
	root = &place{line: 1}
	for table := root; parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			l.visit(table, node)
		} else {
			table = l.follow(root, node)
		}
	}
	return root, l.crowded
}

// enter returns a place below another. If the parser has no range for its node, it shares the other's line.
func (l *locator) enter(p *place, key string, node *unstable.Node) *place {
	if p.below == nil {
		p.below = map[string]*place{}
	}
	if p.below[key] == nil {
		offset := p.offset
		if node.Raw.Length > 0 {
			offset = int(node.Raw.Offset)
		}
		before, _ := slices.BinarySearch(l.ends, offset)
		p.below[key] = &place{line: before + 1, offset: offset}
	}
	return p.below[key]
}

// follow goes down a dotted key, and into the latest table of each array of tables.
func (l *locator) follow(p *place, node *unstable.Node) *place {
	for keys := node.Key(); keys.Next(); {
		if len(p.below) >= mostKeys && p.below[string(keys.Node().Data)] == nil {
			l.crowded = p
		}
		if p = l.enter(p, string(keys.Node().Data), keys.Node()); keys.IsLast() && node.Kind == unstable.ArrayTable {
			p.tables++
		}
		if p.tables > 0 {
			p = l.enter(p, strconv.Itoa(p.tables-1), keys.Node())
		}
	}
	return p
}

func (l *locator) visit(p *place, node *unstable.Node) {
	if node.Kind == unstable.KeyValue {
		p, node = l.follow(p, node), node.Value()
	}
	for i, children := 0, node.Children(); children.Next(); i++ {
		if node.Kind == unstable.Array {
			l.visit(l.enter(p, strconv.Itoa(i), children.Node()), children.Node())
		} else {
			l.visit(p, children.Node())
		}
	}
}

// at returns the place of a key or an index, or else an empty one on the same line.
func (p *place) at(key string) *place {
	if found := p.below[key]; found != nil {
		return found
	}
	return &place{line: p.line, offset: p.offset}
}
