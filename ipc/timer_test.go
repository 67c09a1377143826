package ipc_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A timer is stopped after a pause, and then its channel is tried.
func TestWhatAStoppedTimerLeaves(t *testing.T) {
	const running, fired = "running true, received false", "running false, received true"
	for _, test := range []struct {
		capacity  int
		pause     time.Duration
		anyTimers bool
		want      []string
	}{
		{0, 1, false, []string{running}},
		{0, 3, false, []string{running}},
		{0, 1, true, []string{running}},
		{1, 1, false, []string{running}},
		{1, 3, false, []string{fired}},
		{1, 1, true, []string{fired, running}},
	} {
		seen := map[string]bool{}
		k := ipc.New(ipc.Func(func() {
			self := ipc.Current()
			timer := self.Kernel().NewTimer(ipc.Name{}, test.capacity, 2, 0, nil)
			self.SleepUntil(test.pause)
			self.Park()
			timer.SetTimer(self, ipc.Never, 0, nil)
			self.Park()
			stopped, _ := self.Result()
			self.Communicate([]ipc.ChannelCase{{Channel: timer}}, false, nil)
			self.Park()
			chosen, _ := self.Result()
			seen[fmt.Sprintf("running %v, received %v", stopped == 1, chosen == 0)] = true
		}), ipc.Config{AnyTimers: test.anyTimers})
		_, err := scheduler.Explore(k, scheduler.Options{})
		k.Close()
		if got := slices.Sorted(maps.Keys(seen)); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
