package ipc

import (
	"slices"
	"time"

	"github.com/vscheck/vscheck/scheduler"
)

// MaxDescriptors is how many descriptors a process can have.
const MaxDescriptors = 1024

// An FD names a descriptor. Serial, unless it is 0, tells it from a later one
// of the same number, so that a handle which has been closed stays closed.
type FD struct{ Number, Serial int32 }

// FDOf returns the descriptor that a call has given as its result.
func FDOf(result int64) FD { return FD{int32(result), int32(result >> 32)} }

// managed reports whether this is one of Go's files or connections, whose
// runtime sets the modes and options, and waits whatever they are.
func (fd FD) managed() bool { return fd.Serial != 0 }

func (fd FD) result() int64 { return int64(fd.Serial)<<32 | int64(fd.Number) }

// A table holds a process's descriptors. Using one reads its slot; opening or
// closing one writes that, and the table.
type table struct {
	slots  []slot
	serial int32
}

type slot struct {
	*reference  // nil if it is free
	serial      int32
	closeOnExec bool
	deadlines   [2]time.Duration // of reads and of writes, as Go's files have
	former      *description     // of a free slot, if a thread closed it that is not alone
	writer      *Thread          // in the middle of a write, on a [Host]
}

var noDeadlines = [2]time.Duration{Never, Never}

// descriptors returns the process's table. The first process begins with the
// console, which belongs to no execution and is never closed.
func (p *Process) descriptors() *table {
	if p.table == nil {
		p.table = &table{slots: make([]slot, 0, 8), serial: 3}
		for n, r := range consoleReferences {
			p.table.slots = append(p.table.slots, slot{reference: r, serial: int32(n + 1), deadlines: noDeadlines})
		}
	}
	return p.table
}

func (p *Process) slotResource(number int32) scheduler.Resource {
	return scheduler.Resource{Part: processSlot, Index: int64(p.main.number)<<32 | int64(uint32(number))}
}

func (tab *table) find(fd FD) *slot {
	if fd.Number < 0 || int(fd.Number) >= len(tab.slots) {
		return nil
	}
	if s := &tab.slots[fd.Number]; s.reference != nil && (fd.Serial == 0 || fd.Serial == s.serial) {
		return s
	}
	return nil
}

// copyFor returns the table of a child.
func (tab *table) copyFor(child *Process) *table {
	if tab == nil {
		return nil
	}
	clone := &table{slices.Clone(tab.slots), tab.serial}
	for i, s := range tab.slots {
		if clone.slots[i].former = nil; s.reference == nil || s.isConsole() {
			continue
		}
		if first := slices.IndexFunc(tab.slots, func(o slot) bool { return o.reference == s.reference }); first < i {
			clone.slots[i].reference = clone.slots[first].reference
		} else {
			clone.slots[i].reference = s.inherit(child)
		}
	}
	return clone
}

// slot returns the descriptor that a call is about, or nil if it is not open.
func (c *call) slot(fd FD) *slot {
	c.read(c.process.slotResource(fd.Number))
	s := c.process.descriptors().find(fd)
	if c.trail != nil && s != nil {
		c.trail.description = s.description
	}
	if c.mode == describing && s != nil {
		c.step.Object = s.description.channel.label(c.Kernel)
	}
	return s
}

// free returns the lowest number, from this one on, that is not in use. The call must go on to fill it.
func (c *call) free(from int32) (int32, Errno) {
	tab := c.process.descriptors()
	if c.host != nil {
		return max(from, int32(len(tab.slots))), 0
	}
	c.write(c.process.resource(processTable))
	for ; tab.find(FD{Number: from}) != nil; from++ {
	}
	if int(from) >= c.process.DescriptorLimit() {
		return 0, EMFILE
	}
	c.write(c.process.slotResource(from))
	return from, 0
}

// fill makes a free number refer to r. The call must be committing.
func (c *call) fill(number int32, r *reference, closeOnExec bool) FD {
	tab := c.process.table
	for int(number) >= len(tab.slots) {
		tab.slots = append(tab.slots, slot{})
	}
	if !r.isConsole() {
		r.holder = c.process
		r.descriptors++
	}
	tab.serial++
	tab.slots[number] = slot{reference: r, serial: tab.serial, closeOnExec: closeOnExec, deadlines: noDeadlines}
	return FD{number, tab.serial}
}

// vacate closes one descriptor.
func (c *call) vacate(number int32) {
	s := &c.process.table.slots[number]
	if c.host == nil {
		c.write(c.process.resource(processTable))
	}
	c.write(c.process.slotResource(number))
	if c.moves(s.reference); !s.isConsole() {
		if c.dropRecords(s); s.descriptors == 1 {
			s.drop(c)
		}
		if c.commits() {
			s.descriptors--
		}
	}
	if c.commits() {
		*s = slot{}
	}
}

// closeAll closes the chosen descriptors, in a call that writes alive.
func (tab *table) closeAll(c *call, chosen func(*slot) bool) {
	if tab == nil {
		return
	}
	for i := range tab.slots {
		s := &tab.slots[i]
		if s.reference == nil || !chosen(s) {
			continue
		}
		if c.commits() {
			c.vacate(int32(i))
		} else if c.dropRecords(s); !s.isConsole() && !tab.keeps(s.reference, chosen) {
			s.drop(c)
		}
	}
}

// keeps reports whether a descriptor that is not chosen refers to r.
func (tab *table) keeps(r *reference, chosen func(*slot) bool) bool {
	for i := range tab.slots {
		if s := &tab.slots[i]; s.reference == r && !chosen(s) {
			return true
		}
	}
	return false
}

// Close posts close.
func (t *Thread) Close(fd FD) {
	t.syscall("close", int(fd.Number), func(c *call) (int64, Errno) {
		s := c.slot(fd)
		if s == nil {
			return 0, EBADF
		}
		d, shared := s.description, !fd.managed() && !s.isConsole() && !t.isAlone()
		if c.vacate(fd.Number); shared && c.commits() {
			s.former, d.orphaned = d, true
		}
		return 0, 0
	})
}

// CloseRange posts close_range, which closes the descriptors or only marks them for exec to close.
func (t *Thread) CloseRange(first, last int, onExec bool) {
	t.syscall("close range", first, func(c *call) (int64, Errno) {
		c.show("%d to %d", first, min(last, MaxDescriptors-1))
		c.write(c.process.alive())
		tab, chosen := c.process.descriptors(), map[*slot]bool{}
		for i := first; i <= last && i < len(tab.slots); i++ {
			if chosen[&tab.slots[i]] = true; onExec && c.commits() {
				tab.slots[i].closeOnExec = true
			}
		}
		if !onExec {
			tab.closeAll(c, func(s *slot) bool { return chosen[s] })
		}
		return 0, 0
	})
}

// KnownClosed reports whether a descriptor is not open, and no other thread can
// open it. A call on it then fails, and needs no step.
func (t *Thread) KnownClosed(fd FD) bool {
	if fd.Number < 0 || fd.Number >= MaxDescriptors {
		return true
	}
	return t.isAlone() && !t.process.IsOpen(fd)
}

// isAlone reports whether the thread's process has never had another.
func (t *Thread) isAlone() bool {
	p := t.process
	return t == p.main && !slices.ContainsFunc(t.children, func(child *Thread) bool { return child.process == p })
}

// Dup posts the copying of a descriptor to the lowest free number, from this one on. See [FDOf].
func (t *Thread) Dup(fd FD, from int, closeOnExec bool) {
	t.syscall("dup", int(fd.Number), func(c *call) (int64, Errno) {
		s := c.slot(fd)
		if s == nil {
			return 0, EBADF
		}
		if from < 0 || from > 0 && from >= c.process.DescriptorLimit() {
			return 0, EINVAL
		}
		number, errno := c.free(int32(from))
		c.show("as %d", number)
		if c.moves(s.reference); errno != 0 || !c.commits() {
			return 0, errno
		}
		return c.fill(number, s.reference, closeOnExec).result(), 0
	})
}

// Dup2 posts dup2.
func (t *Thread) Dup2(fd FD, number int) { t.Dup3(fd, number, false) }

// Dup3 is [Thread.Dup2] that can mark the copy, if it makes one.
func (t *Thread) Dup3(fd FD, number int, closeOnExec bool) {
	t.syscall("dup2", int(fd.Number), func(c *call) (int64, Errno) {
		s := c.slot(fd)
		if s == nil || number < 0 || number >= c.process.DescriptorLimit() && number != int(fd.Number) {
			return 0, EBADF
		}
		c.show("as %d", number)
		target, r, serial := FD{Number: int32(number)}, s.reference, int32(0)
		if target.Number == fd.Number {
			return int64(number), 0
		}
		if old := c.process.table.find(target); old != nil {
			serial = old.serial // whoever holds that number now holds the copy
			c.vacate(target.Number)
		}
		c.write(c.process.resource(processTable))
		c.write(c.process.slotResource(target.Number))
		if c.moves(r); c.commits() {
			if c.fill(target.Number, r, closeOnExec); serial != 0 {
				c.process.table.slots[number].serial = serial
			}
		}
		return int64(number), 0
	})
}

// SetDeadline posts what the deadlines of Go's files and connections do: once
// one has passed, reads or writes give ETIMEDOUT, those under way included.
func (t *Thread) SetDeadline(fd FD, deadline time.Duration, reads, writes bool) {
	t.kernel.expect(deadline)
	t.syscall("set deadline", int(fd.Number), func(c *call) (int64, Errno) {
		s := c.slot(fd)
		if s == nil {
			return 0, EBADF
		}
		if _, regular := s.description.channel.(*openFile); regular || s.isConsole() {
			return 0, EINVAL
		}
		if c.show("none"); deadline != Never {
			c.show("%v", deadline)
		}
		c.write(c.process.slotResource(fd.Number))
		for i, set := range [...]bool{reads, writes} {
			if set && c.commits() {
				s.deadlines[i] = deadline
			}
		}
		return 0, 0
	})
}

// IsOpen reports whether the descriptor was open at the step that has just used it.
func (p *Process) IsOpen(fd FD) bool { return p.descriptors().find(fd) != nil }
