package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The messages of the findings that judge monitors against a reference begin with one of these, and a colon.
const (
	FalseAlarm  = "false alarm"
	MissedAlarm = "missed alarm"
)

// wrongAnswer tells a false alarm from a missed one, and one monitor's from another's, where they
// have the same line. If one stood for the other, unsound monitors would pass for sound. It is "" for other findings.
func (f *Finding) wrongAnswer() string {
	what, rest, _ := strings.Cut(f.Message, ": ")
	if f.Kind != Monitor || what != FalseAlarm && what != MissedAlarm {
		return ""
	}
	monitor, _, _ := strings.Cut(rest, ": ")
	return what + " of " + monitor
}

// A MonitorReport tells how a harness's monitors are composed. A [System] that
// has a method Monitors() *MonitorReport gives the profiles, and the search draws the conclusions.
type MonitorReport struct {
	Monitors []MonitorProfile `json:"list"` // by name
	// Sound (no false alarm) and Complete (no missed alarm) are empty unless there is a reference.
	Sound    Standing `json:"sound,omitzero"`
	Complete Standing `json:"complete,omitzero"`
}

// A Standing is how far a search has shown that monitors are sound, or complete.
type Standing string

const (
	Shown        Standing = "yes"     // in every behaviour
	ShownToBound Standing = "bounded" // in the executions that end within the depth bound
	Vacuous      Standing = "vacuous" // no behaviour puts it to the test
	Refuted      Standing = "no"      // there is a finding
	NotShown     Standing = "unknown" // the search, or some execution, ended early
)

// A MonitorProfile is what one monitor has declared, in any execution.
type MonitorProfile struct {
	Name       string   `json:"name"`
	Reference  bool     `json:"reference,omitzero"`
	Host       string   `json:"host,omitzero"`
	Guarantees []string `json:"guarantees,omitzero"`
	Assumes    []string `json:"assumes,omitzero"`
	Publishes  []string `json:"publishes,omitzero"`
	Reads      []string `json:"reads,omitzero"` // each as "VALUE of MONITOR"
	// Covers has an entry for each of Assumes.
	Covers []Cover `json:"covers,omitzero"`
	// Raised tells that it had an alarm, or as a reference a violation, in an execution that was judged.
	Raised bool `json:"raised,omitzero"`
	// Held tells of a reference that some execution was judged which violated none.
	Held bool `json:"held,omitzero"`
}

// A Cover says which monitors answer for another's assumption, or why none does.
type Cover struct {
	Property string   `json:"property"`
	By       []string `json:"by,omitzero"`
	Gap      string   `json:"gap,omitzero"`
}

// Join returns a new report with the profiles of both, and no conclusions. Either may be nil.
func (r *MonitorReport) Join(other *MonitorReport) *MonitorReport {
	if r == nil && other == nil {
		return nil
	}
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	var all []MonitorProfile
	for _, p := range slices.Concat(cmp.Or(r, new(MonitorReport)).Monitors, cmp.Or(other, new(MonitorReport)).Monitors) {
		at, known := slices.BinarySearchFunc(all, p.Name, func(o MonitorProfile, name string) int { return cmp.Compare(o.Name, name) })
		if !known {
			all = slices.Insert(all, at, MonitorProfile{})
		}
		o := all[at]
		all[at] = MonitorProfile{
			Name: p.Name, Reference: o.Reference || p.Reference, Host: max(o.Host, p.Host),
			Guarantees: union(o.Guarantees, p.Guarantees), Assumes: union(o.Assumes, p.Assumes),
			Publishes: union(o.Publishes, p.Publishes), Reads: union(o.Reads, p.Reads),
			Raised: o.Raised || p.Raised, Held: o.Held || p.Held,
		}
	}
	return &MonitorReport{Monitors: all}
}

func monitorsOf(system System) *MonitorReport {
	if system, ok := system.(interface{ Monitors() *MonitorReport }); ok {
		return system.Monitors()
	}
	return nil
}

// reportMonitors adds the report to a result that has its findings, and what the verdict leans on to its assumptions.
func (r *Result) reportMonitors(remarks remarks) {
	report := remarks.Monitors.Join(nil)
	if r.Monitors = report; report == nil {
		return
	}
	report.cover()
	var judged, violated, held bool
	for _, p := range report.Monitors {
		judged, violated, held = judged || p.Reference, violated || p.Reference && p.Raised, held || p.Held
		for _, c := range p.Covers {
			if c.Gap != "" {
				r.Assumptions = append(r.Assumptions, fmt.Sprintf("%s, for the monitor %q: %s", c.Property, p.Name, c.Gap))
			}
		}
	}
	if !judged {
		return
	}
	report.Sound, report.Complete = r.standing(FalseAlarm, held, remarks.Bounded), r.standing(MissedAlarm, violated, remarks.Bounded)
	if remarks.Bounded {
		r.Assumptions = append(r.Assumptions, "no false or missed alarm in an execution that was cut: only complete ones are judged")
	}
}

// standing says how far a kind of wrong answer is ruled out. Tested tells whether any execution could have had one.
func (r *Result) standing(wrong string, tested, bounded bool) Standing {
	is := func(what string, f Finding) bool { return f.Kind == Monitor && strings.HasPrefix(f.Message, what+":") }
	// An execution that has another finding is not judged.
	interferes := func(f Finding) bool { return f.Kind != Unreached && !is(FalseAlarm, f) && !is(MissedAlarm, f) }
	switch {
	case slices.ContainsFunc(r.Findings, func(f Finding) bool { return is(wrong, f) }):
		return Refuted
	case r.Stopped != "" || slices.ContainsFunc(r.Findings, interferes) || bounded && !tested:
		return NotShown
	case bounded:
		return ShownToBound
	case !tested:
		return Vacuous
	}
	return Shown
}

// guarantors lists the other monitors that guarantee a property. A reference is none: it is not deployed.
func (r *MonitorReport) guarantors(property string, of *MonitorProfile) (found []*MonitorProfile) {
	for i := range r.Monitors {
		if p := &r.Monitors[i]; p != of && !p.Reference && slices.Contains(p.Guarantees, property) {
			found = append(found, p)
		}
	}
	return found
}

func (p *MonitorProfile) diesWith(other *MonitorProfile) bool {
	return p.Host != "" && p.Host == other.Host
}

// cover works out the covers. A monitor can be relied on once all its assumptions
// are guaranteed by others that already can, so nothing rests on a circle.
func (r *MonitorReport) cover() {
	reliable := map[*MonitorProfile]bool{}
	for grown := true; grown; {
		grown = false
		for i := range r.Monitors {
			p := &r.Monitors[i]
			p.Covers = nil
			for _, property := range p.Assumes {
				p.Covers = append(p.Covers, r.coverOf(property, p, reliable))
			}
			if !reliable[p] && !slices.ContainsFunc(p.Covers, func(c Cover) bool { return c.Gap != "" }) {
				reliable[p], grown = true, true
			}
		}
	}
}

func (r *MonitorReport) coverOf(property string, p *MonitorProfile, reliable map[*MonitorProfile]bool) Cover {
	c := Cover{Property: property}
	var gaps []string
	for _, g := range r.guarantors(property, p) {
		switch {
		case g.diesWith(p):
			gaps = append(gaps, fmt.Sprintf("%q guarantees it, but dies with the same host", g.Name))
		case r.restsOn(g, p, reliable, map[*MonitorProfile]bool{}):
			gaps = append(gaps, fmt.Sprintf("%q guarantees it, but the two rest on each other", g.Name))
		case !reliable[g]:
			gaps = append(gaps, fmt.Sprintf("%q guarantees it, but has an uncovered assumption itself", g.Name))
		default:
			c.By = append(c.By, g.Name)
		}
	}
	if len(c.By) == 0 {
		c.Gap = cmp.Or(strings.Join(gaps, "; "), "no other monitor guarantees it")
	}
	return c
}

// restsOn reports whether p, which cannot yet be relied on, looks to the other for cover, through any number of such monitors.
func (r *MonitorReport) restsOn(p, other *MonitorProfile, reliable, seen map[*MonitorProfile]bool) bool {
	if reliable[p] || seen[p] {
		return false
	}
	seen[p] = true
	return slices.ContainsFunc(p.Assumes, func(property string) bool {
		return slices.ContainsFunc(r.guarantors(property, p), func(g *MonitorProfile) bool { return g == other || r.restsOn(g, other, reliable, seen) })
	})
}
