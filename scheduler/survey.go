package scheduler

import "slices"

// A survey is a policy of random walks, from which it estimates the number of
// classes of schedules, in the manner of Knuth's estimate of a tree's size.
//
// Knuth multiplies the numbers of choices along a walk, which would count
// schedules. Here a choice counts only for the threads that lost by it. At each
// fork, every enabled thread has one vote. It is ready if its next step follows
// nothing that is still to come, and then votes for itself; otherwise it shares
// its vote among the ready ones that it follows. The votes are the chances of a
// second walk, which keeps to the class of the first. Since those add up to 1
// over each class, the mean product of the chosen threads' votes is the number
// of classes. Large products are rare, so few walks tend to fall short.
type survey struct {
	forks   []fork  // of the current walk
	enabled []int32 // threads, for the forks
	walks   float64
	mean    float64
	wasCut  bool // some walk did not come to an end, so the mean says nothing

	ready, behind []int32 // scratch: steps
}

// A fork is a node at which a walk chose among threads.
type fork struct {
	node    int32
	threads span // in enabled
}

func (v *survey) begin(s *sampler) {
	v.forks, v.enabled, s.trusting, s.patience = v.forks[:0], v.enabled[:0], true, 1<<10
	s.odds = 0
}

func (v *survey) renew(*sampler, int32) {}

func (v *survey) pick(s *sampler) int32 {
	from := int32(len(v.enabled))
	for t := range int32(len(s.threads)) {
		if s.canMove(t) {
			v.enabled = append(v.enabled, t)
		}
	}
	to := int32(len(v.enabled))
	v.forks = append(v.forks, fork{s.length(), span{from, to}})
	return v.enabled[from+s.dice.Int32N(to-from)]
}

// tally adds the walk that has just ended.
func (v *survey) tally(s *sampler) {
	if v.wasCut = v.wasCut || s.anyEnabled(); v.wasCut {
		return
	}
	classes := 1.0
	for i := s.floor; i < s.length(); i++ {
		classes *= s.choicesBeside(s.steps[i].move)
	}
	for _, f := range v.forks {
		classes *= v.votes(s.path, f)
	}
	// Later walks weigh more, since the first ones know little of what is contested.
	v.walks++
	v.mean += (min(classes, countless) - v.mean) * 2 / (v.walks + 1)
}

// votes returns those for the step that was taken at a fork.
func (v *survey) votes(p *path, f fork) float64 {
	v.ready, v.behind = v.ready[:0], v.behind[:0]
	abstaining := 0 // threads that never took another step
	for _, t := range v.enabled[f.threads.from:f.threads.to] {
		steps := p.threads[t].steps
		switch at, _ := slices.BinarySearch(steps, f.node); {
		case at == len(steps):
			abstaining++
		case p.steps[steps[at]].latest < f.node:
			v.ready = append(v.ready, steps[at])
		case p.contains(p.past(steps[at]), f.node):
			v.behind = append(v.behind, steps[at])
		}
	}
	votes := 1 + float64(abstaining)/float64(len(v.ready))
	for _, step := range v.behind {
		past, followed := p.past(step), 0
		for _, ready := range v.ready {
			if p.contains(past, ready) {
				followed++
			}
		}
		votes += 1 / float64(followed)
	}
	return votes
}

// choicesBeside is one over the chance of a move, among those of its thread.
func (p *path) choicesBeside(m move) float64 {
	enabled := 1
	for a := m.alternative; !p.alternatives[a].last; a++ {
		if p.alternatives[a+1].enabled {
			enabled++
		}
	}
	for a := m.alternative - 1; a >= 0 && !p.alternatives[a].last; a-- {
		if p.alternatives[a].enabled {
			enabled++
		}
	}
	return float64(enabled) * float64(p.alternatives[m.alternative].values)
}
