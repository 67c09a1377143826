package scheduler

import "hash/fnv"

// Search is Explore that also tells whether the bound was hit, which a failed verdict hides.
func Search(system System, options Options) (result Result, bounded bool, err error) {
	s := newSearch(system, options)
	if err = s.begin(plan{}); err == nil {
		err = s.run()
	}
	return s.result(), s.strategy.bounded(), err
}

// StaysOptimal reports whether wakeup trees serve a search to its end.
func StaysOptimal(system System) bool {
	s := newSearch(system, Options{KeepGoing: true})
	return s.begin(plan{}) == nil && s.exhaust() == nil
}

// A Node is a state that Enumerate has come to. The system is in that state.
type Node struct {
	Depth   int
	Class   uint64 // the same for equivalent schedules
	Enabled uint64 // a hash of the enabled choices and their number of accesses; 0 if there is none
	AtRest  bool   // none is enabled but optional ones
}

// Enumerate is the oracle: it visits the states that every schedule leads to,
// and goes on below those for which visit returns true. It works out
// equivalence from the definition, with none of the search's machinery.
func Enumerate(system System, visit func(Node) bool) {
	e := &enumeration{path: newPath(system), visit: visit}
	e.below(0)
}

type enumeration struct {
	*path
	visit  func(Node) bool
	hashes []uint64 // of each step with its causal past
}

func (e *enumeration) identity(c Choice) uint64 {
	h := fnv.New64()
	h.Write([]byte(e.system.Identify(int(c.Thread)).ID))
	return Scramble(h.Sum64() + uint64(c.Alternative)<<32)
}

func (e *enumeration) below(class uint64) {
	node := Node{Depth: len(e.steps), Class: class, AtRest: !e.anyEnabled()}
	var moves []move
	var identities []uint64
	for t := range int32(len(e.threads)) {
		for a := e.offered(t).from; a < e.offered(t).to; a++ {
			for m, ok := e.firstMove(t, a), e.alternatives[a].enabled; ok; m, ok = e.nextValue(m) {
				id := e.identity(m.Choice)
				moves, identities = append(moves, m), append(identities, id)
				node.Enabled += Scramble(id + uint64(len(e.footprint(a))))
			}
		}
	}
	if !e.visit(node) {
		return
	}
	for n, m := range moves {
		if n > 0 || node.AtRest { // there, visit may have finished the execution
			e.rewind(int32(node.Depth))
			e.system.Reset()
			for i := range e.steps {
				e.system.Take(e.steps[i].Choice)
			}
		}
		hash := identities[n]
		for i := range e.steps {
			if e.depend(e.steps[i].move, m) {
				hash += e.hashes[i]
			}
		}
		hash = Scramble(hash)
		e.hashes = append(e.hashes[:node.Depth], hash)
		effect := e.system.Take(m.Choice)
		if effect.Refusal != nil {
			panic(effect.Refusal)
		}
		e.pushPlain(m, effect)
		e.below(class + hash)
	}
}

func (e *enumeration) depend(a, b move) bool {
	for _, x := range e.footprint(a.alternative) {
		for _, y := range e.footprint(b.alternative) {
			if x.resource == y.resource && (x.mode == write || y.mode == write) {
				return true
			}
		}
	}
	return a.Thread == b.Thread || a.Alternative == Tick || b.Alternative == Tick
}

var Scramble = scramble

var OutcomeOf = outcomeOf
