package ipc

import "testing"

func TestReceiverIn(t *testing.T) {
	for line, want := range map[string]string{
		"\ts.mu.Lock()":                        "s.mu",
		"if c.shards[hash(k, 2)].mu.Lock(); x": "c.shards[hash(k, 2)].mu",
		"go func() { (*größe).Lock() }()":      "(*größe)",
		"f(a.Lock())":                          "a",
		"a.Lock(); a.Unlock(); a.Lock()":       "a",
		"a.Lock(); b.Lock()":                   "",
		"a.RLock()":                            "",
		"\tLock()":                             "",
	} {
		if got := receiverIn(line, ".Lock"); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
