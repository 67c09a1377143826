package ipc

import (
	"iter"
	"slices"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A look is a step that a busy wait can have, or one case of such a select.
type look struct {
	how    lookKind
	on     any    // a *Space, a *Channel, a *MapEntry or a lock; nil for the clock
	object int32  // its number
	name   string // what the source calls it, if that is known
	at     uint64 // the address in a space
	saw    uint64
	shared bool // a lock for reading
}

type lookKind uint8

const (
	reading    lookKind = iota // an operation that leaves an atomic variable or a map's entry as it is
	stirring                   // an atomic operation that does not
	counting                   // an addition, of which it is no news that it sees another value
	receiving                  // a case of a select that has taken its default, or a closed channel
	sending                    // likewise
	measuring                  // len
	locking                    // and must be followed by unlocking
	unlocking                  //
	trying                     // to lock, and failing
	clockwatch                 // a reading of the clock
	sleeping                   // under [Config.AnyTimers]
	dozing                     // a sleep that waits for idle time
)

// mostLooks bounds those of a round.
const mostLooks = 64

// Posted tells that the thread has posted its next operation.
func (s *Spinner) Posted() {
	s.posted = s.thread.pending
	if s.matched >= 0 {
		s.follow()
	}
}

// Taken tells that the step has been taken, before the body does its own part of an atomic operation.
func (s *Spinner) Taken() {
	t := s.thread
	switch op := s.posted.(type) {
	case *spinWait, *spinBurst:
	case *selection:
		if t.value >= 0 && t.errno != ENOMSG {
			s.count.Changes++
			return
		}
		for l := range op.looks {
			l.saw = uint64(t.value + 1)
			s.note(l)
		}
	default:
		l, ok := t.lookOf(op)
		if use, isUse := op.(*MapUse); isUse {
			ok = !use.Changed
		}
		if l.how == locking && t.errno != 0 {
			l.how = trying
		}
		switch {
		case ok:
			s.note(l)
		case t.call.Op == "yield":
			s.count.Yields++
		case t.call.Op != napVerb:
			s.count.Changes++
		}
	}
}

func (s *Spinner) note(l look) {
	s.looks[s.count.Looks%mostLooks] = l
	s.count.Looks++
}

// since yields the looks of a round that has no more than [mostLooks].
func (s *Spinner) since(began spin.Count) iter.Seq[look] {
	return func(yield func(look) bool) {
		for n := began.Looks; n < s.count.Looks && yield(s.looks[n%mostLooks]); n++ {
		}
	}
}

// look is the operation as it is if it is performed now.
func (a *Atomic) look() look {
	l := look{how: stirring, on: a.Space, object: a.Space.number, at: a.Address, saw: a.current()}
	switch {
	case !a.changes(l.saw):
		l.how = reading
	case a.Kind == "add":
		l.how, l.saw = counting, a.Operand
	}
	return l
}

// changes reports whether the operation would give another value to a variable that has this one.
func (a *Atomic) changes(value uint64) bool {
	isLarge := (value|a.Operand)>>32 != 0 // and so may stand for an address
	switch a.Kind {
	case Load:
		return false
	case Store, "swap", CompareAndSwap:
		return a.writes(value) && value != a.Operand
	case "add":
		return a.Operand != 0
	case "and":
		return value != a.Operand && (value&a.Operand != value || isLarge)
	case "or":
		return value != a.Operand && (value|a.Operand != value || isLarge)
	}
	return true
}

func (s *selection) looks(yield func(look) bool) {
	for i, c := range s.cases {
		if c.Channel == nil {
			continue
		}
		l := look{how: receiving, on: c.Channel, object: c.Channel.number, name: s.cases[i].Name}
		if c.Sends {
			l.how = sending
		}
		if !yield(l) {
			return
		}
	}
}

// lookOf returns the look that the thread's operation is if it succeeds, unless that is a select.
func (t *Thread) lookOf(op operation) (l look, ok bool) {
	l.object = t.call.Object
	switch op := op.(type) {
	case atomicOp:
		l = t.atomic.look()
	case *MapUse:
		l.how, l.on, l.at = reading, op.Entry, uint64(op.Entry.index)
	case *channelLenOp:
		l.how, l.on, l.name, l.saw = measuring, (*Channel)(op), t.text, uint64(t.value)
	case *lockOp, *tryLockOp, *barReadersOp, *tryWriteLockOp:
		l.how, l.on = locking, t.kernel.objects[l.object-1].self
	case *unlockOp, *writeUnlockOp:
		l.how, l.on = unlocking, t.kernel.objects[l.object-1].self
	case *readLockOp, *tryReadLockOp:
		l.how, l.on, l.shared = locking, t.kernel.objects[l.object-1].self, true
	case *readUnlockOp:
		l.how, l.on, l.shared = unlocking, (*RWMutex)(op), true
	default:
		switch {
		case t.call.Op == "clock":
			l.how = clockwatch
		case t.call.Op != "sleep":
			return l, false
		case t.kernel.mayHurry():
			l.how = sleeping
		default:
			l.how = dozing
		}
	}
	return l, true
}

// survey sums up the round in hand. It reports false if that cannot be one of a busy wait.
func (s *Spinner) survey(began spin.Count) (r round, ok bool) {
	if s.count.Looks-began.Looks > mostLooks {
		return r, false
	}
	var (
		room         [8]look
		held         = room[:0]
		counts, asks bool
	)
	r.yields = s.count.Yields != began.Yields
	for l := range s.since(began) {
		r.digest = mix(mix(r.digest, int64(l.object)<<8+int64(l.how)), int64(l.saw+l.at<<32))
		switch l.how {
		case stirring, counting:
			r.effects |= spin.Doubts
		case locking:
			held, r.locks = append(held, l), true
		case unlocking:
			at := slices.IndexFunc(held, func(lock look) bool { return lock.on == l.on && lock.shared == l.shared })
			if at < 0 {
				return r, false
			}
			held = slices.Delete(held, at, at+1)
		case sleeping:
			r.sleeps = true
		case dozing:
			r.polls = true
		}
		counts, asks = counts || l.how == counting, asks || l.how != counting && l.on != nil
	}
	return r, len(held) == 0 && (asks || !counts)
}
