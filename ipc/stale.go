package ipc

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/vscheck/vscheck/scheduler"
)

// Bytes that were in a buffer when it was freed are stale for its next owner. That
// owner is handed a dye in their place: a pattern that stands for them. So
// whatever copies them carries the dye along, whatever overwrites them removes
// it, and the detector has only to look for it in what is sent.

const (
	cweNotCleared  = 226
	cweReallocated = 244
)

const (
	dyePeriod = 8
	// Every byte of a dye has the top bit, so ASCII never looks like one. A short run
	// counts only in a message that has few other such bytes, and so is not random.
	shortRun, longRun = 3, 6
	fewStrays         = 32
	// Only so much of a buffer is tracked.
	maxStale = 64 << 10
)

const assumeDye = "stale bytes are noticed only where 3 or more are sent side by side, and unchanged"

// A scrap is a run of bytes that was left in a buffer.
type scrap struct {
	text  []byte
	freed moment
	by    Freeing
	provenance
}

// A stain is what a stale byte may be: this scrap, or an earlier one that lay in the same place.
type stain struct {
	*scrap
	earlier *stain
	dye     [dyePeriod]byte
}

// A dyeSample is shortRun bytes in a row, and a dyeMatch tells where in which dye they are.
type (
	dyeSample [shortRun]byte
	dyeMatch  struct {
		stain *stain
		phase int
	}
)

// staleTable is the detector's state. Each dye comes from its own thread's past, so it is the same in every schedule.
type staleTable struct {
	dyes        map[dyeSample]dyeMatch
	transcripts []*transcript
}

func (tab *staleTable) keep(s *Snapshot) {
	Keep(s, tab)
	if tab.dyes != nil {
		keepMap(s, &tab.dyes)
	}
	for _, tr := range tab.transcripts {
		Keep(s, tr)
	}
}

func (k *Kernel) tracksStale() bool { return k.detectors&detectsResidual != 0 }

func newStain(r *scrap, earlier *stain) *stain {
	s := &stain{scrap: r, earlier: earlier}
	seed := mix(mix(r.freed.thread.lineage, int64(r.freed.turn)), int64(hashText(r.text)))
	if earlier != nil {
		seed = mix(seed, int64(hashText(earlier.dye[:])))
	}
	for i := range s.dye {
		seed = mix(seed, int64(i))
		s.dye[i] = 0x80 + byte(seed%0x7e) // 0xfe and 0xff are common in small negative numbers
	}
	return s
}

// learn makes the stain's dye known.
func (tab *staleTable) learn(s *stain) {
	if tab.dyes == nil {
		tab.dyes = map[dyeSample]dyeMatch{}
	}
	for i := range dyePeriod {
		tab.dyes[dyeSample{s.dyeAt(i), s.dyeAt(i + 1), s.dyeAt(i + 2)}] = dyeMatch{s, i}
	}
}

func (s *stain) dyeAt(offset int) byte { return s.dye[offset%dyePeriod] }

// A dyeRun is a part of some bytes that has one dye.
type dyeRun struct {
	from, to int
	stain    *stain
}

func (tab *staleTable) dyeRuns(data []byte) (runs []dyeRun) {
	for at := 0; len(tab.dyes) > 0 && at+shortRun <= len(data); at++ {
		if data[at]&data[at+1]&data[at+2] < 0x80 {
			continue
		}
		if m, ok := tab.dyes[dyeSample(data[at:])]; ok {
			end := at + shortRun
			for end < len(data) && data[end] == m.stain.dyeAt(m.phase+end-at) {
				end++
			}
			runs, at = append(runs, dyeRun{at, end, m.stain}), end-1
		}
	}
	return runs
}

// certainRuns leaves out the runs that could be chance.
func (tab *staleTable) certainRuns(data []byte) []dyeRun {
	runs := tab.dyeRuns(data)
	if len(runs) == 0 {
		return nil
	}
	strays := countHigh(data)
	for _, run := range runs {
		strays -= run.to - run.from
	}
	return slices.DeleteFunc(runs, func(run dyeRun) bool { return run.to-run.from < longRun && strays > fewStrays })
}

func countHigh(data []byte) (n int) {
	for _, b := range data {
		n += int(b >> 7)
	}
	return n
}

// A placedScrap covers the bytes of a buffer between two offsets.
type placedScrap struct {
	from, to int
	*scrap
}

// scraps lists what the thread leaves behind if it frees a buffer in the given step.
// Zeros are nothing, and what has a dye was left behind before.
func (t *Thread) scraps(buffer []byte, freed moment) (found []placedScrap) {
	tab := tableOf[staleTable](t.kernel)
	buffer = slices.Clone(buffer[:min(len(buffer), maxStale)])
	for _, run := range tab.certainRuns(buffer) {
		clear(buffer[run.from:run.to])
	}
	for at := 0; at < len(buffer); at++ {
		if buffer[at] == 0 {
			continue
		}
		text, _, _ := bytes.Cut(buffer[at:], []byte{0})
		if len(text) < shortRun && countHigh(text) == len(text) {
			at += len(text) // the end of a dye that was overwritten
			continue
		}
		for _, piece := range tab.attribute(t, text) {
			found = append(found, placedScrap{at, at + piece.length, &scrap{text: buffer[at:][:piece.length], freed: freed, provenance: piece.provenance}})
			at += piece.length
		}
		// The zeros of a small number are a part of it, and make its dye long enough to be seen.
		last := &found[len(found)-1]
		for len(text)+last.to-at < 4 && last.to < len(buffer) && buffer[last.to] == 0 {
			last.to++
		}
	}
	return found
}

// needs reports whether the scrap could be a leak where the stain is none, or would tell more about one.
func (s *stain) needs(r *scrap) bool {
	if s == nil {
		return true
	}
	knowers, hasSource := s.knowers, false
	for ; s != nil; s = s.earlier {
		knowers = slices.DeleteFunc(slices.Clone(knowers), func(p peer) bool { return !slices.Contains(s.knowers, p) })
		hasSource = hasSource || s.source != nil && (r.source == nil || r.source.peer.isFile() || !s.source.peer.isFile())
	}
	return r.source != nil && !hasSource || slices.ContainsFunc(knowers, func(p peer) bool { return !slices.Contains(r.knowers, p) })
}

// A layer has the stain of each byte of a buffer, or nil. It is never changed.
type layer []*stain

// with returns the layer with scraps on it, and the stains that this made.
func (l layer) with(scraps []placedScrap) (_ layer, made []*stain) {
	if len(scraps) == 0 {
		return l, nil
	}
	next := make(layer, max(len(l), scraps[len(scraps)-1].to))
	copy(next, l)
	for _, r := range scraps {
		var below, above *stain
		for at := r.from; at < r.to; at++ {
			if above == nil || next[at] != below {
				if below, above = next[at], next[at]; below.needs(r.scrap) {
					above = newStain(r.scrap, below)
					made = append(made, above)
				}
			}
			next[at] = above
		}
	}
	return next, made
}

// leak returns the scrap that a stain would give away to a peer, or nil. One that was received is preferred.
func (s *stain) leak(to peer) (worst *scrap) {
	for ; s != nil; s = s.earlier {
		// A file is the program's own, so only what is another's does not belong there.
		private := !to.isFile() || s.source != nil && !s.source.peer.isFile()
		if private && !s.isKnownTo(to) && (worst == nil || s.source != nil) {
			worst = s.scrap
		}
	}
	return worst
}

// checkSent ends the thread if the last bytes of its transcript are stale, and not the peer's own.
func (t *Thread) checkSent(tr *transcript, count int) {
	data := tr.data[max(0, len(tr.data)-count-longRun+1):] // a dye may go out a byte at a time
	var worst *scrap
	stale := 0
	for _, run := range tableOf[staleTable](t.kernel).certainRuns(data) {
		if r := run.stain.leak(tr.peer); r != nil {
			if stale += run.to - run.from; worst == nil || r.outranks(worst) {
				worst = r
			}
		}
	}
	if worst == nil {
		return
	}
	cwe, left, origin := cweNotCleared, "was freed without being cleared", ""
	switch worst.by {
	case ByRealloc:
		cwe, left = cweReallocated, "realloc left behind"
	case ByFclose:
		left = "fclose freed"
	}
	marks := []scheduler.Mark{worst.freed.as("free"), t.now().as("send")}
	if worst.source != nil {
		origin, marks = " from "+worst.source.peer.label(t.kernel), slices.Insert(marks, 0, worst.received.as("receive"))
	}
	t.expose(scheduler.Residual, cwe, fmt.Sprintf("%d stale bytes go out to %s: they can be of a buffer that %s, which held %s%s",
		stale, tr.peer.label(t.kernel), left, formatBytes(worst.text[:min(len(worst.text), 2*shown)]), origin), marks...)
}

// outranks reports whether the scrap makes a better example than another.
func (r *scrap) outranks(other *scrap) bool {
	return cmp.Or(cmp.Compare(oneIf(r.source != nil), oneIf(other.source != nil)), cmp.Compare(len(r.text), len(other.text))) > 0
}
