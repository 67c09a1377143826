package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
)

// An axis shows at most so many values, and a grid so many cells and columns.
const mostValues, mostCells, mostColumns = 40, 512, 12

// A matrix counts the jobs of a group by the value of each axis, and by cell while those are few.
type matrix struct {
	Axes  []*axis
	cells map[string]*cell
	vast  bool // it has too many for a grid
}

type axis struct {
	Name   string
	Counts map[string]*Summary // by value
	Others Summary             // of the values past the most
}

// A cell has the jobs with the same settings: one of a target's, or those of a case or of several packages.
type cell struct {
	Summary
	Label, Anchor string // of the first job of the gravest standing
	Known         bool   // of its only job
}

func (a *axis) Values() []string { return slices.SortedFunc(maps.Keys(a.Counts), naturally) }

func (m *matrix) add(j *judged, anchor string) {
	for _, s := range j.Cell {
		i := slices.IndexFunc(m.Axes, func(a *axis) bool { return a.Name == s.Axis })
		if i < 0 {
			i, m.Axes = len(m.Axes), append(m.Axes, &axis{Name: s.Axis, Counts: map[string]*Summary{}})
		}
		a := m.Axes[i]
		if a.Counts[s.Value] == nil && len(a.Counts) < mostValues {
			a.Counts[s.Value] = new(Summary)
		}
		if counts := a.Counts[s.Value]; counts != nil {
			counts.add(j.Standing)
		} else {
			a.Others.add(j.Standing)
			m.vast = true
		}
	}
	if m.vast = m.vast || len(m.cells) > mostCells; m.vast {
		m.cells = nil
		return
	}
	key := fmt.Sprintf("%q", j.Cell)
	if m.cells[key] == nil {
		m.cells[key] = new(cell)
	}
	c := m.cells[key]
	before := c.Standing()
	if c.add(j.Standing); c.Jobs == 1 || c.Standing() != before {
		c.Label, c.Anchor = j.label(), anchor
	}
	c.Known = c.Jobs == 1 && j.known()
}

// A grid has the last axes across, and the others down.
type grid struct {
	Down   []string // their names
	Across []heading
	Rows   []gridRow
}

// A heading is a row of the values of one axis, each over so many columns.
type heading struct {
	Name   string
	Values []string
	Span   int
}

type gridRow struct {
	Settings []batch.Setting
	Cells    []*cell // nil where the matrix has no job
}

// Grid returns nil for a matrix that is too large, or has no axis.
func (m *matrix) Grid() *grid {
	cells := 1
	for _, a := range m.Axes {
		cells = min(cells*len(a.Counts), mostCells+1)
	}
	if m.vast || len(m.Axes) == 0 || cells > mostCells {
		return nil
	}
	split, columns := len(m.Axes), 1
	for split > len(m.Axes)/2 && columns*len(m.Axes[split-1].Counts) <= mostColumns {
		split--
		columns *= len(m.Axes[split].Counts)
	}
	g, across := new(grid), combinations(m.Axes[split:])
	for _, a := range m.Axes[:split] {
		g.Down = append(g.Down, a.Name)
	}
	for i, a := range m.Axes[split:] {
		columns /= len(a.Counts)
		h := heading{Name: a.Name, Span: columns}
		for at := 0; at < len(across); at += columns {
			h.Values = append(h.Values, across[at][i].Value)
		}
		g.Across = append(g.Across, h)
	}
	for _, down := range combinations(m.Axes[:split]) {
		row := gridRow{Settings: down}
		for _, rest := range across {
			row.Cells = append(row.Cells, m.cells[fmt.Sprintf("%q", slices.Concat(down, rest))])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func combinations(axes []*axis) (all [][]batch.Setting) {
	if len(axes) == 0 {
		return [][]batch.Setting{nil}
	}
	rests := combinations(axes[1:])
	for _, value := range axes[0].Values() {
		for _, rest := range rests {
			all = append(all, append([]batch.Setting{{Axis: axes[0].Name, Value: value}}, rest...))
		}
	}
	return all
}
