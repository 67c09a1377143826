package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/vscheck/vscheck/scenarios"
)

var update = flag.Bool("update", false, "write testdata/campaign-1/jobs.jsonl again")

func inScratch(t testing.TB) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.c": "", "b.c": "", "table": "",
		"site.toml":   "format = 1\n[[program]]\nsources = ['a.c']\n",
		"broken.toml": "format = 1\n[[program]]\nsources = ['gone.c']\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func load(t testing.TB, text string) (*Campaign, error) {
	if err := os.WriteFile("c.toml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), "c.toml")
}

func mustLoad(t testing.TB, text string) *Campaign {
	t.Helper()
	c, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFormat1(t *testing.T) {
	const golden = "testdata/campaign-1/jobs.jsonl"
	c, err := Load(t.Context(), "testdata/campaign-1/campaign.toml")
	if err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.Encode([]any{c.Name, c.Len(), c.Cases})
	for j := range c.Jobs() {
		encoder.Encode(j)
	}
	got := strings.ReplaceAll(strings.ReplaceAll(lines.String(), `\\`, "/"), filepath.ToSlash(filepath.Dir(c.Path)), "$DIR")
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestTheShippedCampaignsCoverTheFirewall(t *testing.T) {
	searched := map[string]bool{}
	for name, jobs := range map[string]int{"firewall": 39, "netacl-ifdefs": 48} {
		c, err := Load(t.Context(), "../../../scenarios/campaigns/"+name+".toml")
		if err != nil {
			t.Fatal(err)
		}
		if c.Name != name || c.Len() != jobs {
			t.Errorf("%s has %d jobs, want %s with %d", c.Name, c.Len(), name, jobs)
		}
		for j := range c.Jobs() {
			searched[j.Spec.Target.Name] = searched[j.Spec.Target.Name] || j.Spec.Sweep == nil
		}
	}
	for _, s := range scenarios.All() {
		if program, _, _ := strings.Cut(s.Name, "/"); slices.Contains([]string{"netacl", "ftp-gw", "authsrv"}, program) && !searched[s.Name] {
			t.Errorf("no campaign has %s", s.Name)
		}
	}
}

// switches is a matrix of 2 to the power of n cells.
func switches(n int) (text string) {
	for i := range n {
		text += fmt.Sprintf("matrix.define.M%d = [false, true]\n", i)
	}
	return text
}

// A text follows a prelude of three lines if it begins with C, S or K and a plus sign: a C target, a scenario or a case.
func TestMistakesAreReportedWithTheirLines(t *testing.T) {
	inScratch(t)
	const (
		target = "format = 1\n[[target]]\n"
		input  = "[[case.input]]\n"
		change = "[[case.change]]\n"
	)
	preludes := strings.NewReplacer("C+", target+"sources = 'a.c'\n", "S+", target+"scenario = 'netacl/policy'\n", "K+", "format = 1\n[[case]]\nsources = 'a.c'\n")
	for _, test := range [][2]string{
		{"", `1: a campaign begins with the line format = 1`},
		{"\nformat = 2\nnovelty = 1", `2: it has format 2, and this vscheck reads up to 1`},
		{"format = 1", `1: a campaign needs a \[\[target\]\] or a \[\[case\]\]`},
		{"format = 1\n[[program]]\nsources = ['a.c']", `2: this is a harness file`},
		{"format = 1\n[[targets]]", `2: unknown key "targets" in a campaign \(did you mean target\?\)`},
		{"format = 1\n[target]\nsources = 'a.c'", `2: target is a table: it must be a list of tables`},
		{"format = 1\ntarget = [3]", `2: target is the number 3: it must be a table`},
		{"C+[defaults]\nsources = 'a.c'", `5: unknown key "sources" in defaults`},
		{target + "depth = 3", `2: target needs one of the keys scenario, sources, harness, packages`},
		{target + "scenario = 'philosofers'", `3: unknown scenario "philosofers" \(did you mean philosophers\?\)`},
		{target + "scenario = []", `3: scenario is an empty list`},
		{target + "sources = [\n'a.c',\n'gone.c']", `5: sources: there is no gone.c`},
		{target + "sources = 'table'", `3: table is neither a .c file nor a built program`},
		{target + "harness = 'gone.toml'", `3: cannot read gone.toml: `},
		{target + "harness = '.'", `3: . is no regular file`},
		{target + "harness = 'broken.toml'", `3: broken.toml:3: sources: there is no gone.c`},
		{target + "harness = 'site.toml'\nargs = ['x']", `4: args is for C sources and Go packages, not for a harness file`},
		{target + "packages = './gone/...'", `3: there is no folder .*gone`},
		{"C+harness = 'site.toml'", `4: sources and harness cannot go together`},
		{"C+depth = oops", `4: `},
		{"C+depth =\u00a05", `4: U\+00A0 is no plain space`},
		{"C+name = “x”", `4: U\+201C '“' is no plain space, quote`},
		{"C+time-limit = '1s'", `4: unknown key "time-limit" in target \(did you mean time_limit\?\)`},
		{"C+dpeth = 1", `4: unknown key "dpeth" in target \(did you mean depth\?\)`},
		{"C+defines = ['A']", `4: unknown key "defines" in target \(did you mean define\?\)`},
		{"C+time_limit = 30", `4: time_limit is the number 30: it must be a duration`},
		{"C+depth = 0", `4: depth is 0: it must be from 1`},
		{"C+depth = '9..3'", `4: depth is "9..3": it must be`},
		{"C+define.X = 1.0", `4: X is the number 1: it must be a string, a whole number`},
		{"C+define = ['X=1', 'X=2']", `4: X is given twice`},
		{"C+file.'/etc/x' = 'gone'", `4: cannot read gone: `},
		{"C+file = { '/etc' = 'table' }", `4: cannot put a file at /etc`},
		{"C+include = 'a.c'", `4: include: a.c is no folder`},
		{"C+faults = ['malloc',\n'flood']", `5: there is no fault "flood"`},
		{"C+max_faults = 2", `4: max_faults needs a list of faults`},
		{"C+preemptions = 2", `4: preemptions needs strategy = "preempt"`},
		{"C+depth = '1..9'\nmatrix.strategy = ['dpor',\n'random']", `6: the strategy random cannot deepen`},
		{"C+race = true\nraces = 'off'", `5: race and races cannot go together`},
		{"C+run = 'Test'", `4: run is for Go packages, not for C sources`},
		{"C+name = 'a[1]'", `4: name is "a\[1\]": it must be printable`},
		{"C+name = 'x'\n[[target]]\nsources = 'b.c'\nname = 'x'", `7: the name x is taken by line 4`},
		{"C+[[target]]\nsources = 'a.c'", `4: line 2 is called a.c too`},
		{"C+\"\\u001b[2J\" = 1", `4: unknown key "\\x1b\[2J"`},
		{"C+expect = 'passed'", `4: expect is "passed": it must be one of verified, `},
		{"C+expect = 'verified'\nfault = 'race'", `5: fault describes the finding of a job that fails`},
		{"C+fault = {}", `4: fault needs one of the keys`},
		{"C+fault.at = '12'", `4: at is "12": it must be a file`},
		{"S+define.strikt = 1", `4: netacl/policy has no parameter "strikt" \(did you mean strict\?\)`},
		{"S+matrix.define.N = [1]", `4: netacl/policy has no parameter "N"`},
		{"S+matrix.races = ['off',\n'report']", `5: there is no check for data races`},
		{"S+max_traces = 1", `4: max_traces is for a target with flip`},
		{"S+flip = '/etc/netperm'", `4: the model has no file /etc/netperm to flip`},
		{"S+flip = '/etc/netperm-table'\nseed = 1", `5: seed cannot go with flip`},
		{"S+flip = '/etc/netperm-table'\ndepth = '1..5'", `4: flip takes one depth`},
		{"C+flip = 'x'\nmatrix.file.x = ['table', false]", `4: the model has no file x to flip`},
		{"C+matrix.depth = 5", `4: depth is the number 5: it must be a list of the values to try`},
		{"C+matrix.depth = []", `4: depth has no values`},
		{"C+matrix.depth = [5,\n5]", `5: depth has the value 5 twice`},
		{"C+matrix.N = [1]", `4: unknown key "N" in matrix: for a macro or a parameter, write define.N`},
		{"C+matrix.depths = [1]", `4: unknown key "depths" in matrix \(did you mean depth\?\)`},
		{"C+timeout = '1s'", `4: unknown key "timeout" in target \(did you mean time_limit\?\)`},
		{"C+depth = 4\nmatrix.depth = [5]", `5: depth is in the matrix, and has one value on line 4 too`},
		{"C+matrix.sources = ['b.c']", `3: sources cannot go with sources in the matrix`},
		{target + "matrix.scenario = ['philo*']", `3: scenario names 2, and`},
		{"C+exclude = [{ depth = 5 }]", `4: depth is not an axis`},
		{"C+matrix.depth = [5]\nexclude.depth = 6", `5: depth is never 6`},
		{"C+matrix.depth = [5]\nexclude.depth = 5", `5: every cell of a.c is excluded`},
		{"C+matrix.depth = [5]\n[[target.except]]\nwhen = {}\nexpect = 'failed'", `6: when needs an axis`},
		{"C+matrix.depth = [5]\n[[target.except]]\nwhen.depth = 5", `5: except needs the key expect`},
		{"C+matrix.depth = [5, 6]\nexclude.depth = 5\n[[target.except]]\nwhen.depth = 5\nfault = 'race'", `6: this exception holds for no job`},
		{"C+matrix.depth = [5, 6]\nexcept = [{ when.depth = 5, fault = 'race' },\n{ when.depth = [5, 6], fault = 'crash' }]", `5: this exception holds for no job`},
		{"C+matrix.expect = ['failed']", `4: expect cannot be in matrix`},
		{"C+matrix.D = [1]", `4: unknown key "D" in matrix: for a macro`},
		{"C+expect = 'deadlock'", `4: deadlock is a kind of finding, and no verdict: write fault = "deadlock"`},
		{"C+depth = [5, 6]", `4: depth is a list: .* write matrix.depth`},
		{"C+define.N = [5, 6]", `4: N is a list: .* write matrix.define.N`},
		{"C+matrix.define = [{ N = 1 }]", `4: an element of define is a table`},
		{target + "sources = 'site.toml'", `3: site.toml is no C source`},
		{target + "harness = 'c.toml'", `3: c.toml:2: this is a campaign`},
		{"C+" + switches(20), `4: with a.c, the campaign is past the limit of 1,000,000 jobs`},
		{"C+" + switches(64), `4: with a.c, the campaign is past the limit`},
		{"C+" + switches(19) + "[[target]]\nsources = 'b.c'\n" + switches(19), `25: with b.c, the campaign is past the limit`},
		{"K+" + switches(19) + input + change, `4: with a.c, the campaign is past the limit`},
		{"K+" + input, `2: case needs a \[\[case.change\]\]`},
		{"K+" + change, `2: case needs a \[\[case.input\]\]`},
		{"K+flip = 'x'\n" + input + change, `4: unknown key "flip" in case`},
		{"K+" + input + "bad = true\n" + change, `4: a bad input needs the key fault`},
		{"K+" + input + "fault = 'race'\n" + change, `5: fault is for an input with bad = true`},
		{"K+" + input + input + "name = 'good-1'\n" + change, `6: there is a case.input called good-1 already`},
		{"K+" + input + "define.X = 1\n" + change + "define.X = 2", `7: X would undo what an input sets on line 5`},
		{"K+" + input + change + "max_cost = nan", `6: max_cost is NaN`},
		{"K+" + input + "args = ['x']\n" + change + "harness = 'site.toml'", `5: args is for C sources`},
	} {
		text, want := preludes.Replace(test[0]), test[1]
		if _, err := load(t, text); err == nil || !regexp.MustCompile(`\Ac.toml:`+want+`.*\z`).MatchString(err.Error()) {
			t.Errorf("%.200q:\n got %v\nwant %s", test[0], err, want)
		}
	}
}

// Each value of the sample gives way in turn to one of every type.
func TestNoValueCausesAPanic(t *testing.T) {
	sample, err := os.ReadFile("testdata/campaign-1/campaign.toml")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/campaign-1")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	for _, table := range strings.SplitAfter(strings.ReplaceAll(string(sample), "\n\n[[target]]", "\x00[[target]]"), "\x00")[1:] {
		lines := strings.Split("format = 1\n"+strings.NewReplacer("\x00", "", `packages = "./pkg/..."`, `sources = "fast.c"`).Replace(table), "\n")
		for i, line := range lines {
			key, _, isPair := strings.Cut(line, " = ")
			for _, odd := range []string{"''", "-1", "false", "[]", "{}", "[[], {}]", "{ a = [1] }", "1979-05-27"} {
				if !isPair {
					break
				}
				c, err := load(t, strings.Join(slices.Replace(slices.Clone(lines), i, i+1, key+" = "+odd), "\n"))
				if err == nil && len(slices.Collect(c.Jobs())) != c.Len() || err != nil && !strings.HasPrefix(err.Error(), "c.toml:") {
					t.Errorf("%s = %s: %v", key, odd, err)
				}
			}
		}
	}
}

func TestAnExcludedCellNeedNotMakeSense(t *testing.T) {
	inScratch(t)
	c := mustLoad(t, "format = 1\n[[target]]\nsources = 'a.c'\nmatrix = { strategy = ['dpor', 'random'], depth = [9, '1..9'] }\nexclude = { strategy = 'random', depth = '1..9' }")
	if c.Len() != 3 {
		t.Errorf("there are %d jobs, want 3", c.Len())
	}
}

func TestAPackageWithNoTestToRunHasNoJob(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"go.mod":      {Data: []byte("module m\ngo 1.26")},
		"a/a_test.go": {Data: []byte(`package a; import "testing"; func TestA(*testing.T) {}`)},
		"b/b_test.go": {Data: []byte(`package b_test; import "testing"; func TestB(*testing.T) {}; func BenchmarkA(*testing.B) {}`)},
	}); err != nil {
		t.Fatal(err)
	}
	const head = "format = 1\ndefaults = { time_limit = '1s', max_executions = 5 }\n[[target]]\npackages = './...'\n"
	jobs := slices.Collect(mustLoad(t, head+"run = 'A'\ntime_limit = 0\nmax_executions = 0").Jobs())
	if len(jobs) != 1 || jobs[0].Name != "m/a" {
		t.Fatalf("got %+v", jobs)
	}
	if s := jobs[0].Spec; !s.Untimed || s.TimeLimit != 0 || s.MaxExecutions != 0 {
		t.Errorf("budgets of 0 give %+v", s)
	}
	if _, err := load(t, head+"run = 'A'\nskip = 'TestA'"); err == nil || !strings.HasPrefix(err.Error(), "c.toml:4: these packages have no test") {
		t.Errorf("got %v", err)
	}
}

func TestPathsLeaveALinkedFolderAsTheSystemDoes(t *testing.T) {
	inScratch(t)
	if err := errors.Join(os.MkdirAll("deep/real", 0o777), os.Symlink("deep/real", "link"), os.WriteFile("deep/a.c", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(absolute("link"))
	for j := range mustLoad(t, "format = 1\n[[target]]\nmatrix.sources = ['../a.c', '../*.c']").Jobs() {
		if files := j.Spec.Target.Files; len(files) != 1 || !strings.HasSuffix(filepath.ToSlash(files[0]), "/deep/a.c") {
			t.Errorf("%s has %s", j.Name, files)
		}
	}
}

func TestStage1ComesFirst(t *testing.T) {
	inScratch(t)
	var stages []int
	for j := range mustLoad(t, "format = 1\n[[case]]\nsources = 'a.c'\nmatrix.depth = [5, 6]\ninput = [{}, {}]\nchange = [{}, {}]").Jobs() {
		stages = append(stages, j.Trial.Stage)
	}
	if want := []int{1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2}; !slices.Equal(stages, want) {
		t.Errorf("the stages are %v", stages)
	}
}

func TestEachInputMayHaveItsOwnProgram(t *testing.T) {
	inScratch(t)
	var got []string
	for j := range mustLoad(t, "format = 1\n[[case]]\ninput = [{ sources = 'b.c' }, { harness = 'site.toml' }]\nchange = [{ define.FIX = true }]").Jobs() {
		got = append(got, fmt.Sprint(j.Spec.Target.Name, j.Spec.Target.Defines))
	}
	if want := []string{"b.c[]", "site.toml[]", "b.c[FIX]", "site.toml[FIX]"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWindowsTextMeansTheSame(t *testing.T) {
	inScratch(t)
	const text = "format = 1\n[[target]]\nname = 'prüfen 👩\u200d🔧'\nsources = 'a.c'\nargs = ['''\none\ntwo''']\n"
	saved := mustLoad(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	if diff := cmp.Diff(slices.Collect(mustLoad(t, text).Jobs()), slices.Collect(saved.Jobs())); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptIsNoMistake(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, "testdata/campaign-1/campaign.toml"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkLargeMatrix(b *testing.B) {
	inScratch(b)
	text := "format = 1\n[[target]]\nsources = 'a.c'\n" + switches(19)
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			mustLoad(b, text)
		}
	})
	b.Run("job", func(b *testing.B) {
		g := mustLoad(b, text).groups[0]
		for i := 0; b.Loop(); i++ {
			g.job(g.cellAt(i % g.positions()))
		}
	})
}
