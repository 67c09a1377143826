package flip

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/viz"
)

// A layout divides a file into lines.
type layout struct {
	content []byte
	binary  bool
	starts  []int // of the lines
}

const binaryLine = 16 // bytes

func newLayout(content []byte) layout {
	l := layout{content: content, binary: isBinary(content)}
	for at := range content {
		if l.binary && at%binaryLine == 0 || !l.binary && (at == 0 || content[at-1] == '\n') {
			l.starts = append(l.starts, at)
		}
	}
	return l
}

// isBinary allows a text a few bytes of another encoding.
func isBinary(content []byte) bool {
	odd := 0
	for _, r := range string(content) {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			odd++
		}
	}
	return bytes.IndexByte(content, 0) >= 0 || 10*odd > len(content)
}

// lineOf returns the index of the line that has this byte.
func (l layout) lineOf(offset int) int {
	next, _ := slices.BinarySearch(l.starts, offset+1)
	return next - 1
}

// end is the offset after a line, and after its newline.
func (l layout) end(line int) int {
	if line+1 < len(l.starts) {
		return l.starts[line+1]
	}
	return len(l.content)
}

// An excerpt is a byte's line, safe to print. The change begins after lead.
type excerpt struct{ lead, before, after string }

// excerpt shows at most reach bytes on either side of a bit. A flipped newline joins two lines, so both are shown.
func (l layout) excerpt(bit, reach int) excerpt {
	at := bit / 8
	from, to := l.starts[l.lineOf(at)], l.end(l.lineOf(at))
	head, tail, show := "", "", func(data []byte) string { return viz.Printable(string(data)) }
	if l.binary {
		show = func(data []byte) string { return fmt.Sprintf("% x", data) }
	} else {
		if l.content[at] == '\n' {
			to = l.end(l.lineOf(at) + 1)
		}
		if to > at+1 && l.content[to-1] == '\n' {
			to--
		}
		if at-from > reach {
			head, from = "...", at-reach
		}
		if to-at > reach {
			tail, to = "...", at+reach
		}
	}
	flipped := slices.Clone(l.content[from:to])
	flipped[at-from] ^= 1 << (bit % 8)
	e := excerpt{before: head + show(l.content[from:to]) + tail, after: head + show(flipped) + tail}
	if e.lead = head + show(l.content[from:at]); l.binary && at > from {
		e.lead += " "
	}
	// The byte may be part of a character, which changes as a whole.
	for !strings.HasPrefix(e.before, e.lead) && at > from {
		at--
		e.lead = head + show(l.content[from:at])
	}
	return e
}

func (l layout) danger(bit int, finding scheduler.Finding) Danger {
	const reach = 200
	line, e := l.lineOf(bit/8), l.excerpt(bit, reach)
	return Danger{Byte: bit / 8, Bit: bit % 8, Line: line + 1, Column: bit/8 - l.starts[line] + 1, Before: e.before, After: e.after, Finding: finding}
}
