package ipc

import (
	"cmp"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A thread that is blocked while idle time passes has parked for sure, and tests
// that sleep rely on that. From then on it is served as Go's runtime serves
// it: whoever makes one of its cases possible also does that case for it.
//
// The queues change only in that step, which is ordered with every other, so
// they need no resource. Whether one in a queue still waits is its settlement.

// A waiter is one case of a selection that other threads can settle.
type waiter struct {
	*selection
	ticket int64 // tells the selection from its thread's later ones
	index  int
	since  int32 // the tick at which it parked, or 0
}

// channelSettled has a token for each selection, written by the step that decides it.
var channelSettled = newPart()

func settlementOf(ticket int64) scheduler.Resource {
	return scheduler.Resource{Part: channelSettled, Index: ticket}
}

func (w waiter) settlement() scheduler.Resource { return settlementOf(w.ticket) }

func (w waiter) waits() bool { return w.selection.ticket == w.ticket && !w.settled }

func anyWaits(queue []waiter, p probe) bool {
	for _, w := range queue {
		if p.read(w.settlement()); w.waits() {
			return true
		}
	}
	return false
}

// ahead is the part of a queue that is served before those who parked at a tick, or have not parked if that is 0.
func ahead(queue []waiter, tick int32) []waiter {
	for i, w := range queue {
		if w.since == tick {
			return queue[:i]
		}
	}
	return queue
}

// isNext reports whether a queue may serve one of its waiters now. Those of one tick can have parked in any order.
func isNext(queue []waiter, w waiter, p probe) bool {
	p.read(w.settlement())
	return w.waits() && !anyWaits(ahead(queue, w.since), p)
}

// parkOnChannels queues the threads that are blocked on channels, as idle time passes.
func (k *Kernel) parkOnChannels() {
	table := &k.channels
	if table.used == 0 {
		return
	}
	for _, c := range table.queued {
		c.receivers, c.senders = c.receivers[:0], c.senders[:0]
	}
	table.queued = table.queued[:0]
	k.threads.all[0].inOrder(func(t *Thread) {
		if s, ok := t.pending.(*selection); ok && s.blocks {
			s.park(table)
		}
	})
	earlier := func(a, b waiter) int { return cmp.Compare(a.since, b.since) }
	for _, c := range table.queued {
		slices.SortStableFunc(c.receivers, earlier)
		slices.SortStableFunc(c.senders, earlier)
	}
}

func (s *selection) park(table *channelTable) {
	s.parked = cmp.Or(s.parked, s.kernel.clock.ticks)
	for i := range s.cases {
		c := s.cases[i].Channel
		if c == nil {
			continue
		}
		if !c.hasQueues() {
			table.queued = append(table.queued, c)
		}
		if w := (waiter{s, s.ticket, i, s.parked}); s.cases[i].Sends {
			c.senders = append(c.senders, w)
		} else {
			c.receivers = append(c.receivers, w)
		}
	}
}

func (c *Channel) hasQueues() bool { return len(c.receivers)+len(c.senders) > 0 }

// offerHandOvers adds a send straight to each parked receiver.
func (s *selection) offerHandOvers(i int, o offer) {
	queue := s.cases[i].Channel.receivers
	for n, w := range queue {
		if s.begin(o, s.way(withPeer+n, i), isNext(queue, w, probe{})) {
			o.Write(w.settlement())
		}
		isNext(queue, w, probe{o.Offer})
	}
}

func (s *selection) handOver(i int, receiver waiter) outcome {
	c := s.cases[i].Channel
	receiver.settle(outcome{chosen: receiver.index, value: s.cases[i].Value, peer: s.mark})
	if c.capacity == 0 {
		return outcome{chosen: i, peer: receiver.mark}
	}
	c.noteReceive(receiver.mark)
	return outcome{chosen: i, peer: c.noteSend()}
}

// offerRefills adds a receive from a full buffer, which takes in the value of a parked sender, for each of those.
func (s *selection) offerRefills(i int, o offer) {
	c := s.cases[i].Channel
	for n, w := range c.senders {
		if s.begin(o, s.way(withPeer+n, i), isNext(c.senders, w, probe{})) {
			o.Write(w.settlement())
			o.Write(c.head())
			o.Write(c.received(c.first))
			o.Write(c.tail())
			o.Write(c.sent(len(c.letters)))
		}
		isNext(c.senders, w, probe{o.Offer})
	}
}
