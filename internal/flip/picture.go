package flip

import (
	"bufio"
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

// The picture's measures, in pixels.
const (
	glyphWidth = 9
	textHeight = 18
	rowHeight  = textHeight + 8 + 4 // a stripe for each bit, and a gap
	leftMargin = 80
	topMargin  = 104

	overviewHeight = 64
)

const wrapColumn = 120

// A file of more rows than this gets an overview, and its stretches that show nothing are folded.
const mostPlainRows = 48

// A row is a line, or a part of a long one.
type row struct {
	label    string
	from, to int
	folded   bool // it stands for several rows whose bits all have no effect, or were all not run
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
	width, top, long := max(960, leftMargin+p.cell*(widest.to-widest.from)+20), topMargin, len(rows) > mostPlainRows
	if long {
		rows, top = p.fold(rows), top+overviewHeight
	}
	height := top + rowHeight*len(rows) + 16
	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="monospace" font-size="14">`+"\n", width, height)
	p.printf(`<rect width="100%%" height="100%%" fill="white"/>` + "\n")
	if p.heading(); long {
		p.overview(width - leftMargin - 20)
	}
	for i, row := range rows {
		p.printf(`<g transform="translate(%d %d)">`, leftMargin, top+i*rowHeight)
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
			rows = append(rows, row{label: label, from: from, to: min(end, from+wrapColumn)})
		}
	}
	return rows
}

func (p picture) fold(rows []row) (kept []row) {
	const fewest = 3
	for len(rows) > 0 {
		letter := p.Bits[8*rows[0].from:][:1]
		idle := slices.IndexFunc(rows, func(r row) bool { return strings.Trim(p.Bits[8*r.from:8*r.to], letter) != "" })
		if idle < 0 {
			idle = len(rows)
		}
		if idle < fewest || letter[0] != NoEffect && letter[0] != Unrun {
			kept, rows = append(kept, rows[0]), rows[1:]
		} else {
			kept, rows = append(kept, row{from: rows[0].from, to: rows[idle-1].to, folded: true}), rows[idle:]
		}
	}
	return kept
}

func (p picture) worst(from, to int) look { return worstOf(p.Bits[8*from : 8*to]) }

// overview draws the whole file as one bar, in which a single dangerous bit is still two pixels wide.
func (p picture) overview(width int) {
	const step, height = 2, 28
	p.printf(`<g transform="translate(%d %d)" font-size="12" fill="#777" shape-rendering="crispEdges">`, leftMargin, topMargin)
	cells := width / step
	fill := func(cell int) string {
		from := cell * p.Size / cells
		return p.worst(from, max(from+1, (cell+1)*p.Size/cells)).fill
	}
	for from, to := 0, 0; from < cells; from = to {
		for to < cells && fill(to) == fill(from) {
			to++
		}
		p.printf(`<rect x="%d" width="%d" height="%d" fill="%s"/>`, from*step, (to-from)*step, height, fill(from))
	}
	p.printf(`<text x="-10" y="%d" text-anchor="end">byte</text>`, height+16)
	for i, anchor := range []string{"start", "middle", "middle", "middle", "end"} {
		p.printf(`<text x="%d" y="%d" text-anchor="%s">%s</text>`, i*cells*step/4, height+16, anchor, prose.Number(i*p.Size/4))
	}
	p.printf("</g>\n")
}

func (p picture) heading() {
	title := fmt.Sprintf("%s under %s: %s", p.Path, p.Name, prose.Count(p.Counts.Total(), "bit"))
	if p.Stopped != "" {
		title += "; incomplete: " + p.Stopped
	}
	p.printf(`<g font-family="sans-serif"><text x="16" y="26" font-size="17" font-weight="bold">%s</text>`+"\n", escaped(title))
	for i, l := range p.legend() {
		x, n := 16+155*i, *p.Counts.of(l.letter)
		p.printf(`<rect x="%d" y="40" width="16" height="30" fill="%s" stroke="#555"/>`, x, l.fill)
		p.printf(`<text x="%d" y="52">%s</text><text x="%[1]d" y="69" font-size="12">%[3]s (%s)</text>`+"\n", x+22, l.name, prose.Number(n), escaped(share(n, p.Counts.Total())))
	}
	p.printf(`<text x="16" y="91" font-size="12" fill="#555">A byte has the colour of its worst bit. The stripes under it are its bits, from 7 at the top to 0.</text></g>` + "\n")
}

func (p picture) row(r row) {
	if r.folded {
		p.printf(`<text y="16" fill="#777" font-size="12" font-style="italic">%s: %s</text>`, prose.Count(r.to-r.from, "byte"), p.worst(r.from, r.to).name)
		return
	}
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
	worst := func(at int) byte { return p.worst(at, at+1).letter }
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
