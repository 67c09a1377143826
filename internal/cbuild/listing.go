package cbuild

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A listing is the preprocessed text of a program, less the system's headers,
// as one run of tokens. A position is an index in it. The compiler has read the
// same text, so its columns are those of the debugging information.
type listing struct {
	words     []string
	partner   []int // of a bracket
	enclosing []int // the position of the opening bracket around each, or -1
	lines     map[sourceLine][]column
	functions map[string]int // the position of the bracket before each one's parameters
}

type sourceLine struct {
	base   string
	number int
}

type column struct {
	file             string
	number, position int
}

var numberedMarker = regexp.MustCompile(`^# (\d+) "(.*)"(.*)`)

func newListing(units []unit) *listing {
	l := &listing{lines: map[sourceLine][]column{}, functions: map[string]int{}}
	for _, u := range units {
		l.read(string(u.Text))
	}
	l.partner, l.enclosing = make([]int, len(l.words)), make([]int, len(l.words))
	open := -1
	for at, word := range l.words {
		switch l.partner[at], l.enclosing[at] = at, open; {
		case isOpening(word):
			if open < 0 && word == "{" && l.word(at-1) == ")" {
				l.functions[l.word(l.partner[at-1]-1)] = l.partner[at-1]
			}
			open = at
		case isClosing(word) && open >= 0:
			l.partner[at], l.partner[open] = open, at
			open = l.enclosing[open]
			l.enclosing[at] = open
		}
	}
	return l
}

func (l *listing) read(text string) {
	file, number, system := "", 0, map[string]bool{}
	for line := range strings.Lines(text) {
		if number++; !strings.HasPrefix(line, "#") && !system[file] {
			key := sourceLine{filepath.Base(file), number}
			for _, t := range tokenize(line) {
				l.lines[key] = append(l.lines[key], column{file, t.start + 1, len(l.words)})
				l.words = append(l.words, t.text)
			}
		} else if !strings.HasPrefix(line, "# ") {
			continue
		} else if marker := numberedMarker.FindStringSubmatch(line); marker != nil {
			next, _ := strconv.Atoi(marker[1])
			if file, number = marker[2], next-1; strings.HasPrefix(marker[3], " 1 3") {
				system[file] = true
			}
		}
	}
}

// find returns the position of a column of "path:line", or -1. The system's macros break a line into pieces,
// which can each have that column: the first token that could be an access or a call is then taken.
func (l *listing) find(place string, number int) int {
	colon := strings.LastIndexByte(place, ':')
	if colon < 0 {
		return -1
	}
	line, _ := strconv.Atoi(place[colon+1:])
	best, highest := -1, -1
	for _, c := range l.lines[sourceLine{filepath.Base(place[:colon]), line}] {
		score := 0
		if strings.HasSuffix(place[:colon], strings.TrimLeft(filepath.Clean(c.file), "./")) {
			score = 4
		}
		if c.number == number {
			if score += 2; l.is(c.position, "->", ".", "[", "*") || l.isCall(c.position) {
				score++
			}
		}
		if score > highest {
			best, highest = c.position, score
		}
	}
	return best
}

func isOpening(word string) bool { return word == "(" || word == "[" || word == "{" }
func isClosing(word string) bool { return word == ")" || word == "]" || word == "}" }

func (l *listing) word(at int) string {
	if at < 0 || at >= len(l.words) {
		return ""
	}
	return l.words[at]
}

func (l *listing) is(at int, words ...string) bool { return slices.Contains(words, l.word(at)) }

func (l *listing) isName(at int) bool {
	return identifier.MatchString(l.word(at)) && !l.is(at, "if", "else", "while", "do", "for", "switch", "case", "return", "sizeof", "__extension__", "__typeof__")
}

func (l *listing) isCall(at int) bool { return l.is(at+1, "(") && l.isName(at) }

// next steps over a token, or over a pair of brackets.
func (l *listing) next(at int) int {
	if isOpening(l.word(at)) {
		return l.partner[at] + 1
	}
	return at + 1
}

// has reports whether one of these words is in a run, outside its brackets.
func (l *listing) has(from, to int, words ...string) bool {
	for at := from; at < to; at = l.next(at) {
		if l.is(at, words...) {
			return true
		}
	}
	return false
}

// expression returns the run around a position, up to the brackets, commas or statements on either side.
func (l *listing) expression(at int) (from, to int) {
	for from = at; from > 0 && !l.is(from-1, "(", "[", "{", "}", ",", ";", "else", "do"); from = min(from-1, l.partner[from-1]) {
		if l.is(from-1, ")") && l.is(l.partner[from-1]-1, "if", "while", "for", "switch") {
			break
		}
	}
	for to = at; !l.is(to, ")", "]", "}", ",", ";", ""); {
		to = l.next(to)
	}
	return from, to
}

// statementEnd returns the position after the statement that begins at one.
func (l *listing) statementEnd(at int) int {
	switch l.word(at) {
	case "{":
		return l.next(at)
	case "if":
		end := l.statementEnd(l.next(at + 1))
		if l.is(end, "else") {
			return l.statementEnd(end + 1)
		}
		return end
	case "while", "for", "switch":
		return l.statementEnd(l.next(at + 1))
	case "do":
		return l.statementEnd(l.statementEnd(at + 1))
	}
	for !l.is(at, ";", "}", "") {
		at = l.next(at)
	}
	return min(at+1, len(l.words))
}

// body returns the run of the function that a position is in.
func (l *listing) body(at int) (from, to int) {
	for l.enclosing[at] >= 0 {
		at = l.enclosing[at]
	}
	return at, l.partner[at]
}

// loop returns the run of the innermost loop around a position, or an empty one there.
func (l *listing) loop(at int) (from, to int) {
	start, _ := l.body(at)
	for from = at; from > start; from-- {
		if l.is(from, "while", "for", "do") && !l.endsDo(from) {
			// The do of a macro, with while (0), is no loop.
			if to = l.statementEnd(from); to > at && !(l.is(from, "do") && l.is(to-3, "0") && l.is(to-4, "(")) {
				return from, to
			}
		}
	}
	return at, at
}

func (l *listing) endsDo(at int) bool {
	if !l.is(at, "while") || !l.is(l.next(at+1), ";") {
		return false
	}
	for before := at - 1; before > l.enclosing[at]; before = min(before, l.partner[before]) - 1 {
		if l.is(before, "do") && l.statementEnd(before+1) == at {
			return true
		}
	}
	return false
}
