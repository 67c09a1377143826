package campaign

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/vscheck/vscheck/internal/batch"
	"github.com/vscheck/vscheck/internal/harness"
	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/testplan"
	"github.com/vscheck/vscheck/internal/tomldoc"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// An option is a key that says something of a job's spec. Most are named after a flag of the command.
type option struct {
	key  string
	read func(value) effect

	program   bool // it says what to run, and [reader.readProgram] reads it
	itemized  bool // it is a table, whose entries are set one by one
	entangled bool // its value decides what goes with it

	only    *audience // if not every kind of target takes it
	swept   bool      // only a sweep takes it
	unswept string    // why no sweep does
}

type effect func(*batch.Spec)

// An audience is some kinds of target.
type audience struct {
	name  string
	kinds []string
}

var (
	forScenarios = &audience{"a scenario", []string{job.Scenario}}
	forSources   = &audience{"C sources", []string{job.CProgram}}
	forHarnesses = &audience{"a harness file", []string{job.Harness}}
	forPackages  = &audience{"Go packages", []string{batch.GoPackage}}
	forC         = &audience{"C sources and harness files", []string{job.CProgram, job.Harness}}
	forMains     = &audience{"C sources and Go packages", []string{job.CProgram, batch.GoPackage}}
)

const (
	systematic = "a flip's class needs the systematic search"
	unsampled  = "no flip is sampled"
)

var options = []*option{
	{key: "scenario", program: true, only: forScenarios},
	{key: "sources", program: true, only: forSources},
	{key: "harness", program: true, only: forHarnesses},
	{key: "packages", program: true, only: forPackages},

	{key: "define", read: readMacro, itemized: true},
	{key: "file", read: readFile, itemized: true},
	{key: "include", read: sets(readFolders, func(s *batch.Spec) *[]string { return &s.Target.Includes }), only: forC},
	{key: "wrap", read: sets(readFiles, func(s *batch.Spec) *[]string { return &s.Target.Wrappers }), only: forSources},
	{key: "args", read: sets(value.Texts, func(s *batch.Spec) *[]string { return &s.Target.Args }), only: forMains},

	{key: "depth", read: readDepth, entangled: true},
	{key: "time_limit", read: readTimeLimit},
	{key: "max_executions", read: sets(number[int64](0), func(s *batch.Spec) *int64 { return &s.MaxExecutions })},
	{key: "divergence", read: sets(value.Duration, func(s *batch.Spec) *time.Duration { return &s.Target.Divergence })},
	{key: "livelock", read: sets(readLivelock, func(s *batch.Spec) *int { return &s.Livelock })},
	{key: "timers", read: sets(func(v value) bool { return v.Word("idle", "any") == "any" }, func(s *batch.Spec) *bool { return &s.Target.AnyTimers })},
	{key: "races", read: readRaces, entangled: true},
	{key: "race", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Target.Race }), entangled: true},
	{key: "spurious_wakeups", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Target.SpuriousWakeups })},
	{key: "detect", read: sets(readDetectors, func(s *batch.Spec) *[]string { return &s.Target.Detect })},
	{key: "adversary", read: sets(readUser, func(s *batch.Spec) *string { return &s.Target.Adversary })},
	{key: "faults", read: sets(readFaults, func(s *batch.Spec) *[]string { return &s.Target.Faults }), entangled: true},
	{key: "max_faults", read: sets(number[int](1), func(s *batch.Spec) *int { return &s.Target.MaxFaults })},
	{key: "no_shrink", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Unshrunk })},

	{key: "strategy", read: sets(readStrategy, func(s *batch.Spec) *string { return &s.Strategy }), entangled: true, unswept: systematic},
	{key: "preemptions", read: sets(readPreemptions, func(s *batch.Spec) *int { return &s.Preemptions }), unswept: systematic},
	{key: "seed", read: sets(number[uint64](0), func(s *batch.Spec) *uint64 { return &s.Seed }), unswept: unsampled},
	{key: "no_sampling", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.NoSampling }), entangled: true, unswept: unsampled},
	{key: "keep_going", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.KeepGoing }), unswept: "each flip's search goes on until it finds a vulnerability"},
	{key: "outcomes", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Outcomes }), unswept: "a flip is judged by its findings"},

	{key: "run", read: sets(readPattern, func(s *batch.Spec) *string { return &s.Target.Run }), only: forPackages, entangled: true},
	{key: "skip", read: sets(readPattern, func(s *batch.Spec) *string { return &s.Target.Skip }), only: forPackages, unswept: "run names its one test"},
	{key: "tags", read: sets(readTags, func(s *batch.Spec) *string { return &s.Target.Tags }), only: forPackages},
	{key: "short", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Target.Short }), only: forPackages},
	{key: "allow_leaks", read: sets(value.Flag, func(s *batch.Spec) *bool { return &s.Target.AllowLeaks }), only: forPackages},

	{key: "flip", read: sets(readText, func(s *batch.Spec) *string { return &sweep(s).Path }), swept: true, entangled: true},
	{key: "time_per_flip", read: sets(value.Duration, func(s *batch.Spec) *time.Duration { return &sweep(s).TimePerFlip }), swept: true},
	{key: "max_traces", read: sets(number[int](1), func(s *batch.Spec) *int { return &sweep(s).MaxTraces }), swept: true},
}

var synonyms = map[string]string{
	"macros": "define", "params": "define", "parameters": "define", "timeout": "time_limit", "budget": "time_limit",
	"in": "flip", "sweep": "flip", "verdict": "expect", "finding": "fault", "kind": "fault", "changed": "change", "good": "input",
	"D": "define", "I": "include", "max_depth": "depth", "bound": "depth", "executions": "max_executions", "test": "run", "tests": "run",
}

var optionsByKey = map[string]*option{}

func init() {
	for _, o := range options {
		optionsByKey[o.key] = o
	}
}

// Which options a table takes.
func anyOption(*option) bool       { return true }
func isProgram(o *option) bool     { return o.program }
func besideProgram(o *option) bool { return !o.program }
func inheritable(o *option) bool   { return !o.program && o.key != "flip" }
func forTrials(o *option) bool     { return !o.swept && o.key != "keep_going" }

func keysOf(allowed func(*option) bool) string {
	var keys []string
	for _, o := range options {
		if allowed(o) {
			keys = append(keys, o.key)
		}
	}
	return strings.Join(keys, " ")
}

// slot takes the option's value, or one of its items.
func (o *option) slot(v value) slot {
	switch {
	case o.program:
		return slot{key: programSlot}
	case o.key == "race":
		return slot{key: "races"}
	case o.key == "file":
		return slot{o.key, harness.ModelPath(v.Name)}
	case o.itemized:
		return slot{o.key, v.Name}
	}
	return slot{key: o.key}
}

// items takes a table, or a list of NAME=VALUE as on the command line.
func (o *option) items(v value) (items []value) {
	if _, isList := v.Data.([]any); !isList {
		return v.Entries()
	}
	for _, item := range v.List("") {
		item.Name = "an element of " + v.Name
		text := tomldoc.As[string](item, "a string, as NAME=VALUE")
		if item.Data != text {
			continue
		}
		name, rest, valued := strings.Cut(text, "=")
		if item.Name, item.Data = name, rest; !valued {
			item.Data = true
		}
		items = append(items, item)
	}
	return items
}

// sets makes the reader of an option that is one field of the spec.
func sets[T any](read func(value) T, field func(*batch.Spec) *T) func(value) effect {
	return func(v value) effect {
		x := read(v)
		return func(s *batch.Spec) { *field(s) = x }
	}
}

func sweep(s *batch.Spec) *batch.Sweep {
	if s.Sweep == nil {
		s.Sweep = new(batch.Sweep)
	}
	return s.Sweep
}

func number[N int | int64 | uint64](least int) func(value) N {
	return func(v value) N { return N(v.Number(least, math.MaxInt, least)) }
}

func noneOrMore(v value) []value {
	if list, isList := v.Data.([]any); isList && len(list) == 0 {
		return nil
	}
	return v.OneOrMore()
}

func readText(v value) string {
	if v.Data == "" {
		v.Complain("%s is empty", v.Name)
	}
	return v.Text()
}

func readMacro(v value) effect {
	define := v.Name
	if define == "" || define[0] == '-' || strings.ContainsFunc(define, func(c rune) bool { return c == '=' || unicode.IsControl(c) }) {
		v.Complain("%q cannot be the name of a macro or a parameter", define)
	}
	switch data := v.Data.(type) {
	case bool:
		if !data {
			return func(*batch.Spec) {}
		}
	case []any:
		v.Complain("%s is a list: for a job with each value, write matrix.define.%[1]s", v.Name)
	case int64:
		define += "=" + strconv.FormatInt(data, 10)
	default: // a fraction would not keep its spelling
		define += "=" + tomldoc.As[string](v, "a string, a whole number, true, or false for not defined")
	}
	return func(s *batch.Spec) { s.Target.Defines = append(s.Target.Defines, define) }
}

func readFile(v value) effect {
	if v.Data == false {
		return func(*batch.Spec) {}
	}
	if text := tomldoc.As[string](v, "the path of a file, or false for none"); v.Data == text {
		checkFile(v, v.HostPath())
	}
	host := absolute(v.HostPath())
	return func(s *batch.Spec) {
		if s.Files == nil {
			s.Files = map[string]string{}
		}
		s.Files[v.Name] = host
	}
}

// checkFile reports whether a host's file can be read, and fits into the model.
func checkFile(v value, path string) bool {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		var f *os.File
		if f, err = os.Open(path); err == nil {
			f.Close()
		}
	}
	switch {
	case err != nil:
		v.Complain("cannot read %s: %v", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		v.Complain("%s is no regular file", path)
	case info.Size() > ipc.MaxFile:
		v.Complain("%s is past the limit of %d MiB", path, ipc.MaxFile>>20)
	default:
		return true
	}
	return false
}

// readPaths takes paths and patterns, and leaves out the matches that are not fit.
func readPaths(v value, fit func(value, string) bool) (paths []string) {
	for _, element := range noneOrMore(v) {
		if readText(element) == "" {
			continue
		}
		for _, path := range element.Glob() {
			if fit(element, path) {
				paths = append(paths, absolute(path))
			}
		}
	}
	return paths
}

func readFiles(v value) []string { return readPaths(v, checkFile) }

func readFolders(v value) []string {
	return readPaths(v, func(v value, path string) bool {
		if !isFolder(path) {
			v.Complain("%s: %s is no folder", v.Name, path)
		}
		return true
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func readDepth(v value) effect {
	var first, last int
	if text, isText := v.Data.(string); isText {
		from, to, _ := strings.Cut(text, "..")
		first, _ = strconv.Atoi(from)
		if last, _ = strconv.Atoi(to); first < 1 || first > last || last > math.MaxInt32 {
			v.Complain(`depth is %q: it must be a number without quotes, or a range such as "20..100"`, text)
		}
	} else if _, isList := v.Data.([]any); isList {
		v.Complain("depth is a list: for a job with each value, write matrix.depth")
	} else {
		last = v.Number(1, math.MaxInt32, 0)
	}
	return func(s *batch.Spec) { s.FirstDepth, s.Target.Depth = first, last }
}

func readTimeLimit(v value) effect {
	var limit time.Duration
	if d, err := time.ParseDuration(fmt.Sprint(v.Data)); err != nil || d != 0 {
		limit = v.Duration()
	}
	return func(s *batch.Spec) { s.TimeLimit, s.Untimed = limit, limit == 0 }
}

func readLivelock(v value) int {
	steps := v.Number(0, math.MaxInt32, 0)
	if err := (scheduler.Options{Livelock: steps}).Validate(); err != nil {
		v.Complain("%v", err)
	}
	return steps
}

func readRaces(v value) effect {
	mode := v.Word("off", "report", "explore")
	return func(s *batch.Spec) {
		s.Target.NoRaces, s.Target.Race, s.Target.ExploreRaces = mode == "off", mode == "report", mode == "explore"
	}
}

func readStrategy(v value) string { return v.Word(scheduler.Strategies()...) }

func readPreemptions(v value) int {
	if n := v.Number(0, math.MaxInt32, 0); n > 0 {
		return n
	}
	return scheduler.NoPreemptions
}

func readUser(v value) string {
	if _, isNumber := v.Data.(int64); isNumber {
		return strconv.Itoa(v.Number(0, math.MaxInt32, 0))
	}
	return v.Text()
}

// readNames takes a list, or as a flag does a string with commas.
func readNames(v value, check func(name string) error) (names []string) {
	for _, element := range noneOrMore(v) {
		for name := range strings.FieldsFuncSeq(element.Text(), func(c rune) bool { return c == ',' || c == ' ' }) {
			if err := check(name); err != nil {
				element.Complain("%v", err)
			}
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readDetectors(v value) []string {
	return readNames(v, func(name string) error { return ipc.Inspection{Detect: []string{name}}.Validate() })
}

func readFaults(v value) []string {
	return readNames(v, func(name string) error { return ipc.Inspection{Faults: []string{name}}.Validate() })
}

func readTags(v value) string {
	return strings.Join(readNames(v, func(string) error { return nil }), ",")
}

func readPattern(v value) string {
	if _, err := testplan.ParsePattern(v.Name, v.Text()); err != nil {
		v.Complain("%v", err)
	}
	return v.Text()
}
