package ipc

import (
	"strings"
	"testing"
)

// sampleReports has a race of the program's, inside the library, and one of the checker's own.
var sampleReports = strings.NewReplacer("GOROOT/", standardLibrary, "MODULE", module).Replace(`==================
WARNING: DATA RACE
Write at 0x00c00008f948 by goroutine 13:
  bytes.(*Buffer).WriteString()
      GOROOT/bytes/buffer.go:193 +0x44
  example.com/log.Add()
      /my code/log.go:54 +0x44

Previous read at 0x00c00008f948 by goroutine 11:
  runtime.mapaccess1_fast64()
      GOROOT/internal/runtime/maps/runtime_fast64.go:17 +0x0
  example.com/log.Len()
      /my code/log.go:60 +0xb7

Goroutine 13 (running) created at:
  MODULE/ipc.(*raceCheck).start()
      GOROOT/vscheck/ipc/race_order.go:71 +0x8f
==================
==================
WARNING: DATA RACE
Read at 0x00c000010000 by goroutine 11:
  runtime.growslice()
      GOROOT/runtime/slice.go:177 +0x0
  MODULE/internal/gohost.spawn()
      GOROOT/vscheck/gohost/gohost.go:50 +0x1
  example.com/log.Start()
      /my code/log.go:12 +0x1

Previous write at 0x00c000010000 by main goroutine:
  testing.(*common).log()
      GOROOT/testing/log.go:50 +0x1
==================
`)

func TestReportsOfTheRaceDetector(t *testing.T) {
	reports := parseRaces(sampleReports)
	if len(reports) != 2 {
		t.Fatalf("got %d reports, want 2", len(reports))
	}
	for i, c := range []struct {
		access    raceAccess
		address   uintptr
		goroutine int
		own       bool
		words     string
	}{
		{reports[0].now, 0x8f948, 13, true, "write by g (log.go:54, in bytes.(*Buffer).WriteString)"},
		{reports[0].before, 0x8f948, 11, true, "read by g (log.go:60, in a map)"},
		{reports[1].now, 0x10000, 11, false, "read by g (log.go:12)"},
		{reports[1].before, 0x10000, 0, false, "write by g (in the standard library)"},
	} {
		a := c.access
		if a.address&0xfffff != c.address || a.goroutine != c.goroutine || a.isProgramsOwn() != c.own || a.by("g") != c.words {
			t.Errorf("access %d is %+v, the program's own: %v, %q; want %+v", i, a, a.isProgramsOwn(), a.by("g"), c)
		}
	}
}
