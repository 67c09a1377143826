package scheduler

import "slices"

// A notebook is a scout between two lots. A [Ledger] keeps it, and sends it along
// with one lot at a time, so that one worker samples and the estimate keeps improving.
type notebook struct {
	Account     account
	Estimate    float64
	Walks, Mean float64
	WasCut      bool
	Contested   []int32 // indexes in sampler.contested
}

// notebook writes down the scout of a search that is being handed over. It is nil without one.
func (c *scout) notebook(s *search) *notebook {
	if c == nil || c.search == nil {
		return nil
	}
	n := &notebook{Account: c.account, Estimate: s.counts.Estimate, Walks: c.survey.walks, Mean: c.survey.mean, WasCut: c.survey.wasCut}
	n.Account.Steps += s.counts.Transitions
	for i, contested := range c.sampler.contested {
		if contested {
			n.Contested = append(n.Contested, int32(i))
		}
	}
	return n
}

// resumeScout gives a search the scout of a notebook, if there is one. It begins a new execution.
func (s *search) resumeScout(n *notebook, from plan) error {
	if n == nil || s.options.NoSampling {
		return nil
	}
	c := newScout(s)
	c.account, c.survey = n.Account, survey{walks: n.Walks, mean: n.Mean, wasCut: n.WasCut}
	s.scout, s.from, s.counts.Estimate = c, from, n.Estimate
	if err := c.enlist(s); err != nil {
		return err
	}
	for _, i := range n.Contested {
		c.sampler.contested[i] = true
	}
	s.path.lead()
	s.system.Reset()
	return nil
}

// lendNotebook adds the notebook to a lot, unless another has it.
func (l *Ledger) lendNotebook(s *stake, lot *Lot) {
	taken := slices.ContainsFunc(l.Stakes, func(other *stake) bool { return other != s && other.lent && other.scouts })
	if s.scouts = l.Notebook != nil && !taken; s.scouts {
		lot.Notebook = new(*l.Notebook)
		lot.Notebook.Account.Elsewhere = l.Tally.Counts.Executions + l.Tally.Counts.Cut
	}
}
