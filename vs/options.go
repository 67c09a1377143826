package vs

import (
	"cmp"
	"time"

	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// An Option changes how a harness is explored.
type Option func(*settings)

type settings struct {
	search          scheduler.Options
	kernel          ipc.Config
	allowIncomplete bool
	workers         int
}

func newSettings(options []Option) *settings {
	s := &settings{kernel: ipc.Config{Params: map[string]string{}, Files: map[string][]byte{}}}
	for _, option := range options {
		option(s)
	}
	s.search.KeepBudget = s.search.TimeLimit == 0 // go test's deadline is no budget
	return s
}

// Depth bounds the search: every finding within n steps is reported. The default is 10,000.
func Depth(n int) Option { return func(s *settings) { s.search.FirstDepth, s.search.Depth = 0, n } }

// Deepen searches under ever larger bounds, from first to last, until there is a
// finding or everything is covered. The result's CoveredDepth is the deepest that was finished.
func Deepen(first, last int) Option {
	return func(s *settings) { s.search.FirstDepth, s.search.Depth = cmp.Or(first, 1), last }
}

// Strategy names the search: "dpor", the default; "dfs", which runs every schedule;
// "random" or "pct", which sample; or "preempt", which runs the schedules with
// the fewest preemptions first. [Check] passes on samples only with [AllowIncomplete].
func Strategy(name string) Option { return func(s *settings) { s.search.Strategy = name } }

// Seed decides the random choices of a strategy, and of the default's samples. The default is 0.
func Seed(n uint64) Option { return func(s *settings) { s.search.Seed = n } }

// NoSampling keeps the default strategy from running samples beside a long search.
func NoSampling() Option { return func(s *settings) { s.search.NoSampling = true } }

// Preemptions chooses the strategy "preempt", and ends it after the schedules with at most n preemptions.
func Preemptions(n int) Option {
	return func(s *settings) {
		if s.search.Strategy, s.search.Preemptions = "preempt", n; n <= 0 {
			s.search.Preemptions += scheduler.NoPreemptions // what is negative stays an error
		}
	}
}

// KeepGoing reports each distinct kind and place of finding, and not only the first.
func KeepGoing() Option { return func(s *settings) { s.search.KeepGoing = true } }

// Outcomes collects the distinct texts that executions write to [Stdout].
func Outcomes() Option { return func(s *settings) { s.search.Outcomes = true } }

// MaxExecutions stops the search after n complete and cut executions, or a strategy that samples after n samples.
func MaxExecutions(n int) Option { return func(s *settings) { s.search.MaxExecutions = int64(n) } }

// TimeLimit stops the search after this long.
func TimeLimit(d time.Duration) Option { return func(s *settings) { s.search.TimeLimit = d } }

// AllowIncomplete lets [Check] pass, with a log line, when a limit stopped the search.
func AllowIncomplete() Option { return func(s *settings) { s.allowIncomplete = true } }

// Livelock runs each execution that the depth bound cuts for n more steps,
// round-robin. It is a finding if no thread, daemons apart, ends or calls [Progress].
func Livelock(n int) Option { return func(s *settings) { s.search.Livelock = n } }

// Divergence is the CPU time for which a thread may compute between two steps. The default is 2 s.
func Divergence(d time.Duration) Option { return func(s *settings) { s.kernel.Divergence = d } }

// Define gives [Param] a value.
func Define(name, value string) Option { return func(s *settings) { s.kernel.Params[name] = value } }

// File puts a file of root's, with mode 0644, into the model at the start of
// each execution. The content is never written.
func File(path string, content []byte) Option {
	return func(s *settings) { s.kernel.Files[path] = content }
}

// AnyTimers lets a wait time out at any point. By default time passes only when nothing else can run.
func AnyTimers() Option { return func(s *settings) { s.kernel.AnyTimers = true } }

// NoRaces turns off the check for data races in the C programs that the harness starts.
func NoRaces() Option { return func(s *settings) { s.kernel.NoRaces = true } }

// ExploreRaces makes steps of the racing accesses of C programs, to see what they can break.
func ExploreRaces() Option { return func(s *settings) { s.kernel.ExploreRaces = true } }

// SpuriousWakeups lets a wait on a condition variable end without a signal, as POSIX allows.
func SpuriousWakeups() Option { return func(s *settings) { s.kernel.SpuriousWakeups = true } }

// Detect turns on detectors of protection errors: "toctou", "residual" or "all".
func Detect(names ...string) Option { return inspect(ipc.Inspection{Detect: names}) }

// Adversary adds a process of this user that swaps the paths that the harness touches. It implies Detect("toctou").
func Adversary(user string) Option { return inspect(ipc.Inspection{Adversary: user}) }

// Faults lets at most so many calls of an execution fail, in the ways that are named: see [ipc.Faults].
func Faults(most int, names ...string) Option {
	return inspect(ipc.Inspection{Faults: names, MaxFaults: most})
}

func inspect(more ipc.Inspection) Option {
	return func(s *settings) { s.kernel.Inspection = s.kernel.With(more) }
}
