package ipc

import (
	"bytes"
	"fmt"
	"slices"
)

// Whose the bytes of a freed buffer are is told by what they say: they are
// looked up in what has been received and sent. That holds however they were copied.

// A peer is whoever is at the other end of a connection, a pipe or a queue, or else a file.
type peer struct {
	at      any     // a *socket, an *endpoint, an *inode, a *priorityQueue or a *Queue
	address Address // of a datagram
	kind    int64   // of a System V message
}

// peerOf returns the peer of a channel, if it has one. The address is that of a datagram, or nil.
func peerOf(ch channel, address *Address) (p peer, ok bool) {
	switch ch := ch.(type) {
	case *socket:
		if p.at = ch; ch.inbox != nil {
			if p.address = ch.Other(); address != nil && address.Family != FamilyUnspecified {
				p.address = *address
			}
			p.address.Family = ch.Family
		}
	case *endpoint:
		p.at = ch
	case *openFile:
		if ch.node.device == 0 || ch.node.device == randomDevice || ch.node.device == urandomDevice {
			p.at = ch.node
		}
	case *openQueue:
		p.at = ch.priorityQueue
	}
	return p, p.at != nil
}

func (p peer) isFile() bool {
	_, ok := p.at.(*inode)
	return ok
}

func (p peer) label(k *Kernel) string {
	switch at := p.at.(type) {
	case *inode:
		return at.path
	case *priorityQueue:
		return k.objectName(at.number)
	case *Queue:
		return fmt.Sprintf("%s (type %d)", k.objectName(at.number), p.kind)
	}
	if p.address.IP.IsValid() || p.address.Path != "" {
		return p.address.String()
	}
	return p.at.(channel).label(k)
}

// A transcript is all that one thread has received from a peer, or sent to it. Its slices only grow.
type transcript struct {
	thread  *Thread
	peer    peer
	inward  bool
	data    []byte
	entries []transcriptEntry
}

type transcriptEntry struct {
	end    int // in the data
	turn   int32
	total  int     // of a pipe that is written: how much has now gone into it
	author *Thread // of a pipe that is read: who wrote the first of the bytes, if another
}

func (t *Thread) transcribe(p peer, inward bool, data []byte) *transcript {
	tab := tableOf[staleTable](t.kernel)
	at := slices.IndexFunc(tab.transcripts, func(tr *transcript) bool { return tr.thread == t && tr.inward == inward && tr.peer == p })
	if at < 0 {
		at, tab.transcripts = len(tab.transcripts), append(tab.transcripts, &transcript{thread: t, peer: p, inward: inward})
	}
	tr := tab.transcripts[at]
	tr.data = append(tr.data, data...)
	entry := transcriptEntry{end: len(tr.data), turn: t.steps}
	if pipe, ok := p.at.(*endpoint); ok && !inward {
		entry.total = pipe.out.writes.sum()
	} else if ok {
		if author := tab.authorOf(pipe.in, pipe.in.reads.sum()-len(data)); author != t {
			entry.author = author
		}
	}
	tr.entries = append(tr.entries, entry)
	return tr
}

// authorOf returns the thread that wrote the byte at this offset of a pipe.
func (tab *staleTable) authorOf(s *stream, offset int) *Thread {
	total := s.writes[s.writes.reaching(offset+1)]
	for _, tr := range tab.transcripts {
		if tr.peer.at == any(s.writer.channel) && slices.ContainsFunc(tr.entries, func(e transcriptEntry) bool { return e.total == total }) {
			return tr.thread
		}
	}
	return nil
}

// noteReceived and noteSent tell the detector of a step that has moved bytes.
func (t *Thread) noteReceived(from peer, data []byte) { t.transcribe(from, true, data) }

func (t *Thread) noteSent(to peer, data []byte) {
	t.checkSent(t.transcribe(to, false, data), len(data))
}

// trackRead is for a call that reads from a channel, under the detector.
func (c *call) trackRead(ch channel, data []byte) {
	if !c.commits() {
		return
	}
	var from *Address
	if s, ok := ch.(*socket); ok && s.inbox != nil && s.inbox.taken > 0 {
		from = &s.inbox.arrived[s.inbox.taken-1].from
	}
	if p, ok := peerOf(ch, from); ok {
		c.thread.noteReceived(p, data)
	}
}

// trackWrite is for a call that writes to one. The envelope may be nil.
func (c *call) trackWrite(ch channel, data []byte, e *envelope) {
	if pipe, ok := ch.(*endpoint); ok && c.mode == offering && countHigh(data) >= shortRun {
		c.read(pipe.out.head()) // who has read tells whose pipe it is
	}
	if !c.commits() {
		return
	}
	var to *Address
	if e != nil {
		to = e.to
	}
	if p, ok := peerOf(ch, to); ok {
		c.thread.noteSent(p, data)
	}
}

// A provenance tells where some bytes came from, and who has seen them.
type provenance struct {
	source   *transcript // nil for the program's own
	received moment
	author   *Thread
	knowers  []peer
}

// isKnownTo reports whether the peer has sent the bytes, or been sent them. A pipe goes one way, so
// there that is also so if their author is at its other end, and has not spoken as several peers.
func (p provenance) isKnownTo(to peer) bool {
	pipe, isPipe := to.at.(*endpoint)
	if known := slices.Contains(p.knowers, to); known || !isPipe || p.author == nil {
		return known
	}
	reader, hasRead := pipe.out.reader, false
	for _, tr := range tableOf[staleTable](p.author.kernel).transcripts {
		hasRead = hasRead || tr.thread == p.author && tr.inward && tr.peer.at == any(reader.channel)
		if tr.thread == p.received.thread && tr != p.source && tr.entries[0].author == p.author {
			return false
		}
	}
	// Before it has read, it is known only as the one child that has the pipe, or as the parent that made it.
	own, other, first := p.received.thread.process, p.author.process, &reader.first
	return hasRead || own != other && (first.holder == other || first.holder == own && len(first.heirs) == 1 && first.heirs[0].holder == other)
}

// A textPiece is the next so many bytes of a text, which have one provenance.
type textPiece struct {
	length int
	provenance
}

// telling is how many bytes must agree for two texts to be taken for the same.
const telling = 4

// attribute cuts a text that the thread holds into pieces. The thread's own
// transcripts come first, since they are the same in every equivalent schedule.
func (tab *staleTable) attribute(t *Thread, text []byte) (pieces []textPiece) {
	var own, kin []*transcript
	for _, tr := range tab.transcripts {
		if tr.thread == t {
			own = append(own, tr)
		} else if t.process.isOrComesFrom(tr.thread.process) {
			kin = append(kin, tr)
		}
	}
	unknown := 0
	for at := 0; at < len(text); {
		piece := longestPiece(own, text[at:], min(telling, len(text)))
		if piece.length == 0 && len(text) >= telling {
			piece = longestPiece(kin, text[at:], telling)
		}
		if piece.length == 0 {
			stride := min(1+unknown/64, len(text)-at) // so that a large block of the program's own is quick
			at, unknown = at+stride, unknown+stride
			continue
		}
		if at += piece.length; unknown >= telling {
			pieces = append(pieces, textPiece{length: unknown})
		} else {
			piece.length += unknown
		}
		pieces, unknown = append(pieces, piece), 0
	}
	if unknown >= telling || len(pieces) == 0 {
		return append(pieces, textPiece{length: unknown})
	}
	pieces[len(pieces)-1].length += unknown
	return pieces
}

func (p *Process) isOrComesFrom(other *Process) bool {
	t := p.main
	for t != nil && t.process != other {
		t = t.parent
	}
	return t != nil
}

// longestPiece returns the longest start of the text that is in a transcript, unless that is shorter than least.
func longestPiece(transcripts []*transcript, text []byte, least int) (piece textPiece) {
	if len(text) < least {
		return piece
	}
	for _, tr := range transcripts {
		at, length := longestMatch(tr.data, text, max(least, piece.length))
		if length > piece.length {
			piece = textPiece{length: length}
		}
		if length == 0 {
			continue
		}
		if piece.knowers = append(piece.knowers, tr.peer); tr.inward {
			entry := tr.entries[slices.IndexFunc(tr.entries, func(e transcriptEntry) bool { return e.end > at })]
			piece.source, piece.received, piece.author = tr, moment{tr.thread, entry.turn}, entry.author
		}
	}
	return piece
}

// longestMatch finds the longest start of the text in data, of at least so many bytes.
func longestMatch(data, text []byte, least int) (at, length int) {
	for from := 0; least <= len(text); from, least = at+1, length+1 {
		found := bytes.Index(data[from:], text[:least])
		if found < 0 {
			break
		}
		at, length = from+found, least
		for length < len(text) && at+length < len(data) && data[at+length] == text[length] {
			length++
		}
	}
	return at, length
}

// HasPeers reports whether the thread's process may hold descriptors other than the harness's own.
func (t *Thread) HasPeers() bool { return t.process.table != nil }
