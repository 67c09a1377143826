package flip

import (
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scenarios"
	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/wrappers/os"
)

// benchmarkFlips is a worker's loop: one iteration is one flip.
func benchmarkFlips(b *testing.B, harness func(), config ipc.Config, name string) {
	const stride = 7919 // a prime, so that a short run still covers the file
	bits := func(yield func(int) bool) {
		for bit := 0; b.Loop() && yield(bit); {
			bit = (bit + stride) % (8 * len(config.Files[name]))
		}
	}
	b.ReportAllocs()
	_, _, err := ipc.ExploreFlips(ipc.Func(harness), config, name, bits, scheduler.Options{}, false, func(f ipc.Flip) {
		if f.Err != nil || !f.Read {
			b.Errorf("bit %d is undecided: %v", f.Bit, f.Err)
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkFixedCost flips a file that the harness only reads.
func BenchmarkFixedCost(b *testing.B) {
	benchmarkFlips(b, func() { _, _ = os.ReadFile("file") }, ipc.Config{Files: map[string][]byte{"file": make([]byte, 100)}}, "file")
}

func BenchmarkNetaclPolicy(b *testing.B) {
	policy, _ := scenarios.Find("netacl/policy")
	benchmarkFlips(b, policy.Harness, ipc.Config{Files: policy.Files}, "/etc/netperm-table")
}
