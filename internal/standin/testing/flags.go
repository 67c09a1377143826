package testing

import (
	"flag"
	"io"
	"strings"
	"time"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/lang"
	"github.com/vscheck/vscheck/internal/standin/runtime"
	"github.com/vscheck/vscheck/ipc"
)

var (
	target         job.Target
	short, verbose bool
	timeout        time.Duration
)

func Short() bool   { return short }
func Verbose() bool { return verbose }

// Init declares the flags that go test gives a binary. Most are only there to be looked up.
func Init() {
	if flag.Lookup("test.v") != nil {
		return
	}
	flag.BoolVar(&short, "test.short", target.Short, "run a smaller test suite")
	flag.BoolVar(&verbose, "test.v", false, "verbose")
	flag.String("test.run", target.Run, "run only the tests that match")
	flag.String("test.skip", target.Skip, "leave out the tests that match")
	flag.DurationVar(&timeout, "test.timeout", ipc.TestTimeout, "what T.Deadline tells")
	flag.Uint("test.count", 1, ignored)
	flag.Int("test.parallel", runtime.NumCPU(), ignored)
	for name := range strings.FieldsSeq("artifacts benchmem failfast fullpath paniconexit0") {
		flag.Bool("test."+name, false, ignored)
	}
	for name := range strings.FieldsSeq("bench benchtime coverprofile cpu cpuprofile fuzz list memprofile outputdir shuffle trace") {
		flag.String("test."+name, "", ignored)
	}
}

const ignored = "has no effect under vscheck"

// adoptFlags declares and parses the flags now, and again whenever package flag
// starts afresh. So an execution that does not use that package pays nothing.
func adoptFlags(t job.Target) error {
	target = t
	lang.Begin("testing")
	defer lang.End(func() { _ = prepareFlags() }, "flag")
	return prepareFlags()
}

func prepareFlags() error {
	Init()
	short, verbose, timeout = target.Short, false, ipc.TestTimeout
	if VscheckMain != nil && len(target.Args) > 0 {
		return nil // TestMain may have more to declare
	}
	flags := flag.CommandLine
	defer flags.Init(flags.Name(), flags.ErrorHandling())
	defer flags.SetOutput(nil)
	flags.Init(flags.Name(), flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags.Parse(target.Args)
}

// parseFlags is for a TestMain that leaves it to m.Run.
func parseFlags() {
	if len(target.Args) > 0 && !flag.Parsed() {
		_ = flag.CommandLine.Parse(target.Args) // which exits on an error
	}
}
