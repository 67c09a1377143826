package ipc

// A ChannelCase is a send on a channel, or a receive.
type ChannelCase struct {
	Channel *Channel // nil is never ready
	Name    string   // what a trace calls it here, if not by its own name
	Value   any      // to send
	Sends   bool
}

// A selection is a select statement, or a send or receive as one with a single case.
//
// Where it can send without a buffer, its first step announces that. It is then
// exposed, as it is once it has parked: another thread's step can settle it, after
// which it only resumes. Otherwise it is one step.
type selection struct {
	kernel *Kernel
	cases  []ChannelCase
	mark   any
	ticket int64
	parked int32 // the tick at which it did, or 0

	blocks    bool // it has no default
	plain     bool // it blocks, and only one case has a channel
	announces bool // in its next step
	announced bool
	settled   bool
	outcome
}

// An outcome is what has become of a selection.
type outcome struct {
	chosen      int
	closed      bool
	value, peer any
}

// Communicate posts Go's select, which has a default unless it blocks. The result is the
// index of the case, or -1, even with an error: EPIPE for a send on a closed channel, ENOMSG
// for a receive that finds it closed, and ETIMEDOUT for one from a timer. What was
// received is the value of [Thread.Message]; from a timer, that is when it was due.
//
// The mark stands for this operation, and [Thread.Answer] is the mark of the one
// that is synchronised before it by Go's memory model, if there is one.
func (t *Thread) Communicate(cases []ChannelCase, blocks bool, mark any) {
	table := &t.kernel.channels
	for int(t.number) >= len(table.selections) {
		table.selections = append(table.selections, &selection{kernel: t.kernel})
	}
	s := table.selections[t.number]
	s.cases, s.mark, s.ticket = append(s.cases[:0], cases...), mark, int64(t.number)<<32|int64(t.steps)
	s.parked, s.blocks, s.announces, s.announced, s.settled = 0, blocks, false, false, false

	t.post(s, "select", nil, 0)
	channels := 0
	for i := range cases {
		if c := cases[i].Channel; c != nil {
			channels++
			s.announces = s.announces || cases[i].Sends && c.capacity == 0
			t.call.Digest = mix(t.call.Digest, int64(c.number))
		}
	}
	if s.plain = blocks && channels == 1; blocks && len(cases) == 1 {
		if t.call.Op = cases[0].verb(); s.plain {
			t.call.Object = cases[0].Channel.number
		}
	}
}

func (c *ChannelCase) verb() string {
	if c.Sends {
		return "send"
	}
	return "receive"
}

func (c *ChannelCase) isOn(channel *Channel, sends bool) bool {
	return c.Channel == channel && c.Sends == sends
}

// An alternative is a case, and one of these ways to do it. The case after the last is the default.
const (
	directly = iota
	announcing
	resuming
	neverTaken
	withPeer // and so on, for each peer that there is to choose from
)

func (s *selection) way(how, i int) int { return how*(len(s.cases)+1) + i }

func (s *selection) split(alternative int) (how, i int) {
	if alternative <= len(s.cases) {
		return directly, alternative
	}
	return alternative / (len(s.cases) + 1), alternative % (len(s.cases) + 1)
}

func (s *selection) exposed() bool { return s.announced || s.parked != 0 }

func (s *selection) settle(o outcome) { s.settled, s.outcome = true, o }

// begin adds an alternative that decides the selection, and reports whether it is enabled.
// One that is not has to name only what keeps it from being so.
func (s *selection) begin(o offer, id int, enabled bool) bool {
	switch o.add(id, enabled); {
	case !s.exposed():
	case enabled:
		o.Write(settlementOf(s.ticket))
	default:
		o.Read(settlementOf(s.ticket))
	}
	return enabled
}

// isReady reports whether some case, on another channel than this, is sure to be possible at once.
func (s *selection) isReady(except *Channel, p probe) bool {
	for i := range s.cases {
		switch c := &s.cases[i]; {
		case c.Channel == nil || c.Channel == except:
		case c.Sends && c.Channel.canSend(p), !c.Sends && c.Channel.canReceive(s.kernel, p):
			return true
		}
	}
	return false
}

func (s *selection) offer(_ *Thread, o offer) {
	switch {
	case s.settled:
		s.offerResumptions(o)
		return
	case s.announces:
		s.offerAnnouncement(o)
		return
	}
	onlyTimers := true
	for i := range s.cases {
		c := s.cases[i].Channel
		switch {
		case c == nil:
			continue
		case c.timer.exists:
			s.offerTimer(i, o)
			continue
		case s.parked != 0:
		case s.cases[i].Sends && c.capacity == 0:
			s.offerAnnouncedSend(i, o)
		case s.cases[i].Sends:
			s.offerSend(i, o)
		case c.capacity == 0:
			s.offerRendezvous(i, o)
		default:
			s.offerReceive(i, o)
		}
		onlyTimers = false
	}
	if !s.blocks {
		s.begin(o, len(s.cases), !s.isReady(nil, probe{}))
		s.isReady(nil, probe{o.Offer})
	}
	if s.exposed() && !onlyTimers || onlyTimers && s.blocks && !s.plain {
		o.add(s.way(resuming, 0), false)
		o.Await(settlementOf(s.ticket))
	}
}

// offerResumptions adds the end of a selection that another thread has settled. A close ends any case on its channel.
func (s *selection) offerResumptions(o offer) {
	chosen := &s.cases[s.chosen]
	for i := range s.cases {
		if i == s.chosen || s.closed && s.cases[i].isOn(chosen.Channel, chosen.Sends) {
			o.add(s.way(resuming, i), true)
			o.Await(settlementOf(s.ticket))
		}
	}
}

func (s *selection) offerSend(i int, o offer) {
	c := s.cases[i].Channel
	claims := s.plain && !c.hasQueues()
	enabled := s.begin(o, i, c.canSend(probe{}) && !anyWaits(c.receivers, probe{}))
	if !c.closed && (enabled || claims) {
		o.takeTurn(c.tail(), claims)
		o.Write(c.sent(len(c.letters)))
	} else {
		o.Read(c.tail())
	}
	if !c.closed && len(c.letters) >= c.capacity {
		o.Await(c.received(len(c.letters) - c.capacity))
	}
	anyWaits(c.receivers, probe{o.Offer})
	s.offerHandOvers(i, o)
}

// useHead adds a receive's turn. One that takes nothing only reads the head, so that
// those who wait for a close commute; before another receive, it would have taken something.
func (s *selection) useHead(c *Channel, takes bool, o offer) {
	switch claims := s.plain && !c.hasQueues(); {
	case takes && claims:
		o.Claim(c.head(), true)
		o.Holds(1)
	case claims:
		o.Claim(c.head(), false)
		o.WritesIf(1)
	case takes:
		o.Write(c.head())
	default:
		o.Read(c.head())
	}
}

func (s *selection) offerReceive(i int, o offer) {
	c := s.cases[i].Channel
	enabled := s.begin(o, i, (c.closed || c.buffered() > 0) && !anyWaits(c.senders, probe{}))
	takes := enabled && c.buffered() > 0
	s.useHead(c, takes, o)
	if o.Await(c.sent(c.first)); takes {
		o.Write(c.received(c.first))
	}
	anyWaits(c.senders, probe{o.Offer})
	s.offerRefills(i, o)
}

func (s *selection) take(t *Thread, alternative int) {
	switch how, i := s.split(alternative); {
	case how == announcing:
		if s.announce(t); !s.settled {
			t.pending = s
			return
		}
	case how == resuming:
		s.chosen = i
	case i == len(s.cases):
		s.settle(outcome{chosen: -1})
	case s.cases[i].Sends:
		s.settle(s.send(how, i))
	default:
		s.settle(s.receive(how, i))
	}
	t.value, t.message.Value, t.answer = int64(s.chosen), s.value, s.peer
	switch {
	case s.chosen < 0:
	case s.closed && s.cases[s.chosen].Sends:
		t.errno = EPIPE
	case s.closed:
		t.errno = ENOMSG
	case s.cases[s.chosen].Channel.timer.exists:
		t.errno = ETIMEDOUT
	}
}

func (s *selection) send(how, i int) outcome {
	switch c := s.cases[i].Channel; {
	case how >= withPeer:
		return s.handOver(i, c.receivers[how-withPeer])
	case c.closed:
		return outcome{chosen: i, closed: true}
	default:
		c.letters = append(c.letters, letter{value: s.cases[i].Value, mark: s.mark})
		return outcome{chosen: i, peer: c.noteSend()}
	}
}

func (s *selection) receive(how, i int) outcome {
	switch c := s.cases[i].Channel; {
	case c.timer.exists:
		return outcome{chosen: i, value: c.expire(s.kernel), peer: c.timer.mark}
	case c.capacity == 0 && !c.closed:
		return s.meet(how, i)
	case c.capacity == 0 || c.buffered() == 0:
		return outcome{chosen: i, closed: true, peer: c.closer}
	default:
		c.first++
		if c.noteReceive(s.mark); how >= withPeer {
			sender := c.senders[how-withPeer]
			sender.settle(sender.send(directly, sender.index))
		}
		l := &c.letters[c.first-1]
		return outcome{chosen: i, value: l.value, peer: l.mark}
	}
}
