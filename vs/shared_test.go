package vs_test

import (
	"testing"

	"github.com/vscheck/vscheck/scheduler"
	"github.com/vscheck/vscheck/vs"
)

func TestSharedUnderToctou(t *testing.T) {
	type world struct {
		path *vs.Shared[string]
		done *vs.Semaphore
		flag *vs.Atomic
	}
	checkThen := func(between func(world)) func(world) {
		return func(w world) {
			if w.path.Load() == "motd" {
				between(w)
				vs.Print("%s", w.path.Load())
			}
		}
	}
	for name, c := range map[string]struct {
		stored  string
		reader  func(world)
		message string
	}{
		"double fetch": {"shadow", checkThen(func(world) {}), `double fetch of path: checked as "motd", changed by client, and used as "shadow"`},
		"same value":   {"motd", checkThen(func(world) {}), ""},
		"handshake":    {"shadow", checkThen(func(w world) { w.done.Acquire() }), ""},
		"flag":         {"shadow", checkThen(func(w world) { w.flag.Load() }), ""},
		"own store":    {"motd", checkThen(func(w world) { w.path.Store("issue") }), ""},
		"loop": {"shadow", func(w world) {
			for range 2 {
				vs.Print("%s", w.path.Load())
			}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			harness := func() {
				w := world{vs.NewShared("path", "motd"), vs.NewSemaphore("done", 0), vs.NewAtomic("flag", 0)}
				vs.Fork("client", func() int { w.path.Store(c.stored); w.done.Release(); return 0 })
				c.reader(w)
			}
			if vs.Check(t, harness); c.message == "" {
				vs.Check(t, harness, vs.Detect("toctou"))
				return
			}
			result, err := vs.Explore(harness, vs.Detect("toctou"))
			if err != nil || len(result.Findings) != 1 {
				t.Fatalf("got %+v, %v; want one finding", result, err)
			}
			if f := result.Findings[0]; f.Kind != scheduler.Toctou || f.Message != c.message || f.At != "shared_test.go:20" || len(f.Marks) != 3 {
				t.Errorf("got %s at %s: %s, with %+v", f.Kind, f.At, f.Message, f.Marks)
			}
		})
	}
}
