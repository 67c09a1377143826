package ipc

import (
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A description is what descriptors refer to: an open file, socket or end of a
// pipe. Dup and fork share it, and it is closed when the last of them is.
//
// A count of references would make every close conflict with every step that
// asks whether the description is closed. Instead each process's reference has
// a token, which it writes as it lets go, and whoever asks reads tokens only
// until one shows that the description is open.
type description struct {
	object
	channel channel
	first   reference // the rest descend from it
	made    int       // references
	open    int       // those that are still held
	lasting bool      // it is expected to stay with its first holders, not to be handed to a child
	origin  *origin   // for the detector residual

	nonblocking      bool
	orphaned, nudged bool         // see lateclose.go
	passed           []*reference // those that have been sent over a socket
	carries          bool         // references have been sent to it

	// A connection that came through a listener has no holder until it is
	// accepted, and is closed with the listener.
	listener *description
	accepted scheduler.Resource
}

const (
	descriptionState = iota // an offset, an address
	descriptionLetGo        // token n is written as the n-th reference is dropped
	descriptionFault        // whether a socket has learnt that its peer is gone
	descriptionNudged
	descriptionFlags   // those of F_SETFL
	descriptionLanded  // token n is written as the n-th reference is received from a socket
	descriptionHolders // how many there are, where a monitor watches for the last close
)

// A channel is the part of a description that depends on what it is open on.
type channel interface {
	read(c *call, size int) ([]byte, Errno)
	// write may take only the first of the bytes.
	write(c *call, data []byte) (int, Errno)
	// ready reports whether a read, or a write, would not wait.
	ready(c *call, writing bool) bool
	status(c *call) FileStatus
	// label is what traces call it, and locate fills in an event's objects.
	label(k *Kernel) string
	locate(e *Event)
}

// A reference is one process's hold on a description.
type reference struct {
	description *description
	number      int
	holder      *Process
	descriptors int
	dropped     bool
	heirs       []*reference // the copies that its holder's forks made, or that it sent
	carrier     *description // the socket that it was sent to, which holds it until it is received
}

func (k *Kernel) newDescription(ch channel) *description {
	d := &description{channel: ch, made: 1, open: 1}
	d.first.description = d
	k.register(&d.object, "description", Name{})
	d.self = ch
	return d
}

func (d *description) state() scheduler.Resource { return d.resource(descriptionState, 0) }

func (r *reference) token() scheduler.Resource {
	return r.description.resource(descriptionLetGo, r.number)
}

func (r *reference) inherit(child *Process) *reference {
	d := r.description
	heir := &reference{description: d, number: d.made, holder: child, descriptors: r.descriptors}
	d.made, d.open, r.heirs = d.made+1, d.open+1, append(r.heirs, heir)
	return heir
}

func (r *reference) drop(c *call) {
	r.announceClose(c)
	if c.write(r.token()); c.commits() && !r.dropped {
		r.dropped = true
		r.description.open--
	}
}

func (d *description) isClosed() bool {
	open := d.open
	for _, r := range d.passed {
		if r.isStranded() {
			open--
		}
	}
	return open == 0 || d.first.holder == nil && d.listener != nil && d.listener.isClosed()
}

// closed reports whether every holder has let go. With awaited, the call can go
// on only then.
func (d *description) closed(c *call, awaited bool) bool {
	switch c.mode {
	case offering:
		d.first.witness(c, awaited)
		// Where no heir is known, the first reference's token has been read.
		if d.listener != nil && !d.first.dropped && !c.offer.Follows(d.accepted) && !slices.ContainsFunc(d.first.heirs, c.knowsOf) {
			d.listener.closed(c, awaited)
		}
	case describing:
		if awaited {
			d.first.listHolders(c)
		}
	}
	return d.isClosed()
}

// witness adds the tokens of the reference and its heirs to the footprint, up
// to the first that is still held, and reports whether there was one. The order
// is the same in all equivalent schedules. It begins with the likeliest to stay
// open: a server's copy of a connection goes sooner than that of the child that
// serves it, so heirs come first, as far as the thread can know of them.
func (r *reference) witness(c *call, awaited bool) bool {
	o := c.offer
	early := func(heir *reference) bool { return !r.description.lasting && c.knowsOf(heir) }
	for _, heir := range slices.Backward(r.heirs) {
		if early(heir) && heir.witness(c, awaited) {
			return true
		}
	}
	if o.need(r.token(), awaited && c.waits); !r.dropped {
		if r.carrier == nil || o.Follows(r.landed()) || !r.carrier.closed(c, awaited) || r.holder != nil {
			return true
		}
	}
	return slices.ContainsFunc(r.heirs, func(heir *reference) bool { return !early(heir) && heir.witness(c, awaited) })
}

// knowsOf reports whether the fork that made a reference is in the thread's causal past.
func (c *call) knowsOf(heir *reference) bool {
	if heir.carrier != nil {
		return false
	}
	main := heir.holder.main
	return c.offer.Follows(main.parent.bore(int(main.ordinal)))
}

func (r *reference) listHolders(c *call) {
	if !r.dropped && r.holder != nil {
		c.awaited = append(c.awaited, r.holder.main)
	}
	for _, heir := range r.heirs {
		heir.listHolders(c)
	}
}
