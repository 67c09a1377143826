package gohost

import (
	"time"

	"github.com/vscheck/vscheck/internal/hook"
	standin "github.com/vscheck/vscheck/internal/standin/time"
	"github.com/vscheck/vscheck/ipc"
)

func init() {
	standin.Model = sleep
	hook.Divert("time.Now", now)
	hook.Divert("time.Since", func(t time.Time) time.Duration { return now().Sub(t) })
	hook.Divert("time.Until", func(t time.Time) time.Duration { return t.Sub(now()) })
	_ = time.Local.String() // reads the host's zone, which no thread may do
	beginnings = append(beginnings, func() { ipc.Epoch = testEpoch })
}

var (
	// Tests take it for granted that the time is past the dates in their code,
	// and that no year, day or minute is just beginning.
	testEpoch   = time.Date(2026, time.May, 13, 10, 23, 17, 0, time.UTC)
	bubbleEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// clockOf returns the model's time, from which deadlines are counted.
func clockOf(t *ipc.Thread) time.Duration {
	if now, ok := t.PeekClock(); ok {
		return now
	}
	t.ReadClock()
	t.Park()
	now, _ := t.Result()
	return time.Duration(now)
}

// timeAt is what a thread is told for a time on the model's clock.
func timeAt(t *ipc.Thread, clock time.Duration) time.Time {
	if start, inside := t.Bubble(); inside {
		return bubbleEpoch.Add(clock - start).Local() // with no drift
	}
	return ipc.Epoch.Add(clock).Add(t.Drift()).Local()
}

// readClock returns the time as the thread is told it, and as the model has it.
func readClock() (time.Time, time.Duration) {
	t := ipc.Current()
	sleep(t.WatchClock())
	clock := clockOf(t)
	return timeAt(t, clock), clock
}

func now() time.Time {
	reading, _ := readClock()
	return reading
}

func sleep(d time.Duration) {
	if d > 0 {
		t := ipc.Current()
		t.SleepUntil(ipc.Later(clockOf(t), d))
		t.Park()
	}
}
