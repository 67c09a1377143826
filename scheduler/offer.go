package scheduler

import "slices"

// An Offer collects the alternatives of one thread, each with its footprint.
//
// Two steps are dependent if they are in one thread, or share a resource that
// one of them writes. Steps that are not dependent must commute, and neither
// may change the other's footprint or enable or disable it. Steps conflict if
// they are dependent other than through an Await: then their order could be
// the reverse.
type Offer struct {
	path   *path
	thread int32
	first  int32 // of its alternatives in the path
}

// Add begins an alternative; the accesses that follow are its footprint. The
// id must mean the same for as long as no dependent step is taken.
func (o *Offer) Add(id int, enabled bool) {
	p := o.path
	at := int32(len(p.accesses))
	a := extend(&p.alternatives)
	*a = alternative{}
	a.id, a.values, a.claim, a.enabled, a.accesses = int32(id), 1, none, enabled, span{at, at}
}

// Otherwise begins an alternative that is enabled only while none of the thread's
// earlier ones is, such as a timeout. It reads all that they access.
func (o *Offer) Otherwise(id int) {
	p, earlier := o.path, o.path.alternatives[o.first:]
	accesses := span{earlier[0].accesses.from, int32(len(p.accesses))}
	o.Add(id, !slices.ContainsFunc(earlier, func(a alternative) bool { return a.enabled }))
	for i := accesses.from; i < accesses.to; i++ {
		*extend(&p.accesses) = access{p.accesses[i].resource, read}
		o.last().accesses.to++
	}
}

// Block marks the last alternative as not enabled after all.
func (o *Offer) Block() { o.last().enabled = false }

// Unblock marks it as enabled after all.
func (o *Offer) Unblock() { o.last().enabled = true }

// Enabled reports whether it is.
func (o *Offer) Enabled() bool { return o.last().enabled }

// Repeat makes the last alternative stand for n, with consecutive ids and one footprint.
func (o *Offer) Repeat(n int) { o.last().values = int32(n) }

// Read records that the last alternative reads r.
func (o *Offer) Read(r Resource) { o.access(r, read) }

// Write records that the last alternative writes r.
func (o *Offer) Write(r Resource) { o.access(r, write) }

// Await records that the last alternative cannot come before the one step
// that writes the token r.
func (o *Offer) Await(r Resource) { o.access(r, await) }

// Expect stands for the alternatives that the thread may yet be given, by steps that [Offer.Notify] r.
// Those commute with each other and with what it can do now, so each new alternative must await a
// token of the step that gave it. Expect ends the last alternative, and its id is of none that is enabled.
func (o *Offer) Expect(id int, r Resource) {
	if !o.path.claimsOnly {
		o.Add(id, false)
		o.access(r, expect)
	}
}

// Notify records that the last alternative may give a new one to the threads that expect r. Nothing may write r.
func (o *Offer) Notify(r Resource) {
	o.path.notifies = true
	o.access(r, read)
}

// Claim is a read or a write that lets the search work out, without running
// it, what the alternative would do if it came sooner. It promises that wherever
// another alternative with this claim is enabled, so is this one, with the same
// footprint but for its thread's own resources and the mode of r.
func (o *Offer) Claim(r Resource, writes bool) {
	a := o.last()
	if a.claimMode = read; writes {
		a.claimMode = write
	}
	o.access(r, a.claimMode)
	a.claim = o.path.accesses[len(o.path.accesses)-1].resource
}

// Holds gives the value of the claimed variable, if the claim is a write.
func (o *Offer) Holds(value uint64) { o.last().value = value }

// WritesIf tells that the claim is a write only while the variable has this value.
func (o *Offer) WritesIf(value uint64) { o.last().conditional, o.last().expected = true, value }

// Follows reports whether the last write of r is in the causal past of the
// thread: whether it came first in every equivalent schedule.
func (o *Offer) Follows(r Resource) bool {
	p := o.path
	use := p.resources.entries[p.resources.intern(r)].lastWrite
	return use != none && p.contains(p.own(o.thread), p.uses[use].step)
}

func (o *Offer) last() *alternative { return &o.path.alternatives[len(o.path.alternatives)-1] }

func (o *Offer) access(r Resource, m mode) {
	p := o.path
	*extend(&p.accesses) = access{p.resources.intern(r), m}
	o.last().accesses.to++
}

// A mode is a way to access a resource. A later one covers the earlier ones.
type mode uint8

const (
	expect mode = iota + 1 // only by an alternative that is never taken
	await
	read
	write
)

type access struct {
	resource int32 // index in the resource table
	mode     mode
}

type alternative struct {
	id, values int32
	accesses   span
	enabled    bool
	last       bool // of its offer

	claimMode       mode
	conditional     bool
	claim           int32 // a resource, or none
	value, expected uint64
}

// An offer is what one thread offered, from one node of the path on.
type offer struct {
	summary
	thread       int32
	since        int32 // the first node at which it stood
	previous     int32 // the offer that it replaced
	alternatives span
	accesses     span
}

// A summary rules out most pairs of footprints without a look at their
// accesses. It has one bit for each resource, modulo 64.
type summary struct {
	touches, writes uint64
}

func summarise(accesses []access) (s summary) {
	for _, a := range accesses {
		bit := uint64(1) << (a.resource & 63)
		s.touches |= bit
		if a.mode == write || a.mode == expect {
			s.writes |= bit
		}
	}
	return s
}

func (s summary) mayDepend(other summary) bool {
	return s.writes&other.touches|s.touches&other.writes != 0
}

// A span is a range of one of the path's flat slices.
type span struct{ from, to int32 }

// none is the index of nothing.
const none = -1
