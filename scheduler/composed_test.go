package scheduler_test

import (
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/vscheck/vscheck/ipc"
)

func init() {
	closes := func(draw func(dice) []instruction) func(dice) []instruction {
		return func(d dice) []instruction { return pick(d, draw, draw, draw, drawComposedCall)(d) }
	}
	families = append(families,
		family{name: "composed monitors", draw: drawComposedCall, compose: drawEnsemble},
		family{name: "killed hosts", draw: drawComposedCall, compose: drawEnsemble, inspect: suffering("kill")},
		family{name: "watched connections", draw: closes(drawConnectionCall), setUp: setUpSockets, keep: closeSome(listener, client, server), compose: drawEnsemble},
		family{name: "watched passing", draw: closes(drawPassingCall), setUp: setUpPassing, keep: closeSome(farEnd, writeEnd), compose: drawEnsemble})
}

// An ensemble is some monitors, each of which has one value and handles the signs of its own number.
type ensemble [3]struct {
	host           string
	reads, follows int // another's number, or else -1
	reference      bool
	stateless      bool          // its signs are alarms
	watches        ipc.EventKind // beside its signs
}

// The first child of a first thread may be a host, and so may what that thread execs.
func hostName(w *worker) string { return fmt.Sprintf("host %s.%d", w.id, w.children) }
func hostPath(w *worker) string { return fmt.Sprintf("/host/%s/%d", w.id, w.t.Steps()) }

func drawEnsemble(d dice) *ensemble {
	e, judged := new(ensemble), d.IntN(2) == 0
	for i := range e {
		m := &e[i]
		m.host = pick(d, "", "", "main", "host 0.1.1", "host 0.2.1", "/host/0.1/1", "/host/0.2/1")
		m.reads, m.follows = d.IntN(4)-1, d.IntN(i+1)-1
		m.stateless, m.watches = d.IntN(6) == 0, pick(d, "", ipc.CloseEvent, ipc.CloseEvent, ipc.KilledEvent, ipc.ExecEvent)
		if m.reference = judged && i == len(e)-1; m.reference {
			m.host = ""
		} else if judged && m.reads == len(e)-1 {
			m.reads = -1
		}
	}
	return e
}

func (e *ensemble) setUp(w *worker) {
	t, machine := w.t, w.machine
	var monitors []*ipc.Monitor
	var values []*ipc.Publication
	for i := range e {
		monitors = append(monitors, machine.NewMonitor(fmt.Sprint("composed ", i)))
		values = append(values, monitors[i].Publish(t, "value", 0))
	}
	for i, plan := range e {
		m, history := monitors[i], uint64(0)
		// It sums up all that the monitor can see, and raises an alarm now and then.
		see := func(what ...any) {
			if machine.steps == 1 {
				return
			}
			h := fnv.New64a()
			fmt.Fprint(h, i, history, what)
			for _, other := range []int{plan.reads, plan.follows} {
				if other >= 0 {
					value, live := values[other].Get()
					fmt.Fprint(h, value, live)
				}
			}
			machine.composed, history = machine.composed-history+h.Sum64(), h.Sum64()
			if values[i].Set(int(history >> 8 % 3)); history>>16%8 == 0 {
				m.Violate("alarm")
			}
		}
		if plan.reference {
			m.Reference(t)
		}
		if plan.host != "" {
			m.HostIn(t, plan.host)
		}
		if plan.reads >= 0 {
			m.Reads(t, values[plan.reads])
		}
		if plan.follows >= 0 {
			m.React(t, func() { see("change") }, values[plan.follows])
		}
		if plan.watches != "" {
			m.Observe(t, plan.watches, func(e ipc.Event) bool { return i > 0 || e.PID%2 == 0 }, func(e ipc.Event) { see(e.PID, e.Object, e.Local, e.Text) })
		}
		handle := func(e ipc.Event) {
			if see(e.PID, e.Value); e.Value == true {
				m.Owe("nothing that comes")
			}
		}
		if plan.stateless {
			handle = nil
		}
		m.Observe(t, "sign", func(e ipc.Event) bool { return e.Text == strconv.Itoa(i) }, handle)
	}
	t.Yield()
}

func drawSign(d dice) instruction {
	text, owes := strconv.Itoa(d.IntN(3)), d.IntN(8) == 0
	return do(func(w *worker) { w.t.Announce("sign", text, owes) }, "sign %s, owing %v", text, owes)
}

func drawComposedCall(d dice) []instruction {
	switch d.IntN(8) {
	case 0, 1:
		child := script{code: one(d, drawSign(d), drawSign(d), exit(0)), ends: d.IntN(2) == 0, process: true}
		start := do(func(w *worker) {
			body := w.newWorker(w, child)
			w.t.Fork(hostName(w), body)
		}, "start the host %v", child).then(func(w *worker) { w.forked = int(w.last) })
		kill := do(func(w *worker) {
			if w.forked == 0 {
				w.t.Yield()
			} else {
				w.t.Kill(w.forked, ipc.SIGKILL)
			}
		}, "kill it")
		return []instruction{start, kill}[:1+d.IntN(2)]
	case 2:
		return one(d, do(func(w *worker) { w.t.ExecProgram(hostPath(w), func(*ipc.Thread) ipc.Body { return w }, nil, nil) }, "exec a host"))
	case 3:
		return one(d, exit(0), drawSign(d))
	}
	return one(d, drawSign(d))
}
