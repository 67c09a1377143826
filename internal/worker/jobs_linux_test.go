package worker

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/scheduler"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Argument {
		if Serve() != nil {
			os.Exit(2)
		}
		return
	}
	os.Exit(m.Run())
}

// cpuTime is that of this process and of the workers that have ended.
func cpuTime() (sum time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		sum += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return sum
}

// BenchmarkJobs runs each search on one worker, and then on all cores, which should be idle.
func BenchmarkJobs(b *testing.B) {
	for _, test := range []struct{ name, program, defines, strategy string }{
		{"readers", "readers.c", "N=17", "dpor"},
		{"lastzero", "lastzero.c", "N=16", "dpor"},
		{"counter", "counter.c", "N=3 K=5", "dpor"},
		{"counter-source", "counter.c", "N=3 K=5", "source"},
		{"counter-go", "bench/counter", "N=3 K=5", "dpor"},
	} {
		b.Run(test.name, func(b *testing.B) {
			target := tracefile.Target{Kind: tracefile.Scenario, Name: test.program, Defines: strings.Fields(test.defines)}
			if strings.HasSuffix(test.program, ".c") {
				target.Kind, target.Files = tracefile.CProgram, []string{"../../scenarios/testdata/bench/" + test.program}
				object, err := Build(target)
				if err != nil {
					b.Skip(err)
				}
				target.Digest = object.Digest
			}
			var wall, cpu [2]float64
			var executions [2]int64
			var stats crew.Stats
			for i, size := range []int{1, runtime.NumCPU()} {
				c := &crew.Crew{Size: size, Command: func() (*exec.Cmd, error) { return command(b.Context(), target) }}
				began, before := time.Now(), cpuTime()
				result, err := c.Run(b.Context(), Job{Target: target, Options: scheduler.Options{Strategy: test.strategy}})
				if err != nil || result.Verdict != scheduler.Verified {
					b.Fatal(result.Verdict, err)
				}
				wall[i], cpu[i], executions[i], stats = time.Since(began).Seconds(), (cpuTime() - before).Seconds(), result.Executions, c.Stats
			}
			if executions[0] != executions[1] {
				b.Fatalf("the counts differ: %v", executions)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(wall[0], "s-alone")
			b.ReportMetric(wall[0]/wall[1], "times-faster")
			b.ReportMetric(cpu[1]/cpu[0], "times-cpu")
			b.ReportMetric(100-100*stats.Busy.Seconds()/stats.Paid.Seconds(), "%idle")
			b.ReportMetric(float64(stats.Lots), "lots")
		})
	}
}
