package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/tomldoc"
)

// A matrix is some axes, and the cells that are left out of their product.
type matrix struct {
	axes     []axis
	sizes    []int
	excluded []selection
}

// An axis is the values that an option, a macro or a file takes in turn.
type axis struct {
	name      string
	key       string // as it is written
	slot      slot
	entangled bool // its value decides what goes with it
	values    settings
	labels    []string
	indexes   map[string]int // by label
}

// A selection is the cells that have one of some values on each of some axes.
type selection []choice

type choice struct {
	axis   int
	values []bool
}

func (s selection) has(c cell) bool {
	for _, choice := range s {
		if !choice.values[c[choice.axis]] {
			return false
		}
	}
	return true
}

func (m *matrix) excludes(c cell) bool {
	return slices.ContainsFunc(m.excluded, func(s selection) bool { return s.has(c) })
}

// mostAxes is far more than can have two values each.
const mostAxes = 64

// readMatrix reads the keys matrix and exclude of a table.
func (r *reader) readMatrix(table value, allowed func(*option) bool) (m matrix) {
	for o, v := range entries(allowAxes(table.At("matrix"), allowed), allowed) {
		if len(m.axes) == mostAxes {
			v.Complain("the matrix is past the limit of %d axes", mostAxes)
			break
		}
		a := r.readAxis(o, v)
		if own := table.At(o.key); !o.program && (o.itemized && own.At(v.Name).Given() || !o.itemized && own.Given()) {
			v.Complain("%s is in the matrix, and has one value on line %d too", v.Name, own.Line())
		}
		for _, other := range m.axes {
			if other.slot == a.slot {
				v.Complain("%s and %s cannot go together", other.name, a.name)
			}
		}
		taken := slices.ContainsFunc(m.axes, func(other axis) bool { return other.name == a.name })
		if o.itemized && (taken || optionsByKey[a.name] != nil || a.name == "input" || a.name == "change") {
			a.name = o.key + "." + a.name
		}
		m.axes, m.sizes = append(m.axes, a), append(m.sizes, len(a.values))
	}
	for _, v := range noneOrMore(table.At("exclude")) {
		m.excluded = append(m.excluded, m.readSelection(v))
	}
	return m
}

// allowAxes takes an unknown key that is like no option for a macro without its prefix.
func allowAxes(table value, allowed func(*option) bool) value {
	keys := keysOf(allowed)
	for _, v := range table.Entries() {
		if v.Name == "expect" || v.Name == "fault" {
			v.Complain("%s cannot be in %s: a [[target.except]] gives some cells their own", v.Name, table.Name)
			return table
		}
		if optionsByKey[v.Name] == nil && (v.Name != strings.ToLower(v.Name) || synonyms[v.Name] == "" && tomldoc.Hint(v.Name, strings.Fields(keys)) == "") {
			v.Complain("unknown key %q in %s: for a macro or a parameter, write define.%[1]s", v.Name, table.Name)
			return table
		}
	}
	return table.Allow(keys)
}

// readAxis takes a list of values, or a table that gives each a label.
func (r *reader) readAxis(o *option, v value) axis {
	a := axis{name: v.Name, key: o.key, slot: o.slot(v), entangled: o.entangled || o.program, indexes: map[string]int{}}
	var elements []value
	_, labelled := v.Data.(map[string]any)
	if labelled {
		elements = v.Entries()
	} else {
		elements = v.List("a list of the values to try")
	}
	if _, isList := v.Data.([]any); len(elements) == 0 && (isList || labelled) {
		v.Complain("%s has no values in the matrix", v.Name)
	}
	for _, element := range elements {
		label := element.Name
		if element.Name = v.Name; !labelled {
			label = a.label(element.Data)
		}
		if _, twice := a.indexes[label]; twice {
			element.Complain("%s has the value %s twice", v.Name, word(label))
		}
		a.entangled = a.entangled || o.key == "file" && element.Data == false // a sweep may need the file
		for _, s := range r.readSetting(o, element) {
			a.indexes[label] = len(a.values)
			a.values, a.labels = append(a.values, s), append(a.labels, label)
		}
	}
	return a
}

// label is a value as a job's name has it.
func (a *axis) label(data any) string {
	switch list, isList := data.([]any); {
	case isList:
		var words []string
		for _, element := range list {
			words = append(words, fmt.Sprint(element))
		}
		return cmp.Or(strings.Join(words, " "), "none")
	case a.key == "define" && data == true:
		return "defined"
	case a.key == "define" && data == false:
		return "undefined"
	case a.key == "file" && data == false:
		return "none"
	}
	return fmt.Sprint(data)
}

// readSelection reads a table that is laid out as the matrix is.
func (m *matrix) readSelection(table value) (s selection) {
	before := table.Complaints()
	for o, v := range entries(allowAxes(table, anyOption), anyOption) {
		at := slices.IndexFunc(m.axes, func(a axis) bool { return a.key == o.key && a.slot == o.slot(v) })
		if at < 0 {
			v.Complain("%s is not an axis of the matrix", v.Name)
			continue
		}
		a := &m.axes[at]
		chosen, elements := choice{at, make([]bool, len(a.values))}, []value{v}
		if _, whole := a.indexes[a.label(v.Data)]; !whole {
			elements = v.OneOrMore()
		}
		for _, element := range elements {
			if i, known := a.indexes[a.label(element.Data)]; known {
				chosen.values[i] = true
			} else {
				element.Complain("%s is never %s in the matrix", v.Name, word(a.label(element.Data)))
			}
		}
		s = append(s, chosen)
	}
	if len(s) == 0 && table.Given() && table.Complaints() == before {
		table.Complain("%s needs an axis of the matrix and its value", table.Name)
	}
	return s
}
