package cbuild

import (
	"slices"
	"strconv"
	"strings"
)

// This file reads the conditions that compare a fetched value with a constant, so that
// the detector can tell whether two branches went ways that no single value allows.

// through follows the operand at a position to the value of the run that it is in.
func (f flow) through(at, start, end int) flow {
	test := f.test
	if test == nil && !f.altered && !f.derived && !f.compared {
		if f.isOperand(start, end) {
			return f
		}
		f.test = f.comparison(at, start, end)
	} else if !f.isOperand(start, end) {
		f.test = nil
		if test != nil && f.is(start, "!") && f.isOperand(start+1, end) {
			f.test = func(value int64) bool { return !test(value) }
		}
	}
	f.altered = true
	return f
}

// asCondition returns whether a branch on the flow is taken, for each value that is read, or nil if that is not known.
func (f flow) asCondition() func(int64) bool {
	switch {
	case f.derived:
		return nil
	case f.altered:
		return f.test
	}
	return func(value int64) bool { return value != 0 }
}

// isOperand reports whether a run has no operator but those that lead to an object.
func (l *listing) isOperand(start, end int) bool {
	for at := start; at < end; at = l.next(at) {
		if !l.isName(at) && !l.is(at, "->", ".", "(", "[", "__extension__") && !(at == start && l.is(at, "*")) {
			return false
		}
	}
	return true
}

// comparison reads a run such as "x < 4", "4 > x" or "!x", where x is at a position. It returns nil for any other.
func (l *listing) comparison(at, start, end int) func(int64) bool {
	if l.is(start, "!") && l.isOperand(start+1, end) {
		return func(value int64) bool { return value == 0 }
	}
	middle := start
	for middle < end && !l.is(middle, comparisons...) {
		middle = l.next(middle)
	}
	if middle >= end {
		return nil
	}
	operand, other, operator := [2]int{start, middle}, [2]int{middle + 1, end}, l.word(middle)
	if at > middle {
		operand, other, operator = other, operand, strings.NewReplacer("<", ">", ">", "<").Replace(operator)
	}
	bound, known := l.constant(other[0], other[1])
	if !known || !l.isOperand(operand[0], operand[1]) {
		return nil
	}
	below, above := operator[0] == '<' || operator == "!=", operator[0] == '>' || operator == "!="
	equal := strings.HasSuffix(operator, "=") && operator != "!="
	return func(value int64) bool {
		return below && value < bound || above && value > bound || equal && value == bound
	}
}

// constant returns the value of a run that is one number, character or enumerator.
func (l *listing) constant(from, to int) (value int64, known bool) {
	switch word := l.word(from); {
	case word == "(" && l.next(from) == to:
		return l.constant(from+1, to-1)
	case word == "-":
		value, known = l.constant(from+1, to)
		return -value, known
	case to != from+1:
		return 0, false
	case l.isName(from):
		return l.enumerator(from)
	case strings.HasPrefix(word, "'"):
		character, _, rest, err := strconv.UnquoteChar(word[1:], '\'')
		return int64(character), err == nil && rest == "'"
	default:
		value, err := strconv.ParseInt(strings.TrimRight(word, "uUlL"), 0, 64)
		return value, err == nil
	}
}

// enumerator returns the value of the name at a position, by the latest enumeration before it that has the name.
func (l *listing) enumerator(name int) (value int64, known bool) {
	for at := name - 1; at > 0; at-- {
		open := l.enclosing[at]
		if !l.is(at, l.word(name)) || !l.is(at-1, "{", ",") || !l.is(open, "{") || !l.is(open-1, "enum") && !l.is(open-2, "enum") {
			continue
		}
		value, known = -1, true
		for entry := open + 1; entry <= at; {
			_, end := l.expression(entry)
			if value++; l.is(entry+1, "=") && end <= name {
				value, known = l.constant(entry+2, end)
			}
			entry = end + 1
		}
		return value, known
	}
	return 0, false
}

// acts reports whether the branch at a position does something other than give up.
func (l *listing) acts(branch int) bool {
	return !slices.ContainsFunc(l.words[branch:l.statementEnd(branch)], func(word string) bool {
		return isExit(word) || word == "break" || word == "continue"
	})
}
