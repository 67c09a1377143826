package language_test

import "testing"

var calls = map[string]int{"before": 1}

// want: verified executions=2
func TestExternalVariablesStartAfresh(t *testing.T) {
	turns := make(chan bool, 2)
	go func() { turns <- true }()
	turns <- false
	if calls["test"]++; calls["test"] != 1 || calls["before"] != 1 {
		t.Fatal(calls)
	}
}
