package ipc

import (
	"iter"
	"maps"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// A Flip is the search of a program with one bit of a file inverted.
type Flip struct {
	Bit    int // eight times the byte's offset, and the bit's number from the lowest; negative for none, which must come first
	Result scheduler.Result
	Err    error
	Read   bool // some execution has read bytes that the file had at the start
}

// ExploreFlips runs [scheduler.Worst] for one bit after another of the file that has
// this name in [Config.Files], all on one kernel and in the manner of [Explore]. It
// returns their assumptions, and ends early if this process is unfit for more, as after a divergence.
func ExploreFlips(program Program, config Config, name string, bits iter.Seq[int], options scheduler.Options, traced bool, each func(Flip)) (assumptions []string, fit bool, err error) {
	if err := config.Validate(); err != nil {
		return nil, false, err
	}
	file := &watchedFile{data: slices.Clone(config.Files[name])}
	intact := map[string][]byte{name: config.Files[name]}
	config.Files = maps.Clone(config.Files)
	config.Files[name] = file.data
	w := &watchdog{program: program, config: config, next: options.Journal}
	options.Journal = w

	var inHand *int // the bit of a search that has not come back
	result, err := w.supervise(func(k *Kernel) (scheduler.Result, error) {
		k.flipped, fit = file, true
		for bit := range bits {
			inHand, file.read, k.notes = &bit, false, k.notes[:0]
			if bit >= 0 {
				w.config.Intact, k.config.Intact = intact, intact
			}
			clear(k.goals.reached)
			clear(k.goals.declared)
			file.invert(bit)
			result, err := scheduler.Worst(k, options, traced)
			file.invert(bit)
			inHand = nil
			each(Flip{bit, result, err, file.read})
			if fit = config.Failed == nil || k.config.Failed != nil; !fit {
				break // a test that has failed stays so
			}
		}
		return scheduler.Result{Assumptions: k.Assumptions()}, nil
	})
	if inHand != nil {
		each(Flip{*inHand, result, err, file.read})
		return result.Assumptions, false, nil
	}
	return result.Assumptions, fit, err
}

// A watchedFile tells whether a program comes to see what one of [Config.Files] holds.
type watchedFile struct {
	data     []byte
	read     bool
	node     *inode // of the current execution
	from, to int    // the part of it that has been neither cut off nor overwritten
}

func (w *watchedFile) invert(bit int) {
	if bit >= 0 {
		w.data[bit/8] ^= 1 << (bit % 8)
	}
}

func (w *watchedFile) notePlanted(n *inode) {
	if w != nil && len(n.data) > 0 && &n.data[0] == &w.data[0] {
		w.node, w.from, w.to = n, 0, len(n.data)
	}
}

// watches reports whether the call commits, and is on the watched file.
func (c *call) watches(n *inode) bool { return c.flipped != nil && c.flipped.node == n && c.commits() }

func (c *call) noteRead(n *inode, offset, size int) {
	if w := c.flipped; c.watches(n) && max(offset, w.from) < min(offset+min(size, MaxFile), w.to) {
		w.read = true
	}
}

func (c *call) noteResized(n *inode, size int) {
	if w := c.flipped; c.watches(n) {
		w.to = min(w.to, size)
	}
}

func (c *call) noteWritten(n *inode, offset, size int) {
	if w := c.flipped; c.watches(n) && offset <= w.from {
		w.from = max(w.from, offset+size)
	}
}
