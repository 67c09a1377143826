package scenarios

import (
	"strconv"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/internal/chost"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

// drawsNoFinding picks the fixed twins and the programs of the firewall, which must pass under every detector.
// The rounds only repeat netacl's other scenarios, at length.
func drawsNoFinding(scenario string) bool {
	program, _, _ := strings.Cut(scenario, "/")
	return strings.HasSuffix(scenario, "-fixed") || program == "netacl" && !strings.HasSuffix(scenario, "rounds") || program == "ftp-gw" || program == "authsrv"
}

func TestEachGivesItsVerdict(t *testing.T) {
	for _, s := range All() {
		t.Run(s.Name, func(t *testing.T) {
			if err := s.Prepare(nil); err != nil {
				if chost.Supported() != nil {
					t.Skip(err)
				}
				t.Fatal(err)
			}
			options := s.Options()
			if s.Expect == scheduler.Verified && drawsNoFinding(s.Name) {
				options = append(options, vs.Detect("all"))
			}
			result, err := vs.Explore(s.Harness, options...)
			if err != nil {
				t.Fatal(err)
			}
			if result.Verdict != s.Expect {
				t.Fatalf("%s, want %s: %+v", result.Verdict, s.Expect, result.Findings)
			}
			for _, f := range result.Findings {
				if f.Kind != s.Kind {
					t.Errorf("a finding of kind %s, want %s: %s", f.Kind, s.Kind, f.Message)
				}
			}
		})
	}
}

func TestPlacesOfTheClassicFindings(t *testing.T) {
	for name, at := range map[string]string{
		"philosophers": "philosophers.go:30", "bounded-buffer": "buffer.go:41", "lost-wakeup": "wakeup.go:22",
	} {
		s, _ := Find(name)
		if result, err := vs.Explore(s.Harness); err != nil || len(result.Findings) != 1 || result.Findings[0].At != at {
			t.Errorf("%s: %+v, %v; want one finding at %s", name, result.Findings, err, at)
		}
	}
}

func benchmark(b *testing.B, harness func(), options ...vs.Option) {
	var result vs.Result
	for b.Loop() {
		var err error
		if result, err = vs.Explore(harness, options...); err != nil || len(result.Findings) > 0 {
			b.Fatal(result.Findings, err)
		}
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(float64(result.Executions)/seconds, "executions/s")
	b.ReportMetric(seconds*1e9/float64(result.Transitions), "ns/transition")
}

func TestTheBenchmarksWasteNoRuns(t *testing.T) {
	for _, c := range []struct {
		name, n    string
		executions int64
	}{
		{"bench/readers", "10", 1024}, {"bench/lastzero", "10", 3328}, {"bench/indexer", "14", 512},
		{"bench/filesystem", "19", 64}, {"bench/counter", "3", 1680}, {"philosophers-fixed", "13", 8190},
	} {
		s, _ := Find(c.name)
		if r, err := vs.Explore(s.Harness, vs.Define("N", c.n)); err != nil || r.Executions != c.executions || r.Abandoned != 0 {
			t.Errorf("%s: %+v, %v", c.name, r.Counts, err)
		}
	}
}

// One execution, ten times as long each time: the time for a transition should stay level.
func BenchmarkLongExecution(b *testing.B) {
	for _, steps := range []int{10_000, 100_000, 1_000_000} {
		b.Run(strconv.Itoa(steps), func(b *testing.B) {
			benchmark(b, func() {
				queue := vs.NewQueue[int]("queue", 4)
				vs.Go("sender", func() {
					for range steps / 2 {
						queue.Send(1)
					}
				})
				for range steps / 2 {
					queue.Recv()
				}
			}, vs.Depth(2*steps))
		})
	}
}
