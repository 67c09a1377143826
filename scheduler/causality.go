package scheduler

// A historian is a [System] that wants to ask, while it takes a step, for the size of that step's causal past.
// The number is the same in equivalent schedules, and is greater than that of each step in that past.
type historian interface {
	Consult(pastSize func() int)
}

// A stepInHand is the step that the system is taking.
type stepInHand struct {
	index  int32
	choice Choice // unless the path has the step already

	pastSize func() int
	past     clock // scratch
}

// lead makes this the path that the system follows.
func (p *path) lead() {
	if h, ok := p.system.(historian); ok {
		if p.inHand.pastSize == nil {
			p.inHand.pastSize = p.pastSize
		}
		h.Consult(p.inHand.pastSize)
	}
}

func (p *path) pastSize() int {
	s := &p.inHand
	if s.index < p.length() {
		return p.past(s.index).size()
	}
	m, _ := p.find(s.choice)
	s.past, _ = p.pastOf(m, s.past)
	return s.past.size()
}
