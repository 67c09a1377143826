package campaign

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/viz"
)

// A group is a target or a case. It makes each of its jobs on demand.
type group struct {
	name  string
	table value
	sound bool     // it was read without a complaint, so its options can be checked against each other
	base  settings // the defaults, and then its own
	matrix

	// A target's.
	expect     batch.Expectation
	exceptions []exception

	// A case's.
	inputs  []input
	changes []change
}

// A cell has an index into each axis of the matrix. In a case it goes on with the input, and in stage 2 with the change.
type cell []int

func (r *reader) readTarget(table value) {
	before := table.Complaints()
	g := group{table: table, matrix: r.readMatrix(table, anyOption), expect: readExpectation(table)}
	if g.expect.Verdicts == nil {
		g.expect = r.expect
	}
	for _, v := range table.At("except").Tables("when expect fault") {
		if !v.At("fault").Given() {
			v.Required("expect")
		}
		g.exceptions = append(g.exceptions, exception{v, g.readSelection(v.Required("when")), readExpectation(v)})
	}
	name, own, programs := readName(table.At("name")), r.readSettings(table, besideProgram), r.readPrograms(&g)
	g.sound = table.Complaints() == before
	idle := 0
	for _, program := range programs {
		g := g
		g.base = slices.Concat(r.defaults, own, settings{program})
		switch {
		case name == "" && table.At("flip").Given():
			g.name = program.title + ":flip"
		case name != "" && len(programs) > 1:
			g.name = name + ":" + program.title
		default:
			g.name = cmp.Or(name, program.title)
		}
		if !r.isIdle(&g) {
			r.add(&g)
		} else if idle++; idle == len(programs) {
			program.at.Complain("these packages have no test to explore, or none that run and skip select")
		}
	}
}

// readPrograms returns those that a group's table names, or else the first in its matrix.
func (r *reader) readPrograms(g *group) settings {
	for _, a := range g.axes {
		if a.slot.key == programSlot {
			g.table.Forbid(keysOf(isProgram), "cannot go with "+a.name+" in the matrix")
			return a.values[:min(1, len(a.values))]
		}
	}
	if v := g.table.OneOf(keysOf(isProgram)); v.Given() {
		return r.readProgram(v)
	}
	return nil
}

// stages returns the sizes of the axes of each run of jobs: a target has one, and a case has two.
func (g *group) stages() [][]int {
	if len(g.inputs) == 0 {
		return [][]int{g.sizes}
	}
	return [][]int{slices.Concat(g.sizes, []int{len(g.inputs)}), slices.Concat(g.sizes, []int{len(g.inputs), len(g.changes)})}
}

// positions counts the jobs, with those that are excluded.
func (g *group) positions() (n int) {
	for _, sizes := range g.stages() {
		n += product(sizes)
	}
	return n
}

func (g *group) cellAt(position int) cell {
	stages := g.stages()
	if first := product(stages[0]); position >= first {
		return spread(position-first, stages[1])
	}
	return spread(position, stages[0])
}

// survey checks each combination of options that a job has, and counts the jobs.
func (g *group) survey(ctx context.Context) (jobs int) {
	held := make([]bool, len(g.exceptions))
	for _, sizes := range g.stages() {
		checked, c := make([]bool, product(sizes)), make(cell, len(sizes))
		for n := range checked {
			if n%1024 == 0 && ctx.Err() != nil {
				return 0
			}
			combination := 0
			for i, size := range sizes {
				if c[i], n = n%size, n/size; i >= len(g.axes) || g.axes[i].entangled {
					combination = combination*size + c[i]
				}
			}
			if g.excludes(c) {
				continue
			}
			if i := g.exception(c); i >= 0 {
				held[i] = true
			}
			if jobs++; !checked[combination] {
				checked[combination] = true
				g.settings(c).check()
			}
		}
	}
	if jobs == 0 {
		g.table.At("exclude").Complain("every cell of %s is excluded", g.name)
	} else if i := slices.Index(held, false); i >= 0 {
		g.exceptions[i].at.Complain("this exception holds for no job: each of its cells is excluded, or fits a later exception")
	}
	return jobs
}

// settings returns those that hold in a cell.
func (g *group) settings(c cell) settings {
	all := append(make(settings, 0, len(g.base)+len(c)), g.base...)
	for i, a := range g.axes {
		all = append(all, a.values[c[i]])
	}
	rest := c[len(g.axes):]
	if len(rest) > 0 {
		all = append(all, g.inputs[rest[0]].settings...)
	}
	if len(rest) > 1 {
		all = append(all, g.changes[rest[1]].settings...)
	}
	return all.inForce()
}

func (g *group) job(c cell) batch.Job {
	j := batch.Job{Group: g.name, Line: g.table.Line(), Spec: g.settings(c).spec()}
	var parts []string
	for i, a := range g.axes {
		j.Cell = append(j.Cell, batch.Setting{Axis: a.name, Value: a.labels[c[i]]})
		parts = append(parts, word(a.name)+"="+word(a.labels[c[i]]))
	}
	if rest := c[len(g.axes):]; len(rest) == 0 {
		j.Expect = g.expectation(c, j.Spec)
	} else {
		trial := g.inputs[rest[0]].Trial
		j.Trial, j.Spec.KeepGoing, j.Spec.Endings = &trial, true, true
		if parts = append(parts, "input="+word(trial.Input)); len(rest) > 1 {
			trial.Stage, trial.Change = 2, g.changes[rest[1]].Name
			parts = append(parts, "change="+word(trial.Change))
		}
	}
	if j.Name = g.name; len(parts) > 0 {
		j.Name += "[" + strings.Join(parts, ",") + "]"
	}
	return j
}

// word quotes what could make two jobs' names the same.
func word(text string) string {
	if text == "" || strings.ContainsAny(text, `,=[]"`) || viz.Printable(text) != text {
		return strconv.Quote(text)
	}
	return text
}
