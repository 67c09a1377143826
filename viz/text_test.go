package viz

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

func findingText(f scheduler.Finding, options TextOptions) string {
	var text strings.Builder
	options.Source = func(at string) string { return "\tcode(" + at + ");\r" }
	Finding(&text, f, options)
	return text.String()
}

func TestText(t *testing.T) {
	var text strings.Builder
	Text(&text, "bank.c", scheduler.Result{
		Verdict: scheduler.Failed, Assumptions: []string{"sequential consistency"}, Findings: []scheduler.Finding{deadlock},
		Counts: scheduler.Counts{Executions: 1234567, Cut: 2, States: 9}, Outcomes: []string{"", hostile, "one\n\ntwo\n"},
	}, TextOptions{
		Replay: func(file string) string { return "vscheck replay " + Quote(file) },
		Source: func(string) string { return hostile },
	})
	golden(t, "deadlock.txt", text.String())
}

func TestTextOfFindings(t *testing.T) {
	spin := scheduler.Finding{Kind: scheduler.Livelock, Message: "no progress by main", Thread: "0", Trace: &scheduler.Trace{
		Threads: deadlock.Trace.Threads[:1], Stalled: 1000,
	}}
	for range 100_000 {
		spin.Trace.Steps = append(spin.Trace.Steps, scheduler.Step{Op: "load", Object: "flag", Value: "0"})
	}
	golden(t, "livelock.txt", findingText(spin, TextOptions{}))
	golden(t, "cycle.txt", findingText(waitCycleFinding, TextOptions{}))
	golden(t, "dialogue-lanes.txt", findingText(dialogueFinding(), TextOptions{Width: 200}))
	golden(t, "dialogue-list.txt", findingText(dialogueFinding(), TextOptions{Width: 100}))
	golden(t, "dialogue-narrow.txt", findingText(dialogueFinding(), TextOptions{Width: 70}))
}

func TestStepsWithNoFinding(t *testing.T) {
	text := findingText(scheduler.Finding{Steps: 4, Trace: deadlock.Trace}, TextOptions{})
	if !strings.HasPrefix(text, "4 steps, with no finding\n\n") || strings.Contains(text, "fails") {
		t.Error(text)
	}
}

func TestLongSubtestsAreToldApart(t *testing.T) {
	const parents = "TestContextPool/panics_on_configuration/after_init/"
	trace := &scheduler.Trace{Threads: []scheduler.Thread{{ID: "0", Name: parents + "before"}, {ID: "0.1", Name: parents + "after"}}}
	if got := shortName(trace, "0") + " " + shortName(trace, "0.1"); got != ".../after_init/before .../after_init/after" {
		t.Error(got)
	}
}

func TestTheTableFitsItsWidth(t *testing.T) {
	for width := 70; width < 200; width++ {
		var text strings.Builder
		Steps(&text, dialogueFinding().Trace, TextOptions{Width: width})
		for line := range strings.Lines(text.String()) {
			if columns(line) > width {
				t.Fatalf("wider than %d columns: %s", width, line)
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	codes := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, f := range []scheduler.Finding{deadlock, waitCycleFinding, dialogueFinding()} {
		plain, painted := findingText(f, TextOptions{}), findingText(f, TextOptions{Color: true})
		if painted == plain || codes.ReplaceAllString(painted, "") != plain {
			t.Errorf("in colour:\n%s\nwithout:\n%s", painted, plain)
		}
	}
}

func TestALongTableSaysWhatItLeavesOut(t *testing.T) {
	crowd := crowdFinding(1000)
	text := findingText(crowd, TextOptions{})
	for _, want := range []string{"t4 and 995 others wait for one another", "and 980 more blocked threads", "51-650  ... 600 steps not shown"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if whole := findingText(crowd, TextOptions{Whole: true}); strings.Contains(whole, "not shown") || !strings.Contains(whole, "lock m300\n") {
		t.Errorf("the whole table lacks steps:\n%s", whole)
	}
}

// Whatever is folded, a reader who unfolds the rows as they say gets the trace back.
func FuzzFoldingIsTrue(f *testing.F) {
	for _, seed := range []string{
		"", "aaaa", "abababc", strings.Repeat("xaaaay", 5), strings.Repeat("ai", 12) + "q",
		strings.Repeat(strings.Repeat("b", 70)+"c", 3), strings.Repeat("aibj", 11) + "aj", "``hh`a``hh`a``hh`a", "a123a123a132",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, program []byte) {
		var steps []scheduler.Step
		for _, b := range program {
			op := []string{"read", "load", "store", "lock"}[b&3]
			steps = append(steps, scheduler.Step{Op: op, Thread: int(b >> 2 & 1), Value: fmt.Sprintf(`"%d"`, b>>3&3), Aside: b&64 == 0})
		}
		next := 0
		for _, r := range fold(steps) {
			if r.first != next {
				t.Fatalf("a row begins at %d, and the one before it ends at %d", r.first, next-1)
			}
			next = r.last + 1
			round := r.first - r.from
			if r.kind == loopRow && r.steps() != r.rounds*round {
				t.Fatalf("%d steps are not %d rounds of %d", r.steps(), r.rounds, round)
			}
			for i := r.first; i <= r.last; i++ {
				s, like := steps[i], steps[r.first]
				switch r.kind {
				case asideRow:
					like, like.Aside = s, true
				case bytesRow:
					like.Op, like.Value = "read", s.Value
				case loopRow:
					like = steps[i-round]
				case variedRow:
					// Its rounds can differ in length, since a text is a value too.
					like = s
					if !slices.ContainsFunc(steps[r.from:r.first], func(o scheduler.Step) bool { return o.Op == s.Op && o.Thread == s.Thread }) {
						t.Fatalf("row %+v hides step %d, which is like none of its first round", r, i)
					}
				}
				if fmt.Sprint(s) != fmt.Sprint(like) {
					t.Fatalf("row %+v says that step %d is %v, and it is %v", r, i, like, s)
				}
			}
		}
		if next != len(steps) {
			t.Fatalf("the rows cover %d of %d steps", next, len(steps))
		}
	})
}
