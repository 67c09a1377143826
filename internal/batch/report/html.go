package report

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/flip"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/viz"
)

//go:embed overview.html overview.css
var overviewFiles embed.FS

// The overview counts every job, and lists as many as a browser can bear: so many of each
// sort, and so many findings and scores. The order of the run spreads them over the targets.
const (
	mostListed   = 10_000
	mostFindings = 20_000
	mostCards    = 20  // of one case, and as many again that are not met
	mostSweeps   = 200 // that are drawn
	stripBands   = 400
)

type htmlView struct {
	*census
	Options
	sections         map[string]*section
	listed           map[sort]int
	findings, sweeps int
}

// A sort of job has its own room in the lists, so that the plain ones crowd out no others.
type sort struct{ met, pending, found bool }

// A section is what the overview shows of a group.
type section struct {
	*group
	Matrix      matrix
	Listed      []*listing
	Sweeps      []*listing
	Cards       []score.Card
	MoreCards   int
	Assumptions []string

	cards map[bool]int // by whether they are met
	named map[string]*listing
}

// A listing is a job in a section.
type listing struct {
	score.Judgement
	Name, Anchor, Label string
	Known               bool
	Executions          int64
	Seconds             float64
	Findings            []listedFinding
	MoreFindings        int
	Sweep               *listedSweep
	Assumptions         []string // if it has no section to give them
}

type listedFinding struct {
	Text, Trace   string
	Before, After string // of a flipped line
}

type listedSweep struct {
	Path, Picture  string
	Bits           int
	Classes, Strip []flip.Band
}

func newHTMLView(c *census, options Options) *htmlView {
	return &htmlView{census: c, Options: options, sections: map[string]*section{}, listed: map[sort]int{}}
}

func (v *htmlView) addJob(j *judged) error {
	s := v.sections[j.Group]
	if s == nil {
		s = &section{group: j.group, Matrix: matrix{cells: map[string]*cell{}}, cards: map[bool]int{}, named: map[string]*listing{}}
		v.sections[j.Group] = s
	}
	for _, search := range j.searches() {
		for _, text := range search.Result.Assumptions {
			if len(s.Assumptions) < mostShown && !slices.Contains(s.Assumptions, text) {
				s.Assumptions = append(s.Assumptions, text)
			}
		}
	}
	sort := sort{j.Standing == score.Met, j.pending(), j.trace() != "" || j.sweep() != nil}
	if v.listed[sort]++; v.listed[sort] > mostListed {
		s.Matrix.add(j, "")
		return nil
	}
	l := v.list(j)
	s.Matrix.add(j, l.Anchor)
	if s.Listed = append(s.Listed, l); l.Sweep != nil {
		s.Sweeps = append(s.Sweeps, l)
	}
	if j.row != nil {
		s.named[j.Name] = l
	}
	return nil
}

func (v *htmlView) list(j *judged) *listing {
	l := &listing{Judgement: j.Judgement, Name: j.Name, Anchor: "job-" + strconv.Itoa(v.Jobs), Label: j.label(), Known: j.known(), Executions: j.executions(), Seconds: j.seconds()}
	l.Reason = clip(l.Reason, longestReason)
	for f := range j.findings() {
		// Every job has its first finding listed, whatever the sweeps before it have used up.
		if v.findings >= mostFindings && len(l.Findings) > 0 {
			l.MoreFindings++
			continue
		}
		listed := listedFinding{Text: clip(f.headline(), longestReason), Trace: f.TraceFile}
		if f.danger != nil {
			listed.Before, listed.After = f.danger.Before, f.danger.After
		}
		l.Findings, v.findings = append(l.Findings, listed), v.findings+1
	}
	if s := j.sweep(); s != nil && v.sweeps < mostSweeps {
		v.sweeps++
		l.Sweep = &listedSweep{s.Path, s.Picture, s.Counts.Total(), s.Classes(), s.Strip(stripBands)}
	}
	return l
}

func (v *htmlView) addCard(card score.Card) error {
	s, met := v.sections[card.Case], !slices.ContainsFunc(card.Rows, func(r score.Row) bool { return r.Standing != score.Met })
	if s.cards[met]++; s.cards[met] <= mostCards {
		s.Cards = append(s.Cards, card)
	} else {
		s.MoreCards++
	}
	return nil
}

// Lone returns the section's job if there is no more to show than its row.
func (s *section) Lone() *listing {
	if s.Jobs > 1 || len(s.Listed) == 0 || s.Sweeps != nil {
		return nil
	}
	return s.Listed[0]
}

// Unlisted counts the section's jobs for which there was no room.
func (s *section) Unlisted() int { return s.Jobs - len(s.Listed) }

func (v *htmlView) write(ctx context.Context, out *bufio.Writer) error {
	// The template would bury an error in its own words.
	var failure error
	pages := pages{folder: v.folder}
	link := func(path string) template.URL { return template.URL(uri(v.path(path))) }
	page, err := template.New("overview.html").Funcs(template.FuncMap{
		"text": viz.Printable, "lines": printableLines, "duration": duration, "link": link,
		"number": prose.Number[int], "number64": prose.Number[int64], "count": prose.Count[int],
		"class": func(standing any) string { return strings.ReplaceAll(fmt.Sprint(standing), " ", "-") },
		"page": func(trace string) (template.URL, error) {
			path, err := pages.of(trace)
			failure = cmp.Or(context.Cause(ctx), err)
			return link(path), failure
		},
	}).ParseFS(overviewFiles, "overview.html")
	if err != nil {
		return err
	}
	style, err := overviewFiles.ReadFile("overview.css")
	if err != nil {
		return err
	}
	var sections []*section
	var lone []*listing
	for _, g := range v.groups {
		s := v.sections[g.Name]
		slices.SortFunc(s.Listed, func(a, b *listing) int {
			return cmp.Or(slices.Index(score.Gravity, a.Standing)-slices.Index(score.Gravity, b.Standing), naturally(a.Name, b.Name))
		})
		slices.SortFunc(s.Sweeps, func(a, b *listing) int { return naturally(a.Name, b.Name) })
		if sections = append(sections, s); s.Lone() != nil {
			s.Lone().Assumptions, lone = s.Assumptions, append(lone, s.Lone())
		}
	}
	concerns, others := v.attention()
	err = page.Execute(out, map[string]any{
		"Style": template.CSS(style), "Manifest": v.folder.Manifest, "Summary": v.Summary, "Seconds": v.seconds, "Pending": v.pending,
		"Concerns": concerns, "Others": others, "Sections": sections, "Lone": lone,
	})
	if failure != nil {
		return fmt.Errorf("cannot make a trace's page: %w", failure)
	}
	return err
}
