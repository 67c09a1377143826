package flip

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scheduler"
)

// format is the version of the JSON result.
const format = 1

// A Result is the answer of a sweep. A bit's index is eight times its byte's offset, and its number from the lowest.
type Result struct {
	Name    string            `json:"name"` // of the target
	Path    string            `json:"path"`
	Size    int               `json:"size"` // in bytes
	Content []byte            `json:"-"`    // of the clean file
	Clean   scheduler.Verdict `json:"clean"`

	Counts Counts `json:"counts"`
	// Kinds counts the bits of each class by the kind of their worst finding.
	Kinds map[scheduler.Class]map[scheduler.Kind]int `json:"kinds"`
	// Bounded counts the bits, short of vulnerabilities, that have executions past the depth bound.
	Bounded int `json:"bounded"`
	// CutShort counts those whose search ended at a step that hung or killed its worker.
	CutShort int `json:"cut_short"`
	// BoundedBits and CutShortBits are the indexes of those, in order.
	BoundedBits  []int `json:"bounded_bits,omitzero"`
	CutShortBits []int `json:"cut_short_bits,omitzero"`

	Executions  int64    `json:"executions"`
	Seconds     float64  `json:"seconds"`
	Stopped     string   `json:"stopped,omitzero"` // why some bits are unrun
	Assumptions []string `json:"assumptions"`
	Notes       []string `json:"notes,omitzero"`
	Picture     string   `json:"picture,omitzero"` // where it was saved, if it was

	Dangerous []Danger `json:"dangerous"` // in the order of the file
	Undecided []Doubt  `json:"undecided"`
	// Bits has the letter of each bit's class, by index.
	Bits string `json:"bits"`
}

// Counts add up to the number of bits.
type Counts struct {
	Vulnerability   int `json:"vulnerability"`
	DenialOfService int `json:"denial_of_service"`
	FailedLoad      int `json:"failed_load"`
	NoEffect        int `json:"no_effect"`
	Undecided       int `json:"undecided"`
	Unrun           int `json:"unrun"`
}

// Total is the number of bits.
func (c Counts) Total() int {
	return c.Vulnerability + c.DenialOfService + c.FailedLoad + c.NoEffect + c.Undecided + c.Unrun
}

// The letters of [Result.Bits].
const (
	Vulnerability   = 'V'
	FailedLoad      = 'F'
	DenialOfService = 'D'
	NoEffect        = '.'
	Undecided       = '?'
	Unrun           = '-'
)

var letters = map[scheduler.Class]byte{
	scheduler.Vulnerability: Vulnerability, scheduler.FailedLoad: FailedLoad, scheduler.DenialOfService: DenialOfService, "": NoEffect,
}

func (c *Counts) of(letter byte) *int {
	switch letter {
	case Vulnerability:
		return &c.Vulnerability
	case FailedLoad:
		return &c.FailedLoad
	case DenialOfService:
		return &c.DenialOfService
	case NoEffect:
		return &c.NoEffect
	case Undecided:
		return &c.Undecided
	}
	return &c.Unrun
}

// A Danger is a bit whose flip is a vulnerability.
type Danger struct {
	Byte int `json:"byte"` // from 0
	Bit  int `json:"bit"`  // from 0, the lowest
	// Line and Column count from 1, the column in bytes. A binary file has lines of 16 bytes.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Before and After show the line, and are safe to print.
	Before string `json:"before"`
	After  string `json:"after"`
	// Finding has no Trace, but the name of its file if that was saved.
	Finding scheduler.Finding `json:"finding"`
}

func (d Danger) index() int { return 8*d.Byte + d.Bit }

// A Doubt is a reason why some bits are undecided.
type Doubt struct {
	Reason string `json:"reason"`
	Bits   []int  `json:"bits"` // their indexes, in order
}

// WriteJSON writes the result as one line.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Format int `json:"format"`
		*Result
	}{format, r})
}

// A tally makes a result of outcomes that come in any order.
type tally struct {
	*Result
	layout layout
	bits   []byte
	doubts map[string][]int
}

func newTally(r *Result) *tally {
	r.Counts.Unrun, r.Kinds = 8*r.Size, map[scheduler.Class]map[scheduler.Kind]int{}
	r.Dangerous, r.Undecided = []Danger{}, []Doubt{}
	return &tally{r, newLayout(r.Content), bytes.Repeat([]byte{Unrun}, 8*r.Size), map[string][]int{}}
}

func (t *tally) add(o job.Outcome) {
	bit, letter := int(o.Bit), letters[o.Class]
	switch {
	case letter == Vulnerability:
		t.Dangerous = append(t.Dangerous, t.layout.danger(bit, *o.Finding))
	case o.Wrecked:
		t.CutShortBits = append(t.CutShortBits, bit)
	case o.Stopped != "":
		// A lesser finding settles nothing: the rest of the search may hold a worse one.
		letter, t.doubts[o.Stopped] = Undecided, append(t.doubts[o.Stopped], bit)
	case !o.Read:
		letter, t.doubts[unread] = Undecided, append(t.doubts[unread], bit)
	case o.Bounded:
		t.BoundedBits = append(t.BoundedBits, bit)
	}
	if letter != Undecided && letter != NoEffect {
		if t.Kinds[o.Class] == nil {
			t.Kinds[o.Class] = map[scheduler.Kind]int{}
		}
		t.Kinds[o.Class][o.Kind]++
	}
	t.bits[bit] = letter
	t.Executions += o.Executions
	t.Counts.Unrun--
	*t.Counts.of(letter)++
}

const unread = "the flipped file was never read: look for state that outlives an execution, such as a cache"

func (t *tally) finish() {
	t.Bits, t.Assumptions = string(t.bits), append([]string{}, t.Assumptions...)
	t.Bounded, t.CutShort = len(t.BoundedBits), len(t.CutShortBits)
	slices.Sort(t.BoundedBits)
	slices.Sort(t.CutShortBits)
	slices.SortFunc(t.Dangerous, func(a, b Danger) int { return cmp.Compare(a.index(), b.index()) })
	for reason, bits := range t.doubts {
		slices.Sort(bits)
		t.Undecided = append(t.Undecided, Doubt{reason, bits})
	}
	slices.SortFunc(t.Undecided, func(a, b Doubt) int {
		return cmp.Or(cmp.Compare(len(b.Bits), len(a.Bits)), cmp.Compare(a.Bits[0], b.Bits[0]))
	})
}
