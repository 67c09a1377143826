package report

import (
	"strings"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/prose"
)

// A Summary counts jobs by their judgement.
type Summary struct {
	Jobs       int `json:"jobs"`
	Met        int `json:"met"`
	Unmet      int `json:"unmet"`
	NoVerdict  int `json:"no_verdict"`
	Unfinished int `json:"unfinished"`
}

func (s *Summary) of(standing score.Standing) *int {
	switch standing {
	case score.Met:
		return &s.Met
	case score.Unmet:
		return &s.Unmet
	case score.NoVerdict:
		return &s.NoVerdict
	}
	return &s.Unfinished
}

func (s *Summary) add(standing score.Standing) {
	s.Jobs++
	*s.of(standing)++
}

// Standing is that of the jobs together.
func (s Summary) Standing() score.Standing {
	for _, standing := range score.Gravity {
		if *s.of(standing) > 0 {
			return standing
		}
	}
	return score.Met
}

// Status is the exit status of a campaign.
func (s Summary) Status() int {
	return map[score.Standing]int{score.Unmet: 1, score.NoVerdict: 2, score.Unfinished: 3}[s.Standing()]
}

// A share is the jobs of one standing.
type share struct {
	Standing score.Standing
	Jobs     int
}

// Shares lists the standings that some job has, the gravest first.
func (s Summary) Shares() (shares []share) {
	for _, standing := range score.Gravity {
		if n := *s.of(standing); n > 0 {
			shares = append(shares, share{standing, n})
		}
	}
	return shares
}

// Words is as "12 jobs: 1 unmet, 11 met".
func (s Summary) Words() string {
	if s.Standing() == score.Met {
		return prose.Count(s.Jobs, "job") + ": every expectation is met"
	}
	var parts []string
	for _, share := range s.Shares() {
		parts = append(parts, prose.Number(share.Jobs)+" "+strings.Replace(string(share.Standing), "no ", "with no ", 1))
	}
	return prose.Count(s.Jobs, "job") + ": " + strings.Join(parts, ", ")
}
