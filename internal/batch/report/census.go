package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/batch/store"
)

// A census reads and judges every job, and keeps the counts that all views share.
type census struct {
	Summary
	folder  *store.Reader
	spool   spool
	views   []view
	named   map[string]*group
	groups  []*group // in the order of the campaign's file, once all are counted
	pending int
	seconds float64
}

// A group is a target or a case.
type group struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	Case bool   `json:"case,omitzero"`
	Summary
	Verdicts   map[string]int `json:"verdicts"`
	Executions int64          `json:"executions"`
	Seconds    float64        `json:"seconds"`
	// Changes counts the scores of each change of a case.
	Changes []*change `json:"changes,omitzero"`

	concerns map[score.Standing][]concern // the first few
}

type change struct {
	Name string `json:"name"`
	Summary
	Scores map[batch.Score]int `json:"scores"`
	// WorstCost is the highest [score.Cost.Ratio] on a good input.
	WorstCost float64 `json:"worst_cost,omitzero"`
}

func newCensus(r *store.Reader) *census { return &census{folder: r, named: map[string]*group{}} }

// trialsAtOnce is about the most jobs of cases that are in memory together.
const trialsAtOnce = 4096

// take tells the views of every job. The jobs of a case's cell are judged together, but lie
// scattered through the manifest, so they are first dealt into piles by a hash of their cell.
func (c *census) take(ctx context.Context, views ...view) error {
	c.views = views
	piles := make([]reel, 1+c.folder.Manifest.Jobs/trialsAtOnce)
	for job, err := range c.folder.Jobs() {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		if job.Trial != nil {
			hash := fnv.New32a()
			hash.Write([]byte(cellOf(job)))
			err = c.spool.appendJSON(&piles[hash.Sum32()%uint32(len(piles))], job)
		} else if outcome, failure := c.folder.Outcome(job); failure != nil {
			return failure
		} else {
			err = c.add(&judged{Job: job, Judgement: score.Job(job, outcome), outcome: outcome})
		}
		if err != nil {
			return err
		}
	}
	for i := range piles {
		if err := c.takePile(ctx, &piles[i]); err != nil {
			return err
		}
	}
	c.groups = slices.SortedFunc(maps.Values(c.named), func(a, b *group) int { return cmp.Or(a.Line-b.Line, naturally(a.Name, b.Name)) })
	return nil
}

func cellOf(job batch.Job) string { return fmt.Sprintf("%s %q", job.Group, job.Cell) }

func (c *census) takePile(ctx context.Context, pile *reel) error {
	text := bytes.NewBufferString("[")
	var jobs []batch.Job
	if err := c.spool.copy(text, pile); err != nil {
		return err
	} else if err := json.Unmarshal(append(text.Bytes(), ']'), &jobs); err != nil {
		return err
	}
	cells := map[string][]batch.Job{}
	for _, job := range jobs {
		cells[cellOf(job)] = append(cells[cellOf(job)], job)
	}
	for _, cell := range slices.SortedFunc(maps.Keys(cells), naturally) {
		if err := cmp.Or(context.Cause(ctx), c.takeCell(cells[cell])); err != nil {
			return err
		}
	}
	return nil
}

func (c *census) takeCell(jobs []batch.Job) error {
	var runs []score.Run
	named := map[string]score.Run{}
	for _, job := range jobs {
		outcome, err := c.folder.Outcome(job)
		if err != nil {
			return err
		}
		named[job.Name] = score.Run{Job: job, Outcome: outcome}
		runs = append(runs, named[job.Name])
	}
	for _, card := range score.Case(c.caseOf(jobs[0].Group), runs) {
		for i, row := range card.Rows {
			run := named[row.Job]
			if err := c.add(&judged{Job: run.Job, Judgement: row.Judgement, outcome: run.Outcome, row: &card.Rows[i]}); err != nil {
				return err
			}
		}
		for _, v := range c.views {
			if err := v.addCard(card); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *census) caseOf(name string) batch.Case {
	cases := c.folder.Manifest.Cases
	if i := slices.IndexFunc(cases, func(c batch.Case) bool { return c.Name == name }); i >= 0 {
		return cases[i]
	}
	return batch.Case{Name: name}
}

func (c *census) add(j *judged) error {
	g := c.named[j.Group]
	if g == nil {
		g = &group{Name: j.Group, Line: j.Line, Case: j.Trial != nil, Verdicts: map[string]int{}, concerns: map[score.Standing][]concern{}}
		for _, ch := range c.caseOf(j.Group).Changes {
			g.Changes = append(g.Changes, &change{Name: ch.Name, Scores: map[batch.Score]int{}})
		}
		c.named[j.Group] = g
	}
	j.group, g.Line = g, min(g.Line, j.Line)
	c.Summary.add(j.Standing)
	g.add(j.Standing)
	g.Verdicts[j.verdict()]++
	g.Executions += j.executions()
	g.Seconds += j.seconds()
	c.seconds += j.seconds()
	if j.pending() {
		c.pending++
	} else if j.Standing != score.Met {
		g.noteConcern(j)
	}
	for _, ch := range g.Changes {
		if j.row != nil && j.row.Stage == 2 && j.row.Change == ch.Name {
			ch.addRow(j.row)
		}
	}
	for _, v := range c.views {
		if err := v.addJob(j); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) addRow(row *score.Row) {
	if c.add(row.Standing); row.Score != "" {
		c.Scores[row.Score]++
	}
	if !row.Bad {
		c.WorstCost = max(c.WorstCost, row.Cost.Ratio())
	}
}

// VerdictWords is as "3 verified, 1 failed".
func (g *group) VerdictWords() string { return tallyWords(verdicts, g.Verdicts) }

// ScoreWords is as "2 preserved, 1 exploitable".
func (c *change) ScoreWords() string { return cmp.Or(tallyWords(batch.Scores, c.Scores), "not scored") }

// CostWords is as "at worst +33% steps", or "".
func (c *change) CostWords() string {
	if c.WorstCost == 0 {
		return ""
	}
	return fmt.Sprintf("at worst %+.0f%% steps", 100*(c.WorstCost-1))
}
