package vs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/vs"
)

func classesOf(t *testing.T, harness func()) (classes []vs.Class) {
	t.Helper()
	result, err := vs.Explore(harness, vs.KeepGoing())
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if classes = append(classes, f.Class); !strings.HasPrefix(f.At, "class_test.go:") {
			t.Errorf("the %s is at %q", f.Class, f.At)
		}
	}
	return classes
}

func TestALesserFailureHidesNoGraverOne(t *testing.T) {
	both := []vs.Class{vs.FailedLoad, vs.Vulnerability}
	for name, harness := range map[string]func(){
		"at one line of a thread": func() {
			for _, class := range both {
				vs.Expect(vs.DenialOfService, true, "fine")
				vs.Expect(class, false, "wrong")
			}
		},
		"in a handler": func() {
			m := vs.NewMonitor("watch")
			m.On("harm", func(e vs.Event) { m.Expect(vs.Class(e.Text), false, "wrong") })
			for _, class := range both {
				vs.Announce("harm", string(class), nil)
			}
		},
		"at the end": func() {
			m := vs.NewMonitor("watch")
			m.AtEnd(func() {
				m.Expect(vs.DenialOfService, false, "refused")
				m.Expect(vs.Vulnerability, false, "let in")
			})
			vs.Expect(vs.FailedLoad, false, "rejected")
		},
	} {
		if got := classesOf(t, harness); !slices.Equal(got, both) {
			t.Errorf("%s: found %v", name, got)
		}
	}
}

// A step has room for one finding, and a plain assertion counts as a vulnerability.
func TestALesserFailureHidesNoAssertionOfItsStep(t *testing.T) {
	lesser := func(m *vs.Monitor) { m.Expect(vs.FailedLoad, false, "rejected") }
	for name, harness := range map[string]func(m *vs.Monitor){
		"in the thread": func(m *vs.Monitor) {
			m.On("load", func(vs.Event) { lesser(m) })
			vs.Announce("load", "", nil)
			vs.Assert(false, "let in")
		},
		"in a handler": func(m *vs.Monitor) {
			m.On("load", func(vs.Event) { lesser(m); m.Assert(false, "let in") })
			vs.Announce("load", "", nil)
		},
		"at the end": func(m *vs.Monitor) { m.AtEnd(func() { lesser(m); m.Assert(false, "let in") }) },
		"at the end, and first": func(m *vs.Monitor) {
			m.AtEnd(func() { m.Assert(false, "let in") })
			m.AtEnd(func() { lesser(m) })
		},
	} {
		if got := classesOf(t, func() { harness(vs.NewMonitor("watch")) }); !slices.Contains(got, "") {
			t.Errorf("%s: found only %v", name, got)
		}
	}
}

func TestAnUnknownClassIsRefused(t *testing.T) {
	_, err := vs.Explore(func() { vs.Expect("grave", false, "wrong") })
	if err == nil || !strings.Contains(err.Error(), `"grave" is no class`) {
		t.Errorf("got %v", err)
	}
}
