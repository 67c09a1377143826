package report

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/prose"
	"github.com/vscheck/vscheck/internal/terminal"
	"github.com/vscheck/vscheck/scheduler"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// An object is a part of a SARIF log. Most of its shapes are written in one place only.
type object = map[string]any

// A sarifView has a result for each flaw, and one for each other job that is unmet.
// A job with no verdict, or an unfinished one, is a notification of a run that has not succeeded.
type sarifView struct {
	*census
	Options
	root             string // of the sources
	flaws            map[flawKey]*flaw
	rules            []rule
	results, notices reel
}

// A flaw is a kind of finding at a place, in however many jobs of one group. So there are no more than the program has lines.
type flawKey struct {
	group *group
	rule
	place    string
	expected bool
}

type flaw struct {
	flawKey
	first   scheduler.Finding // the first that has a trace
	message string
	count   int
	jobs    []string // the first few
	bits    []object // likewise
}

func newSARIFView(c *census, options Options) *sarifView {
	return &sarifView{census: c, Options: options, root: sourceRoot(c.folder.Manifest.Path), flaws: map[flawKey]*flaw{}}
}

// sourceRoot is the top of the campaign's repository, to which code scanning relates paths, or else its folder.
func sourceRoot(campaign string) string {
	for folder := filepath.Dir(campaign); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return filepath.Dir(campaign)
}

func (v *sarifView) addCard(score.Card) error { return nil }

func (v *sarifView) addJob(j *judged) error {
	explained := false
	for f := range j.findings() {
		explained = true
		v.addFinding(j, f)
	}
	about := func() object {
		return object{"level": "error", "message": message(j.Name + ": " + j.Reason), "locations": []object{v.inCampaign(j.Line)}, "properties": object{"jobs": []string{j.Name}}}
	}
	switch {
	case j.Standing == score.Met || j.pending():
	case j.Standing != score.Unmet:
		return v.spool.appendJSON(&v.notices, about())
	case !explained:
		return v.addResult(rule{kind: unmetExpectation}, j.Name, about())
	}
	return nil
}

func (v *sarifView) addFinding(j *judged, f found) {
	key := flawKey{j.group, rule{f.Kind, f.CWE}, cmp.Or(f.Source, f.At), j.Standing == score.Met}
	flaw := cmp.Or(v.flaws[key], &flaw{flawKey: key})
	v.flaws[key] = flaw
	if flaw.count++; flaw.count == 1 || flaw.first.TraceFile == "" && f.TraceFile != "" {
		flaw.first, flaw.message = *f.Finding, f.context()+cmp.Or(f.Message, string(f.Kind))+"\nFound by "+j.Name+"."
		if j.Standing == score.Unmet {
			flaw.message += "\nUnmet: " + clip(j.Reason, longestReason)
		}
	}
	if len(flaw.jobs) < mostShown && !slices.Contains(flaw.jobs, j.Name) {
		flaw.jobs = append(flaw.jobs, j.Name)
	}
	if d := f.danger; d != nil && len(flaw.bits) < mostShown && j.Spec.Files[j.sweep().Path] != "" {
		flaw.bits = append(flaw.bits, object{
			"id": len(flaw.bits), "message": message(f.context() + d.Before + " becomes " + d.After),
			"physicalLocation": object{"artifactLocation": v.artifact(j.Spec.Files[j.sweep().Path]), "region": object{"byteOffset": d.Byte, "byteLength": 1}},
		})
	}
}

// addResult adds a result whose identity, from one run to the next, is its rule and a subject.
func (v *sarifView) addResult(r rule, subject string, result object) error {
	if !slices.Contains(v.rules, r) {
		v.rules = append(v.rules, r)
	}
	result["ruleId"], result["ruleIndex"] = r.id(), slices.Index(v.rules, r)
	result["partialFingerprints"] = object{"vscheck/v1": batch.Hash([]byte(r.id() + " " + subject))[:32]}
	return v.spool.appendJSON(&v.results, result)
}

func (v *sarifView) addFlaw(f *flaw) error {
	location := v.location(f.first.Source)
	if len(location) == 0 {
		location = v.inCampaign(f.group.Line)
	}
	result := object{
		"level": "error", "message": message(f.message), "locations": []object{location}, "occurrenceCount": f.count,
		"properties": object{"target": f.group.Name, "jobs": f.jobs}, "suppressions": []object{},
	}
	if f.expected {
		result["level"], result["suppressions"] = "note", []object{{"kind": "external", "status": "accepted", "justification": "The campaign expects it."}}
	}
	if f.bits != nil {
		result["relatedLocations"] = f.bits
	}
	if f.first.TraceFile != "" {
		result["attachments"] = []object{{"description": message("The trace, for vscheck replay."), "artifactLocation": object{"uri": uri(v.path(f.first.TraceFile))}}}
		if flow := v.codeFlow(f.first); flow != nil {
			result["codeFlows"] = []object{flow}
		}
	}
	return v.addResult(f.rule, fmt.Sprintln(f.group.Name, f.first.At, f.expected), result)
}

func (v *sarifView) write(ctx context.Context, out *bufio.Writer) error {
	flaws := slices.SortedFunc(maps.Values(v.flaws), func(a, b *flaw) int {
		return cmp.Or(a.group.Line-b.group.Line, naturally(a.place, b.place), strings.Compare(a.id(), b.id()), naturally(a.jobs[0], b.jobs[0]))
	})
	for _, f := range flaws {
		if err := cmp.Or(context.Cause(ctx), v.addFlaw(f)); err != nil {
			return err
		}
	}
	if v.pending > 0 {
		if err := v.spool.appendJSON(&v.notices, object{"level": "error", "message": message("Not yet run: " + prose.Count(v.pending, "job") + ".")}); err != nil {
			return err
		}
	}
	m := v.folder.Manifest
	run := describeRules(v.rules, m.Build)
	run["automationDetails"] = object{"id": "vscheck/" + m.Name + "/"}
	run["originalUriBaseIds"] = object{"SRCROOT": object{"uri": strings.TrimSuffix(uri(v.root), "/") + "/"}}
	run["properties"] = object{"summary": v.Summary}
	invocation := object{"executionSuccessful": v.NoVerdict+v.Unfinished == 0, "exitCode": v.Status()}
	return v.spool.writeJSON(out, `{"version":"2.1.0","$schema":"`+sarifSchema+`","runs":[`, unclosed{run},
		`,"invocations":[`, unclosed{invocation}, `,"toolExecutionNotifications":[`, &v.notices, `]}],"results":[`, &v.results, "]}]}\n")
}

// In a message, braces are placeholders and [text](address) is a link.
var literally = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func message(text string) object { return object{"text": literally.Replace(printableLines(text))} }

func (v *sarifView) artifact(path string) object {
	if relative, err := filepath.Rel(v.root, path); err == nil && filepath.IsLocal(relative) {
		return object{"uri": uri(relative), "uriBaseId": "SRCROOT"}
	}
	return object{"uri": uri(path)}
}

// location is that of "path:line", or empty if there is no such place.
func (v *sarifView) location(place string) object {
	path, line := terminal.SplitPlace(place)
	if path == "" || line < 1 {
		return object{}
	}
	return object{"physicalLocation": object{"artifactLocation": v.artifact(path), "region": object{"startLine": line}}}
}

func (v *sarifView) inCampaign(line int) object {
	return v.location(fmt.Sprint(v.folder.Manifest.Path, ":", line))
}
