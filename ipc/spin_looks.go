package ipc

import (
	"iter"
	"slices"

	"github.com/vscheck/vscheck/internal/lang/spin"
)

// A look is a step that a busy wait can have, or one case of such a select.
type look struct {
	how    lookKind
	on     any    // a *Space, a *Channel or a lock; nil for the clock
	object int32  // its number
	name   string // what the source calls it, if that is known
	at     uint64 // the address in a space
	saw    uint64
}

type lookKind uint8

const (
	reading    lookKind = iota // an atomic operation that leaves its variable as it is
	stirring                   // one that does not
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
	case atomicOp:
		s.note(t.atomic.look())
	case *selection:
		if t.value >= 0 && t.errno != ENOMSG {
			s.count.Changes++
			return
		}
		for l := range op.looks {
			l.saw = uint64(t.value + 1)
			s.note(l)
		}
	case *channelLenOp:
		s.note(look{how: measuring, on: (*Channel)(op), object: op.number, name: t.text, saw: uint64(t.value)})
	default:
		if l, ok := t.lockLook(op, t.errno == 0); ok {
			s.note(l)
		} else if l, ok := t.clockLook(); ok {
			s.note(l)
		} else if t.call.Op == "yield" {
			s.count.Yields++
		} else if t.call.Op != napVerb {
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
	switch a.Kind {
	case Load:
		return false
	case Store, "swap", CompareAndSwap:
		return a.writes(value) && value != a.Operand
	case "add":
		return a.Operand != 0
	case "and":
		return value != a.Operand && (value&a.Operand != value || value>>32 != 0) // a large one may stand for an address
	case "or":
		return value != a.Operand && (value|a.Operand != value || value>>32 != 0)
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

// lockLook is the look of an operation on a lock, if it is one. A try may succeed.
func (t *Thread) lockLook(op operation, succeeds bool) (l look, ok bool) {
	switch op := op.(type) {
	case *lockOp:
		l = look{how: locking, on: (*Mutex)(op), object: op.number}
	case *unlockOp:
		l = look{how: unlocking, on: (*Mutex)(op), object: op.number}
	case *tryLockOp:
		if l = (look{how: trying, on: (*Mutex)(op), object: op.number}); succeeds {
			l.how = locking
		}
	default:
		return l, false
	}
	return l, true
}

// clockLook is the look of the thread's call, if that is a reading of the clock or a sleep.
func (t *Thread) clockLook() (l look, ok bool) {
	if t.call.Op == "sleep" {
		if t.kernel.mayHurry() {
			return look{how: sleeping}, true
		}
		return look{how: dozing}, true
	}
	return look{how: clockwatch}, t.call.Op == "clock"
}

// survey sums up the round in hand. It reports false if that cannot be one of a busy wait.
func (s *Spinner) survey(began spin.Count) (r round, ok bool) {
	if s.count.Looks-began.Looks > mostLooks {
		return r, false
	}
	var (
		room         [8]any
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
			held, r.locks = append(held, l.on), true
		case unlocking:
			at := slices.Index(held, l.on)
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
