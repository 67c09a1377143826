package scheduler

// A shoot is one execution of a sapling as it travels.
type shoot struct {
	Choices  []Choice
	End      End
	Findings map[int]landmark // by the steps that lead to each
}

func (t *sapling) shoots() (shoots []shoot) {
	for _, tip := range t.tips {
		s := shoot{End: t.twigs[tip].end, Findings: map[int]landmark{}}
		for i, at := range t.trail(tip) {
			s.Choices = append(s.Choices, t.twigs[at].Choice)
			if p := t.twigs[at].finding; p != nil {
				s.Findings[i+1] = p.landmark()
			}
		}
		shoots = append(shoots, s)
	}
	return shoots
}

// graft grows the sapling from the executions of others, of which some were left out if partial.
func (t *sapling) graft(shoots []shoot, partial bool) {
	known := map[place]int{}
	for _, s := range shoots {
		steps, end := make([]step, len(s.Choices)), running
		for i, c := range s.Choices {
			steps[i].Choice = c
		}
		for ends[end] != s.End {
			end++
		}
		var seen []sighting
		for length, at := range s.Findings {
			seen = append(seen, sighting{Finding: Finding{Kind: at.Kind, At: at.At, Class: at.Class}, steps: length})
		}
		t.grow(steps, end, seen, known)
		for _, f := range seen {
			known[f.place()] = 0
		}
	}
	t.partial = t.partial || partial
}
