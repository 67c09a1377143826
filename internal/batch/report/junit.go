package report

import (
	"bufio"
	"context"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/viz"
)

// mostJUnitFindings are listed for one job. A sweep may have thousands.
const mostJUnitFindings = 50

// A junitView has a suite for each group, and a test case for each job.
type junitView struct {
	*census
	Options
	suites map[*group]*reel
}

type junitCase struct {
	XMLName xml.Name      `xml:"testcase"`
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    score.Standing `xml:"type,attr"`
	Message string         `xml:"message,attr"`
	Text    string         `xml:",chardata"`
}

func (v *junitView) addCard(score.Card) error { return nil }

func (v *junitView) addJob(j *judged) error {
	c := junitCase{Name: viz.Printable(j.Name), Class: viz.Printable(j.Group), Time: fmt.Sprintf("%.3f", j.seconds())}
	problem := &junitProblem{j.Standing, viz.Printable(firstLine(j.Reason)), v.details(j)}
	switch j.Standing {
	case score.Met:
		c.Output = problem.Text
	case score.Unmet:
		c.Failure = problem
	default:
		c.Error = problem // and not skipped, which a dashboard would show as green
	}
	data, err := xml.MarshalIndent(c, "    ", "  ")
	if err != nil {
		return err
	}
	if v.suites[j.group] == nil {
		v.suites[j.group] = new(reel)
	}
	return v.spool.append(v.suites[j.group], append(data, '\n'))
}

func (v *junitView) details(j *judged) string {
	lines, listed := []string{printableLines(j.Reason)}, 0
	if j.row != nil && j.row.Score != "" {
		lines = append(lines, strings.TrimSuffix("score: "+j.row.Label()+", "+j.row.Cost.String(), ", "))
	}
	for f := range j.findings() {
		if listed++; listed > mostJUnitFindings {
			lines = append(lines, "...")
			break
		}
		if lines = append(lines, viz.Printable(f.headline())); f.TraceFile != "" {
			lines = append(lines, viz.Printable("  vscheck replay "+viz.Quote(v.path(f.TraceFile))))
		}
	}
	return strings.Join(lines, "\n")
}

func (v *junitView) write(_ context.Context, out *bufio.Writer) error {
	open := func(tag, name string, s Summary, seconds float64) {
		out.WriteString(tag + ` name="`)
		xml.EscapeText(out, []byte(viz.Printable(name)))
		fmt.Fprintf(out, `" tests="%d" failures="%d" errors="%d" time="%.3f">`+"\n", s.Jobs, s.Unmet, s.NoVerdict+s.Unfinished, seconds)
	}
	open(xml.Header+"<testsuites", v.folder.Manifest.Name, v.Summary, v.seconds)
	for _, g := range v.groups {
		open("  <testsuite", g.Name, g.Summary, g.Seconds)
		if err := v.spool.copy(out, v.suites[g]); err != nil {
			return err
		}
		out.WriteString("  </testsuite>\n")
	}
	out.WriteString("</testsuites>\n")
	return nil
}
