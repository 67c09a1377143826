package testingmain

import (
	"flag"
	"os"
	"sync/atomic"
	"testing"
)

var (
	requests chan int
	status   int
)

func TestMain(m *testing.M) {
	flag.Parse()
	requests = make(chan int)
	go func() {
		for range requests {
		}
	}()
	go func() { <-make(chan int) }() // is never stopped, and no leak
	code := m.Run()
	close(requests)
	os.Exit(max(code, status))
}

// want: verified executions=2
func TestSetUpInEachExecution(t *testing.T) {
	var n atomic.Int32
	go n.Add(1)
	requests <- int(n.Load())
}

// want: skipped
func TestSkipLeavesTearDown(t *testing.T) { t.SkipNow() }

// want: leak
func TestLeakAfterExit(t *testing.T) {
	go func() {
		<-make(chan int) // at
	}()
}

// want: assertion
func TestStatus(t *testing.T) { status = 1 }
