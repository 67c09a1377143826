package campaign

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/tomldoc"
)

// An input has its trial of stage 1.
type input struct {
	batch.Trial
	settings settings
}

type change struct {
	batch.Change
	settings settings
}

func (r *reader) readCase(table value) {
	before := table.Complaints()
	g := &group{table: table, matrix: r.readMatrix(table, forTrials)}
	own := r.readSettings(table, func(o *option) bool { return forTrials(o) && besideProgram(o) })
	g.inputs = r.readInputs(table)
	original := r.readOriginal(g)
	g.base = slices.Concat(r.defaults, own, original)
	if g.name = readName(table.At("name")); g.name == "" && len(original) > 0 {
		g.name = original[0].title
	}
	g.changes = r.readChanges(table, g.inputs)
	g.sound = table.Complaints() == before
	r.add(g)

	c := batch.Case{Name: g.name, Line: table.Line()}
	for _, change := range g.changes {
		c.Changes = append(c.Changes, change.Change)
	}
	r.Cases = append(r.Cases, c)
}

// readOriginal lets a case go without a program if each input has its own, as a harness file with other clients.
func (r *reader) readOriginal(g *group) settings {
	named := slices.ContainsFunc(options, func(o *option) bool { return o.program && g.table.At(o.key).Given() })
	if named || len(g.inputs) == 0 || slices.ContainsFunc(g.inputs, func(in input) bool { return in.settings.find(programSlot) == nil }) {
		return only(r.readPrograms(g))
	}
	return settings{*g.inputs[0].settings.find(programSlot)}
}

// members returns the inputs or the changes of a case, which needs some.
func members(table value, key, keys string) []value {
	list := table.At(key)
	if elements, isList := list.Data.([]any); !list.Given() || isList && len(elements) == 0 {
		table.Complain("case needs a [[case.%s]]", key)
	}
	list.Name = "case." + key
	return list.Tables(keys + " " + keysOf(forTrials))
}

// A roll has the names of a case's inputs, or of its changes.
type roll map[string]bool

// enter reads a table's name, which by default is a word and a number.
func (taken roll) enter(table value, word string, number int) string {
	name := cmp.Or(readName(table.At("name")), fmt.Sprint(word, "-", number))
	if taken[name] {
		table.At("name").Complain("there is a %s called %s already", table.Name, name)
	}
	taken[name] = true
	return name
}

func (r *reader) readInputs(table value) (inputs []input) {
	fault, taken, counts := readFault(table.At("fault")), roll{}, map[string]int{}
	for _, v := range members(table, "input", "name bad fault") {
		in, word := input{batch.Trial{Stage: 1, Bad: v.At("bad").Flag()}, r.readSettings(v, forTrials)}, "good"
		if !in.Bad {
			v.Forbid("fault", "is for an input with bad = true")
		} else if word, in.Fault = "bad", cmp.Or(readFault(v.At("fault")), fault); !v.At("fault").Given() && !table.At("fault").Given() {
			v.Complain("a bad input needs the key fault, here or in its case: what the original must show")
		}
		counts[word]++
		in.Input = taken.enter(v, word, counts[word])
		inputs = append(inputs, in)
	}
	return inputs
}

func (r *reader) readChanges(table value, inputs []input) (changes []change) {
	varied := map[slot]value{}
	for _, in := range inputs {
		for _, s := range in.settings {
			varied[s.slot] = s.at
		}
	}
	shared, taken := readRules(table, batch.Change{}), roll{}
	for i, v := range members(table, "change", "name expect stops max_cost") {
		c := change{readRules(v, shared), r.readSettings(v, forTrials)}
		c.Name, c.Expect = taken.enter(v, "change", i+1), readWords(v.At("expect"), batch.Scores)
		for _, s := range c.settings {
			if other, both := varied[s.slot]; both {
				s.at.Complain("%s would undo what an input sets on line %d", s.at.Name, other.Line())
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// readRules reads what both a case and its changes may say of scoring.
func readRules(table value, c batch.Change) batch.Change {
	if stops := table.At("stops"); stops.Given() {
		c.Stops = nil
		for _, v := range noneOrMore(stops) {
			c.Stops = append(c.Stops, readFault(v))
		}
	}
	if v := table.At("max_cost"); v.Given() {
		if whole, isWhole := v.Data.(int64); isWhole {
			v.Data = float64(whole)
		}
		c.MaxCost = tomldoc.As[float64](v, "a number")
		if _, isNumber := v.Data.(float64); isNumber && !(c.MaxCost >= 1 && c.MaxCost <= math.MaxFloat64) {
			v.Complain("max_cost is %v: it must be a factor of 1 or more, such as 1.5", c.MaxCost)
		}
	}
	return c
}
