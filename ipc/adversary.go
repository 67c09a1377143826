package ipc

import (
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// The adversary is a process that puts a symbolic link at a name which the program
// is about to look up. No step can tell of an attack before it looks the name
// up, so those are the only moments that need trying.
//
// Each such call has an optional alternative for each name on its way, in which
// the thread pauses. That brings the adversary into being, outside the program's family,
// and the thread goes on once it has struck. An execution without an attack has no trace of it.

// An adversary outlives an execution.
type adversary struct {
	credentials
	known    bool  // its account has been looked up
	err      error // why it has none
	couldHit bool  // some name was within its reach
}

// An attack is the one of an execution.
type attack struct {
	victim *Thread
	entry  entryName
	decoy  decoy
	struck moment
	vault  *inode // the directory of the decoy, once it has struck
}

const (
	// firstAttack is the alternative of the first name on a call's way. Those of faults are below it.
	firstAttack = scheduler.Optional + 1<<8
	// A free name may be given a link to a file, or one to a directory.
	waysOfAttack = 2

	adversaryPID = firstPID - 1
)

func (k *Kernel) admitAdversary() {
	k.adversary = new(adversary)
	k.Assume(fmt.Sprintf("the adversary %s makes at most one attack in an execution: a symbolic link at a name that the program is about to look up", k.config.Adversary))
}

func (k *Kernel) addAdversaryCaveat(caveats map[string]bool) {
	if k.adversary != nil {
		caveats[fmt.Sprintf("the adversary %s could swap no path: none leads through a directory that this user may change, in a call with rights that the user lacks", k.config.Adversary)] = k.adversary.couldHit
	}
}

// pendingTrail returns the names that the thread is about to look up, if it is open to an attack.
func (t *Thread) pendingTrail() *trail {
	if t.kernel.attack != nil || t.pending == nil || t.spared || t.call.Digest == 0 || pathRoles[t.call.Op] == 0 || t.isHarness() {
		return nil
	}
	op, ok := t.attempted().(systemCall)
	if !ok || t.kernel.identifyAdversary() != nil {
		return nil
	}
	c, tr := t.begin(probing), new(trail)
	c.trail = tr
	op(c)
	c.trail = nil
	return tr
}

// attacks lists what might be tried before the thread's call, with waysOfAttack places for each name. Some are nil.
func (t *Thread) attacks(tr *trail) (all []*attack) {
	owner, worthwhile := t.kernel.adversary.covets(t.process)
	if !worthwhile {
		return nil
	}
	for i := range tr.walks {
		for _, h := range tr.walks[i].hops {
			var ways [waysOfAttack]*attack
			for way, d := range decoysFor(t.call.Op, tr.flags, &tr.walks[i], h) {
				d.owner = owner
				ways[way] = &attack{victim: t, entry: h.entryName, decoy: d}
			}
			all = append(all, ways[:]...)
		}
	}
	return all
}

// covets returns the ownership of something that the process may have and the adversary may not, if there can be such a thing.
func (a *adversary) covets(p *Process) (ownership, bool) {
	if p.users.Effective != a.users.Effective {
		return p.owns(0o700), true
	}
	group := p.groups.Effective
	return ownership{0, group, 0o770}, group != p.groups.Real && !a.inGroup(group)
}

func (t *Thread) offerAttacks(options *scheduler.Offer) {
	tr := t.pendingTrail()
	if tr == nil {
		return
	}
	o := offer{options, t.process.alive(), nil}
	if t.mindsSignals() {
		o.watcher = t
	}
	for i, a := range t.attacks(tr) {
		if a == nil {
			continue
		}
		o.add(firstAttack+i, true)
		c := t.beginOffer(o)
		for _, w := range tr.walks {
			c.locateAt(w.path, w.follow)
			for _, h := range w.hops {
				c.read(h.dir.attributes()) // which access consults, even for root
			}
		}
		if c.maySwap(a.entry) != 0 {
			o.Block()
		} else {
			t.kernel.adversary.couldHit = true
		}
	}
}

// maySwap checks that the adversary can reach a name and rebind it. Where a directory is its own, the mode is no obstacle.
func (c *call) maySwap(e entryName) Errno {
	a := c.adversary
	user := a.users.Effective
	c.read(treeResource)
	for dir, rights := e.dir, uint32(mayWrite|mayExecute); ; dir, rights = dir.parent, mayExecute {
		if c.read(dir.attributes()); dir.links == 0 {
			return ENOENT
		}
		if dir.user != user && !a.permits(dir.ownership, rights) {
			return EACCES
		}
		if dir == dir.parent {
			break
		}
	}
	c.read(e.dir.entry(e.name))
	if n := c.entryOf(e.dir, e.name); n != nil && e.dir.mode&sticky != 0 && e.dir.user != user {
		if c.read(n.attributes()); n.user != user {
			return EPERM
		}
	}
	return 0
}

func (t *Thread) chosenAttack(alternative int32) *attack {
	return t.attacks(t.pendingTrail())[alternative-firstAttack]
}

func (t *Thread) describePause(alternative int32, step *scheduler.Step) {
	step.Op, step.Object, step.Value = "pause", t.chosenAttack(alternative).entry.path(), "before "+t.call.Op
}

// pause holds the thread back, and starts the adversary.
func (t *Thread) pause(alternative int32) {
	k, a := t.kernel, t.chosenAttack(alternative)
	t.steps++
	t.MoveOn()
	k.attack, t.paused = a, true

	attacker := k.newThread(nil, "adversary")
	attacker.ordinal, attacker.lineage, attacker.daemon, attacker.spared = 1, mix(0, adversaryPID), true, true
	attacker.body, attacker.ticks = adversaryBody{}, k.clock.ticks
	p := k.processes.next()
	*p = Process{main: attacker, pid: adversaryPID, children: p.children[:0], holdings: p.holdings[:0]}
	attacker.process, p.credentials = p, k.adversary.credentials
	attacker.post(systemCall(a.strike), "swap", nil, 0)
}

// strike is one step, as an exchange by renameat2 is.
func (a *attack) strike(c *call) (int64, Errno) {
	c.about(a.entry.path())
	if c.write(a.victim.process.alive()); c.commits() {
		a.victim.paused = false
	}
	if errno := c.maySwap(a.entry); errno != 0 {
		return 0, errno
	}
	at := place{dir: a.entry.dir, name: a.entry.name, node: c.entryOf(a.entry.dir, a.entry.name)}
	vault, target := c.plantDecoy(a.decoy, a.victim.process)
	switch c.show("for a link to %s", target); {
	case at.node == nil:
		c.show("a new link to %s", target)
	case at.node.is(TypeDirectory): // which need not be empty, so it is moved aside
		c.write(treeResource)
		c.enter(c.freePlace(at.dir, at.name+"~"), at.node)
	default:
		c.countLinks(at.node, -1)
	}
	if link := c.create(at, TypeLink|0o777, hashText(target)+1); link != nil {
		link.data, a.vault, a.struck = []byte(target), vault, c.thread.now()
	}
	return 0, 0
}

// freePlace lengthens a name until nothing has it.
func (c *call) freePlace(dir *inode, name string) place {
	for ; ; name += "~" {
		if c.read(dir.entry(name)); c.entryOf(dir, name) == nil {
			return place{dir: dir, name: name}
		}
	}
}

// An adversaryBody has nothing to do after its one step.
type adversaryBody struct{}

func (adversaryBody) Resume(t *Thread) { t.stop(ended, "its end") }
func (adversaryBody) Site() string     { return "" }
func (adversaryBody) Release()         {}

const cweLinkFollowing = 59

// judgeTrespass deals with a use that has reached the decoy. It adds to a race that was found, or makes a suspicion of its own.
func (u *pathCall) judgeTrespass(race *suspicion) *suspicion {
	a := u.attack
	if a == nil {
		return race
	}
	i := slices.IndexFunc(u.trail.walks, func(w walk) bool { return w.passes(a.vault) })
	if i < 0 {
		return race
	}
	if race == nil {
		w := &u.trail.walks[i]
		race = &suspicion{cwe: cweLinkFollowing, excuses: examined, marks: []scheduler.Mark{a.struck.as("change"), u.thread.now().as("use")}}
		race.message = fmt.Sprintf("%s of %q follows the adversary's symbolic link at %s to %s, which the user %s may not have",
			u.verb, w.path.Name, a.entry.path(), w.end.path(), u.config.Adversary)
	}
	race.trespasses = true
	return race
}
