package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/vscheck/vscheck/scheduler"
)

// BenchmarkRewritten explores ordinary tests, and the same programs as harnesses of package vs.
func BenchmarkRewritten(b *testing.B) {
	root, err := filepath.Abs("../..")
	if err != nil {
		b.Fatal(err)
	}
	module := b.TempDir()
	if err := os.CopyFS(module, os.DirFS("testdata/twins")); err != nil {
		b.Fatal(err)
	}
	b.Chdir(module)
	measure(b, "cp", filepath.Join(root, "go.sum"), ".")
	measure(b, "go", "mod", "init", "twins")
	measure(b, "go", "mod", "edit", "-replace", "github.com/vscheck/vscheck="+root)
	measure(b, "go", "list", "-mod=mod", "-test")
	measure(b, "vscheck", "test", "--max-executions", "1") // builds both binaries

	for _, name := range []string{"Mutex", "Atomic", "Channel", "Select"} {
		b.Run(name, func(b *testing.B) {
			var seconds [2]float64
			for i, test := range []string{name, name + "Harness"} {
				var output []byte
				output, seconds[i], _, _ = measure(b, "vscheck", "test", "-j", "1", "--json", "--time-limit", "0", "--run", "^Test"+test+"$")
				var r scheduler.Result
				if err := json.Unmarshal(output, &r); err != nil || r.Verdict != scheduler.Verified || r.Executions != 369_600 {
					b.Fatalf("%v: %s", err, output)
				}
			}
			b.ReportMetric(seconds[0], "cpu-s")
			b.ReportMetric(seconds[1], "vs-cpu-s")
			b.ReportMetric(seconds[1]/seconds[0], "of-vs-speed")
		})
	}
}
