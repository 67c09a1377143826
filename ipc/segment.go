package ipc

import (
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// Memory that processes share lies in one range of addresses, which is divided
// into windows. A segment has a window to itself, so each of its bytes has one
// address, in every process and in every mapping.
const (
	SharedStart = 1<<46 - SharedSize
	SharedSize  = 4 << 40
	// MaxSegment is the size of a window.
	MaxSegment = 256 << 20

	pageSize = 4096
)

// Pages gives the kernel the window at an address: size bytes of zeros, in a
// slice whose capacity is at least [MaxFile].
type Pages func(address uint64, size int) []byte

// A segment is something that can be mapped: anonymous memory, a System V segment or a file.
type segment struct {
	address uint64
	drawn   uint32 // the number by which it chose its window
	name    string
	file    *inode
	sysv    *sysvObject
}

// segmentTable has the segments by window. A window is used once in an execution.
type segmentTable struct{ byWindow map[uint64]*segment }

func (k *Kernel) segmentAt(address uint64) *segment {
	return tableOf[segmentTable](k).byWindow[(address-SharedStart)/MaxSegment]
}

func wholePages(size int) int { return (size + pageSize - 1) &^ (pageSize - 1) }

// newSegment chooses a window by a number that does not depend on the schedule.
// So neither does the address, unless two segments want the same.
func (k *Kernel) newSegment(drawn uint32, name string) *segment {
	const windows = SharedSize / MaxSegment
	table := tableOf[segmentTable](k)
	if table.byWindow == nil {
		table.byWindow = map[uint64]*segment{}
	}
	window := uint64(drawn) % windows
	if len(table.byWindow) >= windows/2 {
		k.Refuse(fmt.Errorf("an execution is past the limit of %d pieces of shared memory", windows/2))
	}
	for table.byWindow[window] != nil {
		window = (window + 1) % windows
	}
	s := &segment{address: SharedStart + window*MaxSegment, drawn: drawn, name: name}
	table.byWindow[window] = s
	return s
}

// SharedName returns what traces call a shared address, or "".
func (k *Kernel) SharedName(address uint64) string {
	s := k.segmentAt(address)
	if s == nil {
		return ""
	}
	name := s.name
	if s.sysv != nil {
		name = k.objectName(s.sysv.number)
	}
	if address == s.address {
		return name
	}
	return fmt.Sprintf("%s+%d", name, address-s.address)
}

func (c *call) rejectSegment() Errno {
	return c.reject("shared memory is past the limit of %d MiB in one piece", MaxSegment>>20)
}

// A sharing is what a file has for shared mappings. From the first on, the
// file's data are the pages themselves, so read and write agree with them.
type sharing struct {
	// mappable tells reads of the file that they compete with stores. It is
	// set from the start in /dev/shm, so that mappings there commute.
	mappable bool
	segment  *segment
}

const sharedFolder = "/dev/shm"

var mappedStores = newPart()

// stores is read by a store through a mapping, and written by a read of the
// file. So these conflict, and stores to different addresses do not.
func (n *inode) stores() scheduler.Resource {
	return scheduler.Resource{Part: mappedStores, Index: int64(n.number)}
}

// readData adds the footprint of looking at a file's bytes.
func (c *call) readData(n *inode) {
	if c.read(n.contents()); n.mappable {
		c.write(n.stores())
	}
}

// share returns a file's segment, or nil unless the call commits.
func (c *call) share(n *inode, pages Pages) *segment {
	if c.use(n.contents(), !n.mappable); !c.commits() {
		return nil
	}
	c.noteRead(n, 0, len(n.data))
	if n.segment == nil {
		n.sharing = sharing{true, c.newSegment(n.id, n.path)}
		n.segment.file = n
		n.data, n.borrowed = append(pages(n.segment.address, wholePages(len(n.data)))[:0], n.data...), false
	}
	return n.segment
}

// clearLastPage is for a file that has just been resized: a mapping shows zeros after its end.
func (n *inode) clearLastPage() {
	if n.segment != nil {
		clear(n.data[len(n.data):wholePages(len(n.data))])
	}
}
