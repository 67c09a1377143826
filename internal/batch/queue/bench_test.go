package queue

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"testing"
)

// BenchmarkTask measures a task's way there and back, with both sides and the server in this process.
// With -cpu 1 its time is that of the CPU. One task is never answered, as a long job's is not.
func BenchmarkTask(b *testing.B) {
	for name, connect := range map[string]func(testing.TB, *Queue) *Worker{"local": local, "loopback": join} {
		b.Run(name, func(b *testing.B) {
			q := open(b, Options{Network: listening()})
			submit(b, q, "long")
			taken := make(chan string, 1)
			serve(b, local(b, q), 1, stall(taken))
			<-taken
			serve(b, connect(b, q), 4, echo)
			b.ResetTimer()
			pump(b, q, b.N)
			b.StopTimer()
			var memory runtime.MemStats
			runtime.GC()
			runtime.GC() // for the pools
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-heap")
			b.ReportMetric(float64(folderSize(q.options.Folder))/1e6, "MB-disk")
		})
	}
}

func folderSize(folder string) (size int64) {
	filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
