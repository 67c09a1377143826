package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func TestEachMonitorOfTheProxyIsNeeded(t *testing.T) {
	for name, want := range map[string][]string{
		"dit/all":                  nil,
		"dit/no-process-monitor":   {ditP1},
		"dit/no-interface-monitor": {ditP2, ditP3, ditP4},
		"dit/no-network-monitor":   {ditP3, ditP4},
	} {
		s, _ := Find(name)
		r, err := vs.Explore(s.Harness, vs.KeepGoing())
		if err != nil {
			t.Fatal(err)
		}
		var missed []string
		for _, f := range r.Findings {
			property, _, _ := strings.Cut(strings.TrimPrefix(f.Message, "missed alarm: "), ",")
			if missed = append(missed, property); len(f.Marks) != 1 || f.Marks[0].Role != "violation" {
				t.Errorf("%s: %s has the marks %+v", name, f.Message, f.Marks)
			}
		}
		if slices.Sort(missed); !slices.Equal(missed, want) {
			t.Errorf("%s misses %q, want %q", name, missed, want)
		}
		if r.Monitors.Sound != scheduler.Shown || (r.Monitors.Complete == scheduler.Shown) != (want == nil) {
			t.Errorf("%s: %+v", name, r.Monitors)
		}
		for _, p := range r.Monitors.Monitors {
			if p.Reference && !p.Raised {
				t.Errorf("%s: nothing violates %s", name, p.Name)
			}
		}
	}
}

func TestCountingConnections(t *testing.T) {
	for name, want := range map[string]string{
		"dit/connections":       "correlator: a connection is not the server's",
		"dit/connections-naive": "false alarm: correlator: the server counts 0, and the system 1",
	} {
		s, _ := Find(name)
		if r, err := vs.Explore(s.Harness); err != nil || len(r.Findings) != 1 || r.Findings[0].Message != want {
			t.Errorf("%s: %+v, %v", name, r.Findings, err)
		}
	}
}
