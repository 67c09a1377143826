package ipc

import (
	"cmp"
	"fmt"

	"github.com/vscheck/vscheck/scheduler"
)

// Memory is a process's memory, as far as the kernel needs to see it. If it also has
// a method Show(value uint64) string, that puts the values of atomic operations into words.
type Memory interface {
	// Peek returns the unsigned value of size bytes, as they are now.
	Peek(address uint64, size int) uint64
	// Name returns the variable at an address, or "".
	Name(address uint64) string
}

// A Space is a memory in which atomic operations are ordered by address.
type Space struct {
	object
	memory Memory
	grain  uint64
	ranged bool // see [Space.AllowRanges]
	shared bool // by processes

	sharedVariable bool // see [Kernel.InitSharedVariable]
}

const (
	spaceCell   = iota
	spaceHidden // see [Thread.Touch]
	spaceBlock  // see [blockSize]
	spaceWhole
	spaceVariable // and on, by the size of a variable that is more than one cell
)

// InitSpace prepares a space for this execution. Operations are dependent if
// they touch the same aligned run of grain bytes, so grain is best the size of
// the smallest. It is a power of two.
func (k *Kernel) InitSpace(s *Space, memory Memory, grain int) {
	*s = Space{memory: memory, grain: uint64(grain)}
	k.register(&s.object, "memory", Name{})
	s.self = s
}

// InitVariable prepares a space that is one of Go's atomic variables. Traces call it as the source does.
func (k *Kernel) InitVariable(s *Space, memory Memory, size int) {
	name := k.NameByReceiver()
	k.InitSpace(s, memory, size)
	s.kind, s.name = "atomic", name
}

func (s *Space) isVariable() bool { return s.name.Memory != nil }

// cell is the resource of the grain at an address.
func (s *Space) cell(address uint64) scheduler.Resource {
	return s.resource(spaceCell, int(address&^(s.grain-1)))
}

// claim adds an access to a whole variable. It reports false if that is too small to be claimed.
func (s *Space) claim(t *Thread, o offer, address uint64, size int, writes bool) bool {
	claim := s.cell(address)
	if uint64(size) != s.grain {
		Range{Space: s, Address: address, Size: size, Writes: writes}.offer(t, o)
		claim.Part = spaceVariable + int32(size)
	} else if s.ranged {
		s.offerSurroundings(t, o, address, address, writes)
	}
	if uint64(size) < s.grain {
		return false
	}
	o.Claim(claim, writes)
	return true
}

// An AtomicKind is an atomic operation, as a trace calls it.
type AtomicKind string

// Any other kind is a read-modify-write with an operand, such as "add" or "swap".
const (
	Load           AtomicKind = "load"
	Store          AtomicKind = "store"
	CompareAndSwap AtomicKind = "cas"
)

// An Atomic is one atomic operation on up to 8 bytes. Values are unsigned, as Peek gives them.
type Atomic struct {
	Kind              AtomicKind
	Space             *Space
	Address           uint64
	Size              int
	Operand, Expected uint64
}

// Atomic posts an atomic operation. The kernel only orders it: the body
// performs it on its own memory as soon as it is resumed.
func (t *Thread) Atomic(a Atomic) {
	t.atomic = a
	t.post(atomicOp{}, string(a.Kind), nil, 0)
	if a.Space.isVariable() {
		t.call.Object = a.Space.number
	}
	t.call.Digest = mix(uint32(a.Space.number), int64(a.Address+a.Operand*3+a.Expected*5))
}

type atomicOp struct{}

func (a *Atomic) bytes() Range { return Range{Space: a.Space, Address: a.Address, Size: a.Size} }

// writes reports whether the operation writes a variable that has this value.
func (a *Atomic) writes(value uint64) bool {
	return a.Kind != Load && (a.Kind != CompareAndSwap || value == a.Expected)
}

func (a *Atomic) current() uint64 { return a.Space.memory.Peek(a.Address, a.Size) }

func (atomicOp) offer(t *Thread, o offer) {
	a, s, value := &t.atomic, t.atomic.Space, uint64(0)
	if a.Kind != Load {
		value = a.current()
	}
	if o.add(0, true); s.claim(t, o, a.Address, a.Size, a.writes(value)) {
		if o.Holds(value); a.Kind == CompareAndSwap {
			o.WritesIf(a.Expected)
		}
	}
}

func (atomicOp) take(t *Thread, _ int) {
	if a := &t.atomic; a.Space.shared {
		r := a.bytes()
		r.Writes = a.Kind != Load
		t.kernel.checkShared(t, r)
	}
}

// noteVariable lets [Kernel.Inspect] show a variable.
func (k *Kernel) noteVariable(a Atomic) {
	if k.variables == nil {
		k.variables = map[scheduler.Resource]Atomic{}
	}
	k.variables[a.Space.cell(a.Address)] = a
}

func (atomicOp) describe(t *Thread, _ int, step *scheduler.Step) {
	a := &t.atomic
	step.Object = a.name(t.kernel)
	t.kernel.noteVariable(*a)
	was := a.current()
	switch {
	case a.Kind == Load:
		step.Value = a.format(was)
	case a.Kind == Store:
		step.Value = a.format(a.Operand)
	case a.Kind != CompareAndSwap:
		step.Value = fmt.Sprintf("%s, was %s", a.format(a.Operand), a.format(was))
	case was == a.Expected:
		step.Value = fmt.Sprintf("%s to %s", a.format(was), a.format(a.Operand))
	default:
		step.Value = fmt.Sprintf("fails: is %s, not %s", a.format(was), a.format(a.Expected))
	}
}

func (a *Atomic) name(k *Kernel) string {
	if a.Space.isVariable() {
		return k.objectName(a.Space.number)
	}
	return new(a.bytes()).name(k)
}

// format shows a value as signed, or in hexadecimal if it looks like a pointer.
func (a *Atomic) format(value uint64) string {
	if memory, ok := a.Space.memory.(interface{ Show(uint64) string }); ok {
		return memory.Show(value)
	}
	shift := 64 - 8*a.Size
	if signed := int64(value<<shift) >> shift; signed < 1<<40 {
		return fmt.Sprint(signed)
	}
	return fmt.Sprintf("%#x", value)
}

// Plainly puts a Go value into words for a trace. It calls none of its methods, and shows no address.
func Plainly(value any) string { return cmp.Or(formatSent(value), "{}") }
