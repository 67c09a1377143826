package ipc

import (
	"errors"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A sender without a buffer announces itself, and a receiver's step settles it.
// One that can do nothing else joins the channel's letters, which are taken in order.
// One that may withdraw joins its thread's lane, and the receiver chooses among
// the lanes, so the order of announcements that come to nothing costs no executions.

// A lane is the announcements that one thread's selects have made on one channel. Only the last can still stand.
type lane struct {
	lineage uint32
	last    waiter
	earlier []int64 // their tickets
}

// channelAnnounced has a token for each selection that joins a lane.
var channelAnnounced = newPart()

func announcementOf(ticket int64) scheduler.Resource {
	return scheduler.Resource{Part: channelAnnounced, Index: ticket}
}

func (c *Channel) roster() scheduler.Resource { return c.resource(channelRoster, 0) }

// announcesAt reports whether a case is the first to send on a channel without a buffer.
func (s *selection) announcesAt(i int) bool {
	c := s.cases[i].Channel
	return c != nil && c.capacity == 0 && s.cases[i].Sends &&
		!slices.ContainsFunc(s.cases[:i], func(earlier ChannelCase) bool { return earlier.isOn(c, true) })
}

func (s *selection) offerAnnouncement(o offer) {
	if o.add(s.way(announcing, 0), true); !s.plain {
		o.Write(announcementOf(s.ticket))
	}
	for i := range s.cases {
		if !s.announcesAt(i) {
			continue
		}
		switch c := s.cases[i].Channel; {
		case !s.plain:
			o.Read(c.open())
			o.Notify(c.roster())
			continue
		case anyWaits(c.receivers, probe{o.Offer}):
			o.Block()
		case c.closed:
			o.Read(c.tail())
		default:
			o.takeTurn(c.tail(), !c.hasQueues())
			o.Write(c.sent(len(c.letters)))
		}
		s.offerHandOvers(i, o)
	}
}

func (s *selection) announce(t *Thread) {
	s.announces, s.announced = false, true
	for i := range s.cases {
		switch c, w := s.cases[i].Channel, (waiter{s, s.ticket, i, 0}); {
		case !s.announcesAt(i):
		case s.plain && c.closed:
			s.settle(outcome{chosen: i, closed: true})
		case s.plain:
			c.letters = append(c.letters, letter{sender: w})
		case !c.closed:
			c.joinLane(t, w)
		}
	}
}

func (c *Channel) joinLane(t *Thread, w waiter) {
	for i := range c.lanes {
		if l := &c.lanes[i]; l.last.selection == w.selection {
			l.earlier, l.last = append(l.earlier, l.last.ticket), w
			return
		}
	}
	c.lanes = slices.Grow(c.lanes, 1)[:len(c.lanes)+1]
	l := &c.lanes[len(c.lanes)-1]
	*l = lane{t.lineage, w, l.earlier[:0]}
}

// offerAnnouncedSend adds what a select can still do for itself, once it has announced a send.
func (s *selection) offerAnnouncedSend(i int, o offer) {
	if c := s.cases[i].Channel; !s.plain {
		s.begin(o, i, c.closed)
		o.Await(c.open())
		s.offerHandOvers(i, o)
	}
}

// offerRendezvous adds a receive from the first letter, or of the close, and then those from the lanes.
func (s *selection) offerRendezvous(i int, o offer) {
	c := s.cases[i].Channel
	if c.buffered() == 0 || c.closed {
		s.begin(o, i, c.closed)
		if s.useHead(c, false, o); c.buffered() > 0 {
			o.Read(c.letters[c.first].sender.settlement())
		}
	} else {
		sender := c.letters[c.first].sender
		enabled := s.begin(o, i, c.serves(sender, probe{}))
		s.useHead(c, enabled, o)
		o.settle(sender, c.serves(sender, probe{o.Offer}))
	}
	o.Await(c.sent(c.first))

	for sender, peer := range s.laneSends(c) {
		s.begin(o, s.way(peer, i), s.canMeet(sender, c, probe{}))
		o.Await(announcementOf(sender.ticket))
		o.settle(sender, s.canMeet(sender, c, probe{o.Offer}))
	}
	s.offerMissed(i, o)
	if !c.closed {
		o.Expect(s.way(neverTaken, i), c.roster())
	}
}

// settle adds a step's use of another thread's selection, which it decides if it is enabled.
func (o offer) settle(w waiter, enabled bool) {
	if enabled {
		o.Write(w.settlement())
	} else {
		o.Read(w.settlement())
	}
}

// offerMissed names the announcements that are over, and that the receiver might have come in time for.
func (s *selection) offerMissed(i int, o offer) {
	first := true
	missed := func(ticket int64) bool {
		if o.Follows(settlementOf(ticket)) {
			return false
		}
		if first {
			s.begin(o, s.way(neverTaken, i), false)
			first = false
		}
		o.Read(settlementOf(ticket))
		return true
	}
	for _, l := range s.cases[i].Channel.lanes {
		if l.last.waits() || missed(l.last.ticket) {
			for n := len(l.earlier) - 1; n >= 0 && missed(l.earlier[n]); n-- {
			}
		}
	}
}

// laneSends yields the cases by which other threads' selects offer to send, each with the way to receive
// from it. That is a hash of the thread's ancestry, since it must be the same in equivalent schedules.
func (s *selection) laneSends(c *Channel) func(yield func(waiter, int) bool) {
	return func(yield func(waiter, int) bool) {
		for n := range c.lanes {
			sender := c.lanes[n].last
			if !sender.waits() || sender.selection == s {
				continue
			}
			for ; sender.index < len(sender.cases); sender.index++ {
				hash := int(mix(c.lanes[n].lineage, int64(sender.index)) >> 2)
				if sender.cases[sender.index].isOn(c, true) && !yield(sender, withPeer+hash/(len(s.cases)+1)) {
					return
				}
			}
		}
	}
}

// serves reports whether no sender has parked before this one.
func (c *Channel) serves(sender waiter, p probe) bool {
	return !anyWaits(ahead(c.senders, sender.parked), p)
}

// canMeet reports whether a receiver and a select can meet: one of them must be able to park, for the other to find.
func (s *selection) canMeet(sender waiter, c *Channel, p probe) bool {
	switch p.read(c.open()); {
	case c.closed || !c.serves(sender, p):
		return false
	case sender.parked != 0:
		return true
	case anyWaits(c.receivers, p):
		return false
	}
	return s.blocks && !s.isReady(c, p) || sender.blocks && !sender.isReady(c, p)
}

// announcer is the send that a receive meets, if it is done in this way.
func (s *selection) announcer(how int, c *Channel) (found waiter) {
	if how == directly {
		return c.letters[c.first].sender
	}
	for sender, peer := range s.laneSends(c) {
		if peer != how {
			continue
		}
		if found.selection != nil {
			s.kernel.Refuse(errSendersAlike)
		}
		found = sender
	}
	return found
}

var errSendersAlike = errors.New("two senders on one channel have the same hash, so the search cannot tell them apart")

func (s *selection) meet(how, i int) outcome {
	c := s.cases[i].Channel
	sender := s.announcer(how, c)
	if how == directly {
		c.first++
	}
	sender.settle(outcome{chosen: sender.index, peer: s.mark})
	return outcome{chosen: i, value: sender.cases[sender.index].Value, peer: sender.mark}
}
