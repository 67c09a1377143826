package ipc_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The property test of package scheduler checks footprints. This one checks
// meaning: small programs must have the same outcomes on the model as on a plain
// statement of how Go's runtime works, with its queues and its atomic select.

var channelPrograms = flag.Int("channel-programs", 1000, "random programs to hold against the reference")

type arm struct {
	Channel int
	Sends   bool
	Value   int
}

type statement struct {
	Verb    string // select, close, len or sleep
	Arms    []arm
	Default bool
	Delay   time.Duration // of a sleep, or of a further case that is a new timer
}

type channelProgram struct {
	Capacities [2]int
	Threads    [][]statement
}

func drawChannelProgram(r *rand.Rand) channelProgram {
	p := channelProgram{[2]int{r.IntN(3) % 2 * (1 + r.IntN(2)), r.IntN(2)}, make([][]statement, 2+r.IntN(3))}
	timed := r.IntN(2) == 0
	for n := range 4 + r.IntN(5) {
		s := statement{Verb: "select", Default: r.IntN(4) == 0}
		for i := range 1 + r.IntN(5)/2 {
			s.Arms = append(s.Arms, arm{r.IntN(3) / 2, r.IntN(2) == 0, 10*n + i + 1})
		}
		switch kind := r.IntN(12); {
		case kind == 0:
			s.Verb = "close"
		case kind == 1:
			s.Verb = "len"
		case timed && kind < 6:
			s.Verb, s.Delay = "sleep", time.Duration(1+r.IntN(2))
		case timed && kind == 6:
			s.Delay = time.Duration(r.IntN(3) + 1)
		}
		thread := &p.Threads[r.IntN(len(p.Threads))]
		*thread = append(*thread, s)
	}
	return p
}

func chose(i, value int, closed bool) string { return fmt.Sprintf("(%d %d %v)", i, value, closed) }

// A world is a state of the reference.
type world struct {
	Now      time.Duration
	Buffers  [2][]int
	Closed   [2]bool
	Parked   []int // threads, in the order in which they did
	Next     [4]int
	Deadline [4]time.Duration // of those that are parked, or 0
	Logs     [4]string
}

type reference struct {
	channelProgram
	seen, outcomes map[string]bool
}

func (r *reference) statement(w *world, t int) statement { return r.Threads[t][w.Next[t]] }

// finish ends a thread's statement.
func (w *world) finish(t int, result string) {
	w.Parked = slices.DeleteFunc(slices.Clone(w.Parked), func(other int) bool { return other == t })
	w.Logs[t], w.Next[t], w.Deadline[t] = w.Logs[t]+result, w.Next[t]+1, 0
}

// parkedOn returns the first parked thread that has cases of a kind, and those.
func (r *reference) parkedOn(w *world, channel int, sends bool) (t int, cases []int) {
	for _, t := range w.Parked {
		for i, a := range r.statement(w, t).Arms {
			if r.statement(w, t).Verb == "select" && a.Channel == channel && a.Sends == sends {
				cases = append(cases, i)
			}
		}
		if cases != nil {
			return t, cases
		}
	}
	return 0, nil
}

// attempt returns the states in which a thread has done a case without parking.
func (r *reference) attempt(w world, t, i int, a arm) (next []world) {
	buffer := w.Buffers[a.Channel]
	peer, cases := r.parkedOn(&w, a.Channel, !a.Sends)
	for _, j := range cases {
		w := w
		if a.Sends {
			w.finish(peer, chose(j, a.Value, false))
			w.finish(t, chose(i, 0, false))
		} else {
			values := append(slices.Clone(buffer), r.statement(&w, peer).Arms[j].Value)
			w.Buffers[a.Channel] = values[1:]
			w.finish(peer, chose(j, 0, false))
			w.finish(t, chose(i, values[0], false))
		}
		next = append(next, w)
	}
	switch {
	case next != nil:
		return next
	case !a.Sends && len(buffer) > 0:
		w.Buffers[a.Channel] = buffer[1:]
		w.finish(t, chose(i, buffer[0], false))
	case w.Closed[a.Channel]:
		w.finish(t, chose(i, 0, true))
	case a.Sends && len(buffer) < r.Capacities[a.Channel]:
		w.Buffers[a.Channel] = append(slices.Clone(buffer), a.Value)
		w.finish(t, chose(i, 0, false))
	default:
		return nil
	}
	return []world{w}
}

// release returns the states in which a close has woken all who were parked, the receivers first.
func (r *reference) release(w world, channel int) (next []world) {
	t, cases := r.parkedOn(&w, channel, false)
	if cases == nil {
		t, cases = r.parkedOn(&w, channel, true)
	}
	if cases == nil {
		return []world{w}
	}
	for _, i := range cases {
		w := w
		w.finish(t, chose(i, 0, true))
		next = append(next, r.release(w, channel)...)
	}
	return next
}

func (r *reference) step(w world, t int) (next []world) {
	s := r.statement(&w, t)
	switch channel := s.Arms[0].Channel; {
	case slices.Contains(w.Parked, t):
		if w.Deadline[t] == 0 || w.Deadline[t] > w.Now {
			return nil
		}
		w.finish(t, "(timer)")
		return []world{w}
	case s.Verb == "len":
		w.finish(t, fmt.Sprint(len(w.Buffers[channel])))
		return []world{w}
	case s.Verb == "close":
		w.finish(t, fmt.Sprint(w.Closed[channel]))
		w.Closed[channel] = true
		return r.release(w, channel)
	case s.Verb == "select":
		for i, a := range s.Arms {
			next = append(next, r.attempt(w, t, i, a)...)
		}
	}
	switch {
	case next != nil:
		return next
	case s.Verb == "select" && s.Default:
		w.finish(t, chose(-1, 0, false))
	case s.Delay > 0:
		w.Deadline[t] = w.Now + s.Delay
		fallthrough
	default:
		w.Parked = append(slices.Clone(w.Parked), t)
	}
	return []world{w}
}

func (r *reference) explore(w world) {
	key := fmt.Sprint(w)
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	var next []world
	earliest := ipc.Never
	for t, code := range r.Threads {
		if w.Next[t] < len(code) {
			next = append(next, r.step(w, t)...)
		}
		if w.Deadline[t] > 0 {
			earliest = min(earliest, w.Deadline[t])
		}
	}
	if w.Now = earliest; next == nil && earliest != ipc.Never {
		next = []world{w}
	} else if next == nil {
		r.outcomes[fmt.Sprintf("%q", w.Logs)] = true
	}
	for _, w := range next {
		r.explore(w)
	}
}

// A subject is a program on the model.
type subject struct {
	*ipc.Kernel
	channelProgram
	channels [2]*ipc.Channel
	logs     [4]string
	outcomes map[string]bool
}

func (m *subject) main() {
	t := ipc.Current()
	m.logs = [4]string{}
	for i, capacity := range m.Capacities {
		m.channels[i] = m.NewChannel(ipc.Name{}, capacity, nil, false)
	}
	for i, code := range m.Threads {
		t.Go("", func() {
			for _, s := range code {
				m.logs[i] += m.run(ipc.Current(), s)
			}
		})
		t.Park()
	}
}

func (m *subject) run(t *ipc.Thread, s statement) string {
	now, _ := t.PeekClock()
	var cases []ipc.ChannelCase
	switch s.Verb {
	case "sleep":
		t.SleepUntil(now + s.Delay)
	case "len":
		m.channels[s.Arms[0].Channel].Len(t, "")
	case "close":
		m.channels[s.Arms[0].Channel].Close(t, "", nil)
	default:
		for _, a := range s.Arms {
			cases = append(cases, ipc.ChannelCase{Channel: m.channels[a.Channel], Value: a.Value, Sends: a.Sends})
		}
		if s.Delay > 0 {
			cases = append(cases, ipc.ChannelCase{Channel: m.NewTimer(ipc.Name{}, 0, now+s.Delay, 0, nil)})
		}
		t.Communicate(cases, !s.Default, nil)
	}
	t.Park()
	switch result, errno := t.Result(); {
	case s.Verb == "sleep", errno == ipc.ETIMEDOUT:
		return "(timer)"
	case s.Verb == "len":
		return fmt.Sprint(result)
	case s.Verb == "close":
		return fmt.Sprint(errno != 0)
	default:
		value, _ := t.Message().Value.(int)
		return chose(int(result), value, errno != 0)
	}
}

func (m *subject) Finish() *scheduler.Finding {
	m.outcomes[fmt.Sprintf("%q", m.logs)] = true
	return nil
}

func TestChannelsAgreeWithTheRuntime(t *testing.T) {
	for n := range *channelPrograms {
		p := drawChannelProgram(rand.New(rand.NewPCG(1, uint64(n))))
		want := reference{p, map[string]bool{}, map[string]bool{}}
		want.explore(world{})

		got := &subject{channelProgram: p, outcomes: map[string]bool{}}
		got.Kernel = ipc.New(ipc.Func(got.main), ipc.Config{})
		result, err := scheduler.Explore(got, scheduler.Options{Strategy: "dpor"})
		if got.Close(); err != nil || result.Verdict != scheduler.Verified {
			t.Fatalf("program %d, %+v: %v, %v", n, p, result.Verdict, err)
		}
		if !maps.Equal(got.outcomes, want.outcomes) {
			t.Fatalf("program %d, %+v:\nthe model has %v\nthe runtime has %v", n, p,
				slices.Sorted(maps.Keys(got.outcomes)), slices.Sorted(maps.Keys(want.outcomes)))
		}
	}
}
