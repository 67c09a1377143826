package ipc

import (
	"cmp"
	"fmt"
	"math/bits"
	"net/netip"
	"strconv"

	"github.com/vscheck/vscheck/scheduler"
)

// A Process owns threads, and outlives its parent. It is valid for one execution.
type Process struct {
	main      *Thread
	parent    *Process
	pid       int
	children  []*Process // those not yet reaped
	exited    bool
	reaped    bool // or it left no zombie
	killedBy  Signal
	hasExeced bool
	execer    *Thread // of the last exec
	ender     *Thread // whose step has ended it
	inbox     inbox
	alarm     alarm
	status    int
	holdings  []holding
	debts     []debt
	table     *table // nil while it has only the harness's standard descriptors
	inheritance
}

// An inheritance is what a child gets from its parent by plain copying. A step
// that changes it writes alive, so local code may read it.
type inheritance struct {
	credentials
	membership
	dispositions
	root, folder *inode     // nil for the initial ones
	host         netip.Addr // zero for the initial one
	umask        uint32
	limits       *limits // nil for the initial ones
	niceness     int
	program      string
	installed    bool // whether the program has a file
	args, env    []string
	residue      *residue // nil until the detector has something to go by
	mappings     mappings // a change may write only the view of its segment
}

// A holding is something that a process gives back as it exits.
type holding interface {
	// offerReturn adds to the footprint of the exit.
	offerReturn(o offer)
	giveBack()
}

func (k *Kernel) newProcess(parent *Process, main *Thread) {
	p := k.processes.next()
	*p = Process{main: main, parent: parent, pid: pidOf(main.parent, main.ordinal), children: p.children[:0], holdings: p.holdings[:0]}
	main.process, p.umask, p.membership = p, 0o022, membership{outerGroup, outerGroup}
	if parent != nil {
		parent.children = append(parent.children, p)
		p.inheritance, p.table = parent.inheritance, parent.table.copyFor(p)
		k.inheritChecks(parent, p)
	}
	if k.pids[p.pid] != nil {
		k.Refuse(fmt.Errorf("two processes of a very deep family drew the pid %d", p.pid))
	}
	k.pids[p.pid] = p
}

const firstPID = 99

// pidOf derives a process's number from its first thread's parent and ordinal, so
// that it does not depend on the schedule. The ordinals are written in a prefix
// code, which keeps the numbers of ordinary families small and distinct.
func pidOf(parent *Thread, ordinal int32) int {
	const codeBits = 29
	code := uint64(1)
	for a, n := parent, ordinal; a != nil; a, n = a.parent, a.ordinal {
		width := 2*bits.Len32(uint32(n)) - 1
		if code = code<<width | uint64(n); code>>codeBits != 0 {
			return 1<<30 | int(mix(parent.lineage, int64(ordinal))>>2)
		}
	}
	return firstPID + int(code)
}

// PID returns the process's number.
func (p *Process) PID() int { return p.pid }

// TID is the thread's number among the pids: for a process's first thread, that of the process.
func (t *Thread) TID() int {
	if t == t.process.main {
		return t.process.pid
	}
	return pidOf(t.parent, t.ordinal)
}

// Main returns the process's first thread.
func (p *Process) Main() *Thread { return p.main }

// Status returns the exit status of a process that has been waited for.
// If a signal killed it, that is 128 and the signal's number, as in a shell.
func (p *Process) Status() int { return p.status }

// WaitStatus is [Process.Status] as wait encodes it.
func (p *Process) WaitStatus() int { return cmp.Or(int(p.killedBy), p.status<<8) }

func (p *Process) resource(part int32) scheduler.Resource {
	return scheduler.Resource{Part: part, Index: int64(p.main.number)}
}

// alive is read by every step of the process. To write it is to be ordered with them all.
func (p *Process) alive() scheduler.Resource { return p.resource(processAlive) }

// Fork posts the creation of a child process, whose first thread runs body.
// The result is its pid. The child has not run when the parent is resumed, so
// that is the time to copy memory. The body is released only if the step is taken.
func (t *Thread) Fork(name string, body Body) {
	t.birth = birth{name: name, body: body}
	t.post(forkOp{}, "fork", nil, 0)
}

// Launch is Fork for a child that runs a program from its start.
func (t *Thread) Launch(name string, program Program) {
	t.birth = birth{name: name, program: program}
	t.post(forkOp{}, "fork", nil, 0)
}

type forkOp struct{}

// The child's copy of memory shows how far each thread of the parent had come.
func (forkOp) offer(t *Thread, o offer) {
	o.Add(0, true)
	o.Write(o.alive)
	o.Write(t.bore(len(t.children) + 1))
	o.Write(pidResource(pidOf(t, int32(len(t.children)+1))))
	t.offerTenants(o)
}

// bore is the token that the thread writes if its child of this ordinal is a process.
func (t *Thread) bore(ordinal int) scheduler.Resource {
	return scheduler.Resource{Part: processBorn, Index: int64(t.number)<<32 | int64(ordinal)}
}

func (forkOp) take(t *Thread, _ int) {
	child := t.kernel.newThread(t, t.birth.name)
	t.kernel.newProcess(t.process, child)
	t.forkTenants(child.process)
	if child.body = t.birth.body; child.body == nil {
		child.process.forgetHandlers()
		child.spared = false
		child.body = t.birth.program(child)
	}
	t.child, t.value = child, int64(child.process.pid)
}

func (forkOp) describe(t *Thread, _ int, step *scheduler.Step) { step.Object = t.unbornName() }

// Exit posts the end of the process, and of all its threads.
func (t *Thread) Exit(status int) { t.syscall("exit", status&0xff, exit) }

func exit(c *call) (int64, Errno) {
	status := int(c.thread.call.Argument)
	if c.mode == describing {
		c.step.Value = strconv.Itoa(status)
	}
	if status == 0 && c.process.residue != nil {
		c.judgeExit()
	}
	c.terminate(status, 0)
	return 0, 0
}

func (c *call) terminate(status int, killedBy Signal) {
	p := c.process
	c.write(p.alive())
	c.write(p.resource(processExited))
	c.announceEnd(status, killedBy)
	p.table.closeAll(c, func(*slot) bool { return true })
	unwanted := c.notifyParent(status, killedBy)
	switch c.mode {
	case offering:
		for _, h := range p.holdings {
			h.offerReturn(c.offer)
		}
	case committing:
		p.exited, p.status, p.killedBy, p.reaped, p.alarm = true, status, killedBy, unwanted, alarm{}
		p.ender = c.thread
		for _, h := range p.holdings {
			h.giveBack()
		}
		p.collectDebts(c.thread)
		p.main.stopAll(nil)
	}
	c.endTenants()
}

// stopAll ends the thread, and those of its descendants that are in its process, but for one.
func (t *Thread) stopAll(spared *Thread) {
	if t != spared {
		if t.state == live {
			t.Progress()
		}
		t.stop(ended, "its end")
	}
	for _, child := range t.children {
		if child.process == t.process {
			child.stopAll(spared)
		}
	}
}

// ParentPID posts getppid. The result is 1 once the parent has exited.
func (t *Thread) ParentPID() { t.post(parentOp{}, "getppid", nil, 0) }

type parentOp struct{}

func (parentOp) offer(t *Thread, o offer) {
	o.add(0, true)
	if parent := t.process.parent; parent != nil {
		o.Read(parent.resource(processExited))
	}
}

func (parentOp) take(t *Thread, _ int) { t.value = int64(t.process.parentPID()) }

func (parentOp) describe(t *Thread, _ int, step *scheduler.Step) {
	step.Value = strconv.Itoa(t.process.parentPID())
}

func (p *Process) parentPID() int {
	if p.parent == nil || p.parent.exited {
		return 1
	}
	return p.parent.pid
}
