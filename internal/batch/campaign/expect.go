package campaign

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
)

var (
	verdicts = []scheduler.Verdict{scheduler.Verified, scheduler.Bounded, scheduler.Failed, scheduler.Incomplete}
	kinds    = []scheduler.Kind{
		scheduler.Assertion, scheduler.Deadlock, scheduler.Leak, scheduler.Livelock, scheduler.Divergence, scheduler.Crash,
		scheduler.Memory, scheduler.Race, scheduler.Monitor, scheduler.Unreached, scheduler.Toctou, scheduler.Residual,
	}
	place = regexp.MustCompile(`^(?:[A-Za-z]:[/\\])?[^:]*[^:\d][^:]*(?::[1-9]\d{0,8})?$`)
)

// An exception is what some cells expect, in place of their target's expectation.
type exception struct {
	at     value
	when   selection
	expect batch.Expectation
}

// exception returns the index of the last one that fits a cell, or -1.
func (g *group) exception(c cell) int {
	for i, e := range slices.Backward(g.exceptions) {
		if e.when.has(c) {
			return i
		}
	}
	return -1
}

// expectation is that of the last exception for a cell, or the target's, or else what is known of the program.
func (g *group) expectation(c cell, spec batch.Spec) batch.Expectation {
	if i := g.exception(c); i >= 0 {
		return g.exceptions[i].expect
	}
	if g.expect.Verdicts != nil {
		return g.expect
	}
	if spec.Target.Kind == job.Scenario && spec.Sweep == nil {
		if s, _ := scenarios.Find(spec.Target.Name); s.Expect == scheduler.Failed {
			return batch.Expectation{Verdicts: []scheduler.Verdict{s.Expect}, Fault: batch.Fault{Kind: s.Kind}}
		}
	}
	return batch.Expectation{Verdicts: []scheduler.Verdict{scheduler.Verified, scheduler.Bounded}}
}

// readExpectation has no verdicts if the table says nothing.
func readExpectation(table value) batch.Expectation {
	fault := table.At("fault")
	if word, _ := table.At("expect").Data.(string); slices.Contains(kinds, scheduler.Kind(word)) {
		table.At("expect").Complain("%s is a kind of finding, and no verdict: write fault = %[1]q", word)
		return batch.Expectation{}
	}
	e := batch.Expectation{Verdicts: readWords(table.At("expect"), verdicts), Fault: readFault(fault)}
	switch {
	case !fault.Given() || slices.Contains(e.Verdicts, ""):
	case e.Verdicts == nil:
		e.Verdicts = []scheduler.Verdict{scheduler.Failed}
	case !slices.Contains(e.Verdicts, scheduler.Failed):
		fault.Complain("fault describes the finding of a job that fails, and expect does not have failed")
	}
	return e
}

// readFault takes a table, or a kind alone.
func readFault(v value) batch.Fault {
	if _, isTable := v.Data.(map[string]any); !isTable {
		return batch.Fault{Kind: readWord(v, kinds)}
	}
	if len(v.Allow("kind at cwe").Keys()) == 0 {
		v.Complain("%s needs one of the keys kind, at, cwe", v.Name)
	}
	at, cwe := v.At("at"), v.At("cwe")
	if text, isText := at.Data.(string); isText && !place.MatchString(text) {
		at.Complain(`at is %q: it must be a file or a line of one, such as "queue.c:12"`, text)
	}
	if text, isText := cwe.Data.(string); isText {
		if n, err := strconv.ParseInt(strings.TrimPrefix(text, "CWE-"), 10, 64); err == nil {
			cwe.Data = n
		}
	}
	return batch.Fault{Kind: readWord(v.At("kind"), kinds), At: at.Text(), CWE: cwe.Number(1, math.MaxInt32, 0)}
}

func readWord[W ~string](v value, known []W) W {
	var words []string
	for _, w := range known {
		words = append(words, string(w))
	}
	return W(v.Word(words...))
}

func readWords[W ~string](v value, known []W) (words []W) {
	for _, element := range v.OneOrMore() {
		words = append(words, readWord(element, known))
	}
	return words
}
