package viz

import (
	"encoding/hex"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// A row stands for consecutive steps of a trace. Together, a trace's rows stand for each step once.
type row struct {
	kind        rowKind
	first, last int // indexes of steps
	// A loop's row stands for so many more rounds like the one that begins at step from.
	rounds, from int
	// Rows of one shape do the same things in the same places. With the same
	// values too, they have the same wording.
	shape, wording uint64
}

type rowKind uint8

const (
	stepRow    rowKind = iota
	bytesRow           // a thread's one-byte reads of one object
	asideRow           // steps that the finding does not depend on
	loopRow            // rounds that repeat the one above
	variedRow          // rounds that repeat the one above, with other values
	omittedRow         // steps that a view has no room for
)

func (r row) steps() int { return r.last - r.first + 1 }

// inLane tells whether the row is one thread's action, and not a remark on many steps.
func (r row) inLane() bool { return r.kind == stepRow || r.kind == bytesRow }

const (
	// loopRows is the longest round that is looked for, in rows. Inner loops are folded first.
	loopRows = 64
	// loopVariedRounds is how often a loop must run before rounds with other values
	// are hidden. A shorter one is more likely a dialogue, whose values are the story.
	loopVariedRounds = 10
)

// fold returns the rows of some steps.
func fold(steps []scheduler.Step) []row {
	rows := foldRuns(steps)
	for {
		folded := foldLoops(rows)
		if len(folded) == len(rows) {
			return rows
		}
		rows = folded
	}
}

// The seed decides nothing: hashes are only compared with each other.
var foldSeed = maphash.MakeSeed()

func foldHash[T comparable](hash uint64, value T) uint64 {
	return maphash.Comparable(foldSeed, struct {
		hash  uint64
		value T
	}{hash, value})
}

// foldRuns gives each step a row, except that it joins steps aside, and one-byte reads.
func foldRuns(steps []scheduler.Step) (rows []row) {
	for i, s := range steps {
		shape := foldHash(uint64(s.Thread), [...]string{s.Op, s.Object, s.At, strconv.FormatBool(s.Aside)})
		for _, function := range s.Callers {
			shape = foldHash(shape, function)
		}
		if isSignificant(s) {
			shape = foldHash(shape, i) // like no other, so that it stays in view
		} else if i > 0 && !isSignificant(steps[i-1]) {
			above := &rows[len(rows)-1]
			aside := s.Aside && steps[i-1].Aside
			if aside || shape == above.shape && readsByte(s) && readsByte(steps[i-1]) {
				above.kind, above.last, above.wording = bytesRow, i, foldHash(above.wording+shape, s.Value)
				if aside {
					above.kind, above.shape = asideRow, foldHash(above.shape, shape)
				}
				continue
			}
		}
		rows = append(rows, row{first: i, last: i, shape: shape, wording: foldHash(shape, s.Value)})
	}
	return rows
}

func readsByte(s scheduler.Step) bool { return s.Op == "read" && len(bytesOf(s.Value)) == 1 }

// bytesOf undoes the two ways in which a step shows data: as "text", and as [ff].
func bytesOf(value string) string {
	if strings.HasPrefix(value, `"`) {
		text, _ := strconv.Unquote(value)
		return text
	}
	if len(value) == len("[ff]") && value[0] == '[' && value[3] == ']' {
		data, _ := hex.DecodeString(value[1:3])
		return string(data)
	}
	return ""
}

// foldLoops folds the loops that have no loop inside them.
func foldLoops(rows []row) (folded []row) {
	for len(rows) > 0 {
		period, loop := loopAt(rows)
		if folded = append(folded, rows[:period]...); loop.rounds > 0 {
			folded = append(folded, loop)
		}
		rows = rows[period*(1+loop.rounds):]
	}
	return folded
}

// loopAt finds the shortest round with which the rows begin and that is worth
// folding. It returns its length, and the row for the rounds after the first.
func loopAt(rows []row) (period int, loop row) {
	for period = 1; period <= min(loopRows, len(rows)/2); period++ {
		alike, same := 0, 0 // rows that are like the one a round before, and of those the leading ones that equal it
		for ; period+alike < len(rows) && rows[alike].shape == rows[period+alike].shape; alike++ {
			if same == alike && rows[alike].wording == rows[period+alike].wording {
				same++
			}
		}
		switch {
		case same/period*period > 1:
			return period, loopOf(loopRow, rows, period, same/period)
		case 1+alike/period >= loopVariedRounds:
			// The last round stays in view, to show where the values have got to.
			return period, loopOf(variedRow, rows, period, alike/period-1)
		}
	}
	return 1, row{}
}

func loopOf(kind rowKind, rows []row, period, rounds int) row {
	hidden := rows[period : period*(1+rounds)]
	loop := row{kind: kind, first: hidden[0].first, last: hidden[len(hidden)-1].last, rounds: rounds, from: rows[0].first}
	for _, r := range hidden {
		loop.shape, loop.wording = foldHash(loop.shape, r.shape), foldHash(loop.wording, r.wording)
	}
	return loop
}

// omit replaces all but the first head and the last tail rows by one.
func omit(rows []row, head, tail int) []row {
	end := len(rows) - tail
	if end-head < 2 {
		return rows
	}
	gap := row{kind: omittedRow, first: rows[head].first, last: rows[end-1].last}
	return append(append(rows[:head:head], gap), rows[end:]...)
}
