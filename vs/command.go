package vs

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"sync"
	"testing"

	"github.com/vscheck/vscheck/internal/job"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// commandOutput is where vscheck test listens, whatever a test does later.
var commandOutput = os.Stdout

// request is what vscheck test asks of this binary, or nil under go test.
var request = sync.OnceValue(func() *job.Request {
	path := os.Getenv(job.RequestVariable)
	if path == "" {
		return nil
	}
	os.Unsetenv(job.RequestVariable) // it is not for the processes that the test starts
	r := new(job.Request)
	if err := job.ReadFile(path, r); err != nil {
		panic(fmt.Errorf("cannot read the flags of vscheck test: %w", err))
	}
	signals, interrupt := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt)
	go func() {
		<-signals
		close(interrupt)
	}()
	r.Options.Interrupt = interrupt
	return r
})

func tell(news job.News) { fmt.Fprint(commandOutput, news.Line()) }

// announce tells vscheck test of a search whose result is the test's own business, and returns what tells of its end.
func announce() (end func()) {
	if request() == nil {
		return func() {}
	}
	tell(job.News{Began: true})
	return func() { tell(job.News{}) }
}

// checkForCommand is [Check] under vscheck test, which shows the result and saves its traces.
func (s *settings) checkForCommand(t *testing.T, r *job.Request, program ipc.Program) Result {
	own, target := targetOf(t), r.Target
	target.Kind, target.Name, target.Check = own.Kind, own.Name, own.Check
	s.obey(target)
	s.limit(r)
	tell(job.News{Began: true})
	result, err := s.searchFor(t, &target, program)
	if err != nil {
		tell(job.News{Target: target, Error: err.Error()})
		t.FailNow()
	}
	if tell(job.News{Target: target, Result: result}); result.Verdict == scheduler.Failed {
		t.Fail()
	}
	return result
}

// obey gives the kernel what flags have put into a target.
func (s *settings) obey(target tracefile.Target) {
	k, asked := &s.kernel, target.Config()
	k.RacingLines, k.Divergence = asked.RacingLines, cmp.Or(asked.Divergence, k.Divergence)
	k.AnyTimers, k.NoRaces = k.AnyTimers || asked.AnyTimers, k.NoRaces || asked.NoRaces
	k.SpuriousWakeups = k.SpuriousWakeups || asked.SpuriousWakeups
	k.Inspection = k.With(asked.Inspection)
	maps.Copy(k.Params, asked.Params)
	maps.Copy(k.Files, asked.Files)
	k.Intact = asked.Intact
}

// limit gives the search the flags that were set.
func (s *settings) limit(r *job.Request) {
	o, asked := &s.search, r.Options
	if asked.Depth != 0 {
		o.FirstDepth, o.Depth = asked.FirstDepth, asked.Depth
	}
	if asked.Strategy != "" {
		o.Strategy, o.Preemptions = asked.Strategy, asked.Preemptions
	}
	o.Seed, o.Livelock, o.MaxExecutions = cmp.Or(asked.Seed, o.Seed), cmp.Or(asked.Livelock, o.Livelock), cmp.Or(asked.MaxExecutions, o.MaxExecutions)
	o.KeepGoing, o.Outcomes, o.NoSampling = o.KeepGoing || asked.KeepGoing, o.Outcomes || asked.Outcomes, o.NoSampling || asked.NoSampling
	o.Unshrunk, o.Review, o.Endings, o.Interrupt = asked.Unshrunk, asked.Review, asked.Endings, asked.Interrupt
	s.workers = min(s.workers, r.Workers)
	o.TimeLimit = cmp.Or(asked.TimeLimit, o.TimeLimit)
	o.TimeLimit, o.KeepBudget = cmp.Or(o.TimeLimit, r.Budget), o.TimeLimit == 0
}
