package viz

import (
	"fmt"
	"strings"

	"github.com/emicklei/dot"
)

// The colours of the graphs.
const (
	inkFaint, fillFaint = "#6b7280", "#f3f4f6"
	inkAlarm, fillAlarm = "#c62828", "#fdecea"
	inkMark, fillMark   = "#8f5a00", "#ffd970"
	inkArrow            = "#1d4ed8"
	inkRule             = "#c4c9d1"
)

// fillLanes tell threads apart.
var fillLanes = []string{"#e0f0ff", "#e4f6e4", "#fff3d6", "#efe6fb", "#ddf4f2", "#f3f8cf"}

// Nodes are set in a font of fixed pitch, so that a chart can measure them. In points:
const (
	fontSize   = 10
	fontPitch  = 6
	fontHeight = 12
)

// newGraph returns a graph under a title in bold, and lines that explain it.
func newGraph(title string, notes ...string) *dot.Graph {
	const titleColumns, titleLines = 80, 4
	var text markup
	for _, line := range wrap(fit(title, titleColumns*titleLines), titleColumns) {
		text = append(text, "<b>"+escapeMarkup(line)+"</b>")
	}
	for _, note := range notes {
		text = text.add(inkFaint, note, titleColumns)
	}
	g := dot.NewGraph(dot.Directed)
	g.Attrs("label", append(text, " ").centred(), "labelloc", "t", "fontname", "Helvetica", "fontsize", "13", "pad", "0.2")
	// Past this size, in inches, dot would have to shrink a PNG itself, and warn.
	g.Attr("size", "200,200")
	g.NodeInitializer(func(n dot.Node) { n.Attrs("fontname", "Courier", "fontsize", fmt.Sprint(fontSize)) })
	return g
}

// A markup is the lines of a label, in Graphviz's dialect of HTML.
type markup []string

// add appends printable text, wrapped to so many columns. Without an ink it is black.
func (m markup) add(ink, text string, width int) markup {
	if text == "" {
		return m
	}
	for _, line := range wrap(text, width) {
		if line = escapeMarkup(line); ink != "" {
			line = fmt.Sprintf(`<font color="%s">%s</font>`, ink, line)
		}
		m = append(m, line)
	}
	return m
}

func (m markup) centred() dot.HTML { return dot.HTML(strings.Join(m, "<br/>")) }

func (m markup) flushLeft() dot.HTML {
	const end = `<br align="left"/>`
	return dot.HTML(strings.Join(m, end) + end)
}

// across sets the lines at the left of so many points. Graphviz would centre a label that is narrower than its node.
func (m markup) across(width int) dot.HTML {
	const table = `<table border="0" cellpadding="0" cellspacing="0"><tr><td width="%d" align="left">%s</td></tr></table>`
	return dot.HTML(fmt.Sprintf(table, width, m.flushLeft()))
}

// escapeMarkup keeps printable text as it is. Even in markup, Graphviz reads codes such as \N.
var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "]", "&#93;", `\`, `\\`).Replace

// drawBox makes a node a box with a label.
func drawBox(n dot.Node, text markup, ink, fill string) dot.Node {
	n.Attrs("label", text.flushLeft(), "shape", "box", "style", "filled,rounded", "color", ink, "fillcolor", fill)
	return n
}
