package testing

import (
	"fmt"
	"time"

	"github.com/vscheck/vscheck/internal/hook"
)

// Nothing can be measured on the model. Benchmarks compile and are never run, so no B but a zero value is ever made.

const unmeasured = " is not modelled: time and allocations under vscheck are not the program's"

func refuse(name string) {
	hook.Forbid(name + unmeasured)
	panic(name + unmeasured)
}

func AllocsPerRun(runs int, f func()) (avg float64) {
	refuse("testing.AllocsPerRun")
	return 0
}

func Benchmark(f func(b *B)) BenchmarkResult {
	refuse("testing.Benchmark")
	return BenchmarkResult{}
}

func RunBenchmarks(match func(pattern, name string) (bool, error), benchmarks []InternalBenchmark) {
	refuse("testing.RunBenchmarks")
}

type InternalBenchmark struct {
	Name string
	F    func(b *B)
}

type B struct {
	common
	N int
}

func (*B) Elapsed() time.Duration       { return 0 }
func (*B) ReportAllocs()                {}
func (*B) ReportMetric(float64, string) {}
func (*B) ResetTimer()                  {}
func (*B) SetBytes(int64)               {}
func (*B) SetParallelism(int)           {}
func (*B) StartTimer()                  {}
func (*B) StopTimer()                   {}
func (*B) RunParallel(func(*PB))        { refuse("testing.B.RunParallel") }

func (*B) Loop() bool {
	refuse("testing.B.Loop")
	return false
}

func (*B) Run(string, func(*B)) bool {
	refuse("testing.B.Run")
	return false
}

type PB struct{}

func (*PB) Next() bool { return false }

type BenchmarkResult struct {
	N         int
	T         time.Duration
	Bytes     int64
	MemAllocs uint64
	MemBytes  uint64
	Extra     map[string]float64
}

func (r BenchmarkResult) NsPerOp() int64           { return r.perOp("ns/op", r.T.Nanoseconds()) }
func (r BenchmarkResult) AllocsPerOp() int64       { return r.perOp("allocs/op", int64(r.MemAllocs)) }
func (r BenchmarkResult) AllocedBytesPerOp() int64 { return r.perOp("B/op", int64(r.MemBytes)) }

func (r BenchmarkResult) perOp(unit string, total int64) int64 {
	if reported, ok := r.Extra[unit]; ok {
		return int64(reported)
	}
	if r.N <= 0 {
		return 0
	}
	return total / int64(r.N)
}

func (r BenchmarkResult) String() string { return fmt.Sprintf("%8d\t%10d ns/op", r.N, r.NsPerOp()) }

func (r BenchmarkResult) MemString() string {
	return fmt.Sprintf("%8d B/op\t%8d allocs/op", r.AllocedBytesPerOp(), r.AllocsPerOp())
}

// The binary is built without coverage.

type Cover struct {
	Mode            string
	Counters        map[string][]uint32
	Blocks          map[string][]CoverBlock
	CoveredPackages string
}

type CoverBlock struct {
	Line0 uint32
	Col0  uint16
	Line1 uint32
	Col1  uint16
	Stmts uint16
}

func CoverMode() string   { return "" }
func Coverage() float64   { return 0 }
func RegisterCover(Cover) {}
