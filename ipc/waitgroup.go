package ipc

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/vscheck/vscheck/scheduler"
)

// A WaitGroup is Go's. Its counter is no resource, or all its uses would conflict. Adding n
// makes n units in the thread's ledger, and a Done settles one, which it looks for where the
// usual patterns leave it. Any open unit shows that the counter is positive, and that is all that
// most steps need to know. A step that finds none writes the gate, which the others read, and sees everything.
type WaitGroup struct {
	object
	count    int
	ledgers  []*ledger  // by the number of the thread, or nil
	deposits []*deposit // in the order of this schedule
	waiters  []*ledger  // of the threads that have arrived, and have not been released
}

// A ledger is one thread's part in a group.
type ledger struct {
	thread   *Thread
	deposits []*deposit
	settled  []bool // by unit
	cursor   int    // the units before it are settled

	// These count the group's deposits.
	seen     int  // as the thread's last wait ended
	released int  // as the counter left zero, if overtaken
	overtook bool // the counter has come to zero and left it, during the thread's wait
}

// A deposit is the units of one Add.
type deposit struct {
	ledger   *ledger
	from, to int
	children int32 // that its thread had started
	cover    unit  // that was open meanwhile, if the step relied on one
	awaited  bool  // scratch
}

type unit struct {
	deposit *deposit
	index   int
}

func (u unit) isOpen() bool { return u.deposit != nil && !u.deposit.ledger.settled[u.index] }

const (
	groupGate    = iota
	groupWaiters // stripes, which a wait writes
	groupCursor  // one for each thread
	groupDeposit // has a token for each deposit of each thread
	groupUnit    // has a token for each unit, which is written as that is settled
)

const maxGroupCount = 1 << 22

// NewWaitGroup returns a group whose counter is at count.
func (k *Kernel) NewWaitGroup(name Name, count int) *WaitGroup {
	g := new(WaitGroup)
	k.register(&g.object, "wait-group", name)
	g.self = g
	if k.absorb(int64(count)); count > 0 {
		g.deposit(k.threads.all[0], count, unit{}).children, g.count = 0, count
	}
	return g
}

// Count is the counter. No step depends on it, so only what the search does not compare may.
func (g *WaitGroup) Count() int { return g.count }

func (g *WaitGroup) gate() scheduler.Resource { return g.resource(groupGate, 0) }
func (g *WaitGroup) waiting() stripes         { return stripes{&g.object, groupWaiters} }

func (g *WaitGroup) partOf(t *Thread, part int32, index int) scheduler.Resource {
	return g.resource(part, index*2*maxThreads+int(t.number))
}

func (g *WaitGroup) token(u unit) scheduler.Resource {
	return g.partOf(u.deposit.ledger.thread, groupUnit, u.index)
}

var emptyLedger ledger

// ledgerOf returns the thread's ledger, for reading.
func (g *WaitGroup) ledgerOf(t *Thread) *ledger {
	if int(t.number) < len(g.ledgers) && g.ledgers[t.number] != nil {
		return g.ledgers[t.number]
	}
	return &emptyLedger
}

func (g *WaitGroup) openLedger(t *Thread) *ledger {
	for len(g.ledgers) <= int(t.number) {
		g.ledgers = append(g.ledgers, nil)
	}
	if g.ledgers[t.number] == nil {
		g.ledgers[t.number] = &ledger{thread: t}
	}
	return g.ledgers[t.number]
}

func (g *WaitGroup) deposit(t *Thread, n int, cover unit) *deposit {
	l := g.openLedger(t)
	d := &deposit{ledger: l, from: len(l.settled), to: len(l.settled) + n, children: int32(len(t.children)), cover: cover}
	l.settled = append(l.settled, make([]bool, n)...)
	l.deposits, g.deposits = append(l.deposits, d), append(g.deposits, d)
	return d
}

// depositOf returns the position of a unit's deposit, or of the next deposit if there is no such unit yet.
func (l *ledger) depositOf(index int) int {
	return sort.Search(len(l.deposits), func(i int) bool { return l.deposits[i].to > index })
}

func (l *ledger) unit(index int) unit { return unit{l.deposits[l.depositOf(index)], index} }

// before counts the deposits that were made before the start of the child with this ordinal.
func (l *ledger) before(ordinal int32) int {
	return sort.Search(len(l.deposits), func(i int) bool { return l.deposits[i].children >= ordinal })
}

// inheritance is the unit that was most likely added for the thread: the
// last that its nearest ancestor made before starting it go to the threads that follow, in turn.
func (g *WaitGroup) inheritance(t *Thread) unit {
	for turn := 0; t.parent != nil; t = t.parent {
		l := g.ledgerOf(t.parent)
		if n := l.before(t.ordinal); n > 0 {
			last := l.deposits[n-1]
			from := l.deposits[l.before(last.children)].from
			return l.unit(from + (turn+int(t.ordinal-last.children-1))%(last.to-from))
		}
		turn += int(t.ordinal - 1)
	}
	return unit{}
}

// kept is the thread's own last unit, unless it has started a thread since.
func (g *WaitGroup) kept(t *Thread) unit {
	if own := g.ledgerOf(t).deposits; len(own) > 0 && int(own[len(own)-1].children) == len(t.children) {
		return unit{own[len(own)-1], own[len(own)-1].to - 1}
	}
	return unit{}
}

// Add posts a change of the counter. The result is 1 if that leaves it negative.
func (g *WaitGroup) Add(t *Thread, delta int) {
	switch {
	case delta > maxGroupCount || delta < -maxGroupCount:
		t.Refuse(fmt.Sprintf("a wait group's counter is changed by more than %d at once", maxGroupCount))
	case delta == -1:
		t.post((*groupAddOp)(g), "done", &g.object, -1)
	default:
		t.post((*groupAddOp)(g), "add", &g.object, int64(delta))
	}
}

type groupAddOp WaitGroup

func (op *groupAddOp) offer(t *Thread, o offer) {
	o.add(0, true)
	(*WaitGroup)(op).add(t.beginOffer(o))
}

func (op *groupAddOp) take(t *Thread, _ int) {
	(*WaitGroup)(op).add(t.begin(committing))
	if op.count += int(t.call.Argument); op.count < 0 {
		t.value = 1
	}
}

func (op *groupAddOp) describe(t *Thread, _ int, step *scheduler.Step) {
	step.Value = fmt.Sprintf("%d to %d", op.count, op.count+int(t.call.Argument))
}

func (g *WaitGroup) add(c *call) {
	delta := int(c.thread.call.Argument)
	c.read(g.gate())
	if g.count >= 0 && (delta == 0 || delta > 0 && g.raise(c, delta) || delta == -1 && g.settleOne(c)) {
		return
	}
	c.write(g.gate())
	g.waiting().useAll(c, false)
	if g.count == 0 && c.commits() {
		for _, l := range g.waiters {
			l.overtook, l.released = true, len(g.deposits)
		}
		g.waiters = nil
	}
	if delta < 0 {
		g.settleAny(c, -delta)
	} else if n := min(delta, g.count+delta); n > 0 {
		g.addUnits(c, n, unit{})
	}
}

// raise adds units, if it can tell that no waiter sees the counter leave zero.
func (g *WaitGroup) raise(c *call, n int) bool {
	cover := g.inheritance(c.thread)
	if cover.deposit != nil {
		c.read(g.token(cover))
	}
	if !cover.isOpen() {
		if g.waiting().useAll(c, false); len(g.waiters) > 0 {
			return false
		}
		cover = unit{}
	}
	g.addUnits(c, n, cover)
	return true
}

func (g *WaitGroup) addUnits(c *call, n int, cover unit) {
	if c.write(g.partOf(c.thread, groupDeposit, len(g.ledgerOf(c.thread).deposits))); c.commits() {
		g.deposit(c.thread, n, cover)
	}
}

// settleOne looks for an open unit of the thread or an ancestor.
func (g *WaitGroup) settleOne(c *call) bool {
	if g.settle(c, g.kept(c.thread)) || g.settle(c, g.inheritance(c.thread)) {
		return true
	}
	for t := c.thread; t != nil; t = t.parent {
		l, cursor := g.ledgerOf(t), g.partOf(t, groupCursor, 0)
		next := l.cursor
		for next < len(l.settled) && !g.settle(c, l.unit(next)) {
			next++
		}
		c.read(g.partOf(t, groupDeposit, l.depositOf(next)))
		if c.use(cursor, next < len(l.settled)); next < len(l.settled) {
			if c.commits() {
				l.cursor = next + 1
			}
			return true
		}
	}
	return false
}

// settle reports whether the unit was open.
func (g *WaitGroup) settle(c *call, u unit) bool {
	if u.deposit == nil {
		return false
	}
	open := u.isOpen()
	if c.use(g.token(u), open); c.commits() {
		u.deposit.ledger.settled[u.index] = true
	}
	return open
}

// settleAny settles up to n units, which do not depend on the order of commuting steps.
func (g *WaitGroup) settleAny(c *call, n int) {
	ledgers := slices.DeleteFunc(slices.Clone(g.ledgers), func(l *ledger) bool { return l == nil })
	slices.SortFunc(ledgers, func(a, b *ledger) int { return cmp.Compare(a.thread.lineage, b.thread.lineage) })
	for _, l := range ledgers {
		for i := l.cursor; i < len(l.settled) && n > 0; i++ {
			if !l.settled[i] && g.settle(c, l.unit(i)) {
				n--
			}
		}
	}
}

// Arrive posts the first step of a wait. Leave must follow it.
func (g *WaitGroup) Arrive(t *Thread) { t.post((*groupArriveOp)(g), "wait", &g.object, 0) }

// Leave posts the wait for the counter to have been at zero. The result is 1
// if the thread may have had to wait, and finds that the counter has left zero again.
func (g *WaitGroup) Leave(t *Thread) { t.post((*groupLeaveOp)(g), "wake", &g.object, 0) }

type (
	groupArriveOp WaitGroup
	groupLeaveOp  WaitGroup
)

func (op *groupArriveOp) offer(t *Thread, o offer) {
	o.add(0, true)
	o.Write((*WaitGroup)(op).waiting().of(t))
}

func (op *groupArriveOp) take(t *Thread, _ int) {
	op.waiters = append(op.waiters, (*WaitGroup)(op).openLedger(t))
}

const groupReused = 1

func (op *groupLeaveOp) offer(t *Thread, o offer) {
	g := (*WaitGroup)(op)
	l := g.ledgerOf(t)
	if l.overtook {
		if g.count != 0 && g.mayHaveWaited(l, o) {
			o.add(groupReused, true)
		} else {
			o.add(0, true)
		}
		o.Write(g.gate())
		return
	}
	o.add(0, g.count == 0)
	o.Read(g.gate())
	o.Write(g.waiting().of(t))
	// A deposit that has a cover does not depend on this step, so it counts only once that is settled.
	for _, d := range g.deposits[l.seen:] {
		d.awaited = d.cover.deposit == nil || !d.cover.isOpen() && d.cover.deposit.awaited
		for i := d.from; i < d.to && d.awaited; i++ {
			o.Await(g.token(unit{d, i}))
		}
	}
}

// mayHaveWaited reports whether the counter was positive as the thread arrived, in some equivalent schedule.
func (g *WaitGroup) mayHaveWaited(l *ledger, o offer) bool {
	for _, d := range g.deposits[l.seen:l.released] {
		for i := d.from; i < d.to; i++ {
			if !o.Follows(g.token(unit{d, i})) {
				return true
			}
		}
	}
	return false
}

func (op *groupLeaveOp) take(t *Thread, alternative int) {
	l := op.ledgers[t.number]
	op.waiters = slices.DeleteFunc(op.waiters, func(other *ledger) bool { return other == l })
	if !l.overtook {
		l.seen = len(op.deposits)
	}
	l.overtook, t.value = false, int64(alternative)
}

func (op *groupLeaveOp) describe(_ *Thread, alternative int, step *scheduler.Step) {
	switch {
	case alternative < 0:
		step.Op, step.Object = "wait", fmt.Sprintf("%s, whose counter is %d", step.Object, op.count)
	case alternative == groupReused:
		step.Value = fmt.Sprintf("finds the counter at %d again", op.count)
	}
}

func (g *WaitGroup) inspect(*Kernel, int32) (name, text string) { return "", fmt.Sprint(g.count) }
