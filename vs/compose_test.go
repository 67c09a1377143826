package vs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
	"github.com/vscheck/vscheck/wrappers/os"
	"github.com/vscheck/vscheck/wrappers/syscall"
)

// counter publishes how many events of a kind there have been.
func counter(kind vs.EventKind) (*vs.Monitor, *vs.Published[int]) {
	m := vs.NewMonitor(string(kind))
	n := vs.Publish(m, "count", 0)
	m.On(kind, func(vs.Event) { n.Set(n.Get() + 1) })
	return m, n
}

func announcing(kind vs.EventKind) func() { return func() { vs.Announce(kind, "", nil) } }

func wantOutcomes(t *testing.T, harness func(), want ...string) {
	t.Helper()
	if r := explore(t, harness, vs.Outcomes()); r.Verdict != scheduler.Verified || !slices.Equal(r.Outcomes, want) {
		t.Errorf("%s with the outcomes %q and %+v, want %q", r.Verdict, r.Outcomes, r.Findings, want)
	}
}

func TestAReaderSeesEveryValue(t *testing.T) {
	wantOutcomes(t, func() {
		_, n := counter("up")
		m := vs.NewMonitor("reader")
		m.Reads(n)
		m.On("look", func(vs.Event) { m.Print("%d", n.Get()) })
		vs.Go("writer", func() { announcing("up")(); announcing("up")() })
		vs.Go("looker", announcing("look"))
	}, "0\n", "1\n", "2\n")
}

func TestAReactionSeesAStepAsAWhole(t *testing.T) {
	wantOutcomes(t, func() {
		last, double := vs.NewMonitor("last"), vs.NewMonitor("double")
		_, n := counter("up")
		twice := vs.Publish(double, "twice", 0)
		last.OnChange(func() { last.Print("%d %d", n.Get(), twice.Get()) }, n, twice)
		last.On("up", func(vs.Event) { last.Print("before %d", n.Get()) })
		double.OnChange(func() { twice.Set(2 * n.Get()) }, n)
		announcing("up")()
	}, "before 0\n1 2\n")
}

func TestAHostedMonitorLivesAsLongAsItsHost(t *testing.T) {
	for name, end := range map[string]func(){
		"exit": func() {},
		"exec": func() { syscall.Exec("/bin/other", nil, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			wantOutcomes(t, func() {
				tenant, n := counter("up")
				tenant.HostIn("host")
				tenant.AtEnd(func() { tenant.Assert(false, "it judges the end") })
				m := vs.NewMonitor("outside")
				m.Reads(n)
				m.On("look", func(vs.Event) { m.Print("%d %v", n.Get(), n.Live()) })
				vs.Install("/bin/other", func([]string) int { vs.Daemon(); vs.NewSemaphore("never", 0).Acquire(); return 0 })
				announcing("up")()
				vs.Fork("host", func() int { end(); return 0 })
				announcing("up")()
				announcing("look")()
			}, "0 false\n", "1 false\n", "1 true\n")
		})
	}
}

func TestOnlyOthersSeeAHostKilled(t *testing.T) {
	wantOutcomes(t, func() {
		for _, name := range []string{"inside", "outside"} {
			m := vs.NewMonitor(name)
			if name == "inside" {
				m.HostIn("host")
			}
			m.On(vs.Killed, func(e vs.Event) { m.Print("%s: %v", name, e) })
			m.On(vs.Exit, func(e vs.Event) { m.Print("%s: %d", name, e.Status) })
		}
		host := vs.Fork("host", func() int { return 0 })
		host.Kill()
		vs.Daemon()
		vs.NewSemaphore("never", 0).Acquire()
	}, "inside: 0\noutside: 0\n", "outside: 137\noutside: killed \"SIGKILL\" by host, as user 0\n")
}

func TestOnlyTheLastCloseIsAnEvent(t *testing.T) {
	wantOutcomes(t, func() {
		m := vs.NewMonitor("m")
		m.On(vs.Close, func(e vs.Event) { m.Print("%s by %s", e.Object, e.Process) })
		m.On("close", func(vs.Event) { m.Assert(false, "a harness's own kind of event is taken for the kernel's") })
		f, _ := os.Create("/tmp/a")
		vs.Fork("child", func() int { return 0 })
		f.Close()
	}, "/tmp/a by child\n", "/tmp/a by main\n")
}

// judged has a reference that the event bad violates, and a monitor that the event odd alarms.
func judged(events func()) func() {
	return func() {
		truth := vs.NewMonitor("truth")
		truth.Reference()
		watch := vs.NewMonitor("watch")
		for kind, m := range map[vs.EventKind]*vs.Monitor{"bad": truth, "odd": watch} {
			m.On(kind, func(vs.Event) { m.Assert(false, "%s", kind) })
		}
		events()
	}
}

func TestStandings(t *testing.T) {
	both := func() { announcing("odd")(); announcing("bad")() }
	oneOf := func(choices ...func()) func() { return func() { choices[vs.Toss(len(choices)-1)]() } }
	forever := func() {
		for announcing("bad")(); ; {
			vs.Yield()
		}
	}
	for want, c := range map[string]struct {
		events  func()
		options []vs.Option
	}{
		"verified yes yes":           {events: oneOf(vs.Yield, both)},
		"verified yes vacuous":       {events: vs.Yield},
		"verified vacuous yes":       {events: both},
		"failed no unknown":          {events: oneOf(announcing("odd"), both)},
		"failed yes no":              {oneOf(vs.Yield, announcing("bad")), []vs.Option{vs.KeepGoing()}},
		"failed no no":               {oneOf(announcing("odd"), announcing("bad")), []vs.Option{vs.KeepGoing()}},
		"failed unknown unknown":     {oneOf(vs.Yield, both, func() { vs.Assert(false, "other") }), []vs.Option{vs.KeepGoing()}},
		"bounded bounded bounded":    {oneOf(vs.Yield, both, forever), []vs.Option{vs.Depth(20)}},
		"bounded unknown unknown":    {forever, []vs.Option{vs.Depth(20)}},
		"incomplete unknown unknown": {oneOf(vs.Yield, both, both), []vs.Option{vs.MaxExecutions(2)}},
	} {
		r := explore(t, judged(c.events), c.options...)
		if got := fmt.Sprint(r.Verdict, " ", r.Monitors.Sound, " ", r.Monitors.Complete); got != want {
			t.Errorf("%s, want %s", got, want)
		}
		namesCuts := slices.ContainsFunc(r.Assumptions, func(a string) bool { return strings.Contains(a, "only complete ones are judged") })
		if namesCuts != (r.Verdict == scheduler.Bounded) {
			t.Errorf("%s: the assumptions are %q", want, r.Assumptions)
		}
	}
}

func TestWrongAnswersAreMarked(t *testing.T) {
	r := explore(t, judged(func() {
		vs.Announce([]vs.EventKind{"odd", "bad"}[vs.Toss(1)], "", nil)
		vs.Yield()
	}), vs.KeepGoing())
	var got []string
	for _, f := range r.Findings {
		step := f.Trace.Steps[f.Marks[0].Step]
		got = append(got, fmt.Sprint(f.Kind, "; ", f.Message, "; ", step.Mark, " at ", step.Object))
	}
	if want := []string{"monitor; false alarm: watch: odd; alarm at odd", "monitor; missed alarm: truth: bad; violation at bad"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestCover(t *testing.T) {
	// Each monitor is its name, guarantee, assumption and host. The first one's assumption is in question.
	for want, monitors := range map[string][][4]string{
		"b":                              {{"a", "A", "B", "main"}, {"b", "B", "C"}, {"c", "C"}},
		"c":                              {{"a", "A", "B"}, {"b", "B", "X"}, {"c", "B"}},
		"no other monitor guarantees it": {{"a", "A", "A"}, {"reference", "A"}},
		`"b" guarantees it, but dies with the same host`:            {{"a", "A", "B", "main"}, {"b", "B", "", "main"}},
		`"b" guarantees it, but the two rest on each other`:         {{"a", "A", "B"}, {"b", "B", "C"}, {"c", "C", "A"}},
		`"b" guarantees it, but has an uncovered assumption itself`: {{"a", "A", "B"}, {"b", "B", "C"}},
	} {
		r := explore(t, func() {
			for _, words := range monitors {
				m := vs.NewMonitor(words[0])
				if m.Guarantees(words[1]); words[2] != "" {
					m.Assumes(words[2])
				}
				if words[3] != "" {
					m.HostIn(words[3])
				}
				if words[0] == "reference" {
					m.Reference()
				}
			}
		})
		c := r.Monitors.Monitors[0].Covers[0]
		named := slices.Contains(r.Assumptions, fmt.Sprintf(`%s, for the monitor "a": %s`, c.Property, c.Gap))
		if got := strings.Join(c.By, " ") + c.Gap; got != want || named != (c.Gap != "") {
			t.Errorf("%s, want %s; the assumptions are %q", got, want, r.Assumptions)
		}
	}
}

func TestMisusedComposition(t *testing.T) {
	idle := func() int { return 0 }
	for want, misuse := range map[string]func(a, b *vs.Monitor, ofA, ofB *vs.Published[int]){
		"that was not declared": func(a, _ *vs.Monitor, _, ofB *vs.Published[int]) { a.On("a", func(vs.Event) { ofB.Get() }) },
		`only the monitor "b" may set`: func(a, _ *vs.Monitor, _, ofB *vs.Published[int]) {
			a.Reads(ofB)
			a.On("a", func(vs.Event) { ofB.Set(1) })
		},
		"outside a monitor's handler": func(_, _ *vs.Monitor, ofA, _ *vs.Published[int]) { ofA.Get() },
		`"count" is used outside`: func(a, _ *vs.Monitor, ofA, _ *vs.Published[int]) {
			a.When("a", func(vs.Event) bool { return ofA.Get() > 0 }, func(vs.Event) {})
		},
		"must not form a cycle": func(a, b *vs.Monitor, ofA, ofB *vs.Published[int]) {
			a.OnChange(func() {}, ofB)
			b.OnChange(func() {}, ofA)
		},
		"reads a value of the reference": func(a, b *vs.Monitor, _, ofB *vs.Published[int]) { a.Reads(ofB); b.Reference() },
		"can have no host":               func(a, _ *vs.Monitor, _, _ *vs.Published[int]) { a.Reference(); a.HostIn("main") },
		"composed too late":              func(a, _ *vs.Monitor, _, ofB *vs.Published[int]) { vs.Fork("p", idle); a.Reads(ofB) },
		"has the name of another":        func(_, _ *vs.Monitor, _, _ *vs.Published[int]) { vs.NewMonitor("a").Guarantees("P") },
		"which is started twice": func(a, _ *vs.Monitor, _, _ *vs.Published[int]) {
			a.HostIn("p")
			vs.Fork("p", idle)
			vs.Fork("p", idle)
		},
		"the start of porxy, which hosts a": func(a, _ *vs.Monitor, _, _ *vs.Published[int]) { a.HostIn("porxy"); vs.Fork("proxy", idle) },
	} {
		r, err := vs.Explore(func() {
			a, ofA := counter("a")
			b, ofB := counter("b")
			misuse(a, b, ofA, ofB)
			announcing("a")()
		})
		got := fmt.Sprint(err)
		if len(r.Findings) > 0 {
			got = r.Findings[0].Message
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
