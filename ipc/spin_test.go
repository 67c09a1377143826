package ipc_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// A spinCommand is one statement of a thread. Those that wait are loops on the kernel, and just block in the reference.
type spinCommand struct {
	verb            string // store, load, sleep, await, await under lock, or acquire
	variable, value uint64
}

type spinState struct {
	variables [2]uint64
	threads   [3]struct {
		next, seen uint64
		rested     bool
	}
}

func (s *spinState) Peek(address uint64, _ int) uint64 { return s.variables[address] }
func (*spinState) Name(uint64) string                  { return "v" }

type spinProgram [3][]spinCommand

// enumerate adds the final states that follow from one. All sleeps that have begun end together, when nothing else can run.
func (p *spinProgram) enumerate(s spinState, met, final map[spinState]bool) {
	if met[s] {
		return
	}
	met[s] = true
	moved, rested := false, s
	for i, code := range p {
		after := s
		thread := &after.threads[i]
		if int(thread.next) == len(code) {
			continue
		}
		c := code[thread.next]
		switch variable := &after.variables[c.variable]; {
		case c.verb == "store":
			*variable = c.value
		case c.verb == "load":
			thread.seen = thread.seen*3 + *variable
		case c.verb == "sleep":
			if rested.threads[i].rested = true; !thread.rested {
				continue
			}
		case *variable != c.value:
			continue
		case c.verb == "acquire":
			*variable = 2
		}
		thread.next, thread.rested, moved = thread.next+1, false, true
		p.enumerate(after, met, final)
	}
	if !moved && rested != s {
		p.enumerate(rested, met, final)
	} else if !moved {
		final[s] = true
	}
}

func (c spinCommand) run(s *spinState, thread int, space *ipc.Space, lock *ipc.Mutex) {
	t, variable := ipc.Current(), &s.variables[c.variable]
	step := func(kind ipc.AtomicKind, operand uint64) {
		t.Atomic(ipc.Atomic{Kind: kind, Space: space, Address: c.variable, Size: 1, Operand: operand, Expected: c.value})
		t.Park()
	}
	switch c.verb {
	case "store":
		step(ipc.Store, c.value)
		*variable = c.value
		return
	case "load":
		step(ipc.Load, 0)
		s.threads[thread].seen = s.threads[thread].seen*3 + *variable
		return
	case "sleep":
		now, _ := t.PeekClock()
		sleepUntil(now + time.Second)
		return
	}
	for loop, done := new(spin.Loop), false; !done; {
		if t.Spinner().Round(loop) {
			t.Park()
		}
		switch c.verb {
		case "acquire":
			if step(ipc.CompareAndSwap, 2); *variable == c.value {
				*variable, done = 2, true
			}
		case "await":
			step(ipc.Load, 0)
			done = *variable == c.value
		default:
			lock.Lock(t)
			t.Park()
			step(ipc.Load, 0)
			done = *variable == c.value
			lock.Unlock(t)
			t.Park()
		}
	}
}

// A spinSystem notes the state in which each execution ends.
type spinSystem struct {
	*ipc.Kernel
	state spinState
	final map[spinState]bool
}

func (s *spinSystem) Finish() *scheduler.Finding {
	s.final[s.state] = true
	return nil
}

// Setting a thread aside must lose no final state, and leave none blocked that could go on.
func TestBusyWaitsAgreeWithBlocking(t *testing.T) {
	verbs := []string{"store", "store", "store", "load", "sleep", "await", "await under lock", "acquire"}
	for seed := range uint64(600) {
		dice := rand.New(rand.NewPCG(seed, 0))
		var p spinProgram
		for range 4 + dice.IntN(6) {
			code := &p[dice.IntN(len(p))]
			*code = append(*code, spinCommand{verbs[dice.IntN(len(verbs))], dice.Uint64N(2), dice.Uint64N(2)})
		}
		want := map[spinState]bool{}
		p.enumerate(spinState{}, map[spinState]bool{}, want)

		system := &spinSystem{final: map[spinState]bool{}}
		system.Kernel = ipc.New(ipc.Func(func() {
			main, space := ipc.Current(), new(ipc.Space)
			system.state = spinState{}
			system.InitSpace(space, &system.state, 1)
			lock := system.NewMutex(ipc.Name{}, ipc.Unowned)
			for i, code := range p {
				main.Go(fmt.Sprint(i), func() {
					for _, c := range code {
						c.run(&system.state, i, space, lock)
						system.state.threads[i].next++
					}
				})
				main.Park()
			}
		}), ipc.Config{})
		result, err := scheduler.Explore(system, scheduler.Options{Strategy: "dpor"})
		system.Close()
		if err != nil || result.Verdict != scheduler.Verified || !maps.Equal(system.final, want) {
			t.Fatalf("%v is %s (%v), and ends in\n%v\nnot in\n%v", p, result.Verdict, err, system.final, want)
		}
	}
}
