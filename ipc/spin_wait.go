package ipc

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/scheduler"
)

// A spinWait is the step of a thread that has been set aside. Only a tick enables it.
//
// When nothing else can run, and before time passes, each such thread goes round again
// if any other has done work since it last did so. One that is still in vain, and is
// sure to stay so, is left blocked.
type spinWait struct {
	*Spinner
	streak  int32  // of the loop, at its latest round
	checked uint32 // the others' work when it was last roused, or 0
	rousals int32
	bursts  int32 // how many it is to have before time passes

	passes     int32         // as it began
	pause      time.Duration // after which a loop that watches the clock goes on
	endless    bool          // the loop is sure not to end by itself
	rechecking bool          // nothing else could run as the round in hand began
	bursting   bool          // the round in hand begins a burst
	final      bool          // see [polling]
	narrowed   bool          // and a select in it has been kept from a case
}

// atLeisure is the due time, less its rousals, of a loop that may end by itself:
// later than any timer's, and it does not take the clock there.
const atLeisure = Never - 1<<32

// leisureBursts is how many bursts such a loop gets. After that it runs up to the bound by single rounds.
const leisureBursts = 200

func (w *spinWait) post(r round, overdue int32) {
	t, k := w.thread, w.thread.kernel
	switch {
	case r.timed || r.effects == 0:
		w.bursts = 0
	case r.patience() == longPatience:
		w.bursts = longPatience
	default:
		w.bursts = 2
	}
	w.endless = r.effects&spin.Doubts == 0 && !(r.effects != 0 && r.locks) && !w.narrowed
	w.passes, w.pause, w.rechecking, w.bursting, w.narrowed = k.spins.passes, Never, false, false, false
	if r.timed {
		w.pause = pauseAfter(overdue)
	}
	k.clock.used, k.spins.waits = true, true
	t.post(w, "spin", nil, 0)
}

func (w *spinWait) offer(t *Thread, o offer) {
	o.add(0, w.rechecking || !w.final && w.passes != t.kernel.spins.passes)
	if w.bursting {
		w.offerScript(t, o)
	}
}

func (w *spinWait) take(t *Thread, _ int) {
	switch {
	case !w.rechecking:
		w.checked = 0
	case w.bursting:
		w.burst.run(t)
	}
}

func (w *spinWait) due(t *Thread) time.Duration {
	now := t.kernel.clock.now
	deadline := Later(now, w.pause)
	for _, l := range w.script {
		if c, ok := l.on.(*Channel); ok && c.timer.exists {
			deadline = min(deadline, max(c.timer.deadline, now))
		}
	}
	if !w.endless {
		return min(deadline, atLeisure+time.Duration(w.rousals))
	}
	return deadline
}

// workBesides is a hash of how many steps each other thread has taken, but for those of vain rounds. It is not 0.
func (k *Kernel) workBesides(own *Thread) uint32 {
	work := mix(0, int64(k.spins.nudges))
	for _, t := range k.threads.inUse() {
		steps := t.steps
		if s := k.spins.of(t); s != nil {
			steps -= s.count.Idle
		}
		if t != own {
			work += mix(t.lineage, int64(steps)) // a sum, since the threads' order differs between equivalent schedules
		}
	}
	return work | 1
}

func (w *spinWait) isUrgent() bool {
	return !w.final && (w.rousals < w.bursts || w.checked != w.thread.kernel.workBesides(w.thread))
}

// urgentSpinner returns the first thread that is to go round again before time passes, or nil.
func (k *Kernel) urgentSpinner() (first *Thread) {
	if k.spins.waits {
		k.threads.all[0].inOrder(func(t *Thread) {
			if w, ok := t.pending.(*spinWait); ok && first == nil && w.isUrgent() {
				first = t
			}
		})
	}
	return first
}

// takesTime reports whether a tick of the thread would move the clock.
func (w *spinWait) takesTime() bool {
	due := w.due(w.thread)
	return !w.isUrgent() && due > w.thread.kernel.clock.now && due < atLeisure
}

// rouse is the spinners' part of the thread's tick. It reports whether that is all, since the thread is one and no time passes.
func (t *Thread) rouse() (done bool) {
	k := t.kernel
	w, ok := t.pending.(*spinWait)
	if !ok || w.takesTime() {
		k.spins.passes++
		k.watchPolling()
		return false
	}
	if w.isUrgent() {
		w.bursting = w.rousals < w.bursts
	} else {
		k.spendTick()
		w.bursting = w.bursts > 0 && w.rousals < leisureBursts
		k.spins.nudges++ // the round may yet do what another loop waits for
	}
	w.checked, w.rechecking = k.workBesides(t), true
	w.rousals++
	k.timeWait(k.clock.now)
	k.clock.advance(k.clock.now)
	k.parkOnChannels()
	return true
}

// narrow lets a select take just one of the cases that are ready, and another in
// the next round. Otherwise it could take a closed channel for ever, as Go's does not.
func (w *spinWait) narrow(s *selection) {
	var ready []*ChannelCase
	for i := range s.cases {
		c := &s.cases[i]
		if c.Channel != nil && (c.Sends && c.Channel.canSend(probe{}) || !c.Sends && c.Channel.canReceive(s.kernel, probe{})) {
			ready = append(ready, c)
		}
	}
	for i, c := range ready {
		if i != int(w.rousals)%len(ready) {
			c.Channel, w.narrowed = nil, true
		}
	}
}

func (w *spinWait) describe(t *Thread, alternative int, step *scheduler.Step) {
	switch step.Object = w.watched(); {
	case alternative < 0:
		step.Op, step.Object = busyVerb, cmp.Or(step.Object, "plain variables")
	case w.bursting:
		step.Value = burstValue
	default:
		step.Value = "goes round again"
	}
}

// watched names what the script looks at.
func (s *Spinner) watched() string {
	k := s.thread.kernel
	var names []string
	for _, l := range s.script {
		name := l.name
		if space, ok := l.on.(*Space); ok {
			name = new(Atomic{Space: space, Address: l.at}).name(k)
		} else if name = cmp.Or(name, k.objectName(l.object)); l.how == locking || l.how == unlocking {
			name = "what " + name + " guards"
		}
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (w *spinWait) blockedBy(*Thread) (holders []*Thread) {
	for _, l := range w.script {
		if m, ok := l.on.(*Mutex); ok && l.how == trying && m.owner != nil && !m.isAdopted() {
			holders = append(holders, m.owner)
		}
	}
	return holders
}
