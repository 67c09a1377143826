package server

import (
	"testing"
	"time"
)

// want: verified executions=2
func TestWhatInitStartsIsUnderControl(t *testing.T) {
	other := make(chan int, 1)
	go func() { other <- <-Tickets }()
	if sum := <-Tickets + <-other; sum != 3 {
		t.Errorf("the tickets add up to %d", sum)
	}
	if age := time.Since(Started); age < 0 || age > time.Hour {
		t.Errorf("it started %v ago", age)
	}
}
