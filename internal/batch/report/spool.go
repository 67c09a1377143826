package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much a spool holds before it turns to the disk.
var spoolMemory = 8 << 20

// A spool holds many reels, which are written by turns and then read one at a time.
type spool struct {
	held  []*reel // those with a tail
	bytes int     // in their tails
	file  *os.File
	size  int64
}

// A reel is a text in a spool: some pieces of its file, and then a tail in memory.
type reel struct {
	pieces []piece
	tail   []byte
}

type piece struct{ offset, size int64 }

func (r *reel) empty() bool { return len(r.pieces)+len(r.tail) == 0 }

func (s *spool) append(r *reel, data []byte) error {
	if len(r.tail) == 0 {
		s.held = append(s.held, r)
	}
	r.tail = append(r.tail, data...)
	if s.bytes += len(data); s.bytes < spoolMemory {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("cannot keep a draft of the report: %w", err)
	}
	return nil
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "vscheck-report-"); err != nil {
			return err
		}
		os.Remove(s.file.Name()) // where an open file can go, a kill leaves nothing behind
	}
	out := bufio.NewWriter(s.file)
	for _, r := range s.held {
		out.Write(r.tail)
		size := int64(len(r.tail))
		r.pieces, r.tail, s.size = append(r.pieces, piece{s.size, size}), nil, s.size+size
	}
	s.held, s.bytes = s.held[:0], 0
	return out.Flush()
}

func (s *spool) copy(w io.Writer, r *reel) error {
	for _, p := range r.pieces {
		if _, err := io.Copy(w, io.NewSectionReader(s.file, p.offset, p.size)); err != nil {
			return err
		}
	}
	_, err := w.Write(r.tail)
	return err
}

// appendJSON adds a value to a reel of values with commas between them.
func (s *spool) appendJSON(r *reel, value any) error {
	data, err := marshal(value)
	if !r.empty() {
		data = append([]byte{','}, data...)
	}
	return cmp.Or(err, s.append(r, data))
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
