package ipc

import (
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A spinBurst is one step in which a loop goes round many times, for as long as it repeats
// its script. So a retry loop whose count the rewriter cannot see still runs out
// before the other threads have moved, at the price of one execution and not of one a round.
type spinBurst struct {
	*Spinner
	rounds int // that are left
}

const (
	burstRounds = 1000
	burstSteps  = 100 * burstRounds // a back-off may yield without limit
)

var burstValue = fmt.Sprintf("goes round up to %d times", burstRounds)

func (b *spinBurst) post() { b.thread.post(b, "spin", nil, 0) }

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
		case nil:
			if t.kernel.config.AnyTimers {
				o.Write(clockResource)
			}
		}
	}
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

func (b *spinBurst) take(t *Thread, _ int) { b.run(t) }

// run takes the thread's steps itself, and leaves pending the first that is not in the script.
func (b *spinBurst) run(t *Thread) {
	b.rounds = burstRounds
	for steps := 0; ; steps++ {
		if t.body.Resume(t); t.pending == nil || t.kernel.effect.Failure != nil || t.kernel.effect.Refusal != nil {
			break
		}
		alternative, ok := b.repeats()
		if !ok || b.rounds == 0 || steps == burstSteps {
			break
		}
		t.takePending(alternative)
	}
	b.rounds = 0
}

// repeats reports whether the pending operation is the next of the script, and would be as it was.
func (s *Spinner) repeats() (alternative int, ok bool) {
	t := s.thread
	if s.matched < 0 {
		return 0, false
	}
	switch op := t.pending.(type) {
	case atomicOp:
		return 0, s.script[s.matched-1].how == t.atomic.look().how
	case *selection:
		return len(op.cases), !op.blocks && !op.announces && !op.isReady(nil, probe{})
	case *channelLenOp:
		return 0, true
	case *lockOp:
		return 0, op.owner == nil
	case *tryLockOp:
		return 0, (op.owner == nil) == (s.script[s.matched-1].how == locking)
	case *unlockOp:
		return 0, op.owner == t
	}
	return 0, t.call.Op == "yield" || t.call.Op == "clock" || t.call.Op == "sleep" && t.kernel.hurries(probe{})
}

// follow holds the operation that has been posted against the script.
func (s *Spinner) follow() {
	t := s.thread
	switch op := t.pending.(type) {
	case *spinWait, *spinBurst:
	case atomicOp:
		s.expect(t.atomic.Space, t.atomic.Address, reading, stirring, counting)
	case *selection:
		for l := range op.looks {
			s.expect(l.on, 0, l.how)
		}
		if s.matched >= 0 && s.wait.rechecking {
			s.wait.narrow(op)
		}
	case *channelLenOp:
		s.expect((*Channel)(op), 0, measuring)
	default:
		if l, ok := t.lockLook(op, true); ok {
			s.expect(l.on, 0, l.how, trying)
		} else if t.call.Op == "clock" || t.call.Op == "sleep" {
			s.expect(nil, 0, clockwatch, sleeping)
		} else if t.call.Op != "yield" {
			s.matched = -1
		}
	}
}

func (s *Spinner) expect(on any, at uint64, kinds ...lookKind) {
	if s.matched < 0 || s.matched == len(s.script) {
		s.matched = -1
	} else if l := &s.script[s.matched]; l.on == on && l.at == at && slices.Contains(kinds, l.how) {
		s.matched++
	} else {
		s.matched = -1
	}
}

func (b *spinBurst) describe(_ *Thread, _ int, step *scheduler.Step) {
	step.Object, step.Value = b.watched(), burstValue
}
