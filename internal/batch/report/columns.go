package report

import (
	"bufio"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/viz"
)

// widths measures text as a terminal shows it, whatever the locale.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// The paints are parameters of a terminal's SGR code.
const bold, faint = "1", "2"

var paints = map[score.Standing]string{score.Met: "32", score.Unmet: "1;31", score.NoVerdict: "1;35", score.Unfinished: "1;33"}

func (o Options) paint(paint, text string) string {
	if !o.Color || paint == "" || text == "" {
		return text
	}
	return "\x1b[" + paint + "m" + text + "\x1b[0m"
}

// A field is one cell of a terminal's table. Its text is not yet printable.
type field struct {
	text, paint string
	right       bool
}

func headings(texts ...string) (row []field) {
	for _, text := range texts {
		row = append(row, field{text: text, paint: faint})
	}
	return row
}

// widestColumn keeps one long name from pushing every row apart. Such a name shifts only its own row.
const widestColumn = 44

// writeColumns aligns rows, of which the first has the headings. A column that is empty below its heading is left out.
func (o Options) writeColumns(out *bufio.Writer, indent string, rows [][]field) {
	lines := make([]string, len(rows))
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []field) bool { return row[column].text != "" }) {
			continue
		}
		width := 0
		for _, row := range rows {
			if w := widths.StringWidth(viz.Printable(row[column].text)); w <= widestColumn {
				width = max(width, w)
			}
		}
		for i, row := range rows {
			text := viz.Printable(row[column].text)
			padding := strings.Repeat(" ", max(0, width-widths.StringWidth(text)))
			if text = o.paint(row[column].paint, text); rows[1][column].right {
				lines[i] += padding + text + "  "
			} else {
				lines[i] += text + padding + "  "
			}
		}
	}
	for _, line := range lines {
		out.WriteString(indent + strings.TrimRight(line, " ") + "\n")
	}
}
