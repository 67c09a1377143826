package scheduler_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// The families in which calls suffer faults.

func init() {
	families = append(families,
		family{name: "faults on pipes", draw: drawFaultyPipeCall, setUp: setUpPipe, keep: closeSome(readEnd, writeEnd),
			inspect: suffering("short-read", "short-write", "eintr", "kill")},
		family{name: "faults on connections", draw: drawFaultyConnectionCall, setUp: setUpSockets, keep: closeSome(listener, client, server),
			inspect: suffering("reset", "reset", "short-read", "short-write", "eintr", "kill")},
		family{name: "faults on files", draw: drawFaultyFileCall, setUp: setUpFiles,
			inspect: suffering("full-disk", "full-disk", "short-read", "short-write", "eintr")},
		family{name: "faults on datagrams", draw: drawUDPCall, setUp: setUpUDP, keep: closeSome(udpA, udpB),
			inspect: suffering("lost-datagram", "repeated-datagram")},
		family{name: "faults on processes", draw: drawFaultyProcessCall, setUp: setUpFaultyProcesses,
			inspect: suffering("fork", "setuid", "kill", "eintr")},
	)
}

// suffering turns on one or two of these faults.
func suffering(names ...string) func(dice) ipc.Inspection {
	return func(d dice) ipc.Inspection {
		return ipc.Inspection{Faults: []string{pick(d, names...), pick(d, names...)}, MaxFaults: pick(d, 1, 1, 2)}
	}
}

func drawFaultyPipeCall(d dice) []instruction {
	return pick(d, drawPipeCall(d), drawTimedCall(d), drawModeCall(d), one(d, reading(readEnd, 3), writing(d, writeEnd, 3), writing(d, writeEnd, 5000)))
}

func drawFaultyConnectionCall(d dice) []instruction {
	end := pick(d, client, server)
	return pick(d, drawConnectionCall(d), drawSocketCall(client, server)(d), drawListenerCall(d),
		one(d, writing(d, end, 3), on(end, "FIONREAD", (*ipc.Thread).Unread)))
}

func drawFaultyFileCall(d dice) []instruction {
	return pick(d, drawFileCall(d), drawFileCall(d), drawDirectoryCall(d), drawLockCall(d), one(d, writing(d, pick(d, fileA, fileB), 3)))
}

func setUpFaultyProcesses(d dice) []instruction {
	return slices.Concat(setUpFiles(d), setUpSemaphoreSet(d))
}

func drawFaultyProcessCall(d dice) []instruction {
	child := script{code: one(d, exit(1), store(0, 1)), ends: true, process: d.IntN(3) > 0}
	birth := drawChild(d, child)
	birth[0].post = func(w *worker) {
		w.start(child)
		w.t.MayFail()
	}
	return pick(d, birth, birth, drawProcessCall(d), drawSemaphoreCall(d))
}

// drawFaultyProgram returns a program of which some family has faults.
func drawFaultyProgram(d dice, size int) program {
	for {
		if p, _ := drawProgram(d, size, false); len(p.inspection.Faults) > 0 {
			return p
		}
	}
}

func TestFaultsOnlyAddBehaviours(t *testing.T) {
	search := func(p program) (sightings, []string) {
		m, seen := newMachine(p), newSightings()
		seen.watch(m)
		result, _, err := scheduler.Search(m, scheduler.Options{KeepGoing: true})
		if err != nil {
			t.Fatalf("%v\n%v", err, p)
		}
		var places []string
		for _, f := range result.Findings {
			if f.Kind != scheduler.Unreached { // a fault may lead to a goal
				places = append(places, string(f.Kind)+" at "+f.At)
			}
		}
		return seen, places
	}
	grown := 0
	for n := range uint64(*programs / 50) {
		d := dice{rand.New(rand.NewPCG(*seed, n))}
		p, _ := drawProgram(d, 6, false)
		p.inspection.Faults, p.inspection.MaxFaults = nil, 0
		plain, plainPlaces := search(p)
		p.inspection.Faults = []string{"all"}
		faulty, faultyPlaces := search(p)
		if lost := plain.missing(faulty, 100); lost > 0 {
			t.Fatalf("program %d: with faults, %d states are lost\n%v", n, lost, p)
		}
		if lost := slices.DeleteFunc(plainPlaces, func(place string) bool { return slices.Contains(faultyPlaces, place) }); len(lost) > 0 {
			t.Fatalf("program %d: with faults, there is no %s\n%v", n, strings.Join(lost, ", "), p)
		}
		if faulty.missing(plain, 100) > 0 {
			grown++
		}
	}
	if grown == 0 {
		t.Error("faults added no state to any program")
	}
}

func TestBoundedPreemptionsTakeFaults(t *testing.T) {
	for n := range uint64(*programs / 200) {
		p := drawFaultyProgram(dice{rand.New(rand.NewPCG(*seed, n))}, 4)
		want, _ := bruteForce(p, 100, 1000, false)
		if want == nil {
			continue
		}
		m, got := newMachine(p), newSightings()
		got.watch(m)
		if _, err := scheduler.Explore(m, scheduler.Options{Strategy: "preempt", KeepGoing: true}); err != nil {
			t.Fatalf("program %d: %v\n%v", n, err, p)
		}
		if missed := want.missing(got, 100); missed > 0 {
			t.Fatalf("program %d: %d states were missed\n%v", n, missed, p)
		}
	}
}
