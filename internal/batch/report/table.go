package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

// A case of more scores than this shows only their counts, and a reason only so many lines.
const mostScores, mostLines = 40, 6

type tableView struct {
	*census
	Options
	scores map[string][]scoreLine // the first of each case
}

type scoreLine struct {
	cell string
	score.Row
}

func (t *tableView) addJob(*judged) error { return nil }

func (t *tableView) addCard(card score.Card) error {
	for _, row := range card.Rows {
		if row.Stage == 2 && len(t.scores[card.Case]) <= mostScores {
			t.scores[card.Case] = append(t.scores[card.Case], scoreLine{cellWords(card.Cell), row})
		}
	}
	return nil
}

func (t *tableView) write(_ context.Context, out *bufio.Writer) error {
	t.writeGroups(out)
	t.writeAttention(out)
	for _, g := range t.groups {
		if g.Case {
			t.writeCase(out, g)
		}
	}
	fmt.Fprintf(out, "\n%s: %s\n", viz.Printable(t.folder.Manifest.Name), t.paint(paints[t.Standing()], t.Words()))
	return nil
}

func (t *tableView) writeGroups(out *bufio.Writer) {
	order := []score.Standing{score.Met, score.Unmet, score.NoVerdict, score.Unfinished}
	rows := [][]field{headings("target", "jobs", "met", "unmet", "no verdict", "unfinished", "executions", "time", "verdicts")}
	for _, g := range t.groups {
		row := []field{{text: g.Name}, {text: prose.Number(g.Jobs), right: true}}
		for _, standing := range order {
			f := field{right: true}
			if n := *g.of(standing); n > 0 {
				f.text, f.paint = prose.Number(n), paints[standing]
			} else if standing == score.Met || *t.of(standing) > 0 {
				f.text, f.paint = "-", faint
			}
			row = append(row, f)
		}
		rows = append(rows, append(row, field{text: prose.Number(g.Executions), right: true}, field{text: duration(g.Seconds), right: true}, field{text: g.VerdictWords()}))
	}
	t.writeColumns(out, "", rows)
}

func (t *tableView) writeAttention(out *bufio.Writer) {
	shown, others := t.attention()
	here, _ := os.Getwd()
	for _, c := range shown {
		names := viz.Printable(c.Examples[0].Name)
		if c.Others() > 0 {
			names += " and " + prose.Number(c.Others()) + " more"
		}
		if len(c.Examples) > 1 {
			names = prose.Count(c.Jobs, "job") + " of " + viz.Printable(c.Group)
		}
		fmt.Fprintf(out, "\n%s %s\n", t.paint(paints[c.Standing], string(c.Standing)+":"), t.paint(bold, names))
		t.writeReason(out, c.Reason)
		for _, e := range c.Examples {
			indent := "  "
			if len(c.Examples) > 1 {
				fmt.Fprintf(out, "  - %s\n", viz.Printable(e.Name))
				indent += "  "
			}
			if path, err := filepath.Rel(here, e.Trace); err == nil && filepath.IsLocal(path) && path[0] != '-' {
				e.Trace = path
			}
			if e.Trace != "" {
				fmt.Fprintf(out, "%s%s\n", indent, t.paint(faint, viz.Printable("vscheck replay "+viz.Quote(e.Trace))))
			}
		}
	}
	if others > 0 {
		fmt.Fprintf(out, "\nNot shown: %s with other reasons. The JSON report has every one.\n", prose.Count(others, "job"))
	}
}

// writeReason sets off the lines after the first, so that none can pass for the report's own.
func (t *tableView) writeReason(out *bufio.Writer, reason string) {
	lines := strings.Split(printableLines(reason), "\n")
	if len(lines) > mostLines+1 {
		lines = append(lines[:mostLines], "...")
	}
	for i, line := range lines {
		if line = widths.Truncate(line, 4*cmp.Or(t.Width, 120), "..."); i > 0 {
			line = "| " + line
		}
		fmt.Fprintf(out, "  %s\n", line)
	}
}

func (t *tableView) writeCase(out *bufio.Writer, g *group) {
	fmt.Fprintf(out, "\ncase %s\n", t.paint(bold, viz.Printable(g.Name)))
	rows := [][]field{headings("cell", "change", "input", "", "score", "cost", "")}
	for _, line := range t.scores[g.Name] {
		rows = append(rows, []field{
			{text: line.cell}, {text: line.Change}, {text: line.Input}, {text: inputKind(line.Bad)},
			{text: cmp.Or(line.Label(), "-")}, {text: line.Cost.String()}, {text: string(line.Standing), paint: paints[line.Standing]},
		})
	}
	if len(rows)-1 > mostScores {
		rows = [][]field{headings("change", "scores", "cost", "")}
		for _, c := range g.Changes {
			rows = append(rows, []field{{text: c.Name}, {text: c.ScoreWords()}, {text: c.CostWords()}, {text: c.Words(), paint: paints[c.Standing()]}})
		}
	}
	t.writeColumns(out, "  ", rows)
	if lines := t.scores[g.Name]; len(lines) <= mostScores {
		t.writeAlterations(out, lines)
	}
}

// writeAlterations shows what differs where that is expected, since such a job needs no attention.
func (t *tableView) writeAlterations(out *bufio.Writer, lines []scoreLine) {
	for _, line := range lines {
		if line.Score == batch.Altered && line.Standing == score.Met {
			fmt.Fprintf(out, "\n%s %s\n", t.paint(paints[score.Met], "met:"), t.paint(bold, viz.Printable(line.Job)))
			t.writeReason(out, line.Reason)
		}
	}
}

func inputKind(bad bool) string {
	if bad {
		return "bad"
	}
	return "good"
}
