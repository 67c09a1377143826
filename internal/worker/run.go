package worker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/vscheck/vscheck/internal/cache"
	"github.com/vscheck/vscheck/internal/checkpoint"
	"github.com/vscheck/vscheck/internal/crew"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/ipc"
	"github.com/vscheck/vscheck/scheduler"
)

// Run does a job in worker processes, and calls progress now and then. When
// ctx ends, so does the search, with the result so far.
func Run(ctx context.Context, job Job, progress func(scheduler.Counts)) (scheduler.Result, error) {
	return learnRaces(job, func(job Job) (scheduler.Result, error) { return runOnce(ctx, job, nil, progress) })
}

// learnRaces searches once, or as often as it takes if races are to be explored.
func learnRaces(job Job, search func(Job) (scheduler.Result, error)) (scheduler.Result, error) {
	if !job.Target.ExploreRaces || job.Replay != nil || job.Visit != nil {
		return search(job)
	}
	if job.Checkpoint != "" {
		return scheduler.Result{}, errors.New("a search with --races explore cannot have a checkpoint")
	}
	return ipc.LearnRaces(job.Target.RacingLines, job.Options, func(lines []string, options scheduler.Options) (scheduler.Result, error) {
		job.Target.RacingLines, job.Options = lines, options
		return search(job)
	})
}

func runOnce(ctx context.Context, job Job, cores crew.Cores, progress func(scheduler.Counts)) (scheduler.Result, error) {
	c, err := Crew(ctx, job.Target, job.Workers)
	if err != nil {
		return scheduler.Result{}, err
	}
	c.Cores, c.Progress = cores, progress
	if job.Checkpoint != "" {
		if what := job.Options.Solitary(); what != "" {
			return scheduler.Result{}, fmt.Errorf("a search with %s cannot have a checkpoint", what)
		}
		traits, err := traitsOf(ctx, job)
		if err != nil {
			return scheduler.Result{}, err
		}
		file, saved, err := checkpoint.Open(job.Checkpoint, traits)
		if err != nil {
			return scheduler.Result{}, err
		}
		c.Save, job.Options.Resume = file.Save, saved
	}
	result, err := c.Run(ctx, job)
	if err != nil && err == c.Absent && job.Target.Kind == tracefile.GoRewritten {
		_, cause := ListTests(ctx, job.Target)
		err = cmp.Or(cause, errors.New("the test binary ends before it comes to its tests, though not every time"))
	}
	return result, err
}

// command returns the worker for a target.
func command(ctx context.Context, target tracefile.Target) (*exec.Cmd, error) {
	if target.IsTest() {
		return testCommand(ctx, target)
	}
	self, err := ownExecutable()
	return exec.Command(self, Argument), err
}

// ownExecutable returns the build that is running. On Linux it does so even if another has been installed over it.
func ownExecutable() (string, error) {
	const link = "/proc/self/exe"
	path, err := os.Executable()
	if running, unknown := os.Stat(link); unknown == nil {
		if installed, gone := os.Stat(path); gone != nil || !os.SameFile(running, installed) {
			return link, nil
		}
	}
	return path, err
}

// traitsOf lists all that a search's executions and result depend on. Budgets and
// the number of workers are not among them. The first that differs is the one named.
func traitsOf(ctx context.Context, job Job) ([]checkpoint.Trait, error) {
	t, o := job.Target, job.Options
	build, err := digestOfWorker(ctx, t)
	if err != nil {
		return nil, fmt.Errorf("cannot identify this build for a checkpoint: %w", err)
	}
	var program, files, args string
	if t.IsC() {
		if _, program, err = Identify(t); err != nil {
			return nil, err
		}
	}
	if len(t.Contents) > 0 {
		files = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", t.Contents)))
	}
	if len(t.Args) > 0 {
		args = fmt.Sprintf("%q", t.Args)
	}
	traits := []checkpoint.Trait{
		{Name: "build of vscheck", Value: build},
		{Name: "target", Value: t.Name},
		{Name: "-D", Value: strings.Join(t.Defines, " ")},
		{Name: "build of the program", Value: program},
		{Name: "list of arguments", Value: args},
		{Name: "--file", Value: files},
		{Name: "--timers", Value: map[bool]string{false: "idle", true: "any"}[t.AnyTimers]},
		{Name: "--races", Value: map[bool]string{false: "default", true: "off"}[t.NoRaces]},
		{Name: "--spurious-wakeups", Value: fmt.Sprint(t.SpuriousWakeups)},
		{Name: "--detect", Value: strings.Join(t.Detect, ",")},
		{Name: "--adversary", Value: t.Adversary},
		{Name: "--faults", Value: strings.Join(t.Faults, ",")},
		{Name: "--max-faults", Value: strconv.Itoa(max(t.MaxFaults, 1))},
		{Name: "--divergence", Value: t.Divergence.String()},
		{Name: "--depth", Value: strconv.Itoa(o.Depth)},
		{Name: "--strategy", Value: o.Strategy},
		{Name: "--livelock", Value: strconv.Itoa(o.Livelock)},
		{Name: "--keep-going", Value: strconv.FormatBool(o.KeepGoing)},
		{Name: "--outcomes", Value: strconv.FormatBool(o.Outcomes)},
		{Name: "--report", Value: strconv.FormatBool(o.Review)},
	}
	if t.Kind == tracefile.GoRewritten {
		traits[0].Name = "build of the test"
		traits = append(traits,
			checkpoint.Trait{Name: "--run", Value: t.Run}, checkpoint.Trait{Name: "--skip", Value: t.Skip},
			checkpoint.Trait{Name: "--short", Value: strconv.FormatBool(t.Short)},
			checkpoint.Trait{Name: "--allow-leaks", Value: strconv.FormatBool(t.AllowLeaks)},
			checkpoint.Trait{Name: "--seed", Value: strconv.FormatUint(t.Seed, 10)})
	}
	return traits, nil
}

func digestOfWorker(ctx context.Context, target tracefile.Target) (string, error) {
	cmd, err := command(ctx, target)
	if err != nil {
		return "", err
	}
	digest, err := cache.HashFile(cmd.Path)
	return fmt.Sprintf("%.16s", digest), err
}
