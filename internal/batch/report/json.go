package report

import (
	"bufio"
	"context"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/scheduler"
)

// jsonFormat is the version of the JSON report, and of the JSON status.
const jsonFormat = 1

type jsonView struct {
	*census
	Options
	jobs, cards reel
}

type jsonJob struct {
	Name   string            `json:"name"`
	ID     string            `json:"id,omitzero"`
	Target string            `json:"target"`
	Cell   []batch.Setting   `json:"cell,omitzero"`
	Line   int               `json:"line"`
	Expect batch.Expectation `json:"expect,omitzero"`
	Trial  *batch.Trial      `json:"trial,omitzero"`
	score.Judgement
	Verdict scheduler.Verdict `json:"verdict,omitzero"`
	Score   batch.Score       `json:"score,omitzero"`
	*batch.Outcome
}

func (v *jsonView) addJob(j *judged) error {
	out := jsonJob{Name: j.Name, ID: j.ID, Target: j.Group, Cell: j.Cell, Line: j.Line, Expect: j.Expect, Trial: j.Trial, Judgement: j.Judgement, Outcome: j.outcome}
	if j.outcome != nil {
		out.Verdict = j.outcome.Verdict()
	}
	if j.row != nil {
		out.Score = j.row.Score
	}
	// The other views have the outcome too, so its paths are put back.
	paths := map[*string]string{}
	for f := range j.findings() {
		paths[&f.TraceFile] = f.TraceFile
	}
	if s := j.sweep(); s != nil {
		paths[&s.Picture] = s.Picture
	}
	for field, path := range paths {
		*field = v.path(path)
	}
	err := v.spool.appendJSON(&v.jobs, out)
	for field, path := range paths {
		*field = path
	}
	return err
}

func (v *jsonView) addCard(card score.Card) error { return v.spool.appendJSON(&v.cards, card) }

func (v *jsonView) write(_ context.Context, out *bufio.Writer) error {
	m := v.folder.Manifest
	head := struct {
		Format  int      `json:"format"`
		Name    string   `json:"name"`
		Path    string   `json:"path"`
		Build   string   `json:"build"`
		Status  int      `json:"status"`
		Summary Summary  `json:"summary"`
		Targets []*group `json:"targets"`
	}{jsonFormat, m.Name, m.Path, m.Build, v.Status(), v.Summary, append([]*group{}, v.groups...)}
	return v.spool.writeJSON(out, unclosed{head}, `,"cases":[`, &v.cards, `],"jobs":[`, &v.jobs, "]}\n")
}

// An unclosed object is written without its last brace, so that more members may follow.
type unclosed struct{ object any }

// writeJSON writes strings as they are, and the contents of reels and of unclosed objects.
func (s *spool) writeJSON(out *bufio.Writer, parts ...any) error {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			out.WriteString(part)
		case *reel:
			if err := s.copy(out, part); err != nil {
				return err
			}
		case unclosed:
			data, err := marshal(part.object)
			if err != nil {
				return err
			}
			out.Write(data[:len(data)-1])
		}
	}
	return nil
}
