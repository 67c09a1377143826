package ipc

import "slices"

// Leftovers are the stale bytes in the buffers of one item of a pool.
type Leftovers struct{ buffers []leftover }

type leftover struct {
	buffer []byte
	stains layer
	made   []*stain
	lend   func([]byte) // if the buffer must not be changed: gives the item a copy in its place
}

// Add notes what a buffer holds, which the thread's next step puts into a pool. Bytes
// that are as they were when the buffer was made are not stale. That is nil for zeros.
func (l *Leftovers) Add(t *Thread, buffer, asMade []byte) {
	written := slices.Clone(buffer[:min(len(buffer), maxStale)])
	for i := range min(len(written), len(asMade)) {
		if written[i] == asMade[i] {
			written[i] = 0
		}
	}
	scraps := t.scraps(written, moment{t, t.steps + 1})
	if stains, made := layer(nil).with(scraps); len(made) > 0 {
		// The zeros beside a scrap may be relied on, where they stand for other bytes.
		for at := range stains {
			if written[at] != buffer[at] {
				stains[at] = nil
			}
		}
		l.buffers = append(l.buffers, leftover{buffer, stains, made, nil})
	}
}

// AddBorrowed is for bytes that may be in use elsewhere, or constant. Only what came from
// a peer is stale there, and the next user finds a copy of it, which lend puts into the item.
func (l *Leftovers) AddBorrowed(t *Thread, buffer []byte, lend func([]byte)) {
	scraps := slices.DeleteFunc(t.scraps(buffer, moment{t, t.steps + 1}), func(r placedScrap) bool {
		return r.source == nil || r.source.peer.isFile()
	})
	if stains, made := layer(nil).with(scraps); len(made) > 0 {
		l.buffers = append(l.buffers, leftover{buffer, stains, made, lend})
	}
}

// dyers has the threads that have chosen whether the buffers that they get are dyed.
type dyers map[*Thread]bool

// Inherit is for the Go thread that has taken the item out. A dye could hide a failure that
// the real bytes would cause. So the first time, the thread takes a step in which it chooses between them.
func (l *Leftovers) Inherit(t *Thread) {
	if len(l.buffers) == 0 {
		return
	}
	choices := tableOf[dyers](t.kernel)
	if *choices == nil {
		*choices = dyers{}
	}
	if _, chosen := (*choices)[t]; !chosen {
		t.syscall("reuse", 0, func(c *call) (int64, Errno) {
			if c.hasSecond = true; c.isSecond {
				c.show("stale bytes, as they are")
			} else {
				c.show("stale bytes, which are traced")
			}
			return oneIf(!c.isSecond), 0
		})
		t.Park()
		(*choices)[t] = t.value != 0
	}
	if !(*choices)[t] {
		return
	}
	for _, left := range l.buffers {
		if t.learnDyes(left.made); left.lend != nil {
			left.buffer = slices.Clone(left.buffer)
			left.lend(left.buffer)
		}
		for at, s := range left.stains {
			if s != nil {
				left.buffer[at] = s.dyeAt(at)
			}
		}
	}
}
