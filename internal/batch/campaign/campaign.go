// Package campaign reads a campaign's file, and puts its jobs in order. docs/campaign.md describes the format.
package campaign

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/tomldoc"
)

const (
	format = 1

	mostJobs      = 1_000_000 // before exclusions
	mostMebibytes = 4
)

type value = tomldoc.Value

// A Campaign is a file that has been read and found sound.
type Campaign struct {
	Name  string
	Path  string // absolute
	Cases []batch.Case

	groups []*group
	jobs   int
}

// A reader is what the tables of one file share.
type reader struct {
	*Campaign
	ctx      context.Context
	defaults settings
	expect   batch.Expectation
	lines    map[string]int // of the groups, by name

	tags     []string // of the target or case that is being read
	listings map[string]listing
	tests    map[string][]func() ([]string, error) // list those of a package, by its folder, under each set of tags
	checked  map[string]error                      // the harness files
}

// Load reads a campaign's file. The error lists its mistakes, each with its line.
func Load(ctx context.Context, path string) (*Campaign, error) {
	text, err := tomldoc.ReadText(path, mostMebibytes)
	if err != nil {
		return nil, err
	}
	root, err := tomldoc.Parse(path, text, "a campaign", format)
	if err != nil {
		return nil, err
	}
	c := &Campaign{Name: cmp.Or(readName(root.At("name")), stem(path)), Path: absolute(path)}
	r := &reader{
		Campaign: c, ctx: ctx, lines: map[string]int{}, listings: map[string]listing{}, checked: map[string]error{},
		tests: map[string][]func() ([]string, error){},
	}
	r.read(root)
	if err := cmp.Or(context.Cause(ctx), root.Err()); err != nil {
		return nil, err
	}
	return c, nil
}

func (r *reader) read(root value) {
	if root.At("program").Given() {
		root.At("program").Complain("this is a harness file: a campaign names one in a [[target]], as harness = %q", filepath.Base(r.Path))
		return
	}
	root.Synonyms = synonyms
	root.Allow("format name defaults target case")
	defaults := root.At("defaults").Allow("expect fault " + keysOf(inheritable))
	r.defaults, r.expect = r.readSettings(defaults, inheritable), readExpectation(defaults)
	for i := range r.defaults {
		r.defaults[i].inherited = true
	}
	for _, table := range root.At("target").Tables("name expect fault matrix exclude except " + keysOf(anyOption)) {
		r.noteTags(defaults, table)
		r.readTarget(table)
	}
	for _, table := range root.At("case").Tables("name fault input change stops max_cost matrix exclude " + keysOf(forTrials)) {
		r.noteTags(defaults, table)
		r.readCase(table)
	}
	if root.Complaints() == 0 && len(r.groups) == 0 {
		root.Complain("a campaign needs a [[target]] or a [[case]]")
	}
	// No cell is looked at until all are known to be few enough.
	total := 0
	for _, g := range r.groups {
		if total += g.positions(); total > mostJobs {
			g.table.At("matrix").Complain("with %s, the campaign is past the limit of 1,000,000 jobs", g.name)
			return
		}
	}
	for _, g := range r.groups {
		if g.sound {
			r.jobs += g.survey(r.ctx)
		}
	}
}

// add gives a group its place, and its name to it alone.
func (r *reader) add(g *group) {
	at := g.table.At("name")
	if line, taken := r.lines[g.name]; taken && at.Given() {
		at.Complain("the name %s is taken by line %d", g.name, line)
	} else if taken && g.name != "" {
		at.Complain("line %d is called %s too: give one of them a name", line, g.name)
	} else {
		r.lines[g.name] = at.Line()
	}
	r.groups = append(r.groups, g)
}

// readName keeps out the brackets, which begin a job's part of its name.
func readName(v value) string {
	name := v.Text()
	if _, isText := v.Data.(string); isText && (strings.TrimSpace(name) == "" || strings.ContainsAny(name, "[]") || strings.ContainsFunc(name, unicode.IsControl)) {
		v.Complain("name is %q: it must be printable text without square brackets", name)
	}
	return name
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// absolute leaves a path as it is if the current folder has gone.
func absolute(path string) string {
	whole, _ := hostpath.Abs(path)
	return cmp.Or(whole, path)
}

// Len is the number of jobs.
func (c *Campaign) Len() int { return c.jobs }

// Jobs yields the jobs, without ID and Parcel, in the order in which to run them.
// The targets and cases take turns, and each goes through its matrix as [spread] does.
func (c *Campaign) Jobs() iter.Seq[batch.Job] {
	type cursor struct {
		*group
		position, end int
	}
	return func(yield func(batch.Job) bool) {
		var turns []cursor
		for _, g := range c.groups {
			turns = append(turns, cursor{g, 0, g.positions()})
		}
		for len(turns) > 0 {
			left := turns[:0]
			for _, turn := range turns {
				for turn.position < turn.end {
					cell := turn.cellAt(turn.position)
					if turn.position++; turn.excludes(cell) {
						continue
					}
					if !yield(turn.job(cell)) {
						return
					}
					left = append(left, turn)
					break
				}
			}
			turns = left
		}
	}
}
