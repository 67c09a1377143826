package report

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/internal/batch/score"
	"github.com/vscheck/vscheck/internal/batch/store"
	"github.com/vscheck/vscheck/internal/tracefile"
)

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.6000s", part, text)
		}
	}
}

var everyStanding = Summary{Jobs: 15, Met: 5, Unmet: 4, NoVerdict: 2, Unfinished: 4}

func TestStatusGoesByTheGravestStanding(t *testing.T) {
	for status, s := range []Summary{{Met: 1}, {Unmet: 1, NoVerdict: 1, Unfinished: 1}, {NoVerdict: 1, Unfinished: 1}, {Met: 1, Unfinished: 1}} {
		same(t, status, s.Status())
	}
}

func TestTable(t *testing.T) {
	w := everything(t, "acl")
	t.Chdir(w.Root())
	table := regexp.MustCompile(` +`).ReplaceAllString(written(t, w, Table), " ")
	contains(t, table,
		"target jobs met unmet no verdict unfinished executions time verdicts\nacl 4 2 1 - 1 3,600 0.75 s 1 verified, 1 bounded, 1 failed, 1 not run\nknown ",
		"unmet: acl[acl=acl,depth=10]\n expected verified or bounded, got failed: toctou (CWE-367) at acl.c:4: acl\n vscheck replay traces/",
		"no verdict: broken\n a.c:1: error\n | acl\n",
		"unfinished: lost\n",
		"case fix\n", " acl good good altered ",
		"acl: 15 jobs: 4 unmet, 2 with no verdict, 4 unfinished, 5 met\n")
}

type jsonReport struct {
	Format, Status int
	Summary        Summary
	Targets        []group
	Cases          []score.Card
	Jobs           []jsonJob
}

func TestJSON(t *testing.T) {
	w := everything(t, "acl")
	var got jsonReport
	must(0, json.Unmarshal([]byte(written(t, w, JSON)), &got))
	same(t, []any{1, 1, everyStanding, 9, 1, 15}, []any{got.Format, got.Status, got.Summary, len(got.Targets), len(got.Cases), len(got.Jobs)})
	trace := got.Jobs[0].Searches[0].Result.Findings[0].TraceFile
	same(t, 367, must(tracefile.Load(filepath.Join(w.Root(), trace))).Finding.CWE)
}

type junitReport struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Suites   []struct {
		Tests int         `xml:"tests,attr"`
		Cases []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

func TestJUnitPassesOnlyWhatIsMet(t *testing.T) {
	var got junitReport
	must(0, xml.Unmarshal([]byte(written(t, everything(t, "acl"), JUnit)), &got))
	same(t, []int{15, 4, 6}, []int{got.Tests, got.Failures, got.Errors})
	var passing []string
	for _, suite := range got.Suites {
		same(t, suite.Tests, len(suite.Cases))
		for _, c := range suite.Cases {
			if c.Failure == nil && c.Error == nil {
				passing = append(passing, c.Name)
			}
		}
	}
	slices.Sort(passing)
	same(t, []string{"acl[acl=acl,depth=9]", "acl[acl=off,depth=10]", "fix/bad/", "fix/good/", "known"}, passing)
}

// at follows names and indexes into decoded JSON.
func at(value any, path ...any) any {
	for _, step := range path {
		if i, ok := step.(int); ok {
			value = value.([]any)[i]
		} else {
			value = value.(map[string]any)[step.(string)]
		}
	}
	return value
}

func TestSARIF(t *testing.T) {
	w := everything(t, "a b")
	var log any
	must(0, json.Unmarshal([]byte(written(t, w, SARIF)), &log))
	run := at(log, "runs", 0)
	same(t, []any{"2.1.0", false, 5}, []any{
		at(log, "version"), at(run, "invocations", 0, "executionSuccessful"), len(at(run, "invocations", 0, "toolExecutionNotifications").([]any)),
	})
	results, levels := map[any]any{}, map[any]any{}
	for _, result := range at(run, "results").([]any) {
		same(t, at(result, "ruleId"), at(run, "tool", "driver", "rules", int(at(result, "ruleIndex").(float64)), "id"))
		job := at(result, "properties", "jobs", 0)
		results[job], levels[job] = result, at(result, "level")
	}
	same(t, map[any]any{"a b[a b=a b,depth=10]": "error", "known": "note", "safe": "error", "sweep": "error", "fix/bad/": "note", "fix/good/a b": "error"}, levels)
	same(t, object{"artifactLocation": object{"uri": "night.toml", "uriBaseId": "SRCROOT"}, "region": object{"startLine": 8.0}}, at(results["safe"], "locations", 0, "physicalLocation"))

	found := results["a b[a b=a b,depth=10]"]
	rule := at(run, "tool", "driver", "rules", int(at(found, "ruleIndex").(float64)))
	same(t, []any{"toctou/CWE-367", "367", "367"}, []any{at(rule, "id"), at(rule, "relationships", 0, "target", "id"), at(run, "taxonomies", 0, "taxa", 0, "id")})
	same(t, object{"artifactLocation": object{"uri": "file:///src/a%20b.c"}, "region": object{"startLine": 4.0}}, at(found, "locations", 0, "physicalLocation"))
	steps := map[any]any{}
	for _, flow := range at(found, "codeFlows", 0, "threadFlows").([]any) {
		for _, step := range at(flow, "locations").([]any) {
			steps[at(step, "executionOrder")] = at(step, "location", "message", "text")
		}
	}
	same(t, map[any]any{1.0: "a b: access a b (check)", 2.0: "other: rename: a b", 3.0: "a b: open", 4.0: "a b: toctou: a b"}, steps)
}

// followLinks returns the files that a page links to, and those that they do. Each must be there.
func followLinks(t *testing.T, path string, files map[string]string) {
	page := string(must(os.ReadFile(path)))
	if files[path] = page; filepath.Ext(path) != ".html" {
		return
	}
	for _, match := range regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		if link := must(url.Parse(html.UnescapeString(match[1]))); link.Path == "" {
			contains(t, page, `id="`+link.Fragment+`"`)
		} else {
			followLinks(t, filepath.Join(filepath.Dir(path), link.Path), files)
		}
	}
}

func TestTheOverviewLinksToEveryTraceAfterAMove(t *testing.T) {
	w := everything(t, "acl")
	same(t, everyStanding, must(SaveAll(t.Context(), w)))
	w.Close()
	moved := w.Root() + " moved"
	must(0, os.Rename(w.Root(), moved))
	files := map[string]string{}
	followLinks(t, filepath.Join(moved, store.HTMLReport), files)
	traces := must(filepath.Glob(filepath.Join(moved, "traces/*/*/*.json")))
	for _, trace := range traces {
		contains(t, files[strings.TrimSuffix(trace, ".json")+".html"], `"rename"`)
	}
	same(t, []int{4, 1 + 4 + 1 + 2}, []int{len(traces), len(files)}) // and the picture, the script and the style
	contains(t, files[filepath.Join(moved, store.HTMLReport)], `>9<th class="value" colspan="1">10`, `class="unfinished" title="1 job: 1 unfinished"><a href="#job-4">not run`, ">altered</a>", "background:#d55e00")
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "</script><img src=x>\"']]>&amp;{0}[a](b)\x1b[2J\x00\r\xff\uffff\u202e\nmet: all"
	w := everything(t, hostile)
	must(SaveAll(t.Context(), w))
	var status bytes.Buffer
	must(0, WriteStatus(t.Context(), &status, w.Root(), false, Options{}))
	pages := map[string]string{}
	followLinks(t, filepath.Join(w.Root(), store.HTMLReport), pages)
	maps.DeleteFunc(pages, func(path, _ string) bool { return filepath.Ext(path) != ".html" })

	texts := maps.Clone(pages)
	texts["table"], texts["status"], texts["junit"] = written(t, w, Table), status.String(), written(t, w, JUnit)
	for name, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s has raw bytes", name)
		}
		if _, isPage := pages[name]; isPage && strings.Contains(text, "<img") || !isPage && strings.Contains(text, "\nmet: all") {
			t.Errorf("in %s, the text passes for the report's own:\n%s", name, text)
		}
	}

	var junit junitReport
	must(0, xml.Unmarshal([]byte(texts["junit"]), &junit))
	same(t, `</script><img src=x>"']]>&amp;{0}[a](b)\x1b[2J\x00\r`+"\ufffd"+`\uffff\u202e\nmet: all`, junit.Suites[0].Cases[0].Class)
	var report jsonReport
	must(0, json.Unmarshal([]byte(written(t, w, JSON)), &report))
	same(t, strings.ToValidUTF8(hostile, "\ufffd"), report.Targets[0].Name)
	var log any
	must(0, json.Unmarshal([]byte(written(t, w, SARIF)), &log))
	contains(t, at(log, "runs", 0, "invocations", 0, "toolExecutionNotifications", 0, "message", "text").(string), `{{0}}[a] (b)\x1b`)
}

func TestManyJobsThroughTheDisk(t *testing.T) {
	defer func(usual int) { spoolMemory = usual }(spoolMemory)
	spoolMemory = 20 << 10
	const n = trialsAtOnce + 64
	w := crowd(t, n)
	same(t, Summary{Jobs: n, Met: n - 312, Unmet: 312}, must(SaveAll(t.Context(), w)))

	var report jsonReport
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(w.Root(), store.JSONReport))), &report))
	var junit junitReport
	must(0, xml.Unmarshal(must(os.ReadFile(filepath.Join(w.Root(), store.JUnitReport))), &junit))
	same(t, []int{n, n / 8, n / 4, n / 4}, []int{len(report.Jobs), len(report.Cases), len(junit.Suites[0].Cases), len(junit.Suites[3].Cases)})
	table := written(t, w, Table)
	if contains(t, table, "unmet: target0[depth=7,seed=0] and 103 more\n", "520 preserved"); strings.Count(table, "\n") > 30 {
		t.Errorf("the table is long:\n%s", table)
	}
}

func TestStatusOfALiveRunAndOfADeadOne(t *testing.T) {
	w := everything(t, "acl")
	ids := map[string]string{}
	for job := range w.Jobs() {
		ids[job.Name] = job.ID
	}
	must(0, w.SetProgress(store.Progress{
		Workers: []store.Worker{{Name: "far", Slots: 4}},
		Running: []store.Running{{ID: ids["acl[acl=off,depth=9]"], Name: "deep", Worker: "far"}, {ID: ids["known"], Name: "known"}},
	}))
	status := func(asJSON bool) string {
		var out bytes.Buffer
		must(0, WriteStatus(t.Context(), &out, w.Root(), asJSON, Options{}))
		return out.String()
	}
	contains(t, status(false), "acl: running\n13 of 15 jobs done, 1 running, 1 waiting; 4 unmet so far\n", "1 worker with 4 slots", "deep     far")
	w.Close()
	contains(t, status(true), `"state":"stopped","jobs":15,"done":13,"running":0,"waiting":2,`, `"workers":[],"active":[]`)
}

func TestAReportCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Write(ctx, io.Discard, everything(t, "acl").Reader, Table, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheSampleOfFormat1IsJudged(t *testing.T) {
	r := must(store.Open("../store/testdata/v1"))
	defer r.Close()
	var table strings.Builder
	same(t, Summary{Jobs: 8, Met: 6, Unmet: 1, NoVerdict: 1}, must(Write(t.Context(), &table, r, Table, Options{})))
	contains(t, table.String(), "controlled-exit", "preserved        3 -> 3 steps")
}

// BenchmarkSaveAll takes b.N for the number of jobs. The heap is the most that the process has asked for.
func BenchmarkSaveAll(b *testing.B) {
	w := crowd(b, (b.N+7)/8*8)
	b.ResetTimer()
	must(SaveAll(b.Context(), w))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapSys>>20), "heap-MiB")
}
