package scheduler

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"
)

// A findingSet keeps each distinct kind, class and place once.
type findingSet struct {
	list  []Finding
	once  []bool // see Effect.Once
	index map[place]int
	fresh []sighting // of the current execution
	// uncounted holds, by index, those that only abandoned executions have come to. Their count of 1 stands in for the first that counts.
	uncounted map[int]bool
}

func (set *findingSet) add(key place, f Finding, once, counted bool) {
	if set.index == nil {
		set.index, set.uncounted = map[place]int{}, map[int]bool{}
	}
	set.index[key], set.uncounted[len(set.list)] = len(set.list), !counted
	set.list, set.once = append(set.list, f), append(set.once, once)
}

// expect has the set only count the findings that another worker has traced.
func (set *findingSet) expect(known []landmark) {
	for _, at := range known {
		set.add(at.place(), Finding{Kind: at.Kind, Class: at.Class, Count: 1}, false, false)
	}
}

type place struct {
	kind  Kind
	at    string
	class Class
	wrong string // see wrongAnswer
}

// place is the same for a finding as a system gives it and as a result has it.
func (f *Finding) place() place {
	return place{f.Kind, cmp.Or(f.Source, f.At), f.Class, f.wrongAnswer()}
}

// Repeats reports whether a search that keeps going counts the two as one finding.
func (f *Finding) Repeats(other Finding) bool { return f.place() == other.place() }

// A sighting is a finding that the path's first steps lead to.
type sighting struct {
	Finding
	steps, stalled int
	once           bool // see Effect.Once
}

// mayHaveStopped reports whether a thread may have ended at the finding. One that has a class lets it go on.
func (s sighting) mayHaveStopped() bool { return s.Class == "" }

func (s *search) note(finding *Finding, steps int, once bool) {
	s.findings.fresh = append(s.findings.fresh, sighting{Finding: *finding, steps: steps, once: once})
}

// publish ends the current execution's part in the findings. Each new one is
// run again to describe its steps, which also confirms it.
func (s *search) publish(counted bool) error {
	if s.triage != nil {
		return s.triage.weigh(s)
	}
	set := &s.findings
	fresh := set.fresh
	set.fresh = fresh[:0]
	for i, seen := range fresh {
		key := seen.place()
		if at, known := set.index[key]; known {
			repeated := slices.ContainsFunc(fresh[:i], func(o sighting) bool { return o.place() == key })
			if counted && set.uncounted[at] {
				set.uncounted[at] = false
			} else if counted && !repeated {
				set.list[at].Count++
			}
			continue
		}
		finding, err := s.confirm(seen)
		if err != nil {
			return err
		}
		set.add(key, finding, seen.once, counted)
		if s.journal != nil {
			s.journal.Found(finding)
		}
	}
	return nil
}

func (s *search) confirm(seen sighting) (Finding, error) {
	r := s.record()
	for i := range seen.steps {
		step := &s.path.steps[i]
		m, enabled := r.path.find(step.Choice)
		if !enabled {
			return Finding{}, s.vanished(i, step.Choice)
		}
		r.describe(m)
		if seen.once && i == seen.steps-1 {
			break
		}
		effect := r.take(m)
		if effect.Refusal != nil {
			return Finding{}, effect.Refusal
		}
		if effect.Next != step.next {
			return Finding{}, s.diverged(i, step.Choice, step.next, effect.Next)
		}
	}
	r.trace.Stalled = seen.stalled
	return r.attach(seen.Finding), nil
}

// present shrinks the findings, and adds what a review needs.
func (s *search) present(r *Result) (err error) {
	steps := shrinkSteps
	if s.hurried() {
		steps = 0
	}
	for i := range s.findings.list {
		f, once := &r.Findings[i], s.findings.once[i]
		if !s.options.Unshrunk && !once && f.Kind != Livelock {
			shares := len(s.findings.list)
			*f = s.shrink(*f, len(s.from.choices), newEffort(steps/shares, shrinkTime/time.Duration(shares)))
		}
		if s.options.Review {
			if err := s.reviewFinding(f, s.options.Depth, once); err != nil {
				return err
			}
		}
	}
	if !s.options.Review {
		return nil
	}
	if r.Tree, err = s.tree.describe(&s.runner, s.findings.index); err == nil && len(s.findings.list) == 0 {
		r.Example, err = s.tree.example(&s.runner)
	}
	return err
}

// hurried reports whether the user is waiting for the search to end.
func (s *search) hurried() bool {
	select {
	case <-s.options.Interrupt:
		return true
	default:
		return false
	}
}

// placed returns the finding with its place as a result gives it.
func (f Finding) placed() Finding {
	if f.At != "" {
		f.Source, f.At = f.At, filepath.Base(f.At)
	}
	return f
}
