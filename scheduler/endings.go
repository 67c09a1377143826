package scheduler

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"
	"strconv"
)

// Limits on [Endings.Outcomes].
const (
	MaxOutcomes = 10_000
	// Of a longer output the rest is kept as a hash.
	longestOutput = 2000
)

// Endings tell how the executions of the systematic search have ended. Its lists are sorted, and hold nothing twice.
type Endings struct {
	// Outcomes has a line for what can be seen of each complete execution without a finding: its output, quoted,
	// and each process that has not ended with status 0. With TooMany, there were over [MaxOutcomes] and it is empty.
	Outcomes []string `json:"outcomes,omitzero"`
	TooMany  bool     `json:"too_many,omitzero"`
	// FewestSteps and MostSteps are over the same executions, and 0 if there is none.
	FewestSteps int `json:"fewest_steps"`
	MostSteps   int `json:"most_steps"`
	// Exits are what has become of the processes, in cut executions without a finding too.
	Exits []Exit `json:"exits,omitzero"`
	// Failures tell apart what [Result.Findings] counts as one.
	Failures []Failure `json:"failures,omitzero"`
	// Bounded says that the bound was hit, which a failed verdict hides.
	Bounded bool `json:"bounded,omitzero"`
}

// An Exit is what has become of a process.
type Exit struct {
	Process string `json:"process"` // a name that several may have
	Running bool   `json:"running,omitzero"`
	Status  int    `json:"status,omitzero"`
	Signal  string `json:"signal,omitzero"` // that has killed it
	// In and At are the function and the "file:line" of a call of exit.
	In string `json:"in,omitzero"`
	At string `json:"at,omitzero"`
}

func (e Exit) String() string {
	switch {
	case e.Running:
		return e.Process + " is still running"
	case e.Signal != "":
		return e.Process + " dies of " + e.Signal
	}
	return e.Process + " exits with " + strconv.Itoa(e.Status)
}

// A Failure is one way in which a finding comes about.
type Failure struct {
	Kind Kind   `json:"kind"`
	At   string `json:"at"` // "file:line"
	CWE  int    `json:"cwe,omitzero"`
	// By is set if the program has stopped itself.
	By Means `json:"by,omitzero"`
	// Witnessed, with By, says that there was another process. A failure stops only its thread, so that one never sees it die.
	Witnessed bool `json:"witnessed,omitzero"`
}

// A Means is a way for a program to stop itself that is a finding.
type Means string

const (
	ByAbort     Means = "abort"
	ByAssertion Means = "assertion"
	ByPanic     Means = "panic" // with a value that is no runtime.Error
)

// An Ender is a [System] that has processes.
type Ender interface {
	// Exits tells what has become of each of the program's so far, in an order that does not depend on the schedule.
	Exits() []Exit
	// Means tells how the program has stopped itself in a finding of the current execution, or is "" if it has not.
	Means(*Finding) Means
}

// noteEnding adds the execution that has just been judged.
func (s *search) noteEnding(end ending) {
	e := s.endings
	var exits []Exit
	ender, ok := s.system.(Ender)
	if ok {
		exits = ender.Exits()
	}
	for _, seen := range s.findings.fresh {
		f := Failure{Kind: seen.Kind, At: seen.placed().At, CWE: seen.CWE}
		if ok {
			f.By = ender.Means(&seen.Finding)
		}
		f.Witnessed = f.By != "" && len(exits) > 1
		e.addFailure(f)
	}
	if len(s.findings.fresh) > 0 {
		return
	}
	for _, exit := range exits {
		if exit.At != "" {
			exit.At = filepath.Base(exit.At)
		}
		if !exit.Running || end != abandoned {
			e.addExit(exit)
		}
	}
	if end == complete {
		e.addOutcome(outcomeOf(s.system.Output(), exits))
		e.addSteps(int(s.path.length()))
	}
}

// outcomeOf quotes the output, so that JSON keeps every byte of it.
func outcomeOf(output string, exits []Exit) string {
	line := strconv.Quote(output[:min(len(output), longestOutput)])
	if len(output) > longestOutput {
		sum := fnv.New128a()
		sum.Write([]byte(output))
		line += fmt.Sprintf(" and %d more bytes (%x)", len(output)-longestOutput, sum.Sum(nil))
	}
	twins := map[string]int{}
	for _, exit := range exits {
		if twins[exit.Process]++; twins[exit.Process] > 1 {
			exit.Process += "#" + strconv.Itoa(twins[exit.Process])
		}
		if exit.Running || exit.Status != 0 {
			line += "; " + exit.String()
		}
	}
	return line
}

func (e *Endings) addOutcome(line string) {
	if !e.TooMany {
		e.Outcomes = insertSorted(e.Outcomes, line, cmp.Compare)
	}
	if e.TooMany = e.TooMany || len(e.Outcomes) > MaxOutcomes; e.TooMany {
		e.Outcomes = nil
	}
}

func (e *Endings) addSteps(n int) {
	if n > 0 {
		e.FewestSteps, e.MostSteps = min(cmp.Or(e.FewestSteps, n), n), max(e.MostSteps, n)
	}
}

func (e *Endings) addExit(exit Exit) {
	if slices.Contains(e.Exits, exit) {
		return
	}
	e.Exits = insertSorted(e.Exits, exit, func(a, b Exit) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.In, b.In), cmp.Compare(a.At, b.At))
	})
}

func (e *Endings) addFailure(f Failure) {
	if !slices.Contains(e.Failures, f) {
		e.Failures = insertSorted(e.Failures, f, func(a, b Failure) int { return cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)) })
	}
}

func insertSorted[T any](list []T, item T, compare func(a, b T) int) []T {
	i, known := slices.BinarySearchFunc(list, item, compare)
	if known {
		return list
	}
	return slices.Insert(list, i, item)
}

// join adds those of another part of the search to e, and returns it. Either may be nil.
func (e *Endings) join(other *Endings) *Endings {
	if other == nil {
		return e
	}
	if e = cmp.Or(e, new(Endings)); other.TooMany {
		e.Outcomes, e.TooMany = nil, true
	}
	for _, line := range other.Outcomes {
		e.addOutcome(line)
	}
	for _, exit := range other.Exits {
		e.addExit(exit)
	}
	for _, f := range other.Failures {
		e.addFailure(f)
	}
	e.addSteps(other.FewestSteps)
	e.addSteps(other.MostSteps)
	return e
}
