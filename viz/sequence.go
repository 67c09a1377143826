package viz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emicklei/dot"

	"github.com/vscheck/vscheck/scheduler"
)

// What a chart holds: the last rows of a trace, as far back as these allow, and some blocked threads.
const chartRows, chartLanes, chartWaits = 300, 24, 12

// The measures of a chart, in points unless they say otherwise.
const (
	chartColumns = 44 // of text in a box
	chartPadding = 8  // around that text
	chartRowGap  = 5
	chartGutter  = 40 // between lanes
	chartHeading = 40 // rows, after which the lanes are named again
)

// A chart is laid out here, and Graphviz only draws it: its own layouts let
// lanes drift. Each row has a height to itself, and y runs downwards.
type chart struct {
	graph *dot.Graph
	trace *scheduler.Trace
	lanes []lane
	y     int // where the next row begins
}

type lane struct {
	thread   string // an ID
	x, width int    // its centre, and the width of its boxes
	last     dot.Node
}

// A chartBox is a row as it is drawn.
type chartBox struct {
	node    dot.Node
	lane, y int // y is its centre
}

// Sequence returns a finding's trace in Graphviz's language, with a lane for
// each thread, and arrows from a step to those that waited for it.
func Sequence(f scheduler.Finding) string {
	rows := chartPart(f.Trace, fold(f.Trace.Steps))
	entries := append(entriesOf(f.Trace, rows), entriesAtEnd(f, chartWaits)...)
	arrows := arrowsOf(f.Trace, rows, entries)
	c := chart{graph: newGraph(cause(f), history(f)), trace: f.Trace}
	c.graph.Attr("layout", "nop2")
	c.placeLanes(entries)
	boxes := make([]chartBox, len(entries))
	for i, e := range entries {
		if i == 0 || i%chartHeading == 0 && len(entries)-i > chartHeading/4 {
			c.nameLanes(i)
		}
		boxes[i] = c.draw(fmt.Sprint("row ", i), e)
	}
	for i, l := range c.lanes {
		end := c.graph.Node(fmt.Sprint("end ", i))
		end.Attrs("label", "", "shape", "point", "color", inkRule, "pos", chartPoint(l.x, c.y+chartRowGap))
		c.extend(i, end)
	}
	c.drawArrows(arrows, boxes)
	return c.graph.String()
}

// chartPart omits the first rows, if there are too many of them or of their threads.
func chartPart(trace *scheduler.Trace, rows []row) []row {
	threads, kept := map[int]bool{}, 0
	for _, r := range slices.Backward(rows) {
		if r.inLane() {
			threads[trace.Steps[r.first].Thread] = true
		}
		if kept == chartRows || len(threads) > chartLanes {
			break
		}
		kept++
	}
	return omit(rows, 0, kept)
}

// chartText returns what an entry's box says, and how many columns that takes.
func chartText(e entry) (text markup, width int) {
	ink := map[entryRole]string{entryAside: inkFaint, entryEnding: inkAlarm}[e.role]
	at, calls := fit(e.at, chartColumns), e.calls
	if both := strings.TrimSpace(at + "  " + calls); columns(both) <= chartColumns {
		at, calls = both, ""
	}
	add := func(ink, part string) {
		text = text.add(ink, part, chartColumns)
		for _, line := range wrap(part, chartColumns) {
			width = max(width, columns(line))
		}
	}
	add(ink, e.number+"  "+fit(e.text, 4*chartColumns))
	for _, value := range e.values {
		add("", value)
	}
	add(inkFaint, at)
	add(inkFaint, calls)
	add(inkArrow, e.after)
	return text, width
}

func (c *chart) placeLanes(entries []entry) {
	left := 0
	for _, id := range lanesOf(entries) {
		width := columns(shortName(c.trace, id))
		for _, e := range entries {
			if e.role != entryRemark && e.thread == id {
				_, needed := chartText(e)
				width = max(width, needed)
			}
		}
		width = width*fontPitch + 2*chartPadding
		c.lanes = append(c.lanes, lane{thread: id, x: left + width/2, width: width})
		left += width + chartGutter
	}
}

func (c *chart) nameLanes(row int) {
	y, height := c.nextRow(1)
	for i, l := range c.lanes {
		n := c.graph.Node(fmt.Sprint("lane ", i, " at ", row))
		n.Attrs("label", dot.HTML("<b>"+escapeMarkup(shortName(c.trace, l.thread))+" </b>"), "shape", "box")
		n.Attrs("style", "filled", "color", "#374151", "fontcolor", "white")
		chartPin(n, l.x, y, l.width, height)
		if row == 0 {
			c.lanes[i].last = n
		} else {
			c.extend(i, n)
		}
	}
}

func (c *chart) draw(id string, e entry) chartBox {
	n := c.graph.Node(id)
	if e.role == entryRemark {
		c.drawRemark(n, e)
		return chartBox{}
	}
	at := slices.IndexFunc(c.lanes, func(l lane) bool { return l.thread == e.thread })
	text, _ := chartText(e)
	y, height := c.nextRow(len(text))
	ink, fill := inkRule, fillLanes[at%len(fillLanes)]
	switch e.role {
	case entryAside:
		fill = fillFaint
	case entrySignificant:
		ink, fill = inkMark, fillMark
	case entryEnding:
		ink, fill = inkAlarm, fillAlarm
	}
	l := c.lanes[at]
	chartPin(drawBox(n, text, ink, fill), l.x, y, l.width, height)
	n.Attr("label", text.across(l.width-2*chartPadding))
	c.extend(at, n)
	return chartBox{n, at, y}
}

// drawRemark draws a band across all lanes.
func (c *chart) drawRemark(n dot.Node, e entry) {
	width := chartColumns*fontPitch + 2*chartPadding
	centre := width / 2
	if len(c.lanes) > 0 {
		last := c.lanes[len(c.lanes)-1]
		span := last.x + last.width/2
		width, centre = max(width, span), span/2
	}
	text := markup{}.add(inkFaint, e.number+"  "+e.text, (width-2*chartPadding)/fontPitch)
	y, height := c.nextRow(len(text))
	chartPin(drawBox(n, text, inkRule, fillFaint), centre, y, width, height)
	n.Attr("style", "filled,dashed")
}

// nextRow makes room for so many lines, and returns its centre and height.
func (c *chart) nextRow(lines int) (y, height int) {
	height = lines*fontHeight + chartPadding
	y, c.y = c.y+height/2, c.y+height+chartRowGap
	return y, height
}

// extend draws a lane's line down to a node.
func (c *chart) extend(lane int, n dot.Node) {
	c.graph.Edge(c.lanes[lane].last, n).Attrs("arrowhead", "none", "color", inkRule)
	c.lanes[lane].last = n
}

func chartPin(n dot.Node, x, y, width, height int) {
	inches := func(points int) string { return fmt.Sprintf("%.3f", float64(points)/72) }
	n.Attrs("pos", chartPoint(x, y), "width", inches(width), "height", inches(height), "margin", "0.05,0")
}

func chartPoint(x, y int) string { return fmt.Sprintf("%d,%d", x, -y) }
