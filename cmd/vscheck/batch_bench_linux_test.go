package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// trivialCampaign has so many distinct jobs, a multiple of 100, of two executions each.
func trivialCampaign(b *testing.B, jobs int) (file, out string) {
	numbers := func(first, count int) (list string) {
		for i := range count {
			list += fmt.Sprint(first+i, ", ")
		}
		return list
	}
	return writeCampaign(b, fmt.Sprintf("[[target]]\nscenario = 'bench/readers'\ndefine.N = 1\nmatrix.seed = [%s]\nmatrix.depth = [%s]\n",
		numbers(1, 100), numbers(100, jobs/100)))
}

// costOf awaits a process's success. Its CPU time includes its children's, and its peak of memory does not.
func costOf(p *process) (cpu time.Duration, megabytes float64) {
	// The kernel's own figure for a process that has ended may be its parent's.
	for !p.hasEnded() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		fmt.Sscan(peak, &kilobytes)
		megabytes = max(megabytes, kilobytes/1024)
		time.Sleep(5 * time.Millisecond)
	}
	p.exits(0, "")
	return p.ProcessState.UserTime() + p.ProcessState.SystemTime(), megabytes
}

// BenchmarkCampaign times the whole command, from reading the file to the last report. Use -benchtime 1x.
func BenchmarkCampaign(b *testing.B) {
	for _, jobs := range []int{1000, 10_000} {
		report := func(b *testing.B, p *process) {
			cpu, megabytes := costOf(p)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(jobs), "wall-ms/job")
			b.ReportMetric(cpu.Seconds()*1000/float64(jobs), "cpu-ms/job")
			b.ReportMetric(megabytes, "peak-MB")
		}
		file, out := trivialCampaign(b, jobs)
		for _, name := range []string{"local", "resume"} {
			b.Run(fmt.Sprint(name, "/", jobs), func(b *testing.B) {
				report(b, launch(b, "vscheck", "batch", "run", file, "--out", out, "-j", "1"))
			})
		}
		b.Run(fmt.Sprint("coordinator/", jobs), func(b *testing.B) {
			coordinator, _ := coordinate(b, file, b.TempDir())
			report(b, coordinator)
		})
	}
}

// coordinate starts a coordinator that does no job itself, and two workers.
func coordinate(b *testing.B, file, out string) (*process, [2]*process) {
	address := freeAddress(b)
	p := launch(b, "vscheck", "batch", "run", file, "--out", out, "-j", "0", "--listen", address)
	return p, [2]*process{joinWorker(p, address, out), joinWorker(p, address, out)}
}

// BenchmarkDividedSearch runs one large search whole, and on two workers. Use -benchtime 1x.
func BenchmarkDividedSearch(b *testing.B) {
	const campaign = "[[target]]\nscenario = 'bench/readers'\ndefine.N = 19\n"
	b.Run("whole", func(b *testing.B) {
		file, out := writeCampaign(b, campaign)
		cpu, _ := costOf(launch(b, "vscheck", "batch", "run", file, "--out", out, "--split-after", "0"))
		b.ReportMetric(cpu.Seconds(), "workers-cpu-s")
	})
	b.Run("divided", func(b *testing.B) {
		file, out := writeCampaign(b, campaign)
		coordinator, workers := coordinate(b, file, out)
		cpu, megabytes := costOf(coordinator)
		first, _ := costOf(workers[0])
		second, _ := costOf(workers[1])
		b.ReportMetric((first + second).Seconds(), "workers-cpu-s")
		b.ReportMetric(cpu.Seconds(), "coordinator-cpu-s")
		b.ReportMetric(megabytes, "peak-MB")
	})
}
