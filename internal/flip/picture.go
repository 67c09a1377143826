package flip

import (
	"bufio"
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/viz"
)

// The picture's measures, in pixels.
const (
	glyphWidth = 9
	textHeight = 18
	rowHeight  = textHeight + 8 + 4 // a stripe for each bit, and a gap
	leftMargin = 80
	topMargin  = 104
)

const wrapColumn = 120

// A row is a line, or a part of a long one.
type row struct {
	label    string
	from, to int
}

type picture struct {
	*Result
	w      *bufio.Writer
	layout layout
	cell   int // the width of a byte
}

// WriteSVG draws the file by lines. Each byte has the colour of its worst bit, and under it a stripe for each bit.
func (r *Result) WriteSVG(w io.Writer) error {
	p := picture{r, bufio.NewWriter(w), newLayout(r.Content), glyphWidth}
	if p.layout.binary {
		p.cell = 3 * glyphWidth
	}
	rows := p.rows()
	widest := slices.MaxFunc(rows, func(a, b row) int { return cmp.Compare(a.to-a.from, b.to-b.from) })
	width, height := max(960, leftMargin+p.cell*(widest.to-widest.from)+20), topMargin+rowHeight*len(rows)+16
	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="monospace" font-size="14">`+"\n", width, height)
	p.printf(`<rect width="100%%" height="100%%" fill="white"/>` + "\n")
	p.heading()
	for i, row := range rows {
		p.printf(`<g transform="translate(%d %d)">`, leftMargin, topMargin+i*rowHeight)
		p.row(row)
		p.printf("</g>\n")
	}
	p.printf("</svg>\n")
	return p.w.Flush()
}

func (p picture) printf(format string, args ...any) { fmt.Fprintf(p.w, format, args...) }

func escaped(text string) string { return html.EscapeString(viz.Printable(text)) }

func (p picture) rows() (rows []row) {
	for line, from := range p.layout.starts {
		label, end := fmt.Sprint(line+1), p.layout.end(line)
		if p.layout.binary {
			label = fmt.Sprintf("%#x", from)
		}
		for ; from < end; from, label = from+wrapColumn, "" {
			rows = append(rows, row{label, from, min(end, from+wrapColumn)})
		}
	}
	return rows
}

func (p picture) heading() {
	title := fmt.Sprintf("%s under %s: %s", p.Path, p.Name, count(p.Counts.Total(), "bit"))
	if p.Stopped != "" {
		title += "; incomplete: " + p.Stopped
	}
	p.printf(`<g font-family="sans-serif"><text x="16" y="26" font-size="17" font-weight="bold">%s</text>`+"\n", escaped(title))
	for i, l := range p.legend() {
		x, n := 16+155*i, *p.Counts.of(l.letter)
		p.printf(`<rect x="%d" y="40" width="16" height="30" fill="%s" stroke="#555"/>`, x, l.fill)
		p.printf(`<text x="%d" y="52">%s</text><text x="%[1]d" y="69" font-size="12">%[3]s (%s)</text>`+"\n", x+22, l.name, number(n), escaped(share(n, p.Counts.Total())))
	}
	p.printf(`<text x="16" y="91" font-size="12" fill="#555">A byte has the colour of its worst bit. The stripes under it are its bits, from 7 at the top to 0.</text></g>` + "\n")
}

func (p picture) row(r row) {
	p.printf(`<text x="-10" y="14" text-anchor="end" fill="#777" font-size="12">%s</text>`, r.label)
	shapes := map[byte][]byte{}
	// band draws each run of equal letters as one rectangle.
	band := func(y, height int, letter func(at int) byte) {
		for from, to := r.from, r.from; from < r.to; from = to {
			l := letter(from)
			for to < r.to && letter(to) == l {
				to++
			}
			shapes[l] = fmt.Appendf(shapes[l], "M%d %dh%dv%dh-%[3]dz", (from-r.from)*p.cell, y, (to-from)*p.cell, height)
		}
	}
	worst := func(at int) byte { return worstOf(p.Bits[8*at : 8*at+8]).letter }
	band(0, textHeight-1, worst)
	for bit := range 8 {
		band(textHeight+7-bit, 1, func(at int) byte { return p.Bits[8*at+bit] })
	}
	for _, l := range looks {
		if shape := shapes[l.letter]; shape != nil {
			p.printf(`<path fill="%s" shape-rendering="crispEdges" d="%s"/>`, l.fill, shape)
		}
	}
	// Dangerous bytes are also white and bold, so that they do not rest on colour alone.
	for from, to := r.from, r.from; from < r.to; from = to {
		dangerous, style := worst(from) == Vulnerability, ""
		var text strings.Builder
		for ; to < r.to && (worst(to) == Vulnerability) == dangerous; to++ {
			text.WriteString(p.glyph(p.Content[to]))
		}
		if dangerous {
			style = ` fill="white" font-weight="bold"`
		}
		x := (from - r.from) * p.cell
		if p.layout.binary {
			x += glyphWidth / 2
		}
		p.printf(`<text x="%d" y="13" textLength="%d"%s>%s</text>`, x, (to-from)*p.cell, style, html.EscapeString(text.String()))
	}
}

const unbreakableSpace = "\u00a0" // which no viewer collapses

// glyph gives each byte the same width, so a byte that is not printable ASCII is a dot.
func (p picture) glyph(b byte) string {
	switch {
	case p.layout.binary:
		return fmt.Sprintf("%02x%s", b, unbreakableSpace)
	case b == ' ':
		return unbreakableSpace
	case b == '\n':
		return "¶"
	case b == '\t':
		return "»"
	case b < ' ' || b > '~':
		return "·"
	}
	return string(rune(b))
}
