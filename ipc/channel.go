package ipc

import "github.com/vscheck/vscheck/scheduler"

// A Channel is one of Go's. With a buffer it is a queue, whose n-th send and
// receive meet through a token. For those without one, see channel_rendezvous.go.
//
// A thread that cannot go on need not have parked yet, so nothing depends on it
// until idle time has passed: see channel_parking.go.
type Channel struct {
	object
	capacity int
	letters  []letter // all that were ever sent or announced
	first    int      // the oldest that no receive has passed
	lanes    []lane
	closed   bool
	timer    timer

	receivers, senders []waiter // those that were parked when idle time last passed

	// The marks that later operations synchronise with. No footprint covers them.
	closer   any
	receipts []any // of the receives from a buffer
	sends    int   // into it
}

type letter struct {
	value, mark any
	sender      waiter // of an announcement
}

const (
	channelHead     = iota // written by receivers
	channelTail            // written by senders, and by close
	channelSent            // token n is written by the n-th send or announcement, or else by close
	channelReceived        // token n is written by the n-th receive from the buffer
	channelOpen            // written by close
	channelRoster          // stands for the announcements that are yet to join a lane
	timerSetting           // written by all that changes a timer
	timerExpiry            // written by what changes whether it can be received from
)

// channelTable is a kernel's channels, and what its threads are doing with them and with the clock.
type channelTable struct {
	pool[Channel]
	selections []*selection // by thread number
	queued     []*Channel   // those with parked threads
	watches    []clockWatch // by thread number
	pastSize   func() int   // see [Kernel.Consult]
}

func (table *channelTable) reset() {
	table.pool.reset()
	table.queued, table.watches = table.queued[:0], table.watches[:0]
}

// NewChannel returns a channel that holds these values.
func (k *Kernel) NewChannel(name Name, capacity int, values []any, closed bool) *Channel {
	c := k.channels.next()
	clear(c.letters)
	clear(c.receipts)
	*c = Channel{
		capacity: capacity, closed: closed, sends: len(values),
		letters: c.letters[:0], lanes: c.lanes[:0], receivers: c.receivers[:0], senders: c.senders[:0], receipts: c.receipts[:0],
	}
	for _, value := range values {
		c.letters = append(c.letters, letter{value: value})
	}
	k.register(&c.object, "channel", name)
	c.self = c
	return c
}

func (c *Channel) head() scheduler.Resource { return c.resource(channelHead, 0) }
func (c *Channel) tail() scheduler.Resource { return c.resource(channelTail, 0) }
func (c *Channel) open() scheduler.Resource { return c.resource(channelOpen, 0) }

func (c *Channel) sent(n int) scheduler.Resource     { return c.resource(channelSent, n) }
func (c *Channel) received(n int) scheduler.Resource { return c.resource(channelReceived, n) }

func (c *Channel) buffered() int { return len(c.letters) - c.first }

// A probe looks at the state, and adds what it has read to the last alternative of an offer, if it has one.
type probe struct{ *scheduler.Offer }

func (p probe) read(r scheduler.Resource) {
	if p.Offer != nil {
		p.Read(r)
	}
}

// canSend reports whether a send is sure to find that it need not wait.
func (c *Channel) canSend(p probe) bool {
	if c.capacity == 0 {
		p.read(c.open())
		return c.closed || anyWaits(c.receivers, p)
	}
	if p.read(c.tail()); !c.closed && len(c.letters) >= c.capacity {
		p.read(c.received(len(c.letters) - c.capacity))
	}
	return c.closed || c.buffered() < c.capacity
}

// canReceive reports whether a receive is sure to find that it need not wait.
func (c *Channel) canReceive(k *Kernel, p probe) bool {
	switch {
	case c.timer.exists:
		return c.hasExpired(k, p) && !anyWaits(c.receivers, p)
	case c.capacity == 0:
		p.read(c.open())
		return c.closed || anyWaits(c.senders, p)
	}
	p.read(c.head())
	p.read(c.sent(c.first))
	return c.closed || c.buffered() > 0
}

// noteSend returns the mark of the receive that has made room for a send, if there is one.
func (c *Channel) noteSend() any {
	if c.sends++; c.sends > c.capacity && c.sends-c.capacity <= len(c.receipts) {
		return c.receipts[c.sends-c.capacity-1]
	}
	return nil
}

func (c *Channel) noteReceive(mark any) {
	if mark != nil {
		c.receipts = append(c.receipts, mark)
	}
}

// Close posts close(c). The error is EPIPE if it is closed already. For the name and the marks, see [Thread.Communicate].
func (c *Channel) Close(t *Thread, name string, mark any) {
	t.text, t.answer = name, mark
	t.post((*closeChannelOp)(c), "close", &c.object, 0)
}

type closeChannelOp Channel

// eachWaiter visits the sends and receives that a close would end, and some that are over.
func (c *Channel) eachWaiter(visit func(waiter)) {
	for _, w := range c.receivers {
		visit(w)
	}
	for _, w := range c.senders {
		visit(w)
	}
	if c.capacity == 0 {
		for _, l := range c.letters[c.first:] {
			visit(l.sender)
		}
	}
}

func (op *closeChannelOp) offer(_ *Thread, o offer) {
	c := (*Channel)(op)
	if o.add(0, true); c.closed {
		o.Read(c.open())
		return
	}
	o.Write(c.open())
	o.Write(c.tail())
	o.Write(c.sent(len(c.letters)))
	if c.capacity == 0 {
		o.Read(c.head())
	}
	c.eachWaiter(func(w waiter) { o.settle(w, w.waits()) })
}

func (op *closeChannelOp) take(t *Thread, _ int) {
	c := (*Channel)(op)
	if c.closed {
		t.errno, t.answer = EPIPE, c.closer
		return
	}
	c.closed, c.closer = true, t.answer
	c.eachWaiter(func(w waiter) {
		if w.waits() {
			w.settle(outcome{chosen: w.index, closed: true, peer: c.closer})
		}
	})
}

func (op *closeChannelOp) describe(t *Thread, _ int, step *scheduler.Step) {
	if nameStep(step, t.text); op.closed {
		step.Value = "closed already"
	}
}

// Len posts len(c), which is the result.
func (c *Channel) Len(t *Thread, name string) {
	t.text = name
	t.post((*channelLenOp)(c), "len", &c.object, 0)
}

type channelLenOp Channel

func (c *Channel) length(k *Kernel, p probe) int {
	switch {
	case c.capacity == 0:
	case !c.timer.exists:
		p.read(c.head())
		p.read(c.tail())
		return c.buffered()
	case c.canReceive(k, p):
		return 1
	}
	return 0
}

func (op *channelLenOp) offer(t *Thread, o offer) {
	o.add(0, true)
	(*Channel)(op).length(t.kernel, probe{o.Offer})
}

func (op *channelLenOp) take(t *Thread, _ int) {
	t.value = int64((*Channel)(op).length(t.kernel, probe{}))
}

func (op *channelLenOp) describe(t *Thread, _ int, step *scheduler.Step) {
	nameStep(step, t.text)
	step.Value = formatValue((*Channel)(op).length(t.kernel, probe{}))
}
