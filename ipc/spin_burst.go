package ipc

import (
	"fmt"
	"math"

	"github.com/vscheck/vscheck/internal/lang/spin"
	"github.com/vscheck/vscheck/scheduler"
)

// A spinBurst is one step in which a loop goes round many times, for as long as it repeats
// its script. So a retry loop whose count the rewriter cannot see still runs out
// before the other threads have moved, at the price of one execution and not of one a round.
type spinBurst struct {
	*Spinner
	rounds int   // that are left
	work   int32 // the most rounds after which the loop's own end shows it to have been at work
}

const (
	burstRounds = 1000
	burstSteps  = 100 * burstRounds // a back-off may yield without limit
	// A loop that yields for more rounds than this, and then gives up, is a busy wait all the same.
	mostYieldingWork = 100
)

var burstValue = fmt.Sprintf("goes round up to %d times", burstRounds)

func (b *spinBurst) post(r round, mayWork bool) {
	switch {
	case !mayWork:
		b.work = 0
	case r.patience() == longPatience:
		b.work = math.MaxInt32
	default:
		b.work = mostYieldingWork
	}
	b.thread.post(b, "spin", nil, 0)
}

func (b *spinBurst) offer(t *Thread, o offer) {
	o.add(0, true)
	b.offerScript(t, o)
}

// offerScript adds all that the script's steps could access.
func (s *Spinner) offerScript(t *Thread, o offer) {
	for _, l := range s.script {
		switch on := l.on.(type) {
		case *Space:
			if l.how == reading {
				o.Read(on.cell(l.at))
			} else {
				o.Write(on.cell(l.at))
			}
		case *Channel:
			on.lookAt(t.kernel, l.how, probe{o.Offer})
		case *Mutex:
			if o.Read(on.free()); l.how == trying {
				o.Read(on.head())
			} else {
				o.Write(on.head())
			}
		case *RWMutex:
			on.offerTurns(t, l.shared, o)
		case *MapEntry:
			o.Read(on.resource())
		case nil:
			if t.kernel.config.AnyTimers {
				o.Write(clockResource)
				o.Read(testOver)
			}
		}
	}
}

// offerTurns adds what any number of locks and unlocks access.
func (m *RWMutex) offerTurns(t *Thread, shared bool, o offer) {
	if o.Read(m.free()); shared {
		o.Read(m.head())
		o.Write(m.depth(t))
		return
	}
	o.Write(m.head())
	o.Write(m.resource(rwmutexEntered, 0))
	m.needReaders(o, false)
}

func (c *Channel) lookAt(k *Kernel, how lookKind, p probe) {
	switch how {
	case sending:
		c.canSend(p)
	case receiving:
		c.canReceive(k, p)
	default:
		c.length(k, p)
	}
}

func (b *spinBurst) take(t *Thread, _ int) {
	work, alone := b.work, b.others == t.kernel.workBesides(t)
	if left := b.run(t); left && alone && b.wait.streak <= work {
		t.kernel.Assume(spin.EndsAlone)
	}
}

// run takes the thread's steps itself, and leaves pending the first that is not in the script.
// It reports whether the loop has left its script before the burst was used up.
func (b *spinBurst) run(t *Thread) (left bool) {
	b.rounds = burstRounds
	steps := 0
	for ; ; steps++ {
		if t.body.Resume(t); t.pending == nil || t.kernel.effect.Failure != nil || t.kernel.effect.Refusal != nil {
			break
		}
		alternative, ok := b.repeats()
		if !ok || b.rounds == 0 || steps == burstSteps {
			break
		}
		for t.takePending(alternative); t.pending != nil; {
			t.takePending(0) // the rest of a lock for writing
		}
	}
	b.rounds = 0
	return t.pending != operation(&b.wait) && steps < burstSteps
}

// repeats reports whether the pending operation is the next of the script, and would be as it was.
func (s *Spinner) repeats() (alternative int, ok bool) {
	t := s.thread
	if s.matched < 0 {
		return 0, false
	}
	if op, ok := t.pending.(*selection); ok {
		return len(op.cases), !op.blocks && !op.announces && !op.isReady(nil, probe{})
	}
	l, ok := t.lookOf(t.pending)
	if !ok {
		return 0, t.call.Op == "yield"
	}
	was := s.script[s.matched-1].how
	switch op := t.pending.(type) {
	case *MapUse:
		ok = !op.changes()
	case *lockOp:
		ok = op.owner == nil
	case *unlockOp:
		ok = op.owner == t
	case *readLockOp:
		ok = op.writer == nil
	case *barReadersOp:
		ok = op.writer == nil && op.inside == 0
	case *tryLockOp:
		return 0, (op.owner != nil) == (was == trying)
	case interface{ fails() bool }:
		return 0, op.fails() == (was == trying)
	}
	return 0, ok && l.how == was && (t.call.Op != "sleep" || t.kernel.hurries(probe{}))
}

// follow holds the operation that has been posted against the script.
func (s *Spinner) follow() {
	switch op := s.thread.pending.(type) {
	case *spinWait, *spinBurst:
	case *selection:
		for l := range op.looks {
			s.expect(l)
		}
		if s.matched >= 0 && s.wait.rechecking {
			s.wait.narrow(op)
		}
	default:
		if l, ok := s.thread.lookOf(op); ok {
			s.expect(l)
		} else if s.thread.call.Op != "yield" {
			s.matched = -1
		}
	}
}

func (s *Spinner) expect(l look) {
	if s.matched >= 0 && s.matched < len(s.script) && s.script[s.matched].isLike(l) {
		s.matched++
	} else {
		s.matched = -1
	}
}

// isLike reports whether two looks may differ only in how they turn out.
func (l *look) isLike(other look) bool {
	_, isChannel := l.on.(*Channel)
	return l.on == other.on && l.at == other.at && l.shared == other.shared && (!isChannel || l.how == other.how)
}

func (b *spinBurst) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Object, step.Value = b.watched(), burstValue
}
