package viz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/scheduler"
)

// pageData is all that the page's script knows; page/data.js has the same
// types. Every line of text in it is printable. What grows with the length of a trace
// is rows of numbers, in which a text is its index in Words.
type pageData struct {
	Name        string                    `json:"name"`
	Verdict     scheduler.Verdict         `json:"verdict"`
	Meaning     string                    `json:"meaning"`
	Coverage    string                    `json:"coverage"`
	Assumptions []string                  `json:"assumptions"`
	Notes       []string                  `json:"notes"`
	Monitors    []string                  `json:"monitors,omitempty"`
	Outcomes    []string                  `json:"outcomes,omitzero"`
	Findings    []pageFinding             `json:"findings"`
	Example     *pageTrace                `json:"example,omitzero"`
	Tree        *pageTree                 `json:"tree,omitzero"`
	Sources     map[string]map[int]string `json:"sources"`
	Words       []string                  `json:"words"`

	index map[string]int // of each text in Words
}

type pageFinding struct {
	Kind     string       `json:"kind"`
	Cause    string       `json:"cause"`
	Message  string       `json:"message,omitzero"` // if Cause lacks some of it
	Values   []string     `json:"values,omitzero"`  // as "name = text"
	Place    string       `json:"place"`
	Count    int64        `json:"count"`
	Unshrunk int          `json:"unshrunk,omitzero"`
	Replay   string       `json:"replay,omitzero"`
	Trace    *pageTrace   `json:"trace,omitzero"`
	Endings  []pageEnding `json:"endings,omitzero"`
	Passing  *pagePassing `json:"passing,omitzero"`
}

// A pageEnding is a row below a trace's last step: a thread that is blocked for good, or the failure.
type pageEnding struct {
	Label  string `json:"label"`
	Thread int    `json:"thread"` // -1 if the finding is no one thread's
	Op     string `json:"op"`
	Object string `json:"object"`
	Value  string `json:"value"`
	At     string `json:"at"`
}

type pagePassing struct {
	Step  int        `json:"step"`
	Trace *pageTrace `json:"trace"`
}

type pageTrace struct {
	Threads []string    `json:"threads"`
	Steps   []pageStep  `json:"steps"`
	Stalled int         `json:"stalled,omitzero"`
	Review  *pageReview `json:"review,omitzero"`
}

// A pageStep is its thread, op, object, value, site, callers (one to a line),
// 1 if it is aside, its significance, and then the steps that it waited for.
type pageStep []int

// A pageReview logs changes. Their time is the number of steps taken.
type pageReview struct {
	Follows   [][]int  `json:"follows"`   // for each step, how far back its causes lie
	Positions [][6]int `json:"positions"` // time, thread, status, op, object, site
	Contents  [][3]int `json:"contents"`  // time, object, text
}

type pageTree struct {
	Threads []string   `json:"threads"`
	Nodes   []pageNode `json:"nodes"`
	Whole   bool       `json:"whole"`
}

type pageNode struct {
	Parent  int           `json:"parent"`
	Steps   []pageStep    `json:"steps"`
	End     scheduler.End `json:"end"`
	Finding int           `json:"finding"`
}

func newPageData(name string, r scheduler.Result, sources map[string][]byte) *pageData {
	d := &pageData{
		Name:        printable(name),
		Verdict:     r.Verdict,
		Meaning:     printable(meaning(r)),
		Assumptions: pageList(r.Assumptions, printable),
		Notes:       pageList(r.Notes, printable),
		Monitors:    pageMonitors(r),
		Sources:     sourceExcerpts(r, sources),
		Words:       []string{""},
		index:       map[string]int{"": 0},
	}
	if r.Counts != (scheduler.Counts{}) { // a saved trace comes without its search
		d.Coverage = fmt.Sprintf("%s, %.2f\u00a0s", Coverage(r.Counts), r.Seconds)
	}
	if r.Outcomes != nil {
		d.Outcomes = pageList(r.Outcomes, strconv.Quote)
	}
	d.Findings = pageList(r.Findings, d.finding)
	if r.Example != nil {
		d.Example = d.trace(&r.Example.Trace, &r.Example.Review)
	}
	if r.Tree != nil && len(r.Tree.Nodes) > 0 {
		d.Tree = &pageTree{pageThreads(r.Tree.Threads), pageList(r.Tree.Nodes, d.node), r.Tree.Whole}
	}
	return d
}

// pageList converts each element. The list is never nil, which JSON would make null.
func pageList[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

func pageThreads(threads []scheduler.Thread) []string {
	return pageList(threads, func(t scheduler.Thread) string { return printable(t.Name) })
}

// word returns the index in Words of a text, or of several lines.
func (d *pageData) word(lines ...string) int {
	text := strings.Join(pageList(lines, printable), "\n")
	i, known := d.index[text]
	if !known {
		i, d.index[text] = len(d.Words), len(d.Words)
		d.Words = append(d.Words, text)
	}
	return i
}

func (d *pageData) finding(f scheduler.Finding) pageFinding {
	p := pageFinding{Kind: printable(string(f.Kind)), Cause: cause(f), Place: place(f.At), Count: f.Count, Unshrunk: f.Unshrunk}
	if !strings.HasSuffix(p.Cause, printable(f.Message)+labels(f)) {
		p.Message = strings.Join(pageList(strings.Split(f.Message, "\n"), printable), "\n")
	}
	p.Values = assertedValues(f)
	if f.TraceFile != "" {
		p.Replay = printable("vscheck replay " + Quote(f.TraceFile))
	}
	if f.Trace == nil {
		return p
	}
	p.Trace, p.Endings = d.trace(f.Trace, f.Review), pageEndings(f)
	if f.Review != nil && f.Review.Passing != nil {
		p.Passing = &pagePassing{f.Review.Passing.Step, d.trace(&f.Review.Passing.Trace, nil)}
	}
	return p
}

func pageEndings(f scheduler.Finding) []pageEnding {
	thread := func(id string) int {
		return slices.IndexFunc(f.Trace.Threads, func(t scheduler.Thread) bool { return t.ID == id })
	}
	if len(f.Waits) == 0 {
		return []pageEnding{{"fails", thread(f.Thread), printable(string(f.Kind)), "", printable(f.Message), printable(f.Source)}}
	}
	return pageList(f.Waits, func(w scheduler.Wait) pageEnding {
		var facts []string
		if len(w.For) > 0 {
			names := pageList(w.For, func(id string) string { return threadName(f.Trace, id) })
			facts = append(facts, "waits for "+strings.Join(names, ", "))
		}
		if len(w.Holds) > 0 {
			facts = append(facts, "holds "+printable(strings.Join(w.Holds, ", ")))
		}
		return pageEnding{"blocked", thread(w.Thread), printable(w.Op), printable(w.Object), strings.Join(facts, "; "), printable(w.At)}
	})
}

func (d *pageData) trace(t *scheduler.Trace, review *scheduler.Review) *pageTrace {
	p := &pageTrace{Threads: pageThreads(t.Threads), Steps: pageList(t.Steps, d.step), Stalled: t.Stalled}
	if review != nil && len(review.Changes) > 0 {
		p.Review = d.review(review.Changes)
	}
	return p
}

func (d *pageData) step(s scheduler.Step) pageStep {
	aside := 0
	if s.Aside {
		aside = 1
	}
	return append(pageStep{s.Thread, d.word(s.Op), d.word(s.Object), d.word(s.Value), d.word(s.At), d.word(s.Callers...), aside, d.word(significance(s))}, s.After...)
}

func (d *pageData) review(changes []scheduler.Change) *pageReview {
	p := &pageReview{[][]int{}, [][6]int{}, [][3]int{}}
	for time, change := range changes {
		if step := time - 1; step >= 0 {
			p.Follows = append(p.Follows, pageList(change.Follows, func(cause int) int { return step - cause }))
		}
		for _, at := range change.Positions {
			p.Positions = append(p.Positions, [6]int{time, at.Thread, d.word(string(at.Status)), d.word(at.Op), d.word(at.Object), d.word(at.At)})
		}
		for _, content := range change.Contents {
			p.Contents = append(p.Contents, [3]int{time, d.word(content.Object), d.word(content.Text)})
		}
	}
	return p
}

func (d *pageData) node(n scheduler.TreeNode) pageNode {
	return pageNode{n.Parent, pageList(n.Steps, d.step), n.End, n.Finding}
}
