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
}

// clockOf returns the model's time.
func clockOf(t *ipc.Thread) time.Duration {
	if now, ok := t.PeekClock(); ok {
		return now
	}
	t.ReadClock()
	t.Park()
	now, _ := t.Result()
	return time.Duration(now)
}

func now() time.Time {
	t := ipc.Current()
	return timeAt(t, clockOf(t))
}

func timeAt(_ *ipc.Thread, when time.Duration) time.Time { return ipc.Epoch.Add(when) }

func sleep(d time.Duration) {
	t := ipc.Current()
	if d <= 0 {
		return
	}
	t.SleepUntil(ipc.Later(clockOf(t), d))
	t.Park()
}
